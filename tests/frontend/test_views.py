"""In-place updates, and tensors that share memory in Paddle."""

import copy
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax.frontend as frontend
from tests.support.frontend_cases import make_namespace
from tests.support.parameters import parametrize_eager_and_jit, parametrize_named

INPUT = np.arange(6, dtype=np.float32).reshape(2, 3)

# NumPy's basic indexing, `reshape` and `.T` share memory as Paddle's do.
SHARED_WITH_NUMPY = {
    "chained-setitem": "x[0][1] = 9; y = x",
    "write-through-row": "row = x[1]; row[1] = 9; y = x",
    "read-after-base-update": "y = x[:, 1:]; x[0, 2] = 9",
    "sibling-views": "y = x[:, 2]; row = x[0]; row[:] = 9",
    "two-writers": "a, b = x[0], x[:, 0]; a[1:] = 7; b[:] = 8; a[2] = 9; y = x",
    "transposed": "x.T[2, 0] = 9; y = x",
    "reshaped": "x.reshape([3, 2])[1] = 9; y = x",
    "reversed": "x[:, ::-1][:, 0] = 9; y = x",
    "iteration": "y = x\nfor row in x: row[0] = 9",
    "mask-on-view": "y = x; columns = x[:, 1:]; columns[columns > 1] = 9",
    "index-array-copies": "y = x; x[[0]][0, 0] = 9",
    "overlapping-source": "x[:, 1:] = x[:, :-1]; y = x",
    "swap-through-views": "x[0], x[1] = x[1], x[0]; y = x",
}
PADDLE_PROGRAMS = {
    "augmented-assignment-rebinds": ("y = x; x += 1", INPUT),
    "split-copies": ("x.split(2)[0][:] = 9; y = x", INPUT),
    "expand-copies": ("x.expand([1, 2, 3])[:] = 9; y = x", INPUT),
    "cast-copies": ("x.cast('float32')[:] = 9; y = x", INPUT),
    "astype-returns-self": ("x.astype('float32')[:] = 9; y = x", np.full((2, 3), 9)),
    "unbind-shares": ("x.unbind(1)[2].fill_(9); y = x", [[0, 1, 9], [3, 4, 9]]),
    "diagonal-shares": ("x.diagonal().zero_(); y = x", [[0, 1, 2], [3, 0, 5]]),
    "detach-shares": ("x.detach()[0] = 9; y = x", [[9, 9, 9], [3, 4, 5]]),
    "tensor-index-shares": ("x[x[0, 1].astype('int64')][0] = 9; y = x", [[0, 1, 2], [9, 4, 5]]),
    "reshape-in-place": ("y = x[0]; x.flatten_(); x[1] = 9", [0, 9, 2]),
    "where-in-place": ("paddle.where_(x > 2, x, -x); y = x", [[0, -1, -2], [3, 4, 5]]),
}
UNCERTAIN_PROGRAMS = {
    "write-to-reshaped-strided-view": "x.T.reshape([-1])[0] = 9; y = x + 0",
    "read-of-reshaped-strided-view": "flat = x[:, 1:].flatten(); x[0] = 9; y = flat + 0",
    "overlapping-view": "x.unfold(1, 2, 1)[0] = 9; y = x + 0",
    "shared-shape": "x[:].flatten_(); y = x",
}


def run_program(source, x, module=frontend):
    namespace = make_namespace(module, x=x)
    exec(source, namespace)
    return namespace["y"]


@parametrize_eager_and_jit
@parametrize_named("source", SHARED_WITH_NUMPY)
def test_views_match_numpy(source, transform):
    actual = transform(lambda x: run_program(source, x))(frontend.to_tensor(INPUT))
    np.testing.assert_array_equal(actual.numpy(), run_program(source, INPUT.copy()))


@parametrize_named("source, expected", PADDLE_PROGRAMS)
def test_sharing_rules(source, expected):
    actual = jax.jit(lambda x: run_program(source, x))(frontend.to_tensor(INPUT))
    np.testing.assert_array_equal(actual.numpy(), expected)


def test_sharing_rules_are_paddles(paddle):
    for name, (source, expected) in PADDLE_PROGRAMS.items():
        np.testing.assert_array_equal(run_program(source, paddle.to_tensor(INPUT), paddle).numpy(), expected, name)


@parametrize_named("source", UNCERTAIN_PROGRAMS)
def test_uncertain_sharing_raises(source):
    with pytest.raises(ValueError, match="may share"):
        run_program(source, frontend.to_tensor(INPUT))


