"""Elementwise primitives and reductions, on the values at which onnxruntime's kernels differ from XLA's."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from tests.support.onnx_runtime import MAX_OPSET, assert_outputs_match, run_exported
from tests.support.parameters import mark_exhaustive, parametrize_named

MAGNITUDES = [0, 1e-20, 1e-6, 0.01, 0.3, 0.5, 1, 1.5, 2.5, 4, 9, 20, 80, 3e9, np.inf]
FLOATS = np.array([*MAGNITUDES, *np.negative(MAGNITUDES, dtype=float), np.nan], np.float32)
INTEGER_DTYPES = ["int8", "int32", "int64", "uint32", "uint64", *map(mark_exhaustive, ["int16", "uint8", "uint16"])]
ACTIVATIONS = [
    "celu", "elu", "gelu", "hard_sigmoid", "hard_silu", "hard_tanh", "identity", "leaky_relu", "log1mexp",
    "log_sigmoid", "mish", "relu", "relu6", "selu", "sigmoid", "silu", "soft_sign", "softplus", "sparse_plus",
    "sparse_sigmoid", "squareplus", "tanh",
]  # fmt: skip


def make_pairs(values):
    return np.stack(np.meshgrid(values, values)).reshape(2, -1)


def make_extreme_integers(dtype):
    limits = np.iinfo(dtype)
    values = {0, 1, -1, 2, 7, -6, limits.bits - 1, limits.bits, 2**53 + 1, limits.min, limits.max, limits.max - 1}
    return np.array(sorted(value for value in values if limits.min <= value <= limits.max), dtype)


def assert_exports(function, *arrays, opset=None, **tolerances):
    assert_outputs_match(run_exported(function, *arrays, opset=opset), jax.jit(function)(*arrays), **tolerances)


def test_transcendental_functions_have_small_relative_error():
    names = "acos acosh asin asinh atan atanh cbrt cosh erf erfc exp exp2 expm1 log log1p logistic rsqrt sinh sqrt tanh"
    assert_exports(lambda x: [getattr(lax, name)(x) for name in names.split()], FLOATS, rtol=2e-5, atol=1e-37)
    assert_exports(
        lambda x: [jnp.sin(x), jnp.cos(x), jnp.tan(x), jnp.log2(x), jnp.log10(x), jnp.polyval(np.arange(1.0, 4), x)],
        FLOATS,
    )
    assert_exports(lax.erfc, np.linspace(-3, 9, 200, dtype=np.float32), rtol=2e-5, atol=0)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_activations(dtype):
    def apply_activations(x):
        rows = x[:30].reshape(5, 6)
        results = [getattr(jax.nn, name)(x) for name in ACTIVATIONS] + [jax.nn.gelu(x, approximate=False)]
        results += [function(rows, axis=axis) for function in (jax.nn.softmax, jax.nn.log_softmax) for axis in (0, 1)]
        return [
            *results,
            jax.nn.glu(rows),
            jax.nn.logsumexp(rows, 1),
            jax.nn.standardize(jnp.sin(rows.clip(-9, 9) * jnp.arange(6))),
        ]

    tolerance = 1e-5 if dtype == "float32" else 1e-2
    values = FLOATS if dtype == "float32" else FLOATS.clip(-80, 80).astype(dtype)
    assert_exports(apply_activations, values, rtol=tolerance, atol=tolerance)


def test_rounding_and_selection_keep_the_sign_of_zero():
    def apply_functions(a, b):
        selections = [
            jnp.where(a < b, a, b),
            jnp.where(a != b, a, 1.0),
            jnp.where(a > b, 2.0, a),
            jnp.where(b > 0, a, -0.0),
        ]
        roundings = [jnp.floor(a), jnp.ceil(a), jnp.round(a), lax.round(a), jnp.sign(a), -a, abs(a), lax.rem(a, b)]
        return selections, roundings, jnp.arctan2(a, b), lax.select_n((a > 0) + 1 * (b > 0), a, b, -a)

    assert_exports(apply_functions, *make_pairs(FLOATS), signed_zeros=True)


@pytest.mark.parametrize("opset", [None, MAX_OPSET])
def test_binary_float_operations(opset):
    def apply_functions(a, b):
        comparisons = [a < b, a <= b, a > b, a >= b, a == b, a != b, jnp.isfinite(a), jnp.isnan(a), jnp.isinf(a)]
        extrema = [jnp.maximum(a, b), jnp.minimum(a, b), jnp.maximum(a, 0), lax.clamp(-1.0, a, b)]
        return comparisons, extrema, a + b, a - b, a * b, a / b, a**3, a**-2, jnp.logaddexp(a, b), jnp.tanh(a) ** b

    assert_exports(apply_functions, *make_pairs(FLOATS), opset=opset)


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_integer_arithmetic_wraps_and_divides_as_in_xla(dtype, x64):
    def apply_functions(a, b):
        one = np.ones((), dtype)
        divisions = [lax.div(a, b), lax.rem(a, b), a // b, a % b, lax.div(one, b) * a, lax.rem(one, b), a // 7]
        orders = [a < b, a <= b, a == b, jnp.maximum(a, b), jnp.minimum(a, b), jnp.where(a > b, b, a)]
        return divisions, orders, a + b, a - b, a * b, -a, abs(a), jnp.sign(a), a**5, ~a

    assert_exports(apply_functions, *make_pairs(make_extreme_integers(dtype)))


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_bitwise_operations(dtype, x64):
    def apply_functions(a, b):
        shifts = [shift(a, b) for shift in (lax.shift_left, lax.shift_right_logical, lax.shift_right_arithmetic)]
        return shifts, a & b, a | b, a ^ b, a.view(f"uint{8 * a.itemsize}"), jnp.signbit(-(a * 0.0).astype("float32"))

    assert_exports(apply_functions, *make_pairs(make_extreme_integers(dtype)))


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_integer_reductions_are_exact_and_wrap(dtype, x64):
    def apply_reductions(x):
        reductions = [lax.reduce_sum, lax.reduce_prod, lax.reduce_max, lax.reduce_min, lax.reduce_xor, lax.reduce_and]
        results = [reduction(x, [axis]) for reduction in reductions for axis in (0, 1)]
        results += [accumulate(x, 1) for accumulate in (lax.cumsum, lax.cumprod, lax.cummax)]
        scatters = [getattr(x[0].at[jnp.arange(x.shape[1]) % 3], name)(x[1]) for name in ("add", "mul", "max", "min")]
        return results, scatters, x.argmax(1), x.argmin(0), x @ x.T, jnp.sort(x), lax.top_k(x, 3)

    assert_exports(apply_reductions, make_pairs(make_extreme_integers(dtype)))


@pytest.mark.parametrize("dtype", ["float32", mark_exhaustive("float64"), mark_exhaustive("float16")])
def test_conversions_to_integers_saturate(dtype, x64):
    with np.errstate(over="ignore"):
        values = np.concatenate([FLOATS, [2.0**31, 2.0**63, -(2.0**63), 1e30, 127.5, 255.5]]).astype(dtype)
    targets = ["bool", "int8", "uint8", "int32", "uint32", "int64", "uint64", "float16", "float64"]
    assert_exports(lambda x: [x.astype(target) for target in targets], values)


def test_chains_of_narrowing_conversions_are_kept():
    def convert(x):
        chains = itertools.permutations(["bool", "int8", "uint8", "int32", "float16", "bfloat16", "float32"], 2)
        return [x.astype(first).astype(second).astype("float32") for first, second in chains]

    assert_exports(convert, np.array([0, 1, -1, 200, 300, -129, 2049], np.int32))


@parametrize_named("axes", {"rows": 0, "columns": 1, "all": (0, 1)})
def test_float_reductions_propagate_nan(axes):
    def apply_reductions(x):
        results = [function(x, axes) for function in (jnp.max, jnp.min, jnp.sum, jnp.prod, jnp.mean, jnp.var)]
        results += [(x > 0).any(axes), (x > -9).all(axes), (x > 0).sum(axes)]
        if isinstance(axes, int):
            accumulations = (lax.cumsum, lax.cumprod, lax.cummax, lax.cummin, lax.cumlogsumexp)
            results += [accumulate(x, axes, reverse=axes == 0) for accumulate in accumulations]
            results += [x.argmax(axes), x.argmin(axes)]
        return results

    x = np.random.default_rng(0).normal(size=(5, 19)).astype(np.float32)
    x[0, 0] = x[1, 9] = x[4, 18] = np.nan
    x[2, 3], x[2, 4] = np.inf, -np.inf
    assert_exports(apply_reductions, x)


def test_variadic_reduction_with_independent_operands():
    def find_range(x):
        return lax.reduce([x, x], [0, 0], lambda a, b: [lax.min(a[0], b[0]), lax.max(b[1], a[1])], [1])

    assert_exports(find_range, np.array([[3, 5], [-2, -4]], np.int32))


@pytest.mark.parametrize("dtype", ["float32", mark_exhaustive("float64"), mark_exhaustive("float16")])
def test_sorting_is_stable_and_orders_nan_and_zeros_as_in_xla(dtype, x64):
    def apply_sorts(x, ids):
        # onnxruntime selects one of three algorithms by k.
        tops = [lax.top_k(x, k) for k in (1, 3, 40, 200)] + [lax.top_k(x.T, 2, axis=0)]
        sorts = [
            jnp.sort(x, 0),
            jnp.argsort(x),
            jnp.argsort(x, descending=True),
            lax.sort((ids, x, ids > 0), num_keys=2),
        ]
        return tops, sorts, jnp.searchsorted(jnp.sort(x[0]), x[1]), jnp.searchsorted(jnp.sort(x[0]), x[1], "right")

    rng = np.random.default_rng(0)
    x = rng.choice(np.array([-np.inf, -1, -0.0, 0.0, 2, np.inf, np.nan], dtype), (4, 200))
    x[2] = rng.choice([-1, -0.0, 0.0], 200)
    x[3, 0] = 2
    assert_exports(apply_sorts, x, rng.integers(0, 3, x.shape), signed_zeros=True)
