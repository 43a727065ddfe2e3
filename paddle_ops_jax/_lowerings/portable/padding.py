"""Padding with a constant, or with the array's own elements."""

import functools

import jax
import jax.numpy as jnp
from jax import Array, lax

from ..._base.dtypes import get_accumulation_dtype
from ..._base.shapes import replace_axis
from ..._base.types import Shape, Size
from ..._plans.slices import AxisSlice, make_axis_spec
from ..._plans.specs import PadSpec, RepeatSpec
from ..selection import Lowering
from .rearrange import lower_repeat
from .slices import lower_slice


def lower_pad_constant(spec: PadSpec, x: Array, value: Array) -> Array:
    widths = {axis: (before, after, 0) for axis, before, after in spec.widths}
    return lax.pad(x, value, [widths.get(axis, (0, 0, 0)) for axis in range(x.ndim)])


def get_source_slice(mode: str, length: Size, width: int, is_after: bool) -> AxisSlice:
    """Return the elements from which `width` elements of padding are copied."""
    if mode == "reflect":
        return AxisSlice(length - 2 if is_after else width, width, -1)
    if mode == "replicate":
        return AxisSlice(length - 1 if is_after else 0, 1)
    return AxisSlice(0 if is_after else length - width, width)


def tile_axis(x: Array, axis: int, count: Size) -> Array:
    return lower_repeat(RepeatSpec(replace_axis((1,) * x.ndim, axis, count), is_interleaved=False), x)


def _compute_padding(mode: str, x: Array, axis: int, width: int, is_after: bool) -> Array:
    if mode == "circular":
        x = tile_axis(x, axis, -(-width // x.shape[axis]))
    source = lower_slice(make_axis_spec(x.shape, {axis: get_source_slice(mode, x.shape[axis], width, is_after)}), x)
    return tile_axis(source, axis, width) if mode == "replicate" else source


def concatenate_padding(spec: PadSpec, x: Array) -> Array:
    for axis, before, after in spec.widths:
        leading = [_compute_padding(spec.mode, x, axis, before, is_after=False)] if before else []
        trailing = [_compute_padding(spec.mode, x, axis, after, is_after=True)] if after else []
        x = jnp.concatenate([*leading, x, *trailing], axis)
    return x


@Lowering
def lower_pad_edges(spec: PadSpec, x: Array) -> Array:
    return concatenate_padding(spec, x)


@Lowering
def transpose_pad_edges(spec: PadSpec, cotangent: Array, shape: Shape) -> Array:
    widened = cotangent.astype(get_accumulation_dtype(cotangent.dtype))
    transpose = jax.vjp(functools.partial(concatenate_padding, spec), jnp.zeros_like(widened, shape=shape))[1]
    return transpose(widened)[0].astype(cotangent.dtype)
