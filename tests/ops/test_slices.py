"""The operators that read a slice."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from jax.numpy import arange, zeros

import paddle_ops_jax as pj
from tests.support import strategies
from tests.support.checks import (
    assert_gradient_equals,
    assert_matches_reference,
    assert_operator_raises,
    assert_vjp_is_transpose,
    convert_to_lists,
    make_iota,
    parametrize_error_cases,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)

INT64_MAX = 2**63 - 1
MATRIX = np.zeros((2, 3), np.float32)
VECTOR = np.arange(5, dtype=np.int32)

VALUE_CASES = {
    "strided_slice-end_minus_1_is_the_last_element": (lambda: pj.strided_slice(arange(5), [0], [4], [-1], [-1]), []),
    "strided_slice-reversed": (lambda: pj.strided_slice(arange(5), [0], [4], [-6], [-1]), [4, 3, 2, 1, 0]),
    "strided_slice-int64_max_stride": (lambda: pj.strided_slice(arange(5), [0], [0], [5], [INT64_MAX]), [0]),
    "strided_slice-int64_max_in_arrays": (
        lambda: pj.strided_slice(arange(5), [0], np.array([1]), np.array([INT64_MAX]), np.array([INT64_MAX])),
        [1],
    ),
    "crop-inferred_size": (lambda: pj.crop(arange(12).reshape(3, 4), [2, -1], [1, 1]), [[5, 6, 7], [9, 10, 11]]),
    "crop-like": (lambda: pj.crop(arange(12).reshape(3, 4), like=zeros((1, 2))), [[0, 1]]),
    "slice-scalar": (lambda: pj.slice(5, [], [], []), 5),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


def test_crop_gradient():
    assert_gradient_equals(lambda x: pj.crop(x, [2], [1]), [0] * 4, [0, 1, 2, 0])


ERROR_CASES = {
    "slice-repeated_axis": ((VECTOR, [0, 0], [4, 4], [6, 6]), ValueError, "repeat an axis"),
    "slice-axis_out_of_range": ((MATRIX, [2], [1], [3]), ValueError, "is 2, but it must be from -2 to 1"),
    "slice-float_start": ((MATRIX, [0], [0.0], [1]), TypeError, "starts must be an integer"),
    "slice-none_as_end": ((MATRIX, [0], [0], [None]), TypeError, r"write 2\*\*63 - 1"),
    "strided_slice-zero_stride": ((MATRIX, [0], [0], [1], [0]), ValueError, "must not be 0"),
    "crop-offset_too_large": ((VECTOR, [3], [3]), IndexError, "offset 3.*0 to 2"),
    "crop-negative_offset": ((VECTOR, [3], [-1]), IndexError, "offset -1"),
    "crop-offset_without_shape": ((VECTOR, None, [1]), IndexError, "offset 1"),
    "crop-offset_too_large_for_inferred_size": ((VECTOR, [-1], [6]), IndexError, "offset 6"),
    "crop-rank_mismatch": ((MATRIX, [1]), ValueError, "list lengths"),
    "narrow-start_too_large": ((VECTOR, 0, 4, 2), IndexError, "start 4"),
    "narrow-negative_length": ((VECTOR, 0, 0, -1), ValueError, "length must be at least 0"),
    "diagonal-equal_axes": ((MATRIX, 0, 1, -1), ValueError, "must differ"),
    "unfold-window_too_large": ((VECTOR, 0, 6, 1), ValueError, "at most 5"),
    "as_strided-stride_too_large": ((VECTOR, [2], [5]), IndexError, "out of range"),
    "as_strided-unaligned_offset": ((VECTOR, [2], [1], 2), ValueError, "counts bytes"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)


@given(strategies.nonempty_shapes, st.integers(1, 40), st.integers(1, 9), st.data())
def test_unfold_matches_numpy(shape, window_size, step, data):
    axis, shape = data.draw(strategies.axes_of(shape)), list(shape)
    shape[axis] += window_size - 1
    x = make_iota(shape) % 11
    assert_matches_reference("unfold", x, axis, window_size, step)
    assert_vjp_is_transpose(lambda x: pj.unfold(x, axis, window_size, step), x)
