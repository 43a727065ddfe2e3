"""The gather operators."""

import jax
import numpy as np
from jax.numpy import arange, array, zeros

import paddle_ops_jax as pj
from tests.support.checks import (
    assert_gradient_equals,
    assert_operator_raises,
    convert_to_lists,
    parametrize_error_cases,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)

MATRIX = np.zeros((2, 3), np.float32)
VECTOR = np.arange(5, dtype=np.int32)

VALUE_CASES = {
    "gather-column_index": (lambda: pj.gather([1, 2, 3], [[0], [2]]), [1, 3]),
    "gather-int8_index_on_long_axis": (lambda: pj.gather(arange(300), array([-1], "int8")), [299]),
    "gather-prng_keys": (
        lambda: pj.gather(keys := jax.random.split(jax.random.key(0)), array([1, 0])) == keys[::-1],
        [True, True],
    ),
    "gather-bfloat16_gradient_sum": (
        lambda: jax.grad(lambda x: pj.gather(x, np.zeros(600, int)).sum())(zeros(9999, "bfloat16"))[0],
        600,
    ),
    "take-wrap_int8_index_on_long_axis": (lambda: pj.take(arange(300), array([-1], "int8"), "wrap"), [299]),
    "gather_nd-uint8_index": (lambda: pj.gather_nd(arange(900).reshape(30, 30), array([[29, 29]], "uint8")), [899]),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


def test_index_select_gradient_for_a_negative_index():
    assert_gradient_equals(lambda x: pj.index_select(x, [-1]), [0, 1, 2], [0, 0, 1])


ERROR_CASES = {
    "gather-index_too_large": (([10, 20, 30], [5]), IndexError, "index 5.*-3 to 2"),
    "gather-index_over_int32": (([10, 20, 30], np.array([2**32 + 1])), IndexError, "4294967297"),
    "gather-data_over_int32": ((np.array([2**40]), [0]), ValueError, "jax_enable_x64"),
    "gather-empty_axis": ((np.zeros((0, 3)), [0]), IndexError, "no index is valid"),
    "gather-uint32_max_index": ((VECTOR, np.array([2**32 - 1], np.uint32)), IndexError, "4294967295"),
    "gather-float_index": ((VECTOR, [1.0]), TypeError, "must hold integers"),
    "gather-bool_index": ((VECTOR, [True]), TypeError, "for a mask"),
    "gather-matrix_index": ((VECTOR, [[0, 1]]), ValueError, r"\(n, 1\)"),
    "gather-ragged_index": ((VECTOR, [[0], [1, 2]]), ValueError, "rectangular"),
    "gather-string_index": ((VECTOR, "0"), TypeError, "array of numbers"),
    "gather-none_as_x": ((None, [0]), TypeError, "x must be an array"),
    "gather-pytorch_order": ((MATRIX, 1, [[0], [1]]), TypeError, "PyTorch"),
    "gather_nd-index_vector_too_long": ((VECTOR, [[0, 0]]), ValueError, "at most 1 coordinates"),
    "index_sample-row_count_mismatch": ((MATRIX, [[0]]), ValueError, "as many rows"),
    "take-index_too_large": ((MATRIX, [6]), IndexError, "-6 to 5"),
    "take_along_axis-rank_mismatch": ((MATRIX, [0], 1), ValueError, "2 dimensions"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)
