"""Updates that broadcast over many indices give the results and gradients of the same updates at full size."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close
from tests.support.checks import (
    assert_matches_reference,
    make_iota,
)
from tests.support.parameters import (
    mark_exhaustive,
    parametrize_named,
)

OPERAND_SHAPE, INDEX_COUNT = (5, 24), 60
# Row 2 is not indexed, and the other rows are indexed many times.
INDEX = np.random.default_rng(0).choice([0, 1, 3, -1, pj.PAD], (INDEX_COUNT, 1)).astype(np.int32)
VALUE_SHAPES = {"scalar": (1, 1), "per_index": (INDEX_COUNT, 1), "per_column": (1, OPERAND_SHAPE[1])}
REDUCTIONS = ["assign", "add", "mul", "mean", "amax", "amin"]


def make_inputs(value_shape, reduce, dtype):
    """Few distinct values, so that extremes tie and products have zeros."""
    rng = np.random.default_rng(1)
    choices = [-1, 0, 1, 1, 1, 2] if reduce == "mul" else [-1, 0, 1, 2]
    return rng.choice([-1, 0, 1, 2], OPERAND_SHAPE).astype(dtype), rng.choice(choices, value_shape).astype(dtype)


def broadcast_value(value):
    return jnp.broadcast_to(value, (INDEX_COUNT, OPERAND_SHAPE[1]))


@pytest.mark.parametrize(
    "include_self", [pytest.param(True, id="include_self"), mark_exhaustive(False, id="exclude_self")]
)
@pytest.mark.parametrize("reduce", ["assign", "mul", "amax", *map(mark_exhaustive, ["add", "mean", "amin"])])
@parametrize_named("value_shape", VALUE_SHAPES)
def test_results_and_gradients(value_shape, reduce, include_self):
    def run_with_gradients(prepare_value, x, value):
        def update(x, value):
            return pj.put_along_axis(x, INDEX, prepare_value(value), 0, reduce, include_self)

        result, vjp_function = jax.vjp(update, x, value)
        return result, *vjp_function(make_iota(OPERAND_SHAPE) % 3)

    x, value = make_inputs(value_shape, reduce, np.float32)
    actual, expected = (
        jax.jit(functools.partial(run_with_gradients, prepare_value))
        for prepare_value in (jnp.asarray, broadcast_value)
    )
    x[2, :2] = np.nan, np.inf  # These are not updated, so they must not reach a gradient.
    if value_shape == VALUE_SHAPES["per_index"]:
        value[INDEX == pj.PAD] = np.nan
    for scale in (1, 0, -1):
        actual_arrays, expected_arrays = actual(x, scale * value), expected(x, scale * value)
        assert np.isfinite(actual_arrays[1]).all() and np.isfinite(actual_arrays[2]).all()
        for actual_array, expected_array in zip(actual_arrays, expected_arrays, strict=True):
            np.testing.assert_allclose(actual_array, expected_array, 1e-5, 1e-5)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "bfloat16", "complex64"])
@pytest.mark.parametrize("reduce", REDUCTIONS)
@parametrize_named("value_shape", VALUE_SHAPES)
def test_other_dtypes(value_shape, reduce, dtype):
    is_undefined = (dtype, reduce) in [("bool", "mean"), ("complex64", "amax"), ("complex64", "amin")]
    x, value = make_inputs(value_shape, reduce, jnp.dtype(dtype))
    if is_undefined:
        with pytest.raises(TypeError, match="put_along_axis"):
            pj.put_along_axis(x, INDEX, value, 0, reduce)
    else:
        expected = pj.put_along_axis(x, INDEX, broadcast_value(value), 0, reduce)
        assert_trees_close(pj.put_along_axis(x, INDEX, value, 0, reduce), expected)


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_product_of_many_equal_factors(dtype):
    actual = pj.put_along_axis(np.full((2, 64), 3, dtype), [[0]] * 1001 + [[1]] * 1000, -1, 0, "mul")
    assert actual.tolist() == [[-3] * 64, [3] * 64]


ROWS = INDEX[INDEX != pj.PAD]
CALLS = {
    "index_fill": ("index_fill", (ROWS, 0, 7.0)),
    "index_put-row": ("index_put", ((ROWS,), make_iota(24))),
    "index_put-accumulate": ("index_put", ((ROWS,), make_iota((len(ROWS), 1)), True)),
    "setitem-value_per_index": ("setitem", (ROWS, make_iota((len(ROWS), 1)))),
    "setitem-with_slice": ("setitem", (np.s_[ROWS, 1:], make_iota(23))),
}


@parametrize_named("operator, args", CALLS)
def test_other_operators_match_numpy(operator, args):
    assert_matches_reference(operator, -make_iota(OPERAND_SHAPE), *args)
