"""Arithmetic, comparison, logical and bitwise functions of two operands. Either operand may be a Python number."""

import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import Array, lax

from .._checks import check_condition
from .._table import (
    accept_any,
    accept_floating,
    accept_integral,
    accept_numeric,
    accept_real,
    add_binary_rows,
    convert_to_inexact,
    define_row,
    drop_bound,
    keep_bound,
    require_check,
)


def add_bounds(bounds: Sequence[int], size: int) -> int:
    return sum(bounds) + 1  # Plus 1, because `MAX_BOUND` itself does not fit.


def multiply_bounds(bounds: Sequence[int], size: int) -> int:
    return math.prod(bounds) + 1


def _is_integer(operand: Array | complex) -> bool:
    return isinstance(operand, int) or (isinstance(operand, Array) and operand.dtype.kind in "iu")


def _check_divisor(name: str, x: Array, y: Array) -> Array:
    """Return `y`, and fail where an integer division is undefined. XLA would return an arbitrary value."""
    if not _is_integer(y) or (isinstance(y, int) and y not in (0, -1)):
        return y
    y = jnp.asarray(y, jnp.result_type(x, y))
    return check_condition(name, y, _is_division_undefined(x, y), "integer division by zero, or of the minimum by -1")


@jax.jit(inline=True)
def _is_division_undefined(x: Array, y: Array) -> Array:
    overflows = (y == -1) & (x == jnp.iinfo(y.dtype).min) if y.dtype.kind == "i" else False
    return jnp.any((y == 0) | overflows)


def _floor_divide(x: Array, y: Array) -> Array:
    quotient = jnp.floor_divide(x, _check_divisor("floor_divide", x, y))
    if _is_integer(quotient) or (isinstance(y, float) and y != 0):
        return quotient
    return jnp.where(y == 0, lax.stop_gradient(jnp.divide(x, y)), quotient)  # JAX gives NaN for 1.0 // 0.


def floor_divide_as_operator(x: Array, y: Array) -> Array:
    """Paddle's `//` converts a number to a tensor of shape [1]."""
    quotient = _floor_divide(x, y)
    return quotient if quotient.ndim or (isinstance(x, Array) and isinstance(y, Array)) else quotient.reshape(1)


def _compute_remainder(x: Array, y: Array) -> Array:
    return jnp.remainder(x, _check_divisor("remainder", x, y))


def _divide(x: Array, y: Array) -> Array:
    is_power_of_two = isinstance(y, float) and math.frexp(y)[0] == 0.5
    is_elementwise = isinstance(y, Array) and (not isinstance(x, Array) or x.shape == y.shape)
    return jnp.true_divide(x, y) if is_power_of_two or is_elementwise else divide_by_broadcast(x, y)


@jax.jit(inline=True)
def divide_by_broadcast(x: Array, y: Array) -> Array:
    """Hide the broadcast. XLA would multiply by the divisor's reciprocal, so that `floor(41 / 41)` gave 0."""
    shape = jnp.broadcast_shapes(x.shape, y.shape)
    indices = sum(lax.broadcasted_iota(jnp.int32, shape, axis) for axis in range(len(shape)))  # Varies on every axis.
    # With `y` as an operand, `ensure_compile_time_eval` cannot evaluate the barrier.
    _, negative_index = lax.optimization_barrier((lax.stop_gradient(y), jnp.int32(-1)))
    return x / jnp.where(indices == negative_index, 1, y)


def _power(x: Array, y: Array) -> Array:
    if _is_integer(y) and not (isinstance(y, int) and y >= 0):
        y = jnp.asarray(y, jnp.result_type(x, y))
        y = check_condition("pow", y, jnp.any(y < 0), "an integer has a negative exponent; use a floating-point base")
    if isinstance(y, float) and y.is_integer() and abs(y) <= 64:
        y = int(y)  # Repeated multiplication is faster and exact.
    return jnp.power(x, y)


def _shift_left(x: Array, y: Array) -> Array:
    return jnp.left_shift(x, y) if _is_integer(x) else x * 2**y  # The overflow check passes floats.


add_binary_rows(accept_any, add_bounds, add=jnp.add)
add_binary_rows(accept_numeric, add_bounds, subtract=jnp.subtract)
add_binary_rows(accept_any, multiply_bounds, multiply=jnp.multiply)
add_binary_rows(convert_to_inexact, require_check, False, divide=_divide)
add_binary_rows(accept_real, lambda bounds, size: bounds[0], False, floor_divide=_floor_divide)
add_binary_rows(accept_real, lambda bounds, size: bounds[1], False, remainder=_compute_remainder)
add_binary_rows(accept_numeric, lambda bounds, size: bounds[0] ** min(bounds[1], 32) + 1, False, pow=_power)
add_binary_rows(accept_real, keep_bound, maximum=jnp.maximum, minimum=jnp.minimum)
add_binary_rows(accept_floating, atan2=jnp.arctan2, hypot=jnp.hypot, logaddexp=jnp.logaddexp)
add_binary_rows(accept_any, equal=jnp.equal, not_equal=jnp.not_equal)
add_binary_rows(
    accept_any, less_than=jnp.less, less_equal=jnp.less_equal, greater_than=jnp.greater, greater_equal=jnp.greater_equal
)
add_binary_rows(accept_any, logical_and=jnp.logical_and, logical_or=jnp.logical_or, logical_xor=jnp.logical_xor)
add_binary_rows(
    accept_integral, drop_bound, bitwise_and=jnp.bitwise_and, bitwise_or=jnp.bitwise_or, bitwise_xor=jnp.bitwise_xor
)
add_binary_rows(
    lambda dtype: accept_integral(dtype) and accept_numeric(dtype),
    lambda bounds, size: (bounds[0] << min(bounds[1], 32)) + 1,
    bitwise_left_shift=_shift_left,
)
add_binary_rows(
    lambda dtype: accept_integral(dtype) and accept_numeric(dtype), keep_bound, bitwise_right_shift=jnp.right_shift
)


@define_row(accept_floating)
def lerp(x: Array, y: Array, weight: Array) -> Array:
    """Return `x + weight * (y - x)`."""
    return x + weight * (y - x)


@define_row(accept_any)
def isclose(x: Array, y: Array, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> Array:
    """Return `abs(x - y) <= atol + rtol * abs(y)`, elementwise."""
    return jnp.isclose(x, y, rtol, atol, equal_nan)


@define_row(accept_any)
def allclose(x: Array, y: Array, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> Array:
    """Return whether `isclose` holds for all elements."""
    return jnp.allclose(x, y, rtol, atol, equal_nan)


@define_row(accept_any)
def equal_all(x: Array, y: Array) -> Array:
    """Return whether the shapes and all elements are equal."""
    return jnp.array_equal(x, y)
