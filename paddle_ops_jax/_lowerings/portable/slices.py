"""Reading and updating an in-range slice."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.shapes import is_static
from ..._base.sharding import is_partitioned
from ..._base.types import Shape
from ..._plans.slices import SliceSpec, convert_slice_to_indexer
from ..selection import Lowering
from .gather import lower_gather
from .scatter import lower_scatter

_MAX_PARTITIONED_BLOCK_RATIO = 4
_MAX_PARTITIONED_STRIDED_RATIO = 8
"""A slice of a sharded array may send this multiple of its own size between devices."""


def requires_indexer(spec: SliceSpec, shape: Shape, array: Array, dynamic_starts: Sequence[Array]) -> bool:
    """XLA sends whole shards for a slice of a sharded axis, but only the indexed elements for a gather or scatter."""
    # `dynamic_slice` needs proof that the slice fits a symbolic axis, which only the bounds check has.
    if dynamic_starts and not is_static(*(size for size, extent in zip(shape, spec.extents) if size != extent)):
        return True
    max_ratio = _MAX_PARTITIONED_STRIDED_RATIO if spec.is_strided() else _MAX_PARTITIONED_BLOCK_RATIO
    return is_partitioned(array) and (bool(dynamic_starts) or not spec.is_dense_in(shape, max_ratio))


def lower_slice(spec: SliceSpec, x: Array, *dynamic_starts: Array) -> Array:
    if 0 in spec.sizes:
        return jnp.zeros_like(x, shape=spec.sizes)
    if requires_indexer(spec, x.shape, x, dynamic_starts):
        slice_indexer = convert_slice_to_indexer(spec, x.shape, dynamic_starts)
        return lax.rev(slice_indexer.to_slice_layout(lower_gather(x, slice_indexer.indexer)), spec.reversed_axes)
    starts = [start or 0 for start in spec.starts]
    if dynamic_starts:
        x = lax.dynamic_slice(x, spec.get_start_indices(dynamic_starts), spec.extents, allow_negative_indices=False)
        starts = [0] * x.ndim
    limits = [start + extent for start, extent in zip(starts, spec.extents)]
    return lax.rev(lax.slice(x, starts, limits, [abs(step) for step in spec.steps]), spec.reversed_axes)


@Lowering
def update_ascending_slice(spec: SliceSpec, x: Array, value: Array, dynamic_starts: Sequence[Array]) -> Array:
    """Update a slice that is neither empty nor all of `x`, in ascending order on every axis."""
    if spec.is_strided() or requires_indexer(spec, x.shape, x, dynamic_starts):
        slice_indexer = convert_slice_to_indexer(spec, x.shape, dynamic_starts)
        return lower_scatter(x, slice_indexer.to_gather_layout(value), slice_indexer.indexer)
    if jax.__version_info__ < (0, 12):
        # If `x` comes from a reshape, that XLA fuses a `value` that reads `x` into the in-place update, on CPU.
        value = lax.optimization_barrier(value)
    starts = spec.get_start_indices(dynamic_starts)
    return lax.dynamic_update_slice(x, jnp.broadcast_to(value, spec.sizes), starts, allow_negative_indices=False)


def lower_update_slice(spec: SliceSpec, x: Array, value: Array, *dynamic_starts: Array) -> Array:
    """`value` has the rank of `x` and broadcasts to the slice."""
    if 0 in spec.sizes:
        return x
    value = lax.rev(value, spec.reversed_axes)
    if spec.sizes == x.shape:
        return jnp.broadcast_to(value, x.shape)
    return update_ascending_slice(spec, x, value, dynamic_starts)


def transpose_slice(spec: SliceSpec, value: Array, shape: Shape, *dynamic_starts: Array) -> Array:
    """Return an array of `shape` with `value` in the slice and zeros elsewhere."""
    if spec.is_strided() or 0 in spec.sizes or dynamic_starts or requires_indexer(spec, shape, value, ()):
        return lower_update_slice(spec, jnp.zeros_like(value, shape=shape), value, *dynamic_starts)
    starts = [start or 0 for start in spec.starts]
    padding = [(start, length - start - size, 0) for start, size, length in zip(starts, spec.sizes, shape)]
    return lax.pad(lax.rev(value, spec.reversed_axes), np.zeros((), value.dtype), padding)
