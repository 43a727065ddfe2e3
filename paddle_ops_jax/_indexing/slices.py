"""Slices of whole arrays: from Paddle's lists of bounds, and their dispatch."""

from jax import Array
from jax.typing import ArrayLike

from .._base.types import AnyArray, Shape
from .._dispatch.arguments import Ints, canonicalize_axes, check_equal_lengths, parse_indices, parse_ints, parse_shape
from .._dispatch.cache import cache_plan, dispatch_cached, should_embed_indices
from .._plans.slices import ResolvedSlice, SliceArguments
from .._primitives.slices import apply_slice, apply_update_slice
from .bounds import get_update_size, resolve_slice_bounds


@cache_plan
def resolve_slice(
    shape: Shape,
    axes: Ints,
    starts: Ints,
    ends: Ints,
    strides: Ints | None,
    sizes: Ints | None,
    value_shape: Shape | None,
) -> ResolvedSlice:
    """`value_shape` is the shape of the update, if the slice is updated."""
    sliced_axes = canonicalize_axes(axes, len(shape))
    start_list, end_list = parse_indices(starts, "starts"), parse_indices(ends, "ends")
    options = {} if strides is None else {"strides": parse_ints(strides, "strides")}
    if sizes is not None:
        options["sizes"] = list(parse_shape(sizes, "sizes"))
    check_equal_lengths(axes=sliced_axes, starts=start_list, ends=end_list, **options)
    axis_slices = {}
    for k, (axis, start, end) in enumerate(zip(sliced_axes, start_list, end_list)):
        step, size = 1 if strides is None else options["strides"][k], None if sizes is None else options["sizes"][k]
        if size is None and value_shape is not None:
            size = get_update_size(start, end, step, value_shape, len(shape) - axis)
        axis_slices[axis] = resolve_slice_bounds(shape[axis], start, end, step, axis, size)
    return ResolvedSlice(shape, axis_slices)


def get_slice_arguments(x: AnyArray, resolved: ResolvedSlice) -> SliceArguments:
    return resolved.embedded if should_embed_indices(x) else resolved.parameterized


def read_slice(x: AnyArray, resolved: ResolvedSlice) -> Array:
    plan, arrays = get_slice_arguments(x, resolved)
    return dispatch_cached(apply_slice, plan, x, *arrays)


def update_slice(x: AnyArray, value: ArrayLike, resolved: ResolvedSlice) -> Array:
    plan, arrays = get_slice_arguments(x, resolved)
    return dispatch_cached(apply_update_slice, plan, x, value, *arrays)
