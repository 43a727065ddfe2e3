"""Counting and locating the true elements of a mask."""

import jax.numpy as jnp
from jax import Array, lax

from ..._base.dtypes import get_index_dtype
from ..._base.types import Size
from ..._plans.indices import get_flat_padding
from ..selection import Lowering


@Lowering
def lower_count_true(mask: Array) -> Array:
    return jnp.sum(mask, dtype=get_index_dtype(mask.size))


@Lowering
def lower_prefix_counts(mask: Array) -> Array:
    """Return, for each true element, the number of true elements before it in row-major order."""
    return (jnp.cumsum(mask, dtype=get_index_dtype(mask.size)) - 1).reshape(mask.shape)


@Lowering
def lower_compact(capacity: Size, mask: Array) -> Array:
    """Return the indices of the first `capacity` true elements of a 1-D `mask`, padded."""
    entry_ids = jnp.where(mask, lower_prefix_counts.portable(mask), -1)
    padding = jnp.full_like(entry_ids, get_flat_padding(mask.size), shape=(capacity,))
    indices = lax.iota(entry_ids.dtype, mask.size)
    return padding.at[entry_ids].set(indices, mode="drop", unique_indices=True, wrap_negative_indices=False)


@Lowering
def lower_cumsum(counts: Array) -> Array:
    return lax.cumsum(counts)
