"""Operators that reverse, roll or repeat elements."""

import math

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.core import Tracer
from jax.typing import ArrayLike

from .._base.dtypes import check_integer_dtype
from .._base.host import should_stay_on_device, to_host_if_cheap
from .._base.shapes import is_static, replace_axis
from .._base.sharding import flatten_array, unflatten_like
from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Policy, Shape, Size
from .._dispatch.arguments import (
    Int,
    Ints,
    canonicalize_axes,
    canonicalize_axis,
    check_equal_lengths,
    make_missing_capacity_error,
    parse_capacity,
    parse_indices,
    parse_int,
    parse_shape,
)
from .._dispatch.arrays import Data, Index, Value
from .._dispatch.cache import cache_plan, dispatch_cached, should_embed_indices
from .._dispatch.operator import define_operator, define_planning_operator
from .._dispatch.shortcuts import disable_shortcut
from .._indexing.exact import compute_trimmed, take_exact
from .._indexing.repeats import check_repeats, compute_repeated_indices, sum_repeats
from .._indexing.slices import read_slice
from .._plans.indexer import build_indexer
from .._plans.indices import saturate_cast_index, wrap_index
from .._plans.slices import AxisSlice, ResolvedSlice
from .._plans.specs import RepeatSpec, RollSpec
from .._primitives.gather import apply_gather
from .._primitives.rearrange import repeat_op, roll_op, static_rolls_op

type _RollPlan = tuple[tuple[RollSpec, ...], bool]
"""The rolls, and whether they apply to the flattened array."""


@define_operator
def flip(x: Data, axis: Ints, name: str | None = None) -> Array:
    """Reverse the order of elements along one or more axes.

    Args:
        x: Input array.
        axis: Axis or axes to reverse.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If an axis is invalid or repeated.

    Examples:
        >>> pj.flip([[1, 2, 3], [4, 5, 6]], axis=-1).tolist()
        [[3, 2, 1], [6, 5, 4]]
    """
    axes = canonicalize_axes(axis, x.ndim, "axis")
    return read_slice(x, ResolvedSlice(x.shape, {a: AxisSlice(x.shape[a] - 1, x.shape[a], -1) for a in axes}))


def _apply_rolls(plan: _RollPlan, x: AnyArray, *dynamic_shifts: AnyArray) -> Array:
    specs, is_flat = plan
    if len(specs) > 1 and not dynamic_shifts:
        return static_rolls_op(specs, [x])
    result, remaining_shifts = flatten_array(x) if is_flat else x, iter(dynamic_shifts)
    for spec in specs:
        result = roll_op(spec, [result], [next(remaining_shifts)] if spec.shift is None else [])
    return unflatten_like(result, x) if is_flat else jnp.asarray(result)


@cache_plan
def _plan_rolls(shape: Shape, shifts: Ints, axis: Ints | None, embeds_shifts: bool) -> tuple[_RollPlan, list[AnyArray]]:
    distances, axes = (
        parse_indices(shifts, "shifts"),
        [] if axis is None else canonicalize_axes(axis, len(shape), "axis"),
    )
    check_equal_lengths(shifts=distances, axis=[None] if axis is None else axes)
    specs, dynamic_shifts = [], []
    for rolled_axis, distance in zip((axes or [0]) if 0 not in shape else [], distances):
        size = shape[rolled_axis] if axes else math.prod(shape)
        shift = wrap_index(distance, size)
        if embeds_shifts and is_static(shift):
            specs.append(RollSpec(rolled_axis, int(shift)))
        else:
            specs.append(RollSpec(rolled_axis, None))
            dynamic_shifts.append(saturate_cast_index(shift, size))
    return (tuple(specs), not axes), dynamic_shifts


@define_planning_operator
def roll(x: Data, shifts: Ints, axis: Ints | None = None, name: str | None = None) -> Array:
    """Shift elements cyclically.

    Args:
        x: Input array.
        shifts: Distance for each entry of `axis`. They may be traced, and of any size.
        axis: Axis or axes to roll. With None, the flattened array is rolled.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If an axis is invalid or repeated, or the lists differ in length.

    Examples:
        >>> pj.roll([1, 2, 3, 4], shifts=5).tolist()
        [4, 1, 2, 3]
    """
    plan, dynamic_shifts = _plan_rolls(x.shape, shifts, axis, should_embed_indices(x))
    return dispatch_cached(_apply_rolls, plan, x, *dynamic_shifts)


