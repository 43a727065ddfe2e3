"""`Tensor` under JAX's transformations, and beside Equinox and Optax."""

import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
import paddle_ops_jax.frontend as frontend
import paddle_ops_jax.frontend.nn.functional as F
from tests.support.frontend_cases import make_namespace
from tests.support.parameters import parametrize_named


def route_with_tensors(x, index):
    selected = x.gather(index, 1).transpose(0, 1)
    values, experts = selected.topk(2)
    values[0] = 0
    return F.one_hot(experts, 4) * values.unsqueeze(-1) + 1, x.scatter(index, x[:3] * 2)


def route_with_arrays(x, index):
    selected = pj.transpose(pj.gather(x, index, 1), [1, 0])
    values, experts = pj.topk(selected, 2)
    values = pj.setitem(values, 0, 0)
    return pj.one_hot(experts, 4) * pj.unsqueeze(values, -1) + 1, pj.scatter(x, index, pj.getitem(x, np.s_[:3]) * 2)


@pytest.mark.parametrize("policy", ["raise", "drop"])
def test_program_equals_that_of_plain_operators(policy):
    def get_operations(function, *arguments):
        """Return the compiled program without names, metadata and call sites."""
        with pj.out_of_range(policy):
            text = jax.jit(function).lower(*arguments).compile().as_text()
        instructions = "\n".join(re.findall(r"(?m)^ .* = .*$", text))
        return re.sub(r"%[\w.-]+|, metadata=\{.*?\}|test_transforms\.py:\d+", "", instructions).splitlines()

    x, index = np.ones((4, 5), np.float32), np.array([0, 2, 3])
    expected = get_operations(route_with_arrays, x, index)
    assert len(expected) > 20
    assert get_operations(route_with_tensors, frontend.to_tensor(x), frontend.to_tensor(index)) == expected


def test_vmap_of_update():
    def suppress_best(scores):
        scores[scores.argmax()] = 0
        return scores

    assert jax.vmap(suppress_best)(frontend.to_tensor([[1, 5], [7, 2]])).tolist() == [[1, 0], [0, 2]]


def test_scan_with_tensor_carry():
    def step(carry, token):
        counts, step_count = carry
        counts[token] += 1
        return (counts, step_count + 1), counts.max()

    carry = frontend.zeros([3]), frontend.to_tensor(0)
    (counts, step_count), maxima = jax.lax.scan(step, carry, frontend.to_tensor([2, 0, 2]))
    assert (counts.tolist(), step_count.item(), maxima.tolist()) == ([1, 0, 2], 3, [1, 1, 2])


def test_jacobian_and_jvp_return_tensors():
    x = frontend.to_tensor([1.0, 2.0])
    assert jax.jvp(lambda x: x.flip(0) ** 2, (x,), (frontend.ones([2]),))[1].tolist() == [4, 2]
    assert jax.jacrev(lambda x: (x.flip(0) ** 2).array)(x).tolist() == [[0, 4], [2, 0]]


def test_condition_is_concrete_under_grad():
    gradient = jax.grad(lambda x: (x * x.item() if x > 0 else -x).array)
    assert [gradient(frontend.to_tensor(value)).item() for value in (3.0, -3.0)] == [3, -1]


GRADIENT_PROGRAMS = {
    "attribute": ("y = x * 2; y.stop_gradient = True; z = x * y", [2, 4]),
    "attribute-reset": ("y = x * 2; y.stop_gradient = True; y.stop_gradient = False; z = x * y", [4, 8]),
    "attribute-on-view": ("y = x[::-1]; y.stop_gradient = True; z = x * y", [2, 1]),
    "detached-leaf": ("y = x.detach(); y.stop_gradient = False; z = x * y", [1, 2]),
    "no-grad": ("with paddle.no_grad(): y = x * 2\nz = x * y", [2, 4]),
    "no-grad-decorator": ("z = x * paddle.no_grad()(paddle.clone)(x)", [1, 2]),
    "no-grad-view": ("with paddle.no_grad(): y = x[::-1]\nz = x * y", [2, 1]),
    "unrecorded-update": ("y = x * 1\nwith paddle.no_grad(): y[0] = 5\nz = y * y", [10, 4]),
    "update-of-constant": ("z = paddle.zeros([2]); z.stop_gradient = True; z[0] = x[1] * 3", [0, 3]),
}


