"""Reductions and cumulative functions."""

import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._convert import unwrap
from .._define import Function, define, get_function
from .._dtypes import BOOL, INTEGER, DType, DTypeLike, bool_, int32, int64
from .._int64 import check_no_overflow
from .._table import (
    BoundRule,
    DTypeRule,
    accept_any,
    accept_floating,
    accept_inexact,
    accept_numeric,
    accept_real,
    add_row,
    convert_to_inexact,
    define_row,
    keep_bound,
)
from .._tensor import IntLike, IntsLike, Tensor
from .arithmetic import divide_by_broadcast
from .pointwise import compute_abs


def parse_axes(x: Array, axis: IntsLike | None) -> tuple[int, ...]:
    """Return the axes to reduce. None and `[]` mean all axes, and a 0-d tensor accepts 0 and -1."""
    if type(axis) is int and -x.ndim <= axis < x.ndim:
        return (axis % x.ndim,)
    axes = [] if axis is None else np.ravel(unwrap(axis)).tolist()
    rank = x.ndim or 1
    for item in axes:
        if not isinstance(item, int) or not -rank <= item < rank:
            raise ValueError(
                f"axis must be an integer from {-rank} to {rank - 1} for shape {list(x.shape)}, got {axis}"
            )
    return tuple(item % rank for item in axes) if axes and x.ndim else tuple(range(x.ndim))


def _sum_bounds(bounds: Sequence[int], size: int) -> int:
    return bounds[0] * size + 1


def _get_sum_dtype(dtype: DType) -> DType:
    return int64 if dtype is bool_ or dtype is int32 else dtype  # Paddle sums the other integers in their own dtype.


def _add_reduction(name: str, function: Function, dtype_rule: DTypeRule, bound_rule: BoundRule = keep_bound) -> None:
    def reduce(x: Array, axis: IntsLike | None = None, keepdim: bool = False) -> Array:
        return function(x, axis=parse_axes(x, axis), keepdims=keepdim)

    reduce.__name__ = reduce.__qualname__ = name
    reduce.__doc__ = f"Return the `{name}` reduction over `axis`, by default over all axes."
    add_row(name, reduce, dtype_rule, bound_rule)


_add_reduction("max", jnp.max, accept_real)
_add_reduction("min", jnp.min, accept_real)
_add_reduction("amax", jnp.max, accept_real)
_add_reduction("amin", jnp.min, accept_real)
_add_reduction("all", jnp.all, accept_any)
_add_reduction("any", jnp.any, accept_any)
_add_reduction("logsumexp", jax.nn.logsumexp, convert_to_inexact)


@define_row(_get_sum_dtype, _sum_bounds)
def sum(x: Array, axis: IntsLike | None = None, dtype: DTypeLike | None = None, keepdim: bool = False) -> Array:
    """Return the sum over `axis`. The sum of bool or int32 is int64."""
    return jnp.sum(x, parse_axes(x, axis), x.dtype if x.dtype.kind in "biu" else None, keepdims=keepdim)


@define_row(accept_numeric)
def prod(x: Array, axis: IntsLike | None = None, keepdim: bool = False, dtype: DTypeLike | None = None) -> Array:
    """Return the product over `axis`."""
    return jnp.prod(x, parse_axes(x, axis), keepdims=keepdim, promote_integers=False)


@jax.jit(static_argnums=(1, 2), inline=True)
def _compute_inexact_mean(x: Array, axes: tuple[int, ...], keepdim: bool) -> Array:
    total = jnp.sum(x, axes, jnp.float32 if x.itemsize < 4 else None, keepdims=keepdim)
    count = jnp.asarray(math.prod(x.shape[axis] for axis in axes))
    return divide_by_broadcast(total, count.astype(total.dtype)).astype(x.dtype)


@define_row(accept_numeric, keep_bound, is_compiled=False)
def mean(x: Array, axis: IntsLike | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Array:
    """Return the mean over `axis`. The mean of integers is an integer, rounded toward zero."""
    axes = parse_axes(x, axis)
    if x.dtype.kind not in "biu":
        return _compute_inexact_mean(x, axes, keepdim)
    total = sum(x, axes, keepdim=keepdim)
    if x.dtype == jnp.int32:  # The division would hide an overflow from the check on the result.
        total = check_no_overflow("mean", total, lambda: sum(x.astype(jnp.float32), axes, keepdim=keepdim))
    return lax.div(total, jnp.asarray(math.prod(x.shape[item] for item in axes), x.dtype))


@define_row(accept_floating)
def var(
    x: Array,
    axis: IntsLike | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float = 1,
) -> Array:
    """Return the variance over `axis`, by default with Bessel's correction."""
    return jnp.var(
        x, parse_axes(x, axis), correction=correction if unbiased is None else int(unbiased), keepdims=keepdim
    )


@define_row(accept_floating)
def std(x: Array, axis: IntsLike | None = None, unbiased: bool = True, keepdim: bool = False) -> Array:
    """Return the standard deviation over `axis`, by default with Bessel's correction."""
    return jnp.sqrt(var(x, axis, unbiased, keepdim))


def _accumulate(function: Function, x: Array, axis: IntLike | None) -> Array:
    if axis is None:
        return function(x.ravel(), 0)
    axes = parse_axes(x, axis)
    return function(x, *axes) if axes else x


@define_row(
    lambda dtype: None if dtype.category == BOOL else int64 if dtype.category == INTEGER else dtype, _sum_bounds
)
def cumsum(x: Array, axis: IntLike | None = None, dtype: DTypeLike | None = None) -> Array:
    """Return the cumulative sum along `axis`, by default of the flattened tensor. Integers are summed as int64."""
    return _accumulate(lax.cumsum, x, axis)


@define_row(accept_numeric)
def cumprod(x: Array, dim: IntLike | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """Return the cumulative product along `dim`, by default of the flattened tensor."""
    return _accumulate(lax.cumprod, x, dim)


@define
def count_nonzero(x: Tensor, axis: IntsLike | None = None, keepdim: bool = False) -> Tensor:
    """Return the number of nonzero elements over `axis`."""
    return get_function("sum")(get_function("cast")(x, bool_), axis, keepdim=keepdim)


@define_row(accept_inexact)
def norm(x: Array, p: float | str | None = None, axis: IntsLike | None = None, keepdim: bool = False) -> Array:
    """Return the vector `p`-norm over one axis or of the flattened tensor, or the Frobenius norm over two axes."""
    axes = parse_axes(x, axis)
    order = 2.0 if p in (None, "fro") else p
    if isinstance(order, str) or order is None or (p not in (None, "fro") and np.size(axis) > 1):  # type: ignore[arg-type]
        raise ValueError(f"norm: the matrix norm p={p!r} is not supported; use jnp.linalg.norm on x.array")
    magnitudes = compute_abs(x)
    if math.isinf(order):
        return (jnp.max if order > 0 else jnp.min)(magnitudes, axes, keepdims=keepdim)
    if order == 0:
        return jnp.sum(x != 0, axes, magnitudes.dtype, keepdims=keepdim)
    total = jnp.sum(magnitudes * magnitudes if order == 2 else magnitudes**order, axes, keepdims=keepdim)
    is_zero = total == 0  # The root has no derivative there, and Paddle uses 0.
    nonzero_total = jnp.where(is_zero, 1, total)
    return jnp.where(is_zero, 0, jnp.sqrt(nonzero_total) if order == 2 else nonzero_total ** (1 / order))
