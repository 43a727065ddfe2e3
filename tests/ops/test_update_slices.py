"""The operators that update a slice, and their agreement with those that read it."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jax.numpy import zeros

import paddle_ops_jax as pj
from tests.support import reference, strategies
from tests.support.assertions import assert_trees_close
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
    "slice_scatter-scalar": (lambda: pj.slice_scatter(zeros((2, 3)), 7, [-1], [0], [3], [2]), [[7, 0, 7], [7, 0, 7]]),
    "slice_scatter-empty": (lambda: pj.slice_scatter(zeros(5), [], [0], [2], [2], [1]), [0] * 5),
    "slice_scatter-one_strided_element": (lambda: pj.slice_scatter(zeros(4), [7], [0], [1], [2], [2]), [0, 7, 0, 0]),
    "slice_scatter-cast_truncates": (lambda: pj.slice_scatter([0, 0, 0], [1.9, -1.9], [0], [0], [2], [1]), [1, -1, 0]),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


def test_diagonal_scatter_gradient():
    assert_gradient_equals(lambda y: pj.diagonal_scatter(zeros((2, 3)), y, 1), [1, 2], [2, 6])


def test_slice_scatter_overwrites_nan_and_preserves_other_bits():
    assert_overwrites_only_element_1(lambda x, value: pj.slice_scatter(x, value, [0], [1], [2], [1]))


ERROR_CASES = {
    "slice_scatter-missing_stride": ((MATRIX, 1, [1], [0], [3], []), ValueError, "list lengths.*strides has 0"),
    "slice_scatter-value_shape": ((MATRIX, [1, 2], [1], [0], [3], [1]), ValueError, r"shape \(2,\).*\(2, 3\)"),
    "slice_scatter-end_too_large": ((VECTOR, [1, 2], [0], [4], [6], [1]), IndexError, "4:6"),
    "select_scatter-index_too_large": ((MATRIX, [1, 2], 1, 3), IndexError, "index 3.*-3 to 2"),
    "diagonal_scatter-y_shape": ((MATRIX, [1, 2, 3]), ValueError, r"y must have shape \(2,\)"),
    "fill_diagonal-rank_1": ((VECTOR, 1), ValueError, "at least 2 dimensions"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)


@given(strategies.shapes, st.data())
def test_static_slices_match_numpy(x64_if_exhaustive, shape, data):
    x = make_iota(shape)
    axes = data.draw(st.lists(st.integers(0, x.ndim - 1), unique=True))
    starts, ends = ([data.draw(strategies.slice_bounds) for _ in axes] for _ in range(2))
    slice_args = axes, starts, ends, [data.draw(strategies.slice_strides) for _ in axes]
    sliced = assert_matches_reference("strided_slice", x, *slice_args)
    value = -make_iota([data.draw(st.sampled_from([size, 1])) for size in sliced.shape])
    assert_matches_reference("slice_scatter", x, value, *slice_args)
    assert_vjp_is_transpose(lambda x, value: pj.slice_scatter(x, value, *slice_args), x, value)


@given(strategies.nonempty_shapes, st.integers(-8, 8), st.integers(-8, 8), strategies.slice_strides, st.data())
def test_traced_slices_match_numpy(x64_if_exhaustive, shape, start, end, stride, data):
    x, axis = make_iota(shape), data.draw(strategies.axes_of(shape))
    sliced = reference.strided_slice(x, [axis], [start], [end], [stride])
    updated = reference.slice_scatter(x, -sliced, [axis], [start], [end], [stride])

    @jax.jit
    def read_and_update(x, start, end):
        slice_args = [axis], [start], [end], [stride]
        return pj.strided_slice(x, *slice_args, sizes=[sliced.shape[axis]]), pj.slice_scatter(x, -sliced, *slice_args)

    assert_trees_close(read_and_update(x, start, end), (sliced, updated))


@pytest.mark.parametrize("axis", [0, 1], ids="axis_{}".format)
def test_large_slices_match_numpy(axis):
    x, slice_args = make_iota((95, 97)) % 17, ([axis], [3], [-9], [1])
    value = -assert_matches_reference("strided_slice", x, *slice_args)
    assert_matches_reference("slice_scatter", x, value, *slice_args)
    assert_matches_reference("slice_scatter", x, value[:1], *slice_args)
    assert_vjp_is_transpose(lambda x, value: pj.roll(pj.slice_scatter(x, value, *slice_args), 7, axis), x, value)


@pytest.mark.parametrize("step", [1, 2])
@pytest.mark.parametrize("row_count", [7, 3000])
def test_update_that_reads_overlapping_elements(row_count, step):
    def subtract_previous_rows(table, index):
        rows = table[index]  # XLA computes this with an additional axis, which a reshape removes.
        return pj.setitem(rows, np.s_[step::step], rows[step::step] - rows[:-step:step])

    table, index = np.arange(12, dtype=np.float32).reshape(3, 4) ** 2, np.arange(row_count) % 3
    expected = table[index]
    expected[step::step] = expected[step::step] - expected[:-step:step]
    np.testing.assert_array_equal(jax.jit(subtract_previous_rows)(table, index), expected)
