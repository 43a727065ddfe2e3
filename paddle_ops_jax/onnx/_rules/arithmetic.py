"""Arithmetic, rounding and dtype conversion."""

import functools

import numpy as np

from .._convert import RULES, Equation, register_rule
from .._dtypes import is_floating
from .._operations import is_nan, maximum, minimum, select
from .._tensor import Tensor, apply_elementwise
from . import fusions

RULES.update(
    abs=lambda equation, x: abs(x),
    add=lambda equation, a, b: a + b,
    add_any=lambda equation, a, b: a + b,
    ceil=lambda equation, x: apply_elementwise("Ceil", x),
    clamp=lambda equation, low, x, high: minimum(maximum(x, low), high),
    floor=lambda equation, x: apply_elementwise("Floor", x),
    min=lambda equation, a, b: minimum(a, b),
    neg=lambda equation, x: -x,
    one_minus_square=lambda equation, x: (x.make_like(1) - x) * (x + 1),
    sub=lambda equation, a, b: a - b,
)


@register_rule("mul")
def convert_multiply(equation: Equation, a: Tensor, b: Tensor) -> Tensor:
    a, b = a.astype(equation.dtype), b.astype(equation.dtype)
    return fusions.match_product(a, b) or a * b


@register_rule("max")
def convert_maximum(equation: Equation, a: Tensor, b: Tensor) -> Tensor:
    for x, other in ((a, b), (b, a)):
        if is_floating(x.dtype) and other.scalar == 0:
            return x if fusions.is_mean_square(x) else apply_elementwise("Relu", x)
    return maximum(a, b)


def _divide_integers(a: Tensor, b: Tensor) -> Tensor:
    """Divide as XLA does: `n / 0` has all bits set, and `INT_MIN / -1` wraps. onnxruntime fails on both."""
    is_signed, is_zero = a.dtype.kind == "i", b.equals(0)
    is_minus_one = b.equals(-1) if is_signed else is_zero.make_like(False)
    divisor = select(is_zero | is_minus_one, 1, b)
    # onnxruntime would rewrite a following `(1 / b) * c` to `c / b`.
    quotient = divisor.equals(1).astype(a.dtype) if a.scalar == 1 else a / divisor
    quotient = select(is_minus_one, -a, quotient) if is_signed else quotient
    return select(is_zero, np.array(-1).astype(a.dtype)[()], quotient)


@register_rule("div")
def convert_divide(equation: Equation, a: Tensor, b: Tensor) -> Tensor:
    if not is_floating(a.dtype):
        return _divide_integers(a, b)
    return fusions.match_softmax(a, b) or fusions.match_mean(a, b) or a / b


@register_rule("rem")
def convert_remainder(equation: Equation, a: Tensor, b: Tensor) -> Tensor:
    return apply_elementwise("Mod", a, b, fmod=1) if is_floating(a.dtype) else a - _divide_integers(a, b) * b


@register_rule("integer_pow", "square")
def convert_integer_power(equation: Equation, x: Tensor) -> Tensor:
    exponent = equation.params.get("y", 2)
    if is_floating(x.dtype):
        return apply_elementwise("Pow", x.widen("Pow"), exponent).astype(x.dtype)
    result = x.make_like(1)
    for bit in f"{exponent:b}":
        result = result * result * x if bit == "1" else result * result
    return result


@register_rule("pow")
def convert_power(equation: Equation, x: Tensor, exponent: Tensor) -> Tensor:
    wide = x.widen("Pow")
    return apply_elementwise("Pow", wide, exponent.astype(wide.dtype)).astype(x.dtype)


@register_rule("polynomial")
def convert_polynomial(equation: Equation, x: Tensor, *coefficients: Tensor) -> Tensor:
    return functools.reduce(lambda total, coefficient: total * x + coefficient, reversed(coefficients))


@register_rule("sign")
def convert_sign(equation: Equation, x: Tensor) -> Tensor:
    sign = apply_elementwise("Sign", x)
    return select(x.equals(0), x, sign) if is_floating(x.dtype) else sign


@register_rule("round")
def convert_round(equation: Equation, x: Tensor) -> Tensor:
    nearest_even = apply_elementwise("Round", x)
    if equation.params["rounding_method"].name == "TO_NEAREST_EVEN":
        return nearest_even
    return select(abs(x - nearest_even).equals(0.5), x + apply_elementwise("Sign", x) * 0.5, nearest_even)


@register_rule("convert_element_type")
def convert_dtype(equation: Equation, x: Tensor) -> Tensor:
    dtype = equation.dtype
    equation.builder.get_data_type(dtype)
    if not is_floating(x.dtype) or np.dtype(dtype).kind not in "iu":
        return x.astype(dtype)
    # XLA saturates, and converts NaN to 0. The upper limit itself may not be representable as a float.
    x, limits = x.widen("Max"), np.iinfo(dtype)
    is_too_large = x >= float(limits.max + 1)
    in_range = select(is_too_large | is_nan(x), 0, maximum(x, float(limits.min)))
    return select(is_too_large, limits.max, in_range.astype(dtype))
