"""Every row of the table: values, dtypes and gradients, against NumPy, finite differences and Paddle."""

import functools
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax.frontend as frontend
from paddle_ops_jax._dispatch.registry import OPERATORS
from paddle_ops_jax.frontend._define import FUNCTIONS
from tests.support.case import DTYPES
from tests.support.frontend_cases import (
    CLEAR_ERRORS,
    EXPRESSIONS,
    assert_tensors_match,
    convert_to_paddle,
    evaluate_in_numpy,
    make_inputs,
    make_namespace,
)

WEIGHTS = np.array([0.7, -1.3, 0.4, 1.9, -0.6, 1.1])
DEFAULT_DTYPES = ("bool", "int32", "int64", "float32")

# Paddle computes these for integers by truncating an intermediate value, or in float64. The frontend raises.
REJECTED_FOR_INTEGERS = re.compile(r"\b(var|std|scale|atan2|hypot|logaddexp|lerp|logit|nan_to_num|deg2rad|rad2deg)\(")
# Paddle's gradient is NaN for a zero factor, and counts each tied maximum in full. Finite differences cover these.
WRONG_GRADIENTS_IN_PADDLE = {"x.prod()", "x.prod(1)", "x.norm(np.inf, 1)"}


def compute_loss(result):
    """Return a weighted sum of a NumPy or JAX array."""
    return (result.ravel() * np.resize(WEIGHTS, result.size).astype(result.dtype)).sum()


def run_expression(expression, arrays):
    return eval(expression, make_namespace(**jax.tree.map(frontend.to_tensor, arrays)))


@functools.cache
def compute_results_and_gradients(has_ties):
    """Return the float32 result and the input gradients of every expression, from one compiled program."""

    def compute_one(expression, arrays):
        def compute_loss_and_result(arrays):
            result = run_expression(expression, arrays)
            return compute_loss(result.array.astype(jnp.float32)), result

        gradients, result = jax.grad(compute_loss_and_result, has_aux=True)(arrays)
        return result, gradients

    arrays = make_inputs(np.float32, has_ties)
    return jax.jit(lambda arrays: {expression: compute_one(expression, arrays) for expression in EXPRESSIONS})(arrays)


def test_every_row_has_an_expression():
    source = " ".join(EXPRESSIONS)
    called_functions = {
        spec.function
        for path, spec in FUNCTIONS.items()
        if re.search(rf"(?<!F)\.{path}\(" if "functional" not in path else rf"F\.{path.rpartition('.')[2]}\(", source)
    }
    uncovered = [
        path
        for path, spec in FUNCTIONS.items()
        if spec.function not in called_functions
        and not path.endswith("_")
        and not {spec.function.__name__, path} & OPERATORS.keys()
    ]
    assert uncovered == []


def test_values_match_numpy():
    inputs = make_inputs(np.float64)
    for expression, (result, _) in compute_results_and_gradients(has_ties=False).items():
        expected = evaluate_in_numpy(expression, inputs)
        assert (result.shape, result.numpy().dtype.kind) == (expected.shape, expected.dtype.kind), expression
        np.testing.assert_allclose(result.numpy(), expected, 2e-5, 2e-6, err_msg=expression)


def test_gradients_match_finite_differences():
    inputs, step = make_inputs(np.float64), 1e-6
    for expression, (_, gradients) in compute_results_and_gradients(has_ties=False).items():
        for name, array in inputs.items():
            expected = []
            for offset in np.eye(array.size).reshape(-1, *array.shape) * step:
                upper, lower = (
                    compute_loss(evaluate_in_numpy(expression, inputs | {name: shifted}, inputs).astype(float))
                    for shifted in (array + offset, array - offset)
                )
                expected.append((upper - lower) / (2 * step))
            np.testing.assert_allclose(np.ravel(gradients[name]), expected, 1e-4, 1e-4, err_msg=f"{expression}: {name}")


def test_gradients_match_paddle_at_ties_and_kinks(paddle):
    compared_count = 0
    for expression, (_, gradients) in compute_results_and_gradients(has_ties=True).items():
        if expression in WRONG_GRADIENTS_IN_PADDLE:
            continue
        tensors = {
            name: paddle.to_tensor(array, stop_gradient=False) for name, array in make_inputs(np.float32, True).items()
        }
        result = eval(expression, make_namespace(paddle, **tensors))
        if not result.stop_gradient and result.is_floating_point():
            weights = paddle.to_tensor(np.resize(WEIGHTS, result.shape), result.dtype)
            (result * weights).sum().backward()
            compared_count += 1
        for name, tensor in tensors.items():
            expected = np.zeros((2, 3)) if tensor.grad is None else tensor.grad.numpy()
            np.testing.assert_allclose(gradients[name], expected, 1e-4, 1e-5, err_msg=f"{expression}: {name}")
    assert compared_count > 130


@pytest.mark.parametrize(
    ("dtype", "enable_x64"),
    [pytest.param(np.dtype(name), False, id=f"{name}-x32") for name in DEFAULT_DTYPES]
    + [pytest.param(dtype, True, id=f"{dtype}-x64", marks=pytest.mark.exhaustive) for dtype in DTYPES],
)
def test_values_and_dtypes_match_paddle(paddle, dtype, enable_x64):
    inputs, expected_results, errors = make_inputs(dtype), {}, {}
    for expression in EXPRESSIONS:
        if dtype.kind == "b" and re.search(r"//|%|divide|remainder|/ y", expression):
            continue  # Paddle's process ends on a division by False.
        tensors = {name: convert_to_paddle(paddle, array) for name, array in inputs.items()}
        try:
            expected_results[expression] = eval(expression, make_namespace(paddle, **tensors))
        except Exception:
            assert dtype != np.float32, expression

    def run_all(tensors):
        results = {}
        for expression in expected_results:
            try:
                results[expression] = eval(expression, make_namespace(**tensors))
            except CLEAR_ERRORS as error:
                errors[expression] = error
        return results

    with jax.enable_x64(enable_x64):
        results = jax.jit(run_all)(jax.tree.map(frontend.to_tensor, inputs))
        for expression, result in results.items():
            assert_tensors_match(result, expected_results[expression], expression)
    assert len(results) > 40
    if dtype.name in ("float32", "float64"):
        assert errors == {}
    elif dtype.name in ("int32", "int64"):
        assert {key: error for key, error in errors.items() if not REJECTED_FOR_INTEGERS.search(key)} == {}
