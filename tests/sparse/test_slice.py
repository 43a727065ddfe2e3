"""`pj.sparse.slice`, against the dense slice, SciPy and Paddle."""

import collections
import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from jax.experimental.sparse import BCOO

import paddle_ops_jax as pj
from paddle_ops_jax.sparse import sparse_coo_tensor, sparse_csr_tensor
from tests.support import reference
from tests.support.assertions import assert_trees_close, raises_at_run_time
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)
from tests.support.programs import measure_temporary_bytes
from tests.support.sparse import (
    MATRIX,
    assert_flags_hold,
    convert_to_dense,
    list_entries,
    list_entry_indices,
    parametrize_formats,
)
from tests.support.subprocesses import run_python

parametrize_axes = pytest.mark.parametrize("axis", [0, 1], ids=["rows", "columns"])


@st.composite
def coo_arrays(draw):
    batch_shape, sparse_shape, dense_shape = (
        draw(hnp.array_shapes(min_dims=0, max_dims=max_dims, max_side=4)) for max_dims in (2, 3, 1)
    )
    rng, nse, is_sorted = np.random.default_rng(draw(st.integers(0, 99))), draw(st.integers(0, 12)), draw(st.booleans())
    index_batch_shape = draw(st.sampled_from([batch_shape, (1,) * len(batch_shape)]))
    indices = rng.integers(0, np.array(sparse_shape, int), (*index_batch_shape, nse, len(sparse_shape)))
    indices[rng.random(indices.shape[:-1]) < 0.2] = sparse_shape  # JAX's padding.
    if is_sorted and nse:
        for batch_index in np.ndindex(index_batch_shape):
            indices[batch_index] = sorted(indices[batch_index].tolist())
    data = rng.integers(0, 5, (*batch_shape, nse, *dense_shape)).astype(np.float32)
    indices = jnp.asarray(indices.astype(draw(st.sampled_from([np.int32, np.int64]))))
    return BCOO((data, indices), shape=batch_shape + sparse_shape + dense_shape, indices_sorted=is_sorted)


@st.composite
def csr_arrays(draw):
    shape = draw(hnp.array_shapes(min_dims=2, max_dims=3, max_side=5))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    row_lengths = rng.integers(0, draw(st.integers(1, 4)), shape[:-1])
    crows, nse = np.cumsum(np.insert(row_lengths, 0, 0, axis=-1), -1).ravel(), row_lengths.sum()
    return sparse_csr_tensor(crows, rng.integers(0, shape[-1], nse), rng.random(nse, np.float32), shape)


@given(coo_arrays() | csr_arrays(), st.data())
def test_slice_matches_the_dense_slice(x64_if_exhaustive, x, data):
    axes = data.draw(st.permutations(range(x.ndim)))[data.draw(st.integers(0, x.ndim)) :]
    starts, ends = ([data.draw(bounds) for _ in axes] for bounds in (st.integers(-5, 1), st.integers(-1, 6)))
    expected = reference.slice(convert_to_dense(x), axes, starts, ends)
    eager_result, sizes = pj.sparse.slice(x, axes, starts, ends), [expected.shape[axis] for axis in axes]
    max_nse = max(collections.Counter(entry.batch_index for entry in list_entries(eager_result)).values(), default=0)
    assert eager_result.nse == max_nse

    @jax.jit
    def slice_traced(x, traced_starts, traced_ends):
        with_static_bounds = pj.sparse.slice(x, axes, starts, ends)
        return with_static_bounds, pj.sparse.slice(x, axes, traced_starts, traced_ends, sizes=sizes, nse=max_nse)

    padded_result = pj.sparse.slice(x, axes, starts, ends, nse=max_nse + 2)
    for actual in (eager_result, padded_result, *slice_traced(x, starts, ends)):
        assert type(actual) is type(x)
        assert actual.indices.dtype == x.indices.dtype
        assert_trees_close(convert_to_dense(actual), expected)
        if x.n_sparse:  # Without a sparse axis no index can mark padding, so it is stored as explicit zeros.
            assert list_entry_indices(actual) == list_entry_indices(eager_result)
        assert_flags_hold(actual)


