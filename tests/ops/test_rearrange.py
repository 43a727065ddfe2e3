"""The operators that rearrange, repeat or pad."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jax.numpy import arange, array

import paddle_ops_jax as pj
from tests.support import strategies
from tests.support.assertions import assert_trees_close
from tests.support.checks import (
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

MATRIX = np.zeros((2, 3), np.float32)
VECTOR = np.arange(5, dtype=np.int32)

VALUE_CASES = {
    "roll-int8_shift_on_long_axis": (lambda: pj.roll(arange(300), array(-128, "int8"))[0], 128),
    "roll-no_axes": (lambda: pj.roll([1, 2], [], []), [1, 2]),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


ERROR_CASES = {
    "flip-repeated_axis": ((MATRIX, [0, -2]), ValueError, "repeat an axis"),
    "roll-more_shifts_than_axes": ((MATRIX, [1, 2], 0), ValueError, "list lengths"),
    "tile-negative_count": ((MATRIX, [-1]), ValueError, "at least 0"),
    "tile-result_over_limit": ((MATRIX, [2**40, 2**40]), ValueError, "the limit"),
    "repeat_interleave-repeats_shape": ((VECTOR, [1, 2]), ValueError, r"shape \(5,\)"),
    "repeat_interleave-negative_count": ((VECTOR, -1), ValueError, "at least 0"),
    "pad-result_over_limit": ((MATRIX, [10**10] * 4), ValueError, "the limit"),
    "pad-odd_width_count": ((MATRIX, [1, 1, 1]), ValueError, "two widths"),
    "pad-reflect_too_wide": ((MATRIX[None], [3, 0], "reflect"), ValueError, "at least 4 elements"),
    "pad-numpy_mode": ((MATRIX, [1, 1], "edge"), ValueError, "'replicate'"),
    "pad-data_format_rank": ((MATRIX[None], [1, 1], "constant", 0, "NCHW"), ValueError, "'NCL', 'NLC'"),
    "pad-nested_widths": ((MATRIX, ((1, 1), (0, 0))), TypeError, "flat list"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)


@given(strategies.shapes, st.integers(-20, 20), st.data())
def test_roll_matches_numpy(x64_if_exhaustive, shape, shift, data):
    assert_matches_reference("roll", make_iota(shape), shift, data.draw(strategies.axes_of(shape) | st.none()))


LARGE_ROLL_CASES = {
    "vector": ((8200,), 0),
    "few_rows": ((3, 2800), 1),
    "many_rows": ((4, 4, 515), 2),
    "middle_axis": ((40, 70, 3), 1),
    "matrix_rows": ((95, 97), 0),
    "matrix_columns": ((95, 97), 1),
}


@parametrize_named("shape, axis", LARGE_ROLL_CASES)
def test_large_roll_matches_numpy(x64_if_exhaustive, shape, axis):
    x, axis_size = make_iota(shape), shape[axis]
    assert_matches_reference("roll", x, 7, axis)
    assert_matches_reference("roll", x, -5, axis)
    shifts = np.array([0, 1, -1, axis_size // 3, axis_size, 5 * axis_size + 2])
    roll = jax.jit(lambda x, shift: pj.roll(x, shift, axis))
    expected = np.stack([np.roll(x, shift, axis) for shift in shifts])
    assert_trees_close(jax.vmap(roll, (None, 0))(x, shifts), expected)
    for shift, rolled in zip(shifts, expected):
        assert_trees_close(roll(x, shift), rolled)
        assert_trees_close(jax.jvp(lambda x, shift=shift: roll(x, shift), [x], [x])[1], rolled)
        assert_trees_close(jax.vjp(lambda x, shift=shift: roll(x, shift), x)[1](rolled)[0], x)


@pytest.mark.parametrize("mode", ["reflect", "replicate", "circular"])
@parametrize_named(
    "shape, pad_width, data_format",
    {"NCL": ((2, 1, 40), [3, 2], "NCL"), "NCDHW": ((1, 2, 9, 25, 33), [1, 3, 2, 1, 0, 1], "NCDHW")},
)
def test_pad_of_long_axes_matches_numpy(shape, pad_width, data_format, mode):
    x = make_iota(shape) % 13
    assert_matches_reference("pad", x, pad_width, mode, data_format=data_format)
    assert_vjp_is_transpose(lambda x: pj.pad(x, pad_width, mode, data_format=data_format), x)


def test_pad_value_gradient_is_independent_of_interior_cotangents():
    _, vjp_function = jax.vjp(lambda x, value: pj.pad(x, [2, 1], value=value), np.ones(3, np.float32), np.float32(5))
    x_gradient, value_gradient = vjp_function(np.array([1, 2, 1e9, np.inf, 1e9, 4], np.float32))
    assert (x_gradient.tolist(), value_gradient) == ([1e9, np.inf, 1e9], 7)
