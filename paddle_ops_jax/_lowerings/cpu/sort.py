"""Sorting and top-k selection on CPU, where XLA sorts one integer operand several times faster than any other."""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.sharding import can_reshape_freely
from ..._plans.specs import SortSpec
from ..common.sort import is_static_selection, select_by_blocks
from ..portable.sort import encode_keys, lower_sort_indices

_MAX_VECTORIZED_REDUCTION = 32
"""XLA compiles a longer integer reduction into code that is about 8 times slower."""
_MAX_ITERATIVE_K = 32
_MAX_ITERATIVE_LENGTH = 512
_MAX_UNROLLED_K = 2
"""Unrolled passes recompute the packed keys. A loop stores them, which pays only for more passes."""
_ROW_BLOCK_SIZE = 1 << 18
_MIN_BLOCKED_LENGTH_TO_K_RATIO = 8
_MIN_STABLE_SORT_LENGTH = 2048
"""Packed keys are distinct, so either algorithm is correct. From this length on, the stable one is faster."""


def _can_pack(spec: SortSpec, x: Array) -> bool:
    return is_static_selection(spec, x) and x.dtype.itemsize <= 4


def _is_iterative(spec: SortSpec, x: Array) -> bool:
    return _can_pack(spec, x) and spec.k <= _MAX_ITERATIVE_K and x.shape[spec.axis] <= _MAX_ITERATIVE_LENGTH


def _is_blocked(spec: SortSpec, x: Array) -> bool:
    return is_static_selection(spec, x) and x.shape[spec.axis] >= _MIN_BLOCKED_LENGTH_TO_K_RATIO * spec.k


def _pack_keys(spec: SortSpec, x: Array) -> tuple[Array, np.unsignedinteger]:
    """Return each key above the bits of its index, with the sorted axis last, and the mask of those bits."""
    keys = encode_keys(jnp.moveaxis(x, spec.axis, -1), spec.descending)
    index_bits = (keys.shape[-1] - 1).bit_length()
    packed_type = np.uint32 if 8 * keys.dtype.itemsize + index_bits <= 32 else np.uint64
    indices = lax.broadcasted_iota(packed_type, keys.shape, keys.ndim - 1)
    return (keys.astype(packed_type) << packed_type(index_bits)) | indices, packed_type((1 << index_bits) - 1)


def _stores_many_packed_keys(spec: SortSpec, x: Array) -> bool:
    is_large = _is_iterative(spec, x) and spec.k > _MAX_UNROLLED_K and x.size > 8 * _ROW_BLOCK_SIZE
    return is_large and can_reshape_freely(x, headroom=2)


@lower_sort_indices.override("cpu", _stores_many_packed_keys)
def select_in_row_blocks(spec: SortSpec, x: Array) -> Array:
    """The packed keys of one block stay in the cache, and cost no page faults."""
    x = jnp.moveaxis(x, spec.axis, -1)
    rows, block_rows = x.reshape(-1, x.shape[-1]), _ROW_BLOCK_SIZE // x.shape[-1]

    def select_block(block_id: Array, indices: Array) -> Array:
        start = block_id * block_rows  # It is clamped, so the last block overlaps the one before it.
        selected = select_by_minima(spec._replace(axis=1), lax.dynamic_slice_in_dim(rows, start, block_rows))
        return lax.dynamic_update_slice_in_dim(indices, selected, start, 0)

    initial = jnp.zeros_like(rows, np.int32, (len(rows), spec.k))
    indices = lax.fori_loop(0, -(-len(rows) // block_rows), select_block, initial)
    return jnp.moveaxis(indices.reshape(*x.shape[:-1], spec.k), -1, spec.axis)


@lower_sort_indices.override("cpu", _is_iterative)
def select_by_minima(spec: SortSpec, x: Array) -> Array:
    """Find the next larger packed key, `k` times. Unsigned subtraction wraps the selected keys to the top."""
    length = x.shape[spec.axis]
    width = min(length, _MAX_VECTORIZED_REDUCTION)
    # The last slice overlaps the one before it. Padding would prevent vectorisation.
    starts = [min(start, length - width) for start in range(0, length, width)]

    def select_next(lower_bound: Array, _: None) -> tuple[Array, Array]:
        distances = packed - lower_bound[..., None]
        slices = [distances[..., start : start + width] for start in starts]
        selected = functools.reduce(jnp.minimum, slices).min(-1) + lower_bound
        return selected + 1, (selected & index_mask).astype(np.int32)

    with jax.enable_x64(True):
        packed, index_mask = _pack_keys(spec, x)
        _, indices = lax.scan(
            select_next, jnp.zeros_like(packed[..., 0]), length=spec.k, unroll=spec.k <= _MAX_UNROLLED_K
        )
    return jnp.moveaxis(indices, 0, spec.axis)


@lower_sort_indices.override("cpu", _is_blocked)
def select_by_balanced_blocks(spec: SortSpec, x: Array) -> Array:
    """The square root of `length / k` makes the number of blocks equal to the number of candidates."""
    block_size = min(2 ** round(math.log2(x.shape[spec.axis] / spec.k) / 2), _MAX_VECTORIZED_REDUCTION)
    return select_by_blocks(spec, x, block_size, lower_sort_indices)


@lower_sort_indices.override("cpu", _can_pack)
def select_by_packed_sort(spec: SortSpec, x: Array) -> Array:
    with jax.enable_x64(True):
        packed, index_mask = _pack_keys(spec, x)
        packed = lax.sort(packed, is_stable=packed.shape[-1] >= _MIN_STABLE_SORT_LENGTH)
        return jnp.moveaxis((packed[..., : spec.k] & index_mask).astype(np.int32), -1, spec.axis)
