"""Rolling, repeating and unfolding on CPU."""

import functools
import math
import operator

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.dtypes import get_accumulation_dtype
from ..._base.shapes import is_static, replace_axis
from ..._base.sharding import can_reshape_freely, is_partitioned
from ..._base.types import Shape
from ..._plans.slices import build_slice_indexer
from ..._plans.specs import RepeatSpec, RollSpec, UnfoldSpec
from ..portable.gather import lower_gather
from ..portable.rearrange import (
    lower_repeat,
    lower_roll,
    lower_static_rolls,
    roll_by_gather,
    sum_copies,
    transpose_unfold,
)
from .thresholds import MAX_UNROLLED_ROW_SIZE, MIN_VECTORIZED_ROW_SIZE, is_tiny

_MIN_FLAT_ROLL_ROW_COUNT = 16
_MAX_CONCATENATED_SHIFT = 4
_MAX_UNROLLED_COPY_COUNT = 8
_MAX_WINDOW_OVERLAP = 16


def _is_large_dynamic_row_roll(spec: RollSpec, x: Array, *dynamic_shift: Array) -> bool:
    is_last_axis = spec.shift is None and spec.axis == x.ndim - 1
    is_large = can_reshape_freely(x, *dynamic_shift, headroom=2) and not is_tiny(x)
    return is_last_axis and is_large and x.shape[-1] > MIN_VECTORIZED_ROW_SIZE


def _slice_last_axis(x: Array, start: Array, size: int) -> Array:
    return lax.dynamic_slice_in_dim(x, start, size, x.ndim - 1, allow_negative_indices=False)


@lower_roll.override("cpu", _is_large_dynamic_row_roll)
def roll_rows_by_slices(spec: RollSpec, x: Array, *dynamic_shift: Array) -> Array:
    """Along the last axis, a gather would copy one element at a time."""
    (shift,), width = dynamic_shift, x.shape[-1]

    def roll_doubled(rows: Array) -> Array:
        return _slice_last_axis(jnp.concatenate([rows, rows], -1), width - shift, width)

    if x.size < _MIN_FLAT_ROLL_ROW_COUNT * width:
        return roll_doubled(x)
    # Each element comes from one of two slices of the flat array. Only the first and last rows would read beyond it.
    rows = x.reshape(-1, width)
    wrapped, shifted = (
        _slice_last_axis(x.ravel(), k * width - shift, x.size - 2 * width).reshape(-1, width) for k in (2, 1)
    )
    inner_rows = jnp.where(lax.iota(shift.dtype, width)[None] < shift, wrapped, shifted)
    return jnp.concatenate([roll_doubled(rows[:1]), inner_rows, roll_doubled(rows[-1:])]).reshape(x.shape)


def _is_large_static_roll(spec: RollSpec, x: Array) -> bool:
    return spec.shift is not None and x.ndim > 1 and is_static(x.size) and not is_partitioned(x) and not is_tiny(x)


def _prefers_gather(spec: RollSpec, x: Array, *dynamic_shift: Array) -> bool:
    if spec.shift is None:
        return True
    return _is_large_static_roll(spec, x) and math.prod(x.shape[spec.axis + 1 :]) >= MIN_VECTORIZED_ROW_SIZE


@lower_roll.override("cpu", _prefers_gather)
def roll_by_unfused_gather(spec: RollSpec, x: Array, *dynamic_shift: Array) -> Array:
    """Fused into its consumer, the gather would copy elements and not rows."""
    return lax.optimization_barrier(roll_by_gather(spec, x, *dynamic_shift))


def _prefers_select(spec: RollSpec, x: Array, *dynamic_shift: Array) -> bool:
    if not _is_large_static_roll(spec, x) or spec.axis != x.ndim - 1:
        return False
    shift, width = spec.shift or 0, x.shape[-1]
    return width <= MAX_UNROLLED_ROW_SIZE or min(shift, width - shift) > _MAX_CONCATENATED_SHIFT


@lower_roll.override("cpu", _prefers_select)
def roll_rows_by_select(spec: RollSpec, x: Array, *dynamic_shift: Array) -> Array:
    """XLA's CPU backend is slow at concatenating slices along the last axis, unless one is narrow and one wide."""
    shift, width = spec.shift or 0, x.shape[-1]

    def shift_rows(distance: int) -> Array:
        return lax.pad(x, np.zeros((), x.dtype), [(0, 0, 0)] * spec.axis + [(distance, -distance, 0)])

    columns = lax.broadcasted_iota(np.int32, (1,) * spec.axis + (width,), spec.axis)
    return jnp.where(columns < shift, shift_rows(shift - width), shift_rows(shift))


def _are_row_rolls(specs: tuple[RollSpec, ...], x: Array) -> bool:
    axes = sorted(spec.axis for spec in specs)
    are_adjacent = axes == list(range(axes[0], axes[-1] + 1))
    return are_adjacent and can_reshape_freely(x) and all(_prefers_gather(spec, x) for spec in specs)


@lower_static_rolls.override("cpu", _are_row_rolls)
def roll_axes_by_one_gather(specs: tuple[RollSpec, ...], x: Array) -> Array:
    sources = {axis: jnp.roll(lax.iota(np.int32, x.shape[axis]), shift or 0) for axis, shift in specs}
    return lax.optimization_barrier(lower_gather(x, build_slice_indexer(x.shape, sources, False).indexer))


def _is_unrolled(copy_count: int) -> bool:
    return is_static(copy_count) and 2 <= copy_count <= _MAX_UNROLLED_COPY_COUNT


@lower_repeat.override("cpu", lambda spec, x: not spec.is_interleaved and x.ndim > 0 and _is_unrolled(spec.counts[-1]))
def tile_by_concatenation(spec: RepeatSpec, x: Array) -> Array:
    """A reshaped broadcast needs a division for each element, where a concatenation copies rows."""
    return jnp.concatenate([lower_repeat(spec._replace(counts=(*spec.counts[:-1], 1)), x)] * spec.counts[-1], -1)


@sum_copies.override("cpu", lambda copies, dim: _is_unrolled(copies.shape[dim]))
def sum_copies_unrolled(copies: Array, dim: int) -> Array:
    """Adding slices fuses into one pass, where a short reduction is not vectorised."""
    return functools.reduce(operator.add, lax.split(copies, [1] * copies.shape[dim], dim))


@transpose_unfold.override(
    "cpu", lambda spec, cotangent, shape: spec.step <= spec.size <= _MAX_WINDOW_OVERLAP * spec.step
)
def overlap_and_add(spec: UnfoldSpec, cotangent: Array, shape: Shape) -> Array:
    """Split each window into hops of `step` elements. The k-th hops of all windows are contiguous in the operand."""
    axis, size, step = spec
    widened = cotangent.astype(get_accumulation_dtype(cotangent.dtype))

    def pad_dim(array: Array, dim: int, before: int, length: int) -> Array:
        padding = replace_axis(((0, 0, 0),) * array.ndim, dim, (before, length - before - array.shape[dim], 0))
        return lax.pad(array, np.zeros((), array.dtype), padding)

    def align_hops(start: int) -> Array:
        hops = pad_dim(lax.slice_in_dim(widened, start, min(start + step, size), axis=axis + 1), axis + 1, 0, step)
        return pad_dim(lax.collapse(hops, axis, axis + 2), axis, start, shape[axis])

    return functools.reduce(operator.add, map(align_hops, range(0, size, step))).astype(cotangent.dtype)