@define_operator
def tile(x: Data, repeat_times: Ints, name: str | None = None) -> Array:
    """Concatenate copies of `x` along each axis.

    Args:
        x: Input array.
        repeat_times: Number of copies for each of the last axes. Extra entries add leading axes.
        name: Label for profiles and bounds errors.

    Returns:
        An array whose sizes are those of `x` times `repeat_times`.

    Raises:
        ValueError: If a count is negative.

    Examples:
        >>> pj.tile([1, 2], [2, 2]).tolist()
        [[1, 2, 1, 2], [1, 2, 1, 2]]
    """
    counts = parse_shape(repeat_times, "repeat_times")
    x = x.reshape((1,) * (len(counts) - x.ndim) + x.shape)
    return repeat_op(RepeatSpec((1,) * (x.ndim - len(counts)) + counts, is_interleaved=False), [x])


def _repeat_uniformly(plan: tuple[int | None, int], x: AnyArray) -> Array:
    axis, count = plan
    x = flatten_array(x) if axis is None else x
    return repeat_op(RepeatSpec(replace_axis((1,) * x.ndim, axis or 0, count), is_interleaved=True), [x])


def _repeat_padded(
    plan: tuple[int | None, Size], x: AnyArray, repeats: AnyArray, fill_value: ArrayLike | None
) -> Array:
    axis, capacity = plan
    x, axis = flatten_array(x) if axis is None else x, axis or 0
    counts = get_array_namespace(repeats, x.shape[axis]).broadcast_to(repeats.reshape(-1), x.shape[axis : axis + 1])
    may_pad = fill_value is not None or not jnp.issubdtype(x.dtype, jnp.integer)
    sources = compute_repeated_indices(counts, capacity, may_pad)
    return apply_gather(x, build_indexer(x.shape, {axis: sources}, may_be_out_of_range=True), fill_value)


@define_planning_operator
def repeat_interleave(
    x: Data,
    repeats: Index,
    axis: Int | None = None,
    name: str | None = None,
    *,
    output_size: Int | None = None,
    fill_value: Value | None = None,
    out_of_range: Policy | None = None,
) -> Array:
    """Repeat each element along one axis.

    Args:
        x: Input array.
        repeats: One count for all elements, or a count for each.
        axis: Axis to repeat along. With None, the array is flattened.
        name: Label for profiles and bounds errors.
        output_size: Static length of the result along `axis`. Required if `repeats` is traced. -1 stands for None.
        fill_value: Value of the padding, 0 by default. Required if an integer `x` does not fill `output_size`.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        The repeated elements, then the padding.

    Raises:
        ValueError: If a count is negative, or integers would be padded without `fill_value`.
        TypeError: If `repeats` is traced and `output_size` is missing.
        IndexError: If the counts add up to more than `output_size`.

    Examples:
        >>> pj.repeat_interleave([7, 8, 9], [2, 0, 1]).tolist()
        [7, 7, 9]
    """
    axis = None if axis is None else canonicalize_axis(axis, x.ndim)
    if isinstance(repeats, Array):
        disable_shortcut()
    length, repeats = x.size if axis is None else x.shape[axis], to_host_if_cheap(repeats)
    check_integer_dtype(repeats, "repeats")
    if repeats.shape not in ((), (1,), (length,)):
        raise ValueError(f"repeats must be one count, or have shape ({length},), got shape {repeats.shape}")
    check_repeats(repeats)
    if output_size is not None and parse_int(output_size, "output_size") != -1:
        return dispatch_cached(
            _repeat_padded, (axis, parse_capacity(output_size, "output_size")), x, repeats, fill_value
        )
    if isinstance(repeats, Tracer):
        raise make_missing_capacity_error("repeats", "pass output_size= with the maximum length")
    if repeats.size == 1:
        return dispatch_cached(_repeat_uniformly, (axis, repeats.item()), x)
    if should_stay_on_device(x, repeats):
        total = parse_capacity(sum_repeats(repeats), "the sum of repeats")
        return compute_trimmed(
            lambda n: dispatch_cached(_repeat_padded, (axis, n), x, repeats, 0), total, axis or 0, x, repeats
        )
    return take_exact(x, np.repeat(np.arange(length), np.asarray(repeats, np.int64)), axis)
