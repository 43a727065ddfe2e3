"""Assignments on CPU, where a scatter runs on one core, in order, and a select runs on all."""

import jax.numpy as jnp
from jax import Array

from ..._base.shapes import is_static
from ..._base.sharding import is_partitioned
from ..._plans.indexer import Indexer
from ..common.indexing import assign_by_select, fill_by_select, transpose_assignment_by_select
from ..portable.duplicates import find_last_update_ids
from ..portable.scatter import lower_scatter
from ..portable.updates import assign_slices, fill_slices, transpose_assignment
from .thresholds import MAX_DENSE_SLICES_PER_INDEX, MIN_VECTORIZED_ROW_SIZE


def _has_dense_wide_slices(indexer: Indexer) -> bool:
    slice_size = indexer.dimensions.slice_size
    is_wide = is_static(slice_size) and slice_size >= MIN_VECTORIZED_ROW_SIZE
    return is_wide and indexer.has_dense_indices(MAX_DENSE_SLICES_PER_INDEX)


fill_slices.override("cpu", lambda x, value, indexer: indexer.has_dense_indices(1) or _has_dense_wide_slices(indexer))(
    fill_by_select
)
assign_slices.override(
    "cpu", lambda x, updates, indexer: _has_dense_wide_slices(indexer) and indexer.has_adjacent_axes()
)(assign_by_select)


@assign_slices.override(
    "cpu", lambda x, updates, indexer: indexer.may_have_duplicates() and not is_partitioned(x, *indexer.indices)
)
def assign_in_order(x: Array, updates: Array, indexer: Indexer) -> Array:
    """On one CPU device, `lax.scatter` applies its updates in order, so the last duplicate is applied."""
    return lower_scatter(x, updates, indexer)


def _has_mostly_duplicates(cotangent: Array, indexer: Indexer) -> bool:
    if (
        not indexer.has_dense_indices(1)
        or not indexer.has_adjacent_axes()
        or is_partitioned(cotangent, *indexer.indices)
    ):
        return False
    return 2 * indexer.dimensions.slice_count <= indexer.dimensions.index_count


@transpose_assignment.override("cpu", _has_mostly_duplicates)
def transpose_assignment_by_scatter(cotangent: Array, indexer: Indexer) -> tuple[Array, Array]:
    """Scatter each operand slice's cotangent to its last update, so that overwritten updates cost no gather."""
    last_update_ids = find_last_update_ids(indexer)
    last_updates = indexer.build_update_indexer(last_update_ids, is_unique=True)
    operand_cotangent = jnp.where(last_update_ids >= 0, 0, cotangent)
    scattered = lower_scatter(jnp.zeros_like(cotangent, shape=last_updates.operand_shape), cotangent, last_updates)
    return operand_cotangent, scattered.reshape(indexer.dimensions.gather_shape)


transpose_assignment.override("cpu", lambda cotangent, indexer: indexer.has_dense_indices(MAX_DENSE_SLICES_PER_INDEX))(
    transpose_assignment_by_select
)
