"""Exponential, logarithmic, trigonometric and error functions."""

import functools
import math
from collections.abc import Callable

import numpy as np

from .._convert import RULES, Equation, register_rule
from .._operations import minimum, select
from .._tensor import Tensor, apply_elementwise

_ERFC_LIMIT = 10.5
"""Beyond this argument, `erfc` is 0 in float32."""
_ERFC_DEGREE = 10


def _register_function(name: str) -> Callable[[Callable[..., Tensor]], Callable[..., Tensor]]:
    """Register a formula as the rule of `name`. Half-precision operands are rounded once, at its end."""

    def register(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
        RULES[name] = lambda equation, *xs: function(*(x.widen("Exp") for x in xs)).astype(equation.dtype)
        return function

    return register


@register_rule("acos", "acosh", "asin", "asinh", "atan", "atanh", "cos", "cosh", "sin", "sinh", "tan", "tanh")
@register_rule("erf", "exp", "log", "sqrt")
def convert_function(equation: Equation, x: Tensor) -> Tensor:
    return apply_elementwise(equation.name.title(), x)


_register_function("exp2")(lambda x: apply_elementwise("Pow", x.make_like(2), x))
_register_function("log2")(lambda x: apply_elementwise("Log", x) / math.log(2))
_register_function("rsqrt")(lambda x: apply_elementwise("Reciprocal", apply_elementwise("Sqrt", x)))
_register_function("cbrt")(lambda x: apply_elementwise("Sign", x) * apply_elementwise("Pow", abs(x), 1 / 3))


@_register_function("logistic")
def compute_logistic(x: Tensor) -> Tensor:
    # onnxruntime's `Sigmoid` is 0 below -18, where a following logarithm would be infinite.
    return apply_elementwise("Reciprocal", apply_elementwise("Exp", -x) + 1)


@_register_function("log1p")
def compute_log1p(x: Tensor) -> Tensor:
    # The quotient corrects for the rounding of `1 + x`.
    rounded = x + 1
    is_exact = rounded.equals(1) | x.equals(np.inf)
    return select(is_exact, x, apply_elementwise("Log", rounded) * (x / (rounded - 1)))


@_register_function("expm1")
def compute_expm1(x: Tensor) -> Tensor:
    exponential = apply_elementwise("Exp", x)
    return select(abs(x) < 0.5, apply_elementwise("Tanh", x * 0.5) * (exponential + 1), exponential - 1)


@functools.cache
def _fit_erfc_coefficients() -> np.ndarray:
    """Return the polynomial `p` for which `erfc(z) = t * exp(p(t - 0.5) - z**2)` with `t = 2 / (2 + z)`."""

    def compute_exponent(centred: float) -> float:
        z = 2 / (centred + 0.5) - 2
        return math.log(math.erfc(z) / (centred + 0.5)) + z * z

    domain = 2 / (2 + _ERFC_LIMIT) - 0.5, 0.5
    series = np.polynomial.Chebyshev.interpolate(np.vectorize(compute_exponent), _ERFC_DEGREE, domain)
    return series.convert(kind=np.polynomial.Polynomial).coef


@_register_function("erfc")
def compute_erfc(x: Tensor) -> Tensor:
    """ONNX has no `Erfc`, and `1 - erf(x)` is 0 from `x = 4` on."""
    x = x.widen("Erf")
    z = minimum(abs(x), _ERFC_LIMIT)
    t = x.make_like(2) / (z + 2)
    exponent = x.make_like(0)
    for coefficient in _fit_erfc_coefficients()[::-1]:
        exponent = exponent * (t - 0.5) + coefficient
    tail = t * apply_elementwise("Exp", exponent) * apply_elementwise("Exp", -(z * z))
    return select(x < 0, 0, tail) + select(x < 0, x.make_like(2) - tail, 0)


def has_sign_bit(x: Tensor) -> Tensor:
    """Return whether `x` is negative or -0.0."""
    return (x < 0) | (apply_elementwise("Reciprocal", x) < 0)


@_register_function("atan2")
def compute_atan2(y: Tensor, x: Tensor) -> Tensor:
    height, width = abs(y), abs(x)
    slope = select(height.equals(width), (height > 0).astype(x.dtype), height / width)
    angle = apply_elementwise("Atan", slope)
    angle = select(has_sign_bit(x), x.make_like(math.pi) - angle, angle)
    return angle * select(has_sign_bit(y), x.make_like(-1), 1)
