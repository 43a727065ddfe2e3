"""Scatters on GPU."""

import jax.numpy as jnp
from jax import Array

from ..._base.sharding import can_reshape_freely
from ..._plans.indexer import Indexer
from ..._plans.specs import Reduction
from ..common.indexing import (
    assign_by_select,
    fill_by_select,
    scatter_with_batched_indices,
    transpose_assignment_by_select,
)
from ..portable.scatter import Combiner, scatter_slices
from ..portable.updates import assign_slices, fill_slices, reduce_slices, transpose_assignment

_MAX_DENSE_SLICES_PER_INDEX = 4
"""Up to this ratio, a select over the whole operand is faster than a scatter."""


def _has_strided_slices(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> bool:
    """With batched indices, adjacent threads write adjacent elements."""
    return indexer.has_leading_offset_axes() and can_reshape_freely(x, *indexer.indices)


def _is_dense(indexer: Indexer) -> bool:
    return indexer.has_dense_indices(_MAX_DENSE_SLICES_PER_INDEX)


def _prefers_select(x: Array, updates: Array, indexer: Indexer) -> bool:
    return _is_dense(indexer) and indexer.has_adjacent_axes() and indexer.may_have_duplicates()


scatter_slices.override("gpu", _has_strided_slices)(scatter_with_batched_indices)
fill_slices.override("gpu", lambda x, value, indexer: _is_dense(indexer))(fill_by_select)
assign_slices.override("gpu", _prefers_select)(assign_by_select)
transpose_assignment.override("gpu", lambda cotangent, indexer: _is_dense(indexer))(transpose_assignment_by_select)


def _is_dense_float_minimum(x: Array, updates: Array, indexer: Indexer, reduction: Reduction) -> bool:
    return reduction == "min" and x.dtype == jnp.float32 and _is_dense(indexer)


@reduce_slices.override("gpu", _is_dense_float_minimum)
def reduce_minimum_by_maximum(x: Array, updates: Array, indexer: Indexer, reduction: Reduction) -> Array:
    """XLA's GPU scatter is about three times as fast for the float32 maximum as for the minimum."""
    # Negation may change the payload of a NaN in `x`, which is the minimum in any case.
    return jnp.where(jnp.isnan(x), x, -reduce_slices(-x, -updates, indexer, "max"))
