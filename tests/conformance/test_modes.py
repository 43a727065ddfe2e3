"""Values and gradients of every case under JAX's debugging modes."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close
from tests.support.cases import parametrize_cases
from tests.support.parameters import (
    mark_exhaustive,
    parametrize_named,
)


def assert_mode_does_not_change_results(case, mode):
    # No other test uses this size eagerly, so the first mode to run also covers the call that compiles.
    arrays = case.make_arrays(size=6)
    device_arrays, function = jax.device_put(arrays), case.add_gradients(case.run)
    with mode:
        actual = jax.block_until_ready(function(*device_arrays))
    reference_results = case.run_reference(*arrays)
    assert_trees_close(actual[: len(reference_results)], reference_results)
    assert_trees_close(actual, function(*device_arrays))


def has_nonempty_result(case):
    """For an empty result the gradient is a symbolic zero, which JAX itself creates with an implicit transfer."""
    return any(result.size for result in case.run_reference(*case.make_arrays(size=6)))


@parametrize_cases(has_nonempty_result, sample_offset=0, operator_step=4)
def test_transfer_guard(case):
    assert_mode_does_not_change_results(case, jax.transfer_guard("disallow"))


@parametrize_cases()
def test_transfer_guard_without_gradients(case):
    """Without a transformation, operators take their cached eager path."""
    arrays = case.make_arrays()
    device_arrays = jax.device_put(arrays)
    with jax.transfer_guard("disallow"):
        actual = jax.block_until_ready(case.run(*device_arrays))
    assert_trees_close(actual, case.run_reference(*arrays))


@parametrize_cases(sample_offset=1, operator_step=10)
def test_disable_jit(case):
    assert_mode_does_not_change_results(case, jax.disable_jit())


@parametrize_cases(sample_offset=0, operator_step=2)
def test_disable_jit_without_gradients(case):
    arrays = case.make_arrays()
    with jax.disable_jit():
        actual = case.run(*arrays)
    assert_trees_close(actual, case.run_reference(*arrays))


@parametrize_cases(sample_offset=0, operator_step=4)
def test_strict_dtype_promotion(case):
    assert_mode_does_not_change_results(case, jax.numpy_dtype_promotion("strict"))


@pytest.mark.parametrize(
    "dtype", ["bfloat16", *map(mark_exhaustive, ["float16", "complex64", "int8", "uint8", "int32", "bool"])]
)
@parametrize_cases(lambda case: case.traceable, sample_offset=0)
def test_strict_dtype_promotion_traces_other_dtypes(case, dtype):
    """Promotion errors are raised while tracing, so nothing needs to be compiled."""
    arrays = case.make_arrays(dtype=jnp.dtype(dtype) if case.supports_dtype(dtype) else np.float32)
    function = case.add_gradients(case.run) if jnp.issubdtype(dtype, jnp.inexact) else case.run
    with jax.numpy_dtype_promotion("strict"):
        actual = jax.eval_shape(function, *arrays)
    for result, expected in zip(actual, case.run_reference(*arrays)):
        assert (result.shape, result.dtype) == (expected.shape, jax.dtypes.canonicalize_dtype(expected.dtype))


SCALAR_ARGUMENT_CALLS = {
    "masked_fill": (lambda x, mask: pj.masked_fill(x, mask, 0.0), [1, 2, 0]),
    "where": (lambda x, mask: pj.where(mask, 0.0, x), [1, 2, 0]),
    "setitem-mask": (lambda x, mask: pj.setitem(x, mask, 0.0), [1, 2, 0]),
    "setitem-integer": (lambda x, mask: pj.setitem(x, 2, 0.0), [1, 2, 0]),
    "index_put": (lambda x, mask: pj.index_put(x, (mask,), 0.0), [1, 2, 0]),
    "slice_scatter": (lambda x, mask: pj.slice_scatter(x, 0.0, [0], [2], [3], [1]), [1, 2, 0]),
    "select_scatter": (lambda x, mask: pj.select_scatter(x, 0.0, 0, 2), [1, 2, 0]),
    "masked_select": (lambda x, mask: pj.masked_select(x, mask, size=2, fill_value=9.0), [3, 9]),
    "roll": (lambda x, mask: pj.roll(x, 1), [3, 1, 2]),
}
MODES = {
    "disable_jit": jax.disable_jit,
    "strict_dtype_promotion": lambda: jax.numpy_dtype_promotion("strict"),
    "transfer_guard": lambda: jax.transfer_guard("disallow"),
}


@parametrize_named("enter_mode", MODES)
@parametrize_named("function, expected", SCALAR_ARGUMENT_CALLS)
def test_python_scalar_arguments(function, expected, enter_mode):
    x, mask = jnp.array([1.0, 2, 3]), jnp.array([False, False, True])
    with enter_mode():
        actual = function(x, mask)
    assert actual.tolist() == expected
