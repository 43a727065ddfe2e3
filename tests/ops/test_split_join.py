"""The split and join operators."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from jax.numpy import arange

import paddle_ops_jax as pj
from tests.support import strategies
from tests.support.checks import (
    assert_gradient_equals,
    assert_matches_reference,
    assert_operator_raises,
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
    "split-inferred_section": (lambda: pj.split(arange(6), [1, -1, 2]), [[0], [1, 2, 3], [4, 5]]),
    "tensor_split-index_before_the_start": (lambda: pj.tensor_split(arange(5), [-7]), [[], [0, 1, 2, 3, 4]]),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


def test_unstack_gradient_is_zero_for_unused_results():
    assert_gradient_equals(lambda x: pj.unstack(x)[1], [[0, 0]] * 3, [[0, 0], [1, 2], [0, 0]])


ERROR_CASES = {
    "split-negative_count": ((np.arange(6), -1), ValueError, "at least 1"),
    "split-indivisible": ((VECTOR, 2), ValueError, "must divide 5"),
    "split-wrong_total": ((VECTOR, [2, 4]), ValueError, "add up to 5"),
    "split-two_inferred_sections": ((VECTOR, [-1, -1]), ValueError, "at most once"),
    "split-count_over_limit": ((VECTOR, 10**9), ValueError, "limit of 65536"),
    "split-list_over_limit": ((VECTOR, range(10**9)), ValueError, "limit"),
    "split-float_count": ((VECTOR, 5 / 1), TypeError, "use //"),
    "tensor_split-count_over_limit": ((VECTOR, 10**9), ValueError, "limit"),
    "unbind-axis_over_limit": ((np.zeros(70_000),), ValueError, "limit"),
    "unstack-wrong_num": ((MATRIX, 0, 3), ValueError, "num must be 2"),
    "chunk-indivisible": ((np.arange(4), 3), ValueError, "chunks must divide 4"),
    "dsplit-rank_2": ((MATRIX, 1), ValueError, "at least 3 dimensions"),
    "concat-empty_list": (([],), ValueError, "at least one"),
    "concat-array_for_list": ((MATRIX,), TypeError, "list or tuple"),
    "concat-shape_mismatch": (([MATRIX, MATRIX.T],), ValueError, r"x\[1\] must have the shape"),
    "stack-dtype_mismatch": (([VECTOR, VECTOR.astype(np.int8)],), TypeError, "int32.*int8"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)


@given(strategies.shapes, st.integers(1, 8) | st.lists(st.integers(-8, 8), max_size=3), st.data())
def test_tensor_split_matches_numpy(x64_if_exhaustive, shape, num_or_indices, data):
    assert_matches_reference("tensor_split", make_iota(shape), num_or_indices, data.draw(strategies.axes_of(shape)))
