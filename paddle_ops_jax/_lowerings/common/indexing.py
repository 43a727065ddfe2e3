"""Gathers and scatters in other forms: with batched indices, and as a select over the whole operand."""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from ..._plans.indexer import Indexer
from ..portable.duplicates import compute_last_update_mask, compute_update_mask, find_last_update_ids
from ..portable.gather import gather_clamped, lower_gather
from ..portable.scatter import Combiner, scatter_slices


def batch_leading_axes(indexer: Indexer) -> Indexer:
    """Turn the offset axes before the indexed axes into batching axes."""
    first = indexer.dimensions.first_index_dim
    shape = indexer.dimensions.gather_shape[:first] + indexer.indices[0].shape[first:]
    return indexer.with_indices([jnp.broadcast_to(index, shape) for index in indexer.indices])


def scatter_with_batched_indices(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> Array:
    return scatter_slices(x, updates, batch_leading_axes(indexer), combiner)


def fill_by_select(x: Array, value: ArrayLike, indexer: Indexer) -> Array:
    return jnp.where(compute_update_mask(indexer), value, x)


def assign_by_select(x: Array, updates: Array, indexer: Indexer) -> Array:
    """Gather the last update of each operand slice. The indexed axes must be adjacent."""
    last_update_ids = find_last_update_ids(indexer)
    flat_updates = indexer.flatten_index_dims(jnp.broadcast_to(updates, indexer.dimensions.gather_shape))
    last_updates = gather_clamped(flat_updates, indexer.build_update_indexer(last_update_ids))
    return jnp.where(last_update_ids >= 0, last_updates, x)


def transpose_assignment_by_select(cotangent: Array, indexer: Indexer) -> tuple[Array, Array]:
    last_update_ids = find_last_update_ids(indexer)
    gathered = lower_gather(cotangent, indexer)
    if indexer.may_have_duplicates():
        gathered = jnp.where(compute_last_update_mask(indexer, last_update_ids), gathered, 0)
    return jnp.where(last_update_ids >= 0, 0, cotangent), gathered
