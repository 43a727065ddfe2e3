"""Elementwise functions of one tensor."""

import jax
import jax.numpy as jnp
from jax import Array, lax

from .._convert import SCALAR_TYPES, as_tensor, cast_scalar, cast_tensor, get_bound, wrap_as
from .._define import define
from .._dtypes import FLOATING, INTEGER, SCALAR_DTYPES, float32, get_storage_dtype
from .._table import (
    accept_any,
    accept_floating,
    accept_inexact,
    accept_integral,
    accept_numeric,
    accept_real,
    add_unary_rows,
    convert_to_inexact,
    define_row,
    drop_bound,
    keep_bound,
)
from .._tensor import Operand, Tensor
from .._traces import stop_gradient
from .arithmetic import add_bounds, divide_by_broadcast


@jax.custom_jvp
def _compute_real_abs(x: Array) -> Array:
    return jnp.abs(x)


_compute_real_abs.defjvps(lambda tangent, result, x: tangent * jnp.sign(x))  # At 0 Paddle's is 0, JAX's 1.


def compute_abs(x: Array) -> Array:
    return _compute_real_abs(x) if jnp.issubdtype(x.dtype, jnp.floating) else jnp.abs(x)


add_unary_rows(
    convert_to_inexact,
    exp=jnp.exp,
    expm1=jnp.expm1,
    log=jnp.log,
    log2=jnp.log2,
    log10=jnp.log10,
    log1p=jnp.log1p,
    sqrt=jnp.sqrt,
    rsqrt=lax.rsqrt,
    reciprocal=jnp.reciprocal,
    sin=jnp.sin,
    cos=jnp.cos,
    tan=jnp.tan,
    asin=jnp.arcsin,
    acos=jnp.arccos,
    atan=jnp.arctan,
    sinh=jnp.sinh,
    cosh=jnp.cosh,
    tanh=jnp.tanh,
    asinh=jnp.arcsinh,
    acosh=jnp.arccosh,
    atanh=jnp.arctanh,
    erf=lax.erf,
    sigmoid=jax.nn.sigmoid,
)
add_unary_rows(accept_floating, deg2rad=jnp.deg2rad, rad2deg=jnp.rad2deg)
add_unary_rows(accept_numeric, add_bounds, abs=compute_abs, neg=jnp.negative)
add_unary_rows(accept_numeric, lambda bounds, size: bounds[0] ** 2 + 1, square=jnp.square)
add_unary_rows(accept_real, keep_bound, floor=jnp.floor, ceil=jnp.ceil, trunc=jnp.trunc, sign=jnp.sign)
add_unary_rows(accept_real, keep_bound, frac=lambda x: x - jnp.trunc(x))
add_unary_rows(accept_any, isnan=jnp.isnan, isinf=jnp.isinf, isfinite=jnp.isfinite, logical_not=jnp.logical_not)
add_unary_rows(accept_integral, drop_bound, bitwise_not=jnp.invert)


@define_row(accept_real, keep_bound)
def round(x: Array, decimals: int = 0) -> Array:
    """Round to `decimals` digits, with ties to even."""
    if x.dtype.kind in "iu":
        return x
    factor = 10.0 ** abs(decimals)
    if decimals > 0:
        return divide_by_broadcast(jnp.round(x * factor), factor)
    return jnp.round(divide_by_broadcast(x, factor)) * factor if decimals else jnp.round(x)


@define_row(accept_floating)
def logit(x: Array, eps: float | None = None) -> Array:
    """Return `log(x / (1 - x))`, with `x` clipped to `[eps, 1 - eps]`."""
    x = clip_array(x, eps, 1 - eps) if eps else x
    return jnp.log(x / (1 - x))


@define_row(accept_floating)
def nan_to_num(x: Array, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Array:
    """Replace NaN and infinities. By default, infinities become the dtype's finite limits."""
    return jnp.nan_to_num(x, nan=nan, posinf=posinf, neginf=neginf)


@define_row(accept_inexact, is_compiled=False)
def scale(x: Array, scale: float = 1.0, bias: float = 0.0, bias_after_scale: bool = True) -> Array:
    """Return `x * scale + bias`, or `(x + bias) * scale`."""
    factor = stop_gradient(jnp.asarray(scale, x.dtype).reshape(()))
    return x * factor + bias if bias_after_scale else (x + bias) * factor


@jax.jit(inline=True)
def clip_array(x: Array, lower: Array | float, upper: Array | float) -> Array:
    """Unlike `jnp.clip`, pass the whole gradient at a bound, as Paddle does."""
    return jnp.where(x < lower, lower, jnp.where(x > upper, upper, x))


@define
def clip(x: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """Limit `x` to `[min, max]`. An omitted bound is the dtype's finite limit, and bounds get no gradient."""
    x = as_tensor("clip", x)
    bounds = [
        bound if bound is None or isinstance(bound, SCALAR_TYPES) else as_tensor("clip", bound) for bound in (min, max)
    ]
    dtype = x.dtype
    if accept_real(dtype) is None:
        raise TypeError(f"clip: {dtype.dtype} is not supported; convert the tensor with astype")
    bound_dtypes = [
        bound.dtype if isinstance(bound, Tensor) else SCALAR_DTYPES.get(type(bound), dtype) for bound in bounds
    ]
    if dtype.category == INTEGER and any(bound_dtype.category == FLOATING for bound_dtype in bound_dtypes):
        dtype = float32
    limits = (jnp.iinfo if dtype.category == INTEGER else jnp.finfo)(get_storage_dtype(dtype))
    values = []
    for bound, limit in zip(bounds, (limits.min, limits.max)):
        if not isinstance(bound, Tensor):
            values.append(cast_scalar("clip", limit if bound is None else bound, dtype))
        elif bound.size == 1:
            values.append(stop_gradient(cast_tensor(bound, dtype)).reshape(()))
        else:
            raise ValueError(f"clip: a bound must have one element, got shape {bound.shape}; use maximum and minimum")
    if all(isinstance(value, SCALAR_TYPES) for value in values) and values[0] > values[1]:
        raise ValueError(f"clip: min must not exceed max, got min={min} and max={max}")
    result = clip_array(cast_tensor(x, dtype), *values)
    if dtype.category != INTEGER:
        return wrap_as(result, dtype)
    return wrap_as(result, dtype, keep_bound([get_bound(x if bound is None else bound) for bound in bounds], 0))