def test_uncertain_view_can_be_updated_and_read():
    assert run_program("y = x.T.flatten(); y[1:][0] = 9", frontend.to_tensor(INPUT)).tolist() == [0, 9, 1, 4, 2, 5]


def test_gradient_flows_through_write_to_view():
    def compute_loss(x, value):
        x[0][1] = value * 2
        return (x * x).sum().array

    x_gradient, value_gradient = jax.grad(compute_loss, (0, 1))(frontend.to_tensor(INPUT), frontend.to_tensor(3.0))
    assert (x_gradient.tolist(), value_gradient.item()) == ([[0, 0, 4], [6, 8, 10]], 24)


def test_unread_base_adds_no_equations():
    def update_view(x):
        flat = x.reshape([-1])
        flat[0] = 1
        flat[1] = 2
        return flat

    def update_copy(x):
        return update_view(x.reshape([-1]).clone())

    x = frontend.to_tensor(INPUT)
    assert len(jax.make_jaxpr(update_view)(x).eqns) == len(jax.make_jaxpr(update_copy)(x).eqns)


def test_long_chain_of_views_keeps_a_bounded_path():
    view = frontend.to_tensor(INPUT)
    for _ in range(200):
        view = view[:]
    assert len(view._path) <= 32


def test_dropped_index_writes_nothing_through_view():
    def update_row(x, index):
        with frontend.out_of_range("drop"):
            x[index][0] = 9
        return x

    assert jax.jit(update_row)(frontend.to_tensor(INPUT), frontend.to_tensor(7)).tolist() == INPUT.tolist()


def test_stale_view_read_under_jit_leaks_no_tracer():
    x = frontend.to_tensor(INPUT)
    row = x[0]
    x[:, 0][0] = 9
    assert jax.jit(lambda: row + 1)().tolist() == [10, 2, 3]
    assert (row.tolist(), x[0, 0].item()) == ([9, 1, 2], 9)


@parametrize_named(
    "transform",
    {
        "jit": lambda update: jax.jit(update)(1.0),
        "scan": lambda update: jax.lax.scan(lambda _, value: (update(value), None), None, jnp.ones(2)),
        "cond-with-constant": lambda update: jax.lax.cond(False, lambda: update(1.0), lambda: None),
        "vmap": lambda update: jax.vmap(update)(jnp.ones(2)),
    },
)
def test_update_of_captured_tensor_raises(transform):
    cache = frontend.zeros([2])
    for target in (lambda: cache, lambda: cache[1:]):
        with pytest.raises(ValueError, match="created outside the function"):
            transform(lambda value, target=target: target().__setitem__(0, value))
    assert cache.tolist() == [0, 0]


def test_argument_that_is_not_differentiated_can_be_updated():
    def compute_loss(x, weights):
        weights[weights < 0] = 0
        return (x * weights).sum().array

    assert jax.jit(jax.grad(compute_loss))(frontend.ones([2]), frontend.to_tensor([-1.0, 2.0])).tolist() == [0, 2]


def test_update_of_jit_argument_does_not_reach_caller():
    x = frontend.zeros([2])
    assert (jax.jit(lambda x: x.fill_(1))(x).tolist(), x.tolist()) == ([1, 1], [0, 0])


def test_in_place_update_keeps_shape_and_dtype():
    with pytest.raises(TypeError, match=r"must keep shape \[3\]"):
        frontend.zeros([3]).add_(frontend.zeros([2, 3]))
    with pytest.raises(TypeError, match=r"dtype paddle\.int64.*dtype paddle\.float32"):
        frontend.arange(3).sqrt_()


@parametrize_named(
    "make_copy",
    {
        "copy": copy.copy,
        "deepcopy": copy.deepcopy,
        "pickle": lambda x: pickle.loads(pickle.dumps(x)),
        "to_tensor": frontend.to_tensor,
    },
)
def test_copies_share_nothing(make_copy):
    x = frontend.to_tensor([[1, 2]])
    duplicate = make_copy(x[0])
    duplicate[0] = 9
    assert (x.tolist(), duplicate.tolist(), duplicate.dtype) == ([[1, 2]], [9, 2], frontend.int64)


def test_numpy_arrays_are_copied_in_both_directions():
    source = np.zeros(64, np.float32)
    x = frontend.to_tensor(source)
    source[0] = x.numpy()[1] = 1
    assert not x.numpy().any()
