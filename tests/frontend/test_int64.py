"""With x64 off, int64 tensors are stored as int32. They give the 64-bit result or an error."""

import jax
import numpy as np
import pytest

import paddle_ops_jax.frontend as frontend
from tests.support.frontend_cases import make_namespace
from tests.support.parameters import parametrize_named

LARGE = 2**30
CHECK_ERRORS = (ValueError, jax.errors.JaxRuntimeError)

# `x` is [LARGE, LARGE]. Each entry has the largest element of the 64-bit result.
OVERFLOWS = {
    "add": ("x + x", 2 * LARGE),
    "subtract": ("(x - -x)", 2 * LARGE),
    "multiply": ("x * 4", 4 * LARGE),
    "negate-minimum": ("-(x * -2)", 2 * LARGE),
    "square": ("x.square()", LARGE**2),
    "power": ("x**2", LARGE**2),
    "shift": ("x << 2", 4 * LARGE),
    "sum": ("x.sum()", 2 * LARGE),
    "sum-of-int32": ("x.astype('int32').sum()", 2 * LARGE),
    "mean": ("x.tile([2]).mean()", LARGE),
    "send-uv": ("paddle.geometric.send_uv(x[:, None], x[:, None], x * 0, x * 0)", 2 * LARGE),
    "send-ue-recv": ("paddle.geometric.send_ue_recv(x[:, None], x[:, None], x * 0, paddle.arange(2))", 2 * LARGE),
    "cumsum": ("x.cumsum()", 2 * LARGE),
    "prod": ("x.prod()", LARGE**2),
    "matmul": ("x @ x", 2 * LARGE**2),
    "einsum": ("paddle.einsum('i->', x)", 2 * LARGE),
    "cast": ("(x * 4.0).astype('int64')", 4 * LARGE),
    "setitem-of-float": ("x.__setitem__(0, x[0] * 4.0) or x", 4 * LARGE),
    "index-add": ("x.index_add(paddle.to_tensor([0, 1]), 0, x)", 2 * LARGE),
    "scatter-sum": ("x.scatter(paddle.to_tensor([0, 0]), x, overwrite=False)", 2 * LARGE),
    "arange-times-stride": ("paddle.arange(5) * 2**29", 2 * LARGE),
    "bound-after-update": ("paddle.zeros_like(x).copy_(x) * 2", 2 * LARGE),
    "bound-after-write-to-view": ("(z := paddle.zeros_like(x), z[1:].fill_(2**30))[0] * 2", 2 * LARGE),
    "bound-after-fill": ("paddle.zeros_like(x).masked_fill(x > 0, 2**30) * 2", 2 * LARGE),
}


def evaluate(expression, x):
    return eval(expression, make_namespace(x=x))


@parametrize_named("expression, maximum", OVERFLOWS)
def test_overflow_raises_eagerly(expression, maximum):
    with pytest.raises(ValueError, match="jax_enable_x64"):
        evaluate(expression, frontend.to_tensor([LARGE, LARGE]))


@parametrize_named("expression, maximum", OVERFLOWS)
def test_overflow_raises_under_jit(expression, maximum):
    with pytest.raises(CHECK_ERRORS, match="jax_enable_x64"):
        jax.jit(lambda x: evaluate(expression, x))(frontend.to_tensor([LARGE, LARGE])).tolist()


def test_same_expressions_are_exact_with_x64(x64):
    results = jax.jit(lambda x: [evaluate(expression, x.clone()) for expression, _ in OVERFLOWS.values()])
    actual = [result.numpy().max() for result in results(frontend.to_tensor([LARGE, LARGE]))]
    assert actual == [maximum for _, maximum in OVERFLOWS.values()]


def test_values_at_the_limits_pass():
    result = jax.jit(lambda x: frontend.stack([x - 1 + x, -x - x]))(frontend.to_tensor(LARGE))
    assert (result.dtype, result.tolist()) == (frontend.int64, [2**31 - 1, -(2**31)])


def test_provably_small_arithmetic_has_no_check():
    def compute_flat_indices(scores):
        return frontend.arange(4).unsqueeze(1) * 5 + scores.topk(2).indices + (scores > 0).sum()

    def count_checks(function, x):
        return jax.jit(function).lower(x).as_text().count("has_side_effect")

    assert count_checks(compute_flat_indices, frontend.zeros([4, 5])) == 0
    assert count_checks(lambda ids: ids * 5, frontend.arange(4)) > 0
    assert count_checks(lambda ids: ids * 5, frontend.arange(4, dtype="int32")) == 0
    with frontend.out_of_range("unchecked"):
        assert count_checks(lambda ids: ids * 5, frontend.arange(4)) == 0


@parametrize_named(
    "expression",
    {
        "literal": "paddle.to_tensor([2**31])",
        "numpy": "paddle.to_tensor(np.array([-2**40]))",
        "operand": "x < 2**40",
        "fill": "paddle.full([1], paddle.iinfo(x.dtype).max, x.dtype)",
        "float64": "x.astype('float64')",
        "complex128": "paddle.zeros([1], 'complex128')",
    },
)
def test_64_bit_value_raises(expression):
    with pytest.raises((TypeError, ValueError), match="jax_enable_x64"):
        evaluate(expression, frontend.to_tensor([1]))


def test_numpy_float64_becomes_float32_if_it_fits():
    assert frontend.to_tensor(np.array([0.5, np.inf])).dtype is frontend.float32
    with pytest.raises(ValueError, match="float64 value is out of range for float32"):
        frontend.to_tensor(np.array([1e300]))


def test_dtype_survives_transformations(x64_off_and_on):
    tensors = [frontend.to_tensor([[1]]), frontend.to_tensor([[1]], "int32")]
    results = jax.jit(jax.vmap(lambda x, y: [x[0], y[0], y.argmax(), y.argmax(dtype="int32")]))(*tensors)
    assert [result.dtype for result in results] == [frontend.int64, frontend.int32] * 2
    assert [result.numpy().dtype for result in results] == [np.int64, np.int32] * 2


def test_only_data_operands_are_declared_int64():
    ids = frontend.to_tensor([1, 1, 0, 2])
    assert ids.bincount(frontend.to_tensor([0.5, 0.25, 1.5, 2.5])).tolist() == [1.5, 0.75, 2.5]
    assert ids.as_strided([2], [1], 8).tolist() == [1, 0]  # The offset counts bytes of int64.
