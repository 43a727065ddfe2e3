"""The mask operators."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from jax.numpy import zeros

import paddle_ops_jax as pj
from tests.support import reference, strategies
from tests.support.assertions import assert_trees_close
from tests.support.checks import (
    assert_gradient_equals,
    assert_matches_reference,
    assert_operator_raises,
    assert_overwrites_only_element_1,
    make_iota,
    parametrize_error_cases,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
)

VECTOR = np.arange(5, dtype=np.int32)


@parametrize_eager_and_jit
def test_masked_fill_converts_an_integer_over_int32_to_float(transform):
    assert transform(lambda: pj.masked_fill(zeros(2), [True, False], -(10**10)))().tolist() == [-1e10, 0]


def test_masked_fill_gradient_sums_the_selected_cotangents():
    assert_gradient_equals(lambda value: pj.masked_fill([1.0, 2, 3], [True, False, True], value), 5, 4)


def test_masked_scatter_overwrites_nan_and_preserves_other_bits():
    assert_overwrites_only_element_1(lambda x, value: pj.masked_scatter(x, [False, True, False], value))


ERROR_CASES = {
    "where-integer_condition": ((VECTOR, VECTOR, VECTOR), TypeError, "boolean"),
    "where-x_without_y": ((VECTOR > 0, VECTOR), ValueError, "both x and y"),
    "where-float_y_with_integer_x": ((VECTOR > 0, VECTOR, 0.5), TypeError, "int32 cannot hold"),
    "masked_scatter-too_few_values": ((np.zeros(3), [True] * 3, [10, 20]), IndexError, "true count 3.*0 to 2"),
    "masked_select-mask_shape": ((VECTOR, [True, False]), ValueError, "broadcast together"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)


@given(hnp.arrays(bool, strategies.shapes), st.integers(0, 3))
def test_mask_operators_match_numpy(x64_if_exhaustive, mask, padding_count):
    x, size = make_iota(mask.shape), int(mask.sum()) + padding_count
    assert_matches_reference("masked_select", x, mask)
    assert_matches_reference("masked_scatter", x, mask, -make_iota((size,)))
    assert_trees_close(pj.nonzero(mask), reference.nonzero(mask))
    assert_trees_close(jax.jit(lambda mask: pj.nonzero(mask, size=size))(mask), reference.nonzero(mask, size=size))


def call_with_capacity(module, mask):
    x, values = make_iota(mask.shape), -make_iota((mask.size,))
    return module.nonzero(mask, size=mask.size + 3), module.masked_scatter(x, mask, values)


jitted_call_with_capacity = jax.jit(lambda mask: call_with_capacity(pj, mask))


@pytest.mark.parametrize("density", [0, 0.001, 0.3, 0.97, 1], ids="density_{}".format)
def test_large_masks_match_numpy(x64_if_exhaustive, density):
    mask = np.random.default_rng(0).random((71, 101)) < density
    assert_trees_close(jitted_call_with_capacity(mask), call_with_capacity(reference, mask))
    x, size = make_iota(mask.shape), int(mask.sum()) + 1
    assert_trees_close(jax.jit(lambda mask: pj.nonzero(mask, size=size))(mask), reference.nonzero(mask, size=size))
    assert pj.masked_select(x, mask, size=9, out_of_range="drop").tolist() == [*x[mask], *[0] * 9][:9]
