"""Detection of duplicate indices. XLA does not specify which of several updates to an element is applied."""

import functools
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.sharding import is_partitioned
from ..._plans.indexer import Indexer
from ..._plans.indices import make_linear_iota
from .gather import lower_gather
from .scatter import lower_scatter

_MAX_TABLE_ENTRIES_PER_INDEX = 1024
"""With fewer indices than this allows, sorting them is cheaper than filling a table of all operand slices."""
_MAX_PARTITIONED_TABLE_ENTRIES_PER_INDEX = 4
"""The table may be sent between devices, so it must not be much larger than the indices."""


class SortedUpdates(NamedTuple):
    update_ids: Array
    """Ordered by index, and then by ID."""
    is_last: Array
    """Marks the last update of each run of equal indices."""


def compute_update_mask(indexer: Indexer) -> Array:
    """Return a mask of the updated operand slices, which broadcasts to the operand."""
    initial_mask = jnp.zeros_like(indexer.indices[0], bool, indexer.dimensions.indexed_shape)
    return lower_scatter(initial_mask, True, indexer, lax.scatter_max)


def find_last_update_ids(indexer: Indexer) -> Array:
    """Return the row-major ID of the last update to each operand slice, or -1 if it has none."""
    indices, dimensions = indexer.indices[0], indexer.dimensions
    update_ids = make_linear_iota(indices.shape, dimensions.index_dims)
    initial_ids = jnp.full_like(indices, -1, dtype=np.int32, shape=dimensions.indexed_shape)
    return lower_scatter(initial_ids, update_ids, indexer, lax.scatter_max)


def compute_last_update_mask(indexer: Indexer, last_update_ids: Array) -> Array:
    """Return, for each update, whether it is the last one to its operand slice."""
    update_ids = make_linear_iota(indexer.indices[0].shape, indexer.dimensions.index_dims)
    return lower_gather(last_update_ids, indexer, fill_value=-1) == update_ids


def sort_updates(indexer: Indexer) -> SortedUpdates:
    dim = indexer.dimensions.first_index_dim
    keys = [indexer.flatten_index_dims(jnp.asarray(index)) for index in indexer.indices]
    update_ids = make_linear_iota(keys[0].shape, [dim])
    *sorted_keys, sorted_ids = lax.sort([*keys, update_ids], dim, is_stable=False, num_keys=len(keys) + 1)
    differs_from_next = [key != jnp.roll(key, -1, dim) for key in sorted_keys]
    is_final = update_ids == indexer.dimensions.index_count - 1
    return SortedUpdates(sorted_ids, functools.reduce(jnp.logical_or, differs_from_next, is_final))


def _restore_order(indexer: Indexer, update_ids: Array, values: Array) -> Array:
    restored = lax.sort((update_ids, values), indexer.dimensions.first_index_dim, is_stable=False)[1]
    return restored.reshape(indexer.indices[0].shape)


def _uses_table(indexer: Indexer) -> bool:
    if is_partitioned(*indexer.indices):
        return indexer.has_dense_indices(_MAX_PARTITIONED_TABLE_ENTRIES_PER_INDEX)
    return indexer.has_dense_indices(_MAX_TABLE_ENTRIES_PER_INDEX)


def compute_group_ids(indexer: Indexer) -> Array:
    """Return an ID below `index_count` for each update. Two updates share it only if their indices are equal."""
    if _uses_table(indexer):
        return lower_gather(find_last_update_ids(indexer), indexer, fill_value=-1)
    update_ids, is_last = sort_updates(indexer)
    run_ids = jnp.cumsum(is_last, indexer.dimensions.first_index_dim, np.int32) - is_last
    return _restore_order(indexer, update_ids, run_ids)


def drop_duplicate_indices(indexer: Indexer) -> Indexer:
    """Move every index that a later one repeats out of range."""
    if not indexer.may_have_duplicates():
        return indexer.with_indices(indexer.indices, is_unique=True)
    first_index, *other_indices = indexer.indices
    if _uses_table(indexer):
        is_last = compute_last_update_mask(indexer, find_last_update_ids(indexer))
    else:
        is_last = _restore_order(indexer, *sort_updates(indexer))
    indices = [jnp.where(is_last, first_index, -1), *other_indices]
    return indexer.with_indices(indices, may_be_out_of_range=True, is_unique=True)
