"""`put_along_axis`, `scatter_add` and `scatter_reduce`, and their agreement with `take_along_axis`."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jax.numpy import array, zeros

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

VALUE_CASES = {
    "broadcast_index": (lambda: pj.put_along_axis(zeros((2, 2)), [[0, 1, 0]], 1, 1, "add"), [[2, 1], [2, 1]]),
    "integer_mean_rounds_down": (lambda: pj.put_along_axis([0, 0], [0, 0], [-1, -4], 0, "mean"), [-2, 0]),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


GRADIENT_CASES = {
    "mul-one_zero": (lambda values: pj.put_along_axis([2.0, 3, 4], [1, 1], values, 0, "mul"), [0, 7], [42, 0]),
    "mul-two_zeros": (lambda values: pj.put_along_axis([2.0, 3, 4], [1] * 3, values, 0, "mul"), [0, 7, 0], [0, 0, 0]),
    "mul-product_underflows": (
        lambda values: pj.put_along_axis([1.0], [0, 0], values, 0, "mul"),
        [2.0**-100, 2.0**-90],
        [2.0**-90, 2.0**-100],
    ),
    "mul-zero_in_operand": (lambda x: pj.put_along_axis(x, [1, 1], [5.0, 7], 0, "mul"), [2, 0, 4], [1, 70, 3]),
    "amax-excluded_operand_does_not_tie": (
        lambda values: pj.put_along_axis([2.0, 7, 4], [1], values, 0, "amax", False),
        [7],
        [2],
    ),
    "amax-ties": (lambda values: pj.put_along_axis([2.0, 7, 4], [1, 1, 1], values, 0, "amax"), [7, 7, 7], [0.5] * 3),
}


@parametrize_named("function, primal, expected", GRADIENT_CASES)
def test_gradient(function, primal, expected):
    assert_gradient_equals(function, primal, expected)


def test_hessian_of_a_product_with_a_zero():
    def compute_product(values):
        return pj.put_along_axis(jnp.ones(1), [0, 0, 0], values, 0, "mul")[0]

    assert jax.jit(jax.hessian(compute_product))(array([0.0, 2, 3])).tolist() == [[0, 3, 2], [3, 0, 0], [2, 0, 0]]


@pytest.mark.parametrize("reduce", ["mul", "amin", "mean"])
def test_excluding_self_overwrites_nan_and_preserves_other_bits(reduce):
    assert_overwrites_only_element_1(lambda x, values: pj.put_along_axis(x, [1], values, 0, reduce, include_self=False))


@pytest.mark.parametrize("reduce", ["amax", "amin"])
def test_amax_and_amin_propagate_nan(reduce):
    actual = pj.put_along_axis([np.nan, 1, 1], [0, 1, 1], [1, np.nan, 1], 0, reduce)
    assert np.isnan(actual).tolist() == [True, True, False]


ERROR_CASES = {
    "put_along_axis-unknown_reduction": ((MATRIX, [[0]], 1, 1, "max"), ValueError, "'amax'"),
    "put_along_axis-complex_amax": ((MATRIX * 1j, [[0]], 1, 1, "amax"), TypeError, "no order"),
    "put_along_axis-index_does_not_broadcast": ((MATRIX, [[0, 0]], 1, 0), ValueError, "broadcast=False"),
    "scatter_add-src_too_small": ((MATRIX, 1, [[0, 1], [0, 1]], [[1], [1]]), ValueError, "at least as large"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)


@given(
    strategies.nonempty_shapes,
    st.sampled_from(["assign", "add", "mul", "mean", "amax", "amin"]),
    st.booleans(),
    st.data(),
)
def test_take_and_put_along_axis_match_numpy(x64_if_exhaustive, shape, reduce, include_self, data):
    axis, broadcast = data.draw(strategies.axes_of(shape)), data.draw(st.booleans())
    index_shape = [data.draw(st.sampled_from([1, size]) if broadcast else st.integers(1, size)) for size in shape]
    index_shape[axis] = data.draw(st.integers(0, 6))
    x = (make_iota(shape) % 5 - 2).astype(data.draw(st.sampled_from([np.float32, np.int32])))
    index = data.draw(strategies.index_arrays(shape[axis], tuple(index_shape)))
    gathered = assert_matches_reference("take_along_axis", x, index, axis, broadcast)
    values = (make_iota(gathered.shape) % 4 - 2).astype(x.dtype)
    assert_matches_reference("put_along_axis", x, index, values, axis, reduce, include_self, broadcast)


@pytest.mark.parametrize("reduce", ["assign", "add", "amin"])
def test_many_duplicates_in_power_of_two_rows_match_numpy(reduce):
    x, index = make_iota((3, 256)) % 7, np.random.default_rng(0).integers(-3, 3, (9, 256))
    values = make_iota(index.shape) % 11
    assert_matches_reference("put_along_axis", x, index, values, 0, reduce)
    if reduce != "amin":
        assert_vjp_is_transpose(lambda x, values: pj.put_along_axis(x, index, values, 0, reduce), x, values)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "uint32"])
def test_mean_of_large_integers_does_not_overflow(x64_if_exhaustive, dtype):
    maximum = np.iinfo(dtype).max
    values, ids = np.array([maximum, maximum - 4, maximum - 2], dtype), np.zeros(3, np.int32)

    def compute_means(values):
        return pj.geometric.segment_mean(values, ids), pj.put_along_axis(values[2:], ids, values, 0, "mean")

    jitted = jax.jit(compute_means)
    for means in (compute_means(values), jitted(values), jax.vmap(jitted)(values[None])):
        assert [(mean.item(), mean.dtype) for mean in means] == [(maximum - 2, dtype)] * 2


@functools.partial(jax.jit, static_argnames="include_self")
def compute_product_gradient(x, index, values, include_self):
    return jax.grad(lambda values: pj.put_along_axis(x, index, values, 0, "mul", include_self).sum())(values)


@pytest.mark.parametrize("include_self", [True, False], ids=["include_self", "exclude_self"])
@parametrize_named("dtype, max_exponent", {"float32": ("float32", 100), "float16": ("float16", 12)})
def test_product_gradient_is_exact_over_the_whole_exponent_range(dtype, max_exponent, include_self):
    """Partial products overflow and underflow here. In float64 none does, so it gives the reference."""
    rng, limits = np.random.default_rng(0), np.finfo(dtype)
    for _ in range(200):
        index = rng.choice([0, 1, pj.PAD], 7, p=[0.5, 0.4, 0.1])
        factors = rng.choice([0, 1, -1, 1.5, 1, 1], 9) * 2.0 ** rng.integers(-max_exponent, max_exponent, 9)
        x, values = np.split(factors, [2])
        expected = np.zeros(7)
        for update_id in np.flatnonzero(index != pj.PAD):
            other_factors = values[(index == index[update_id]) & (np.arange(7) != update_id)]
            expected[update_id] = other_factors.prod() * (x[index[update_id]] if include_self else 1)
        actual = compute_product_gradient(x.astype(dtype), index, values.astype(dtype), include_self)
        with np.errstate(over="ignore", under="ignore"):
            np.testing.assert_allclose(actual, expected.astype(dtype), 4 * limits.eps, limits.tiny)
