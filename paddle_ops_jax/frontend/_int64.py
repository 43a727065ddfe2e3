"""Overflow checks for int64 tensors, which are stored as int32 when x64 is off.

Each such tensor carries a static upper bound of its absolute values. Arithmetic on `arange`, `argmax`, shapes and
masks is usually proved to fit from the bounds alone, and compiles to no check.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array

from ._checks import check_condition
from ._dtypes import X64_HINT

MAX_BOUND = 2**31
"""The bound of a tensor whose values are unknown."""

OVERFLOW_MESSAGE = f"an int64 value is out of range for int32, in which it is stored with x64 off; {X64_HINT}"


def limit_bound(bound: object) -> int:
    """Return a valid bound for a tensor whose values are known to fit. `bound` may be a symbolic size."""
    return bound if isinstance(bound, int) and bound < MAX_BOUND else MAX_BOUND


def check_integer_fits(name: str, value: int) -> None:
    if not -MAX_BOUND <= value < MAX_BOUND:
        raise ValueError(f"{name}: {value}: {OVERFLOW_MESSAGE}")


@jax.jit(inline=True)
def _has_wrapped(result: Array, estimate: Array) -> Array:
    # A wrapped result is off by a multiple of 2**32, far more than the rounding error of the estimate.
    return ~jnp.all(jnp.abs(estimate - result.astype(estimate.dtype)) < float(MAX_BOUND))


def check_no_overflow(name: str, result: Array, compute_in_float32: Callable[[], Array]) -> Array:
    """Return the int32 array `result`, and fail if the same computation in float32 shows that it wrapped."""
    return check_condition(name, result, _has_wrapped(result, compute_in_float32()), OVERFLOW_MESSAGE)


@jax.jit(inline=True)
def _exceeds_int32(array: Array) -> Array:
    values = jnp.real(array).astype(jnp.float32)
    return ~jnp.all((values >= -float(MAX_BOUND)) & (values < float(MAX_BOUND)))


def cast_float_to_int64(array: Array) -> Array:
    """Return the int32 storage of `array.astype("int64")`, and fail if a value does not fit."""
    return check_condition("astype", jnp.real(array).astype(jnp.int32), _exceeds_int32(array), OVERFLOW_MESSAGE)
