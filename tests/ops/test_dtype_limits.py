"""Values at the limits of a dtype give the exact result or an error, never a wrapped or overflowed one."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.numpy import arange

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close, raises_at_run_time
from tests.support.checks import (
    convert_to_lists,
    make_iota,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)

MASK = np.array([True, False])

# Each writes `value` to element 0 of a result with the dtype of `x`, which holds two zeros.
SCALAR_CALLS = {
    "where-x": lambda x, value: pj.where(MASK, value, x),
    "where-y": lambda x, value: pj.where(~MASK, x, value),
    "masked_fill": lambda x, value: pj.masked_fill(x, MASK, value),
    "index_fill": lambda x, value: pj.index_fill(x, [0], 0, value),
    "index_put": lambda x, value: pj.index_put(x, ([0],), value),
    "index_add-alpha": lambda x, value: pj.index_add(x, [0], 0, np.ones(1, x.dtype), alpha=value),
    "put_along_axis": lambda x, value: pj.put_along_axis(x, [0], value, 0),
    "scatter_add": lambda x, value: pj.scatter_add(x, 0, [0], value),
    "scatter_reduce": lambda x, value: pj.scatter_reduce(x, 0, [0], value, "sum"),
    "slice_scatter": lambda x, value: pj.slice_scatter(x, value, [0], [0], [1], [1]),
    "select_scatter": lambda x, value: pj.select_scatter(x, value, 0, 0),
    "fill_diagonal": lambda x, value: pj.fill_diagonal(x[None], value)[0],
    "setitem-integer": lambda x, value: pj.setitem(x, 0, value),
    "setitem-index_array": lambda x, value: pj.setitem(x, [0], value),
    "setitem-mask": lambda x, value: pj.setitem(x, MASK, value),
    "pad": lambda x, value: pj.pad(x, [1, 0], value=value),
    "gather-fill_value": lambda x, value: pj.gather(x, [pj.PAD], fill_value=value),
    "take_along_axis-fill_value": lambda x, value: pj.take_along_axis(x, [pj.PAD], 0, fill_value=value),
    "masked_select-fill_value": lambda x, value: pj.masked_select(x, [False, False], size=1, fill_value=value),
    "repeat_interleave-fill_value": lambda x, value: pj.repeat_interleave(x, [0, 0], output_size=1, fill_value=value),
    "scatter-scalar": lambda x, value: pj.scatter(x, 0, value),
    "scatter-list": lambda x, value: pj.scatter(x, [0], [value]),
    "masked_scatter-list": lambda x, value: pj.masked_scatter(x, MASK, [value]),
    "setitem-list": lambda x, value: pj.setitem(x, np.s_[:1], [value]),
}


@parametrize_named("function", SCALAR_CALLS)
def test_python_integer_must_fit_the_result_dtype(function):
    x = np.zeros(2, np.int8)
    for value in (127, -128):  # These calls also fill the cache, which must not let the next values through.
        actual = function(x, value)
        assert (actual.dtype, np.asarray(actual)[0]) == (np.int8, value)
    for dtype, value in (("int8", 128), ("int8", -129), ("int8", 1000), ("uint8", -1), ("int32", 2**31)):
        call = functools.partial(function, value=value)
        for transformed in (call, jax.jit(call)):
            with pytest.raises((ValueError, TypeError), match=f"{value}.*({dtype}|32 bits)|{dtype}.*{value}"):
                transformed(np.zeros(2, dtype))


# Each adds the four elements of `values` to one element that is 0.
ZEROS = [0, 0, 0, 0]
SUM_CALLS = {
    "segment_sum": lambda x, values: pj.geometric.segment_sum(values, ZEROS),
    "send_u_recv": lambda x, values: pj.geometric.send_u_recv(values, range(4), ZEROS, out_size=1),
    "scatter": lambda x, values: pj.scatter(x, ZEROS, values, overwrite=False),
    "scatter_nd": lambda x, values: pj.scatter_nd([[0]] * 4, values, [1]),
    "scatter_nd_add": lambda x, values: pj.scatter_nd_add(x, [[0]] * 4, values),
    "index_add": lambda x, values: pj.index_add(x, ZEROS, 0, values),
    "index_put": lambda x, values: pj.index_put(x, (ZEROS,), values, accumulate=True),
    "put_along_axis": lambda x, values: pj.put_along_axis(x, ZEROS, values, 0, "add"),
    "scatter_add": lambda x, values: pj.scatter_add(x, 0, ZEROS, values),
    "scatter_reduce": lambda x, values: pj.scatter_reduce(x, 0, ZEROS, values, "sum"),
}


@parametrize_named("function", SUM_CALLS)
def test_int64_sum_over_int32_requires_x64(function):
    def sum_four(value, dtype):
        return function(np.zeros(1, dtype), np.full(4, value, dtype)).tolist()

    assert sum_four(2**28, np.int64) == [2**30]
    assert sum_four(2**30, np.int32) == [0]  # An int32 sum wraps, as in Paddle and NumPy.
    for value in (2**30, -(2**30)):
        with pytest.raises(ValueError, match="jax_enable_x64"):
            sum_four(value, np.int64)
    with jax.enable_x64(True):
        assert sum_four(2**30, np.int64) == [2**32]


INT64_PRODUCT_CALLS = {
    "put_along_axis": lambda values: pj.put_along_axis(values, [0, 0], values, 0, "mul", include_self=False),
    "scatter_reduce": lambda values: pj.scatter_reduce(values, 0, [0, 0], values, "prod", include_self=False),
    "index_add-alpha": lambda values: pj.index_add(0 * values, [0, 1], 0, values, alpha=int(values[0])),
}


@parametrize_named("function", INT64_PRODUCT_CALLS)
def test_int64_product_over_int32_requires_x64(function):
    assert function(np.full(2, 2**15, np.int64))[0] == 2**30
    with pytest.raises(ValueError, match="jax_enable_x64"):
        function(np.full(2, 2**16, np.int64))


def test_int64_mean_that_fits_int32_is_exact():
    assert pj.geometric.segment_mean(np.full(4, 2**30), ZEROS).tolist() == [2**30]


PRODUCT_CALLS = {
    "put_along_axis": lambda x, values: pj.put_along_axis(x, [0, 0, 0], values, 0, "mul"),
    "scatter_reduce": lambda x, values: pj.scatter_reduce(x, 0, [0, 0, 0], values, "prod"),
}


@parametrize_named("function", PRODUCT_CALLS)
def test_float16_product_has_no_intermediate_overflow(function):
    """300 * 300 exceeds float16, but neither the result nor the gradient of the updates does."""
    values = np.array([300, 300, 1], np.float16)
    compute_gradient = jax.jit(jax.value_and_grad(lambda x, values: function(x, values)[0], argnums=1))
    for operand, expected_product, expected_gradient in ((0, 0, [0, 0, 0]), (1e-3, 90, [0.3, 0.3, 90])):
        actual = compute_gradient(np.array([operand], np.float16), values)
        assert_trees_close(actual, (np.float16(expected_product), np.array(expected_gradient, np.float16)))


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2"])
def test_float8_maximum_and_minimum(dtype):
    """The first two dtypes have no infinity to use as the identity."""

    @jax.jit
    def compute_results(data, ids):
        return (
            pj.geometric.segment_max(data, ids, num_segments=3),
            pj.geometric.segment_min(data, ids, num_segments=3),
            pj.geometric.send_u_recv(data, range(3), ids, "max"),
            pj.put_along_axis(data, ids, data, 0, "amax", include_self=False),
            pj.scatter_reduce(data, 0, ids, data, "amin", include_self=False),
        )

    data, ids = np.array([1, 2, 3]).astype(jnp.dtype(dtype)), np.array([0, 0, 1])
    assert convert_to_lists(compute_results(data, ids)) == [[2, 3, 0], [1, 3, 0], [2, 3, 0], [2, 3, 3], [1, 3, 3]]
    assert pj.geometric.segment_max(data, ids).tolist() == [2, 3]


@pytest.mark.parametrize("dtype", ["int64", "uint64", "float64", "complex128", "int32", "int8"])
def test_as_strided_offset_counts_bytes_of_the_given_dtype(dtype, x64_off_and_on):
    x = np.arange(8).astype(dtype)
    assert pj.as_strided(x, [2], [1], x.itemsize).tolist() == [1, 2]
    assert jax.jit(lambda offset: pj.as_strided(x, [2], [1], offset))(x.itemsize).tolist() == [1, 2]


def test_repeat_counts_whose_sum_overflows_int32():
    def repeat(repeats):
        return pj.repeat_interleave(arange(70_000.0), repeats, output_size=65_535)

    repeats = np.full(70_000, 65_536, np.int32)
    with pj.out_of_range("drop"):
        assert_trees_close(jax.jit(repeat)(repeats), np.zeros(65_535, np.float32))
    repeats[65_536:] = 0  # The sum is now 2**32, which wraps to 0.
    with raises_at_run_time("out of range"):
        jax.jit(repeat)(repeats).block_until_ready()


@parametrize_eager_and_jit
def test_repeat_counts_whose_sum_overflows_their_dtype(transform):
    x, repeats = make_iota(3), np.full(3, 100, np.int8)
    actual = transform(lambda repeats: pj.repeat_interleave(x, repeats, output_size=300))(repeats)
    assert_trees_close(actual, np.repeat(x, 100))


@pytest.mark.parametrize(("dtype", "value"), [("float32", -(2**34)), ("bfloat16", 2**34), ("uint32", 2**32 - 1)])
def test_where_accepts_a_large_integer_that_fits_the_other_array(dtype, value):
    zeros = jnp.zeros(2, dtype)
    for result in (pj.where([True, False], zeros, value), pj.where([False, True], value, zeros)):
        assert (result.dtype, result.tolist()) == (dtype, [0, value])
