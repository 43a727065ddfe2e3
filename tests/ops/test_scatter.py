"""The scatter operators that take a list of indices, and their agreement with the matching gathers."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jax.numpy import zeros

import paddle_ops_jax as pj
from tests.support import strategies
from tests.support.checks import (
    assert_gradient_equals,
    assert_matches_reference,
    assert_operator_raises,
    assert_overwrites_only_element_1,
    assert_vjp_is_transpose,
    convert_to_lists,
    make_iota,
    parametrize_error_cases,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)

MATRIX = np.zeros((2, 3), np.float32)
VECTOR = np.arange(5, dtype=np.int32)

VALUE_CASES = {
    "scatter-last_duplicate_is_applied": (lambda: pj.scatter([1, 2, 3], [1, 1], [10, 20]), [1, 20, 3]),
    "scatter-sum_excludes_x": (lambda: pj.scatter([1, 2, 3], [1, 1], [10, 20], overwrite=False), [1, 30, 3]),
    "scatter-surplus_updates": (lambda: pj.scatter([1, 2, 3], [0], [10, 20]), [10, 2, 3]),
    "scatter-column_index": (lambda: pj.scatter([1, 2, 3], [[0], [2]], [10, 20]), [10, 2, 20]),
    "scatter_nd_add-no_updates": (lambda: pj.scatter_nd_add([1, 2], zeros((0, 1), int), []), [1, 2]),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


GRADIENT_CASES = {
    "scatter-duplicate_indices": (lambda updates: pj.scatter([1.0, 2, 3], [1, 1], updates), [10, 20], [0, 2]),
    "scatter-surplus_updates": (lambda updates: pj.scatter([1.0, 2, 3], [0], updates), [10, 20], [1, 0]),
    "index_fill-duplicate_indices": (lambda value: pj.index_fill([1.0, 2, 3], [1, 1], 0, value), 5, 2),
}


@parametrize_named("function, primal, expected", GRADIENT_CASES)
def test_gradient(function, primal, expected):
    assert_gradient_equals(function, primal, expected)


OVERWRITE_CASES = {
    "overwritten_update": lambda x, updates: pj.scatter(x, [1, 1], jnp.concatenate([updates * 0 + np.nan, updates])),
    "sum": lambda x, updates: pj.scatter(x, [1], updates, overwrite=False),
}


@parametrize_named("function", OVERWRITE_CASES)
def test_scatter_overwrites_nan_and_preserves_other_bits(function):
    assert_overwrites_only_element_1(function)


ERROR_CASES = {
    "scatter-too_few_updates": ((VECTOR, [0, 1], [1]), ValueError, r"updates must have shape \(2,\)"),
    "scatter-float_updates": ((VECTOR, [0], [1.5]), TypeError, "int32 cannot hold"),
    "scatter-complex_updates": ((MATRIX, [0], MATRIX[:1] * 1j), TypeError, "float32 cannot hold"),
    "scatter-pytorch_order": ((MATRIX, 1, [[0]], [[1.0]]), TypeError, "PyTorch"),
    "scatter_nd-result_over_limit": (([[0, 0]], [1], [2**30] * 2), ValueError, "the limit"),
    "scatter_nd-updates_shape": (([[0]], [[1, 2]], [10**6, 10**6]), ValueError, "updates must have shape"),
    "index_add-float_alpha": ((VECTOR, [0], 0, [1], 0.5), TypeError, "alpha"),
    "index_fill-array_value": ((VECTOR, [0], 0, [1, 2]), ValueError, "single number"),
    "index_put-index_too_large": ((MATRIX, ([0], [3]), [7]), IndexError, "index 3.*axis 1"),
    "index_put-index_shapes": ((MATRIX, ([0, 1], [0, 1, 2]), 7), ValueError, "broadcast together"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)


@given(strategies.nonempty_shapes, st.integers(0, 12), st.booleans(), st.data())
def test_gather_and_scatter_match_numpy(x64_if_exhaustive, shape, index_count, overwrite, data):
    x, index = make_iota(shape), data.draw(strategies.index_arrays(shape[0], index_count))
    updates = -assert_matches_reference("gather", x, index) - make_iota((index_count, *shape[1:]))
    assert_matches_reference("scatter", x, index, updates, overwrite)
    assert_vjp_is_transpose(lambda x, updates: pj.scatter(x, index, updates, overwrite), x, updates)


@parametrize_named("shape", {"long_slices": (3, 5, 17), "short_slices": (3, 40, 2), "unit_last_axis": (2, 3, 5, 1)})
@pytest.mark.parametrize("index_count", [2, 30], ids="{}_indices".format)
def test_indexing_a_middle_axis_matches_numpy(shape, index_count):
    x, index = make_iota(shape), np.random.default_rng(index_count).integers(-shape[1], shape[1], index_count)
    value = assert_matches_reference("index_select", x, index, 1) % 7
    assert_matches_reference("index_add", x, index, 1, value)
    assert_matches_reference("setitem", x, np.s_[:, index], value)
    assert_vjp_is_transpose(lambda x: pj.index_select(x, np.append(index, pj.PAD), 1), x)
    assert_vjp_is_transpose(lambda x, value: pj.setitem(x, np.s_[:, index], value), x, value)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
@pytest.mark.parametrize("axis_size", [3, 100_000, 4_000_000], ids="axis_size_{}".format)
def test_half_precision_sums_accumulate_in_higher_precision(axis_size, dtype):
    """A sum of ones stops increasing at 256 in bfloat16 and at 2,048 in float16."""
    index = np.random.default_rng(0).permutation([2] * 3072 + [-axis_size] * 5 + [pj.PAD] * 3)
    x, ones = zeros((2, axis_size), dtype), jnp.ones((2, len(index)), dtype)
    indices_by_row = np.stack([index, np.where(index == 2, 1, index)])
    for actual, expected in [
        (pj.index_add(x, index, 1, ones), [[5, 0, 3072]] * 2),
        (jax.jit(lambda i: pj.put_along_axis(x, i, ones, 1, "add"))(indices_by_row), [[5, 0, 3072], [5, 3072, 0]]),
        (pj.index_put(x, (index * 0, index), ones[0], accumulate=True), [[5, 0, 3072], [0, 0, 0]]),
    ]:
        assert actual[:, :3].tolist() == expected
        assert np.count_nonzero(actual) == np.count_nonzero(expected)
