"""Forms of `lax.gather` that suit XLA's CPU emitters."""

import math

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.shapes import is_static
from ..._base.sharding import is_partitioned
from ..._plans.indexer import Indexer
from ..common.indexing import batch_leading_axes
from ..portable.gather import gather_clamped, gather_masked
from .merging import can_merge_axes, merge_axes
from .vectorization import can_vectorize_rows, vectorize_rows

_MIN_UNCACHED_SIZE = 1 << 17
"""Scalar stores are fast while the result stays in the cache."""
_MIN_UNSIGNED_SIZE = 1 << 14


@gather_masked.override("cpu", lambda x, indexer, fill_value: can_merge_axes(x, indexer, indexer.spec.axes))
def gather_from_merged_axes(x: Array, indexer: Indexer, fill_value: int) -> Array:
    return gather_masked(*merge_axes(x, indexer, indexer.spec.axes), fill_value)


@gather_clamped.override(
    "cpu", lambda x, indexer: indexer.has_leading_offset_axes() and not is_partitioned(x, *indexer.indices)
)
def gather_with_batched_indices(x: Array, indexer: Indexer) -> Array:
    """XLA gathers with the offset axes last, and may then transpose the result in a separate pass."""
    return gather_clamped(x, batch_leading_axes(indexer))


def _has_min_size(x: Array, indexer: Indexer, min_size: int) -> bool:
    size = math.prod(indexer.dimensions.gather_shape)
    return is_static(size, x.size) and size >= min_size and not is_partitioned(x, *indexer.indices)


def _has_unrolled_rows(x: Array, indexer: Indexer) -> bool:
    has_rows = x.ndim - 1 in indexer.dimensions.offset_axes
    return has_rows and can_vectorize_rows(x) and _has_min_size(x, indexer, _MIN_UNCACHED_SIZE)


@gather_clamped.override("cpu", _has_unrolled_rows)
def gather_vectorized_rows(x: Array, indexer: Indexer) -> Array:
    zero = lax.optimization_barrier(np.int8(0))  # XLA's constant folding can get a bitcast wrong.
    indexer = indexer.with_indices([index + zero.astype(index.dtype) for index in indexer.indices])
    return vectorize_rows(gather_clamped.portable(x, indexer))


def _has_masked_elements(x: Array, indexer: Indexer, fill_value: int) -> bool:
    has_int32_index = len(indexer.indices) == 1 and indexer.indices[0].dtype == np.int32
    is_masked = indexer.spec.may_be_out_of_range and indexer.dimensions.slice_size == 1
    return has_int32_index and is_masked and _has_min_size(x, indexer, _MIN_UNSIGNED_SIZE)


@gather_masked.override("cpu", _has_masked_elements)
def gather_with_unsigned_indices(x: Array, indexer: Indexer, fill_value: int) -> Array:
    """The mask and XLA's clamp then need one comparison each, and not two."""
    index = lax.convert_element_type(indexer.indices[0], np.uint32)
    gathered = gather_clamped(x, indexer.with_indices([index]))
    return jnp.where(index < x.shape[indexer.spec.axes[0]], gathered, lax.full_like(gathered, fill_value))