@parametrize_named("source, expected", GRADIENT_PROGRAMS)
def test_gradient_control(source, expected):
    def compute_loss(x):
        exec(source, namespace := make_namespace(x=x))
        return namespace["z"].sum().array

    assert jax.grad(compute_loss)(frontend.to_tensor([1.0, 2.0])).tolist() == expected


def test_gradient_control_is_paddles(paddle):
    for name, (source, expected) in GRADIENT_PROGRAMS.items():
        exec(source, namespace := make_namespace(paddle, x=paddle.to_tensor([1.0, 2.0], stop_gradient=False)))
        namespace["z"].sum().backward()
        assert namespace["x"].grad.tolist() == expected, name


def test_no_grad_is_part_of_the_jit_cache_key():
    double = jax.jit(lambda x: x * 2)
    gradients = [
        jax.grad(lambda x, f=f: f(x).array)(frontend.to_tensor(1.0)) for f in (frontend.no_grad()(double), double)
    ]
    assert [gradient.item() for gradient in gradients] == [0, 2]


def test_shape_tensors_are_sizes_under_jit():
    def split_heads(x):
        shape = frontend.shape(x)
        shape[0] = -1
        batch, width = shape
        heads = x.reshape([batch, width // 2, frontend.full([], 2, "int32")])
        return heads + frontend.arange((width / 2).astype("int64")).astype(x.dtype)[:, None] if width > 2 else x

    assert jax.jit(split_heads)(frontend.zeros([1, 4])).tolist() == [[[0, 0], [1, 1]]]


def test_symbolic_shapes():
    def shift_tokens(ids):
        shifted = frontend.zeros_like(ids)
        shifted[:, 1:] = ids[:, :-1] + frontend.arange(ids.shape[0], dtype="int32").unsqueeze(1)
        return shifted / 5

    spec = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, 3"), jnp.int32)
    exported = jax.export.export(jax.jit(lambda ids: shift_tokens(frontend.to_tensor(ids)).array))(spec)
    assert exported.call(np.array([[5, 10, 0], [4, 9, 0]], np.int32)).tolist() == [[0, 1, 2], [0, 1, 2]]


def test_checkify_reports_frontend_checks():
    error, _ = jax.jit(pj.checkify(lambda x: x * x))(frontend.to_tensor([2**20]))
    assert "multiply: an int64 value is out of range" in error.get()


def test_training_with_equinox_and_optax():
    equinox, optax = pytest.importorskip("equinox"), pytest.importorskip("optax")

    class Model(equinox.Module):
        table: frontend.Tensor
        ids: frontend.Tensor
        projection: equinox.nn.Linear

    @equinox.filter_jit
    def train_step(model, state):
        def compute_loss(model):
            outputs = jax.vmap(model.projection)(model.table[model.ids].array)
            return ((frontend.to_tensor(outputs) - 1) ** 2).mean().array

        loss, gradients = equinox.filter_value_and_grad(compute_loss)(model)
        updates, state = optimizer.update(gradients, state)
        return equinox.apply_updates(model, updates), state, loss

    model = Model(frontend.ones([3, 2]), frontend.to_tensor([0, 2]), equinox.nn.Linear(2, 1, key=jax.random.key(0)))
    optimizer, losses = optax.adam(0.05), []
    state = optimizer.init(equinox.filter(model, equinox.is_inexact_array))
    for _ in range(5):
        model, state, loss = train_step(model, state)
        losses.append(loss)
    assert losses[-1] < losses[0]
    assert (model.table != 1).any(1).tolist() == [True, False, True]
    assert model.ids.dtype is frontend.int64
