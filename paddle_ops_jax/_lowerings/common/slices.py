"""A slice update as a select over the whole operand."""

import functools
from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.dtypes import requires_int64_indices
from ..._base.shapes import replace_axis
from ..._base.types import Integers, Shape
from ..._plans.slices import SliceSpec
from ..portable.slices import requires_indexer


def can_update_by_select(spec: SliceSpec, x: Array, dynamic_starts: Sequence[Array], max_size_ratio: int) -> bool:
    if not spec.is_dense_in(x.shape, max_size_ratio) or requires_int64_indices(max(x.shape)):
        return False
    return not requires_indexer(spec, x.shape, x, dynamic_starts)


def _dilate_value(spec: SliceSpec, value: Array, shape: Shape, starts: Sequence[Integers]) -> Array:
    """Move each element of `value` to its index in `shape`. The elements around and between them are arbitrary."""
    axes = [axis for axis in range(value.ndim) if value.shape[axis] == spec.sizes[axis] != 1]  # Not the broadcast ones.
    slack = [size - extent for size, extent in zip(shape, spec.extents)]
    padding = [(0, 0, 0)] * value.ndim
    for axis in axes:
        # Interior padding would be simpler, but XLA vectorises it badly.
        value = jnp.repeat(value, abs(spec.steps[axis]), axis) if abs(spec.steps[axis]) > 1 else value
        start = spec.starts[axis]
        padding[axis] = (slack[axis] if start is None else start, shape[axis] - (start or 0) - value.shape[axis], 0)
    value = lax.pad(value, np.zeros((), value.dtype), padding)
    for axis in axes:
        if spec.starts[axis] is None:
            offset = slack[axis] - starts[axis]
            value = lax.dynamic_slice_in_dim(value, offset, shape[axis], axis, allow_negative_indices=False)
    return value


def update_slice_by_select(spec: SliceSpec, x: Array, value: Array, dynamic_starts: Sequence[Array]) -> Array:
    starts, conditions = spec.get_start_indices(dynamic_starts), []
    for axis, (start, extent, step) in enumerate(zip(starts, spec.extents, map(abs, spec.steps))):
        if spec.sizes[axis] != x.shape[axis]:
            offsets = lax.broadcasted_iota(np.int32, replace_axis((1,) * x.ndim, axis, x.shape[axis]), axis) - start
            conditions += [offsets >= 0, offsets < extent]
            if step > 1:
                conditions.append(lax.rem(offsets, np.int32(step)) == 0)
    return jnp.where(functools.reduce(jnp.logical_and, conditions), _dilate_value(spec, value, x.shape, starts), x)
