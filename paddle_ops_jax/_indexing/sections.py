"""Splitting into sections and concatenating them, in time that is linear in their number."""

import itertools
from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array, lax

from .._base.shapes import is_static
from .._base.tracing import is_eager, is_staging
from .._base.types import AnyArray, Size
from .._dispatch.arguments import MAX_SECTION_COUNT
from .._dispatch.cache import dispatch_cached
from .._plans.slices import AxisSlice, ResolvedSlice
from .._plans.specs import SplitSpec
from .._primitives.rearrange import concat_op, split_op
from .slices import read_slice

_MAX_SECTIONS_PER_OPERATION = 64
"""XLA's compile time is quadratic in the number of operands or results of one operation."""
_MAX_MERGED_SECTIONS = 512
"""XLA merges nested concatenations into one. Above this count a barrier prevents that, at the cost of a copy."""


def check_section_count(count: Size) -> None:
    if not is_static(count):
        raise ValueError(f"the number of sections must be static, got the symbolic size {count}")
    if count > MAX_SECTION_COUNT:
        raise ValueError(f"{count} sections exceed the limit of {MAX_SECTION_COUNT}; reshape the array instead")


def _split(plan: tuple[SplitSpec, tuple[int, ...]], x: AnyArray) -> list[Array]:
    spec, squeezed_axes = plan
    if len(spec.sizes) <= _MAX_SECTIONS_PER_OPERATION:
        return [lax.squeeze(section, squeezed_axes) for section in split_op(spec, [x])]
    groups = list(itertools.batched(spec.sizes, _MAX_SECTIONS_PER_OPERATION))
    parts = _split((SplitSpec(spec.axis, tuple(map(sum, groups))), ()), x)
    return [
        section
        for sizes, part in zip(groups, parts)
        for section in _split((SplitSpec(spec.axis, sizes), squeezed_axes), part)
    ]


def split_sections(x: AnyArray, spec: SplitSpec, squeeze: bool = False) -> list[Array]:
    squeezed_axes = (spec.axis,) if squeeze else ()
    if len(spec.sizes) > _MAX_SECTIONS_PER_OPERATION and is_eager():
        # XLA would compile a kernel for each section. One slice with a dynamic start is compiled once.
        x, axis_slices = jnp.asarray(x), map(AxisSlice, itertools.accumulate(spec.sizes, initial=0), spec.sizes)
        return [read_slice(x, ResolvedSlice(x.shape, {spec.axis: part}, squeezed_axes)) for part in axis_slices]
    return dispatch_cached(_split, (spec, squeezed_axes), x) if spec.sizes else []


def _concatenate(plan: tuple[int, bool], *sections: AnyArray) -> Array:
    axis, is_new_axis = plan
    arrays = [lax.expand_dims(section, [axis]) for section in sections] if is_new_axis else sections
    return concat_op(SplitSpec(axis, tuple(array.shape[axis] for array in arrays)), arrays)


def concatenate_sections(sections: Sequence[AnyArray], axis: int, is_new_axis: bool = False) -> Array:
    if len(sections) <= _MAX_SECTIONS_PER_OPERATION:
        return dispatch_cached(_concatenate, (axis, is_new_axis), *sections)
    groups = itertools.batched(sections, _MAX_SECTIONS_PER_OPERATION)
    parts = [concatenate_sections(group, axis, is_new_axis) for group in groups]
    if len(sections) > _MAX_MERGED_SECTIONS and is_staging():
        parts = lax.optimization_barrier(parts)
    return concatenate_sections(parts, axis)