@parametrize_named(
    "slice_args", {"rows": ([0], [30], [60]), "columns": ([1], [-50], [999]), "both_axes": ([1, 0], [5, 7], [70, 390])}
)
def test_slice_matches_scipy_and_paddle(slice_args, paddle):
    csr = scipy.sparse.random_array((400, 900), density=0.3, format="csr", dtype=np.float32, rng=0)
    csr.sort_indices()
    expected = csr[reference.make_slice_key(csr, *slice_args, [1, 1])]
    csr_args = csr.indptr.astype(np.int64), csr.indices.astype(np.int64), csr.data, csr.shape
    actual = pj.sparse.slice(sparse_csr_tensor(*csr_args), *slice_args)
    paddle_result = paddle.sparse.slice(paddle.sparse.sparse_csr_tensor(*csr_args), *slice_args)
    assert actual.indptr.tolist() == expected.indptr.tolist() == paddle_result.crows().tolist()
    assert actual.indices.tolist() == expected.indices.tolist() == paddle_result.cols().tolist()
    assert actual.data.tolist() == expected.data.tolist() == paddle_result.values().tolist()

    coo = csr.tocoo()
    coo_args = np.stack(coo.coords).astype(np.int64), coo.data, coo.shape
    actual = pj.sparse.slice(sparse_coo_tensor(*coo_args), *slice_args)
    paddle_result = paddle.sparse.slice(paddle.sparse.sparse_coo_tensor(*coo_args), *slice_args)
    assert actual.indices_sorted and actual.unique_indices
    assert actual.indices.T.tolist() == paddle_result.indices().tolist()
    assert actual.data.tolist() == paddle_result.values().tolist()


LARGE_SLICES = {
    "rows": ([0], [30], [1900]),
    "columns": ([1], [1], [999]),
    "both_axes": ([1, 0], [5, 7], [70, 1990]),
    "empty": ([1], [0], [0]),
}


@parametrize_named("slice_args", LARGE_SLICES)
def test_slice_of_many_entries_matches_scipy(slice_args):
    mask = np.random.default_rng(0).integers(0, 2, (2000, 900)).cumsum(1) % 2
    csr = scipy.sparse.csr_array(mask * np.arange(900.0))
    expected = csr[reference.make_slice_key(csr, *slice_args, [1, 1])].astype(np.float32)
    actual = pj.sparse.slice(sparse_csr_tensor(csr.indptr, csr.indices, csr.data, csr.shape), *slice_args)
    assert_trees_close((actual.indptr, actual.indices, actual.data), (expected.indptr, expected.indices, expected.data))
    coo, expected = csr.tocoo(), expected.tocoo()
    for step in (1, -1):  # Sorted and unsorted entries.
        x = sparse_coo_tensor(np.stack(coo.coords)[:, ::step], coo.data[::step], coo.shape)
        actual = pj.sparse.slice(x, *slice_args)
        assert_trees_close((actual.indices[::step].T, actual.data[::step]), (np.stack(expected.coords), expected.data))


def test_dense_axes_of_a_hybrid_array_are_preserved():
    actual = pj.sparse.slice(sparse_coo_tensor([[0, 2]], [[1, 2], [3, 4]], (3, 2)), [0], [1], [3])
    assert (actual.indices.tolist(), actual.data.tolist()) == ([[1]], [[3, 4]])


def test_entry_order_and_duplicates_are_preserved():
    actual = pj.sparse.slice(sparse_coo_tensor([[2, 1, 2]], [1, 2, 3], (4,)), [0], [1], [3])
    assert (actual.indices.tolist(), actual.data.tolist()) == ([[1], [0], [1]], [1, 2, 3])
    assert not actual.indices_sorted and not actual.unique_indices


def test_eager_result_has_no_padding():
    assert pj.sparse.slice(sparse_coo_tensor([[0, 2, pj.PAD]], [1, 2, 3], (3,)), [0], [0], [2]).nse == 1


@parametrize_eager_and_jit
def test_gradient_with_respect_to_the_values(transform):
    def compute_loss(values, indices):
        return pj.sparse.slice(sparse_coo_tensor(indices, values, (4,)), [0], [1], [4]).todense() @ jnp.arange(1.0, 4)

    assert transform(jax.grad(compute_loss))(jnp.ones(3), jnp.array([[0, 1, 3]])).tolist() == [0, 1, 3]


