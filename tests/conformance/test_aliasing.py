"""A result never shares memory with a NumPy input, which its owner may change afterwards."""

import jax
import numpy as np
from jax.numpy import zeros

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close
from tests.support.cases import parametrize_cases
from tests.support.checks import (
    make_iota,
)
from tests.support.parameters import (
    parametrize_named,
)


def make_aligned_copy(array):
    """Return a copy at a 64-byte boundary, which JAX's CPU backend can use without copying."""
    buffer = np.empty(array.nbytes + 64, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, buffer, offset=-buffer.ctypes.data % 64)
    copy[...] = array
    return copy


def assert_result_is_independent_of_inputs(function, arrays):
    arrays = [make_aligned_copy(array) for array in arrays]
    results = jax.tree.leaves(function(*arrays))
    expected = [np.array(result) for result in results]
    for array in arrays:
        array[...] = ~array if array.dtype == bool else array + 1
    assert_trees_close(results, expected)


@parametrize_cases()
def test_case(case):
    assert_result_is_independent_of_inputs(case.run, case.make_arrays())


IDENTITY_CALLS = {
    "slice": lambda x: pj.slice(x, [0], [0], [64]),
    "crop": pj.crop,
    "getitem": lambda x: pj.getitem(x, ...),
    "getitem-mask": lambda x: pj.getitem(x, np.ones(64, bool)),
    "setitem": lambda x: pj.setitem(zeros(64), ..., x),
    "split": lambda x: pj.split(x, 1),
    "split-many_sections": lambda x: pj.split(x, [64, *[0] * 99]),
    "concat": lambda x: pj.concat([x]),
    "roll": lambda x: pj.roll(x, 0),
    "tile": lambda x: pj.tile(x, [1]),
    "repeat_interleave": lambda x: pj.repeat_interleave(x, np.ones(64, int)),
    "masked_select": lambda x: pj.masked_select(x, True),
}


@parametrize_named("function", IDENTITY_CALLS)
def test_call_that_returns_its_input_unchanged(function):
    assert_result_is_independent_of_inputs(function, [make_iota(64)])


SPARSE_CALLS = {
    "coo": lambda crows, cols, values: pj.sparse.sparse_coo_tensor(cols[None], values),
    "coo-dtype": lambda crows, cols, values: pj.sparse.sparse_coo_tensor(cols[None], values, dtype="float32"),
    "csr": lambda crows, cols, values: pj.sparse.sparse_csr_tensor(crows, cols, values),
    "slice": lambda crows, cols, values: pj.sparse.slice(
        pj.sparse.sparse_csr_tensor(crows, cols, values), [0], [0], [1]
    ),
}


@parametrize_named("function", SPARSE_CALLS)
def test_sparse_array(function):
    assert_result_is_independent_of_inputs(function, [np.int32([0, 64]), np.arange(64, dtype=np.int32), make_iota(64)])
