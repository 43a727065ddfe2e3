"""Narrow padding on CPU, where concatenating along each axis would copy the array each time."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.shapes import is_static
from ..._base.sharding import can_reshape_freely, is_partitioned
from ..._base.types import Shape
from ..._plans.indexer import build_indexer
from ..._plans.slices import AxisSlice, SliceSpec, make_axis_spec
from ..._plans.specs import PadSpec
from ..portable.gather import gather_clamped
from ..portable.padding import concatenate_padding, get_source_slice, lower_pad_edges, tile_axis, transpose_pad_edges
from ..portable.slices import lower_slice, transpose_slice
from .thresholds import MAX_UNROLLED_ROW_SIZE

_MIN_SIZE_TO_PAD_RATIO = 8


class _Edge(NamedTuple):
    """The padding on one side of one axis."""

    source: SliceSpec
    expand: Callable[[Array], Array]
    target: SliceSpec


def _is_narrow(spec: PadSpec, shape: Shape, array: Array) -> bool:
    if not is_static(*shape) or 0 in shape or is_partitioned(array):
        return False
    return all(_MIN_SIZE_TO_PAD_RATIO * (before + after) <= shape[axis] for axis, before, after in spec.widths)


def _get_interior(spec: PadSpec, shape: Shape) -> dict[int, AxisSlice]:
    return {axis: AxisSlice(before, shape[axis]) for axis, before, _ in spec.widths}


def _expand_source(earlier_axes: PadSpec, axis: int, width: int, source: Array) -> Array:
    return concatenate_padding(earlier_axes, tile_axis(source, axis, width // source.shape[axis]))


def _iterate_edges(spec: PadSpec, shape: Shape) -> Iterator[_Edge]:
    """Each edge includes the corners that it shares with the axes before it in `spec`."""
    for k, (axis, before, after) in enumerate(spec.widths):
        interior = _get_interior(spec._replace(widths=spec.widths[k:]), shape)
        for is_after, start, width in ((False, 0, before), (True, before + shape[axis], after)):
            if width:
                yield _Edge(
                    make_axis_spec(shape, {axis: get_source_slice(spec.mode, shape[axis], width, is_after)}),
                    functools.partial(_expand_source, spec._replace(widths=spec.widths[:k]), axis, width),
                    make_axis_spec(spec.get_padded_shape(shape), interior | {axis: AxisSlice(start, width)}),
                )


@lower_pad_edges.override("cpu", lambda spec, x: _is_narrow(spec, x.shape, x) and can_reshape_freely(x))
def pad_edges_by_gather(spec: PadSpec, x: Array) -> Array:
    """Gather whole rows, and concatenate only along the last axis. XLA fuses both into one pass."""
    last_axis = spec._replace(widths=tuple(width for width in spec.widths if width.axis == x.ndim - 1))
    sources = {
        width.axis: concatenate_padding(
            spec._replace(widths=(width._replace(axis=0),)), lax.iota(np.int32, x.shape[width.axis])
        )
        for width in spec.widths
        if width.axis != x.ndim - 1
    }

    def gather_rows(array: Array) -> Array:
        for axis, vector in sources.items():
            array = gather_clamped.portable(array, build_indexer(array.shape, {axis: vector}, False))
        return array

    if x.shape[-1] <= MAX_UNROLLED_ROW_SIZE:  # In the other order, LLVM would unroll the copy of a row.
        return gather_rows(concatenate_padding(last_axis, x))
    return concatenate_padding(last_axis, gather_rows(x))


@transpose_pad_edges.override("cpu", lambda spec, cotangent, shape: _is_narrow(spec, shape, cotangent))
def accumulate_edges(spec: PadSpec, cotangent: Array, shape: Shape) -> Array:
    total = lower_slice(make_axis_spec(cotangent.shape, _get_interior(spec, shape)), cotangent)
    for source, expand, target in _iterate_edges(spec, shape):
        transpose_expand = jax.vjp(expand, jnp.zeros_like(total, shape=source.sizes))[1]
        total += transpose_slice(source, transpose_expand(lower_slice(target, cotangent))[0], shape)
    return total