@parametrize_formats
@parametrize_axes
def test_nested_transforms_match_the_dense_slice(x, axis):
    def slice_sparse(matrix, start):
        return pj.sparse.slice(matrix, [axis], [start], [start + 2], sizes=[2], nse=10)

    def slice_dense(matrix, start):
        return pj.slice(matrix.todense(), [axis], [start], [start + 2], sizes=[2])

    def compute_derivatives(slice_function, values, start):
        def compute_loss(values):
            matrix = jax.tree.unflatten(jax.tree.structure(x), [values, *jax.tree.leaves(x)[1:]])
            sliced = slice_function(matrix, start)
            return ((sliced @ jnp.arange(sliced.shape[1], dtype=float)) ** 2).sum()

        return jax.grad(compute_loss)(values), jax.jvp(compute_loss, [values], [values])

    actual, expected = (
        jax.jit(jax.vmap(functools.partial(compute_derivatives, function), (None, 0)))(x.data, jnp.arange(3))
        for function in (slice_sparse, slice_dense)
    )
    assert_trees_close(actual, expected)


@parametrize_formats
@parametrize_axes
def test_exceeding_nse_is_out_of_range(x, axis):
    with pytest.raises(IndexError, match="nse=2"):
        pj.sparse.slice(x, [axis], [1], [3], nse=2)
    with raises_at_run_time("nse=2"):
        jax.jit(lambda x: pj.sparse.slice(x, [axis], [1], [3], nse=2))(x).block_until_ready()


@parametrize_formats
@parametrize_axes
def test_bounds_that_do_not_match_sizes_are_out_of_range(x, axis):
    def slice_from(x, start):
        return pj.sparse.slice(x, [axis], [start], [start + 3], sizes=[3])

    with raises_at_run_time("slice 4:7 is out of range"):
        jax.jit(slice_from)(x, 4).block_until_ready()
    with pj.out_of_range("drop"):
        expected = pj.slice(MATRIX, [axis], [4], [7], sizes=[3])
        for function in (slice_from, jax.jit(slice_from)):
            assert_trees_close(convert_to_dense(function(x, 4)), expected)


@parametrize_eager_and_jit
@parametrize_named(
    "slice_args",
    {"int64_max_ends": ([0, 1], [-9, 8], [2**63 - 1] * 2), "reversed_axes": ([1, 0], [8, -9], [10**9, 2**31])},
)
def test_slice_does_not_densify(slice_args, transform):
    x = sparse_coo_tensor([[5, 1_999_999_999], [7, 999_999_999]], [1.0, 2.0], (2 * 10**9, 10**9))
    actual = transform(lambda x: pj.sparse.slice(x, *slice_args))(x)
    assert (actual.shape, list_entry_indices(actual)) == ((9, 10**9 - 8), [(8, 10**9 - 9)])


@parametrize_formats
def test_memory_of_a_traced_row_slice_is_independent_of_nse(x):
    def enlarge_nse(array):
        return jax.ShapeDtypeStruct((10**6, *array.shape[1:]) if len(array) == x.nse else array.shape, array.dtype)

    def slice_row(x, row):
        return pj.sparse.slice(x, [0], [row], [row + 1], sizes=[1], nse=8)

    assert measure_temporary_bytes(slice_row, jax.tree.map(enlarge_nse, x), 1) < 10**4


@parametrize_formats
def test_eager_slice_does_not_compile(x, compilations):
    for bound in range(5):
        pj.sparse.slice(pj.sparse.slice(x, [0], [bound], [5]), [1], [0], [bound])
    assert not compilations


ATEXIT_SCRIPT = """
import atexit, numpy as np, paddle_ops_jax as pj
x = pj.sparse.sparse_coo_tensor(np.arange(600_000)[None], np.ones(600_000), [600_000])
atexit.register(lambda: print(pj.sparse.slice(x, [0], [1], [600_000]).nse))
"""


@pytest.mark.exhaustive
def test_large_slice_works_during_interpreter_shutdown():
    """A thread pool accepts no work at that point."""
    assert run_python("-c", ATEXIT_SCRIPT) == "599999\n"


def test_dense_operand_raises():
    with pytest.raises(TypeError, match="BCOO or BCSR"):
        pj.sparse.slice(MATRIX, [0], [0], [1])


def test_repeated_axis_raises():
    with pytest.raises(ValueError, match="repeat"):
        pj.sparse.slice(sparse_coo_tensor([[0]], [1]), [0, -1], [0, 0], [1, 1])
