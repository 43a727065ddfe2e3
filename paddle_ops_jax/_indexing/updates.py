"""Scatters as the operators need them: with means, broadcast updates, and operands that were narrowed to 32 bits."""

import math
from collections.abc import Callable
from typing import Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.call import current_call
from .._base.dtypes import get_accumulation_dtype
from .._base.shapes import is_static
from .._base.sharding import broadcast_like
from .._base.types import AnyArray
from .._bounds.checks import BoundsCheck, record_check
from .._plans.indexer import Indexer
from .._plans.specs import Reduction
from .._primitives.gather import apply_gather
from .._primitives.scatter import apply_scatter

type MeanRounding = Literal["floor", "truncate"]

_MAX_BROADCAST_RATIO = 4
"""Updates are not broadcast to more than this multiple of the inputs' elements."""


def guard_narrowed_arithmetic(function: Callable[..., Array], *operands: AnyArray) -> Array:
    """Apply a sum or product. If the call's operand was narrowed from 64-bit integers, the result must fit 32 bits."""
    narrowed_dtype = current_call.get().narrowed_dtype
    if narrowed_dtype is None or narrowed_dtype.kind not in "iu" or operands[0].dtype.itemsize != 4:
        return function(*operands)
    with jax.enable_x64(True):
        exact = function(*(operand.astype(narrowed_dtype.name) for operand in operands))
        result = exact.astype(operands[0].dtype)
        has_wrapped = jnp.any(exact != result.astype(exact.dtype))
    message = (
        f"the {narrowed_dtype.name} input was narrowed, and the result does not fit 32 bits; turn on jax_enable_x64"
    )
    record_check(BoundsCheck(has_wrapped, message, is_invalid_input=True))
    return result


def count_updates(x: AnyArray, indexer: Indexer, weights: Array | None = None) -> Array:
    """Return the number of updates to each slice of `x`, or to each element if there are `weights`."""
    shape = indexer.dimensions.indexed_shape if weights is None else x.shape
    ones = jnp.ones((1,) * len(indexer.dimensions.gather_shape), np.int32) if weights is None else weights
    return apply_scatter(broadcast_like(jnp.int32(0), shape, x), ones.astype(np.int32), indexer, "add")


def _combine(x: Array, reduced: Array, tie_count: Array, reduction: Reduction) -> Array:
    """Combine `x` with the reduction of its updates, of which `tie_count` equal that extreme."""
    if reduction in ("add", "mul"):
        return x + reduced if reduction == "add" else x * reduced
    extreme = jnp.maximum(x, reduced) if reduction == "max" else jnp.minimum(x, reduced)
    if not jnp.issubdtype(x.dtype, jnp.floating):
        return extreme
    # At a tie this equals `x`, and gives `x` and each tied update the same share of the gradient.
    is_tied = (x == reduced) & jnp.isfinite(x)
    return jnp.where(is_tied, x - (x - reduced) * (tie_count / (tie_count + 1)).astype(x.dtype), extreme)


def _scatter_broadcast(
    x: AnyArray, updates: AnyArray, indexer: Indexer, reduction: Reduction, include_self: bool
) -> Array:
    """Reduce the updates without broadcasting them, and then combine that with `x`."""
    dimensions, dtype = indexer.dimensions, get_accumulation_dtype(x.dtype)
    counts, widened = count_updates(x, indexer), jnp.asarray(updates, dtype)
    broadcast_axes = [axis for axis in dimensions.offset_axes if updates.shape[dimensions.axis_to_dim[axis]] == 1]
    shape = tuple(1 if axis in broadcast_axes else size for axis, size in enumerate(x.shape))
    if shape != x.shape:
        table = broadcast_like(jnp.zeros((), dtype), shape, x)
        indexer = indexer.with_operand(table)
        reduced = scatter_updates(table, widened, indexer, reduction, include_self=False)
        is_extreme = reduction in ("max", "min")
        tie_count = count_updates(table, indexer, widened == apply_gather(reduced, indexer)) if is_extreme else counts
    else:  # Every index has the same update.
        reduced, tie_count = lax.expand_dims(lax.squeeze(widened, dimensions.index_dims), indexer.spec.axes), counts
        if reduction in ("add", "mul") and dtype != bool:
            reduced = reduced * counts.astype(dtype) if reduction == "add" else reduced**counts
    if include_self and reduction != "assign":
        # A NaN or inf in a slice without updates must not reach the gradient of the updates.
        reduced = _combine(jnp.where(counts > 0, x, 0).astype(dtype), reduced, tie_count, reduction)
    return jnp.where(counts > 0, reduced.astype(x.dtype), x)


def _has_costly_broadcast(x: AnyArray, updates: AnyArray, indexer: Indexer, reduction: Reduction) -> bool:
    dimensions = indexer.dimensions
    gather_size, input_size = math.prod(dimensions.gather_shape), x.size + updates.size + indexer.indices[0].size
    if not is_static(gather_size, input_size) or gather_size <= _MAX_BROADCAST_RATIO * input_size:
        return False
    if reduction in ("max", "min") and jnp.iscomplexobj(x):
        return False  # `apply_scatter` rejects it.
    if any(updates.shape[dim] != dimensions.gather_shape[dim] for dim in dimensions.offset_dims):
        return True
    # An integer power with a traced exponent does not wrap as a repeated product does.
    has_closed_form = reduction != "mul" or not jnp.issubdtype(x.dtype, jnp.integer)
    return has_closed_form and all(updates.shape[dim] == 1 for dim in dimensions.index_dims)


def scatter_updates(
    x: AnyArray, updates: AnyArray, indexer: Indexer, reduction: Reduction = "assign", include_self: bool = True
) -> Array:
    """`updates` has the dtype of `x` and the rank of the gather shape, to which it broadcasts."""

    def scatter(x: AnyArray, updates: AnyArray) -> Array:
        function = _scatter_broadcast if _has_costly_broadcast(x, updates, indexer, reduction) else apply_scatter
        return function(x, updates, indexer, reduction, include_self)

    return guard_narrowed_arithmetic(scatter, x, updates) if reduction in ("add", "mul") else scatter(x, updates)


def average_updates(x: AnyArray, updates: AnyArray, indexer: Indexer, counts: Array, rounding: MeanRounding) -> Array:
    """Add the updates to `x`, and divide by `counts`, or by 1 where that is 0."""
    if x.dtype == bool:
        raise TypeError("bool has no mean; cast the array to a numeric dtype")

    def compute_mean(dtype: np.dtype, divide: Callable[[Array, Array], Array]) -> Array:
        sums = scatter_updates(x.astype(dtype), updates.astype(dtype), indexer, "add")
        return divide(sums, jnp.maximum(counts, 1).astype(dtype)).astype(x.dtype)

    if jnp.issubdtype(x.dtype, jnp.inexact):
        return compute_mean(get_accumulation_dtype(x.dtype), jnp.divide)
    with jax.enable_x64(True):  # The sum may not fit the dtype, though the mean does.
        dtype = x.dtype if x.dtype.itemsize == 8 else np.dtype(np.int64)
        return compute_mean(dtype, jnp.floor_divide if rounding == "floor" else lax.div)


def scatter_mean(x: AnyArray, updates: AnyArray, indexer: Indexer, include_self: bool) -> Array:
    """An element without updates keeps its value. An integer mean is rounded down."""
    counts = count_updates(x, indexer)
    initial = x if include_self else broadcast_like(jnp.zeros((), x.dtype), x.shape, x)
    return jnp.where(counts > 0, average_updates(initial, updates, indexer, counts + int(include_self), "floor"), x)
