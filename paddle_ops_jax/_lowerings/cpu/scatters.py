"""Forms of `lax.scatter` that suit the CPU's caches and XLA's CPU emitters."""

import math

import jax.numpy as jnp
from jax import Array, lax

from ..._base.shapes import is_static
from ..._base.sharding import can_reshape_freely
from ..._plans.indexer import Indexer
from ..common.indexing import scatter_with_batched_indices
from ..portable.gather import stack_index_vectors
from ..portable.scatter import Combiner, scatter_slices
from .merging import can_merge_axes, merge_axes
from .thresholds import MAX_DENSE_SLICES_PER_INDEX, MIN_VECTORIZED_ROW_SIZE

_CACHE_ALIASING_STRIDE = 256
_MIN_MAPPED_INDEX_COUNT = 256
"""From this many indices per row on, the overhead of a loop over the rows is small."""


@scatter_slices.override("cpu", lambda x, updates, indexer, combiner: can_merge_axes(x, indexer, indexer.spec.axes))
def scatter_into_merged_axes(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> Array:
    merged, indexer = merge_axes(x, indexer, indexer.spec.axes)
    return scatter_slices(merged, updates, indexer, combiner).reshape(x.shape)


def _has_strided_slices(x: Array, indexer: Indexer) -> bool:
    """XLA writes each slice whole before the next, which here strides through `x` and misses the cache."""
    return indexer.has_leading_offset_axes() and can_reshape_freely(x, *indexer.indices)


def _has_wide_strided_slices(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> bool:
    return (
        _has_strided_slices(x, indexer) and math.prod(x.shape[indexer.spec.axes[-1] + 1 :]) >= MIN_VECTORIZED_ROW_SIZE
    )


scatter_slices.override("cpu", _has_wide_strided_slices)(scatter_with_batched_indices)


def _has_long_last_axis_rows(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> bool:
    is_last_axis = indexer.spec.axes == (x.ndim - 1,) and not indexer.dimensions.operand_batching_dims
    if (
        not is_last_axis
        or not _has_strided_slices(x, indexer)
        or not indexer.has_dense_indices(MAX_DENSE_SLICES_PER_INDEX)
    ):
        return False
    return indexer.dimensions.index_count >= _MIN_MAPPED_INDEX_COUNT


@scatter_slices.override("cpu", _has_long_last_axis_rows)
def scatter_row_by_row(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> Array:
    """Each row stays in the cache while it is updated, and no array is transposed."""
    rows = x.reshape(-1, x.shape[-1])
    row_indexer = Indexer(rows.shape[1:], indexer.spec._replace(axes=(0,)), [indexer.indices[0].ravel()])
    pairs = rows, updates.reshape(len(rows), -1)
    return lax.map(lambda pair: scatter_slices(pair[0], pair[1], row_indexer, combiner), pairs).reshape(x.shape)


def _has_dense_strided_slices(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> bool:
    has_one_axis = len(indexer.spec.axes) == 1 and not indexer.dimensions.operand_batching_dims
    return has_one_axis and _has_strided_slices(x, indexer) and indexer.has_dense_indices(MAX_DENSE_SLICES_PER_INDEX)


@scatter_slices.override("cpu", _has_dense_strided_slices)
def scatter_transposed(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> Array:
    """Move the indexed axis to the front, so that each slice is a row. The barriers keep the transposes in place."""
    (axis,), (index,), dims = indexer.spec.axes, indexer.indices, indexer.dimensions.index_dims
    index, updates = (jnp.moveaxis(array, dims, range(len(dims))) for array in (index, updates))
    x, updates = lax.optimization_barrier(jnp.moveaxis(x, axis, 0)), lax.optimization_barrier(updates)
    result = scatter_slices(x, updates, Indexer(x.shape, indexer.spec._replace(axes=(0,)), [index]), combiner)
    return jnp.moveaxis(lax.optimization_barrier(result), 0, axis)


def _get_indexed_and_batching_axes(indexer: Indexer) -> list[int]:
    return sorted(indexer.spec.axes + indexer.dimensions.operand_batching_dims)


def _can_merge_batching_axes(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> bool:
    axes = _get_indexed_and_batching_axes(indexer)
    return axes[0] == 0 and can_merge_axes(x, indexer, axes)


def _has_cache_aliasing(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> bool:
    """Return whether all elements of a column map to one cache set."""
    is_column_scatter = indexer.dimensions.operand_batching_dims[-1:] == (x.ndim - 1,) and indexer.has_dense_indices(1)
    can_pad = _can_merge_batching_axes(x, updates, indexer, combiner) and can_reshape_freely(x, headroom=2)
    return is_column_scatter and can_pad and x.shape[-1] % _CACHE_ALIASING_STRIDE == 0


@scatter_slices.override("cpu", _has_cache_aliasing)
def scatter_with_padded_rows(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> Array:
    padded = jnp.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, MIN_VECTORIZED_ROW_SIZE)])
    return scatter_into_merged_batches(padded, updates, indexer, combiner)[..., : x.shape[-1]]


@scatter_slices.override("cpu", _can_merge_batching_axes)
def scatter_into_merged_batches(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> Array:
    merged, indexer = merge_axes(x, indexer, _get_indexed_and_batching_axes(indexer))
    return scatter_slices(merged, updates, indexer, combiner).reshape(x.shape)


def _is_row_scatter(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> bool:
    has_rows = _get_indexed_and_batching_axes(indexer) == [0]
    return has_rows and can_reshape_freely(x, *indexer.indices) and is_static(indexer.dimensions.index_count)


@scatter_slices.override("cpu", _is_row_scatter)
def scatter_rows(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> Array:
    """Emit XLA's canonical form, which it would otherwise reach by copying the updates."""
    vectors, updates = stack_index_vectors(indexer).reshape(-1, 1), updates.reshape(-1, 1, *x.shape[1:])
    numbers = lax.ScatterDimensionNumbers(tuple(range(1, x.ndim + 1)), (), (0,))
    return combiner(x, vectors, updates, numbers, mode="drop", unique_indices=indexer.spec.is_unique)
