"""Logical and bitwise operations."""

import numpy as np

from .._convert import Equation, register_rule
from .._dtypes import is_floating
from .._errors import ExportError
from .._operations import select
from .._tensor import Tensor, add_elementwise_node, add_tensor

_LOGICAL_OPERATORS = {"and": Tensor.__and__, "or": Tensor.__or__, "xor": Tensor.__xor__}


def _invert_bits(x: Tensor) -> Tensor:
    return x.make_like(np.array(-1).astype(x.dtype)[()]) - x


@register_rule("not")
def convert_not(equation: Equation, x: Tensor) -> Tensor:
    return ~x if x.dtype == bool else _invert_bits(x)


def apply_bitwise(name: str, a: Tensor, b: Tensor) -> Tensor:
    if a.dtype == bool:
        return _LOGICAL_OPERATORS[name](a, b)
    a.builder.require_opset(18, f"the bitwise {name!r} of integers")
    return add_elementwise_node(f"Bitwise{name.title()}", [a, b], a.dtype)


@register_rule("and", "or", "xor")
def convert_bitwise(equation: Equation, a: Tensor, b: Tensor) -> Tensor:
    return apply_bitwise(equation.name, a, b)


def _shift_bits(x: Tensor, count: Tensor, direction: str) -> Tensor:
    """Shift in zeros. `BitShift` takes unsigned operands, and a count below their width."""
    unsigned_dtype = np.dtype(f"uint{8 * x.dtype.itemsize}")
    bits, count = x.astype(unsigned_dtype), count.astype(unsigned_dtype)
    is_in_range = count < 8 * x.dtype.itemsize
    shifted = add_elementwise_node("BitShift", [bits, select(is_in_range, count, 0)], bits.dtype, direction=direction)
    return select(is_in_range, shifted, 0).astype(x.dtype)


@register_rule("shift_left", "shift_right_logical")
def convert_logical_shift(equation: Equation, x: Tensor, count: Tensor) -> Tensor:
    return _shift_bits(x, count, "LEFT" if equation.name == "shift_left" else "RIGHT")


@register_rule("shift_right_arithmetic")
def convert_arithmetic_shift(equation: Equation, x: Tensor, count: Tensor) -> Tensor:
    has_top_bit = x.astype(f"int{8 * x.dtype.itemsize}") < 0
    shifted = _shift_bits(select(has_top_bit, _invert_bits(x), x), count, "RIGHT")
    return select(has_top_bit, _invert_bits(shifted), shifted)


@register_rule("bitcast_convert_type")
def convert_bitcast(equation: Equation, x: Tensor) -> Tensor:
    builder, dtype = equation.builder, equation.dtype
    if dtype.itemsize != x.dtype.itemsize:
        raise ExportError(f"ONNX cannot bitcast {x.dtype} to {dtype}, which has another width")
    if dtype == x.dtype or not (is_floating(dtype) or is_floating(x.dtype)):
        return x.astype(dtype)
    builder.require_opset(26, f"a bitcast of {x.dtype} to {dtype}")
    like = x.make_like(0).astype(dtype)
    return add_tensor("BitCast", [x.value], like, x.shape, x.layout, to=int(builder.get_data_type(dtype)))
