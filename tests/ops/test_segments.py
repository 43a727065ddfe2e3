"""The segment reductions and `send_u_recv`."""

import jax.numpy as jnp
import numpy as np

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

VECTOR = np.arange(5, dtype=np.int32)

VALUE_CASES = {
    "segment_max-empty_segment_is_zero": (lambda: pj.geometric.segment_max([-1.0, -2.0], [0, 2]), [-1, 0, -2]),
    "segment_sum-bfloat16": (lambda: pj.geometric.segment_sum(jnp.ones(600, "bfloat16"), np.zeros(600, int)), [600]),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


def test_segment_min_divides_the_gradient_among_ties():
    assert_gradient_equals(lambda data: pj.geometric.segment_min(data, [0, 0, 0]), [0, 0, 1], [0.5, 0.5, 0])


ERROR_CASES = {
    "geometric.segment_sum-ids_shape": ((VECTOR, [0, 1]), ValueError, r"shape \(5,\)"),
    "geometric.segment_sum-negative_id": ((VECTOR, VECTOR - 1), IndexError, "segment ID -1"),
    "geometric.send_u_recv-dst_index_too_large": ((VECTOR, [0], [5]), IndexError, "dst_index 5"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)
