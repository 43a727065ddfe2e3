"""Operators that read a slice."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.call import current_call
from .._base.dtypes import get_index_dtype
from .._base.shapes import is_static
from .._base.sharding import can_reshape_freely
from .._base.types import Policy, Shape
from .._bounds.checks import BoundsCheck, record_check
from .._bounds.messages import format_range_error
from .._bounds.policy import get_policy, requires_drop_semantics
from .._dispatch.arguments import (
    Int,
    Ints,
    canonicalize_axis,
    check_equal_lengths,
    make_missing_capacity_error,
    parse_index,
    parse_indices,
    parse_ints,
    parse_shape,
    parse_size,
)
from .._dispatch.arrays import Data, Index
from .._dispatch.cache import cache_plan
from .._dispatch.operator import define_operator, define_planning_operator
from .._dispatch.registry import Shaped
from .._indexing.bounds import resolve_slice_start
from .._indexing.indices import build_diagonal_indexer
from .._indexing.slices import read_slice, resolve_slice
from .._plans.indices import saturate_cast_index, size_to_index
from .._plans.slices import ResolvedSlice
from .._plans.specs import UnfoldSpec
from .._primitives.gather import apply_gather, gather_flat
from .._primitives.rearrange import unfold_op


@define_planning_operator
def slice(
    input: Data,
    axes: Ints,
    starts: Ints,
    ends: Ints,
    *,
    sizes: Ints | None = None,
    out_of_range: Policy | None = None,
    name: str | None = None,
) -> Array:
    """Select `starts[k]:ends[k]` on each of `axes`, with Python's rules for bounds.

    Args:
        input: Input array.
        axes: Axes to slice.
        starts: Start bound for each of `axes`. They may be traced.
        ends: Exclusive end bound for each of `axes`. They may be traced.
        sizes: Static length of the result on each of `axes`. Required if a bound is traced.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the rank of `input`.

    Raises:
        ValueError: If an axis is invalid or repeated, or the lists differ in length.
        TypeError: If a bound is traced and `sizes` is missing.
        IndexError: If the bounds select a length other than `sizes`.

    Examples:
        >>> pj.slice([[1, 2, 3], [4, 5, 6]], axes=[1], starts=[1], ends=[100]).tolist()
        [[2, 3], [5, 6]]
    """
    return read_slice(input, resolve_slice(input.shape, axes, starts, ends, None, sizes, None))


@define_planning_operator
def strided_slice(
    x: Data,
    axes: Ints,
    starts: Ints,
    ends: Ints,
    strides: Ints,
    name: str | None = None,
    *,
    sizes: Ints | None = None,
    out_of_range: Policy | None = None,
) -> Array:
    """Select `starts[k]:ends[k]:strides[k]` on each of `axes`, with Python's rules for bounds.

    Args:
        x: Input array.
        axes: Axes to slice.
        starts: Start bound for each of `axes`. They may be traced.
        ends: Exclusive end bound for each of `axes`. They may be traced.
        strides: Non-zero step for each of `axes`.
        name: Label for profiles and bounds errors.
        sizes: Static length of the result on each of `axes`. Required if a bound is traced.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        An array with the rank of `x`.

    Raises:
        ValueError: If an axis is invalid or repeated, a stride is 0, or the lists differ in length.
        TypeError: If a bound is traced and `sizes` is missing.
        IndexError: If the bounds select a length other than `sizes`.

    Examples:
        >>> pj.strided_slice([0, 1, 2, 3, 4], [0], [4], [-6], [-2]).tolist()
        [4, 2, 0]
    """
    return read_slice(x, resolve_slice(x.shape, axes, starts, ends, strides, sizes, None))


@cache_plan
def _resolve_crop(operand_shape: Shape, shape: Ints | None, offsets: Ints | None) -> ResolvedSlice:
    sizes = list(operand_shape) if shape is None else parse_ints(shape, "shape")
    starts = parse_indices([0] * len(operand_shape) if offsets is None else offsets, "offsets")
    check_equal_lengths(**{"x.shape": operand_shape, "shape": sizes, "offsets": starts})
    axis_slices = {}
    for axis, (length, size, start) in enumerate(zip(operand_shape, sizes, starts)):
        if size == -1:
            if isinstance(start, Array):
                raise make_missing_capacity_error(f"the offset on axis {axis}", "give a length in shape, not -1")
            size = jax.core.max_dim(length - max(start, 0), 0)
        size = parse_size(size, "an entry of shape other than -1")
        axis_slices[axis] = resolve_slice_start(length, start, size, axis, "offset", allows_negative=False)
    return ResolvedSlice(operand_shape, axis_slices)


@define_planning_operator
def crop(
    x: Data,
    shape: Ints | None = None,
    offsets: Ints | None = None,
    name: str | None = None,
    *,
    like: Shaped | None = None,
    out_of_range: Policy | None = None,
) -> Array:
    """Select the block of `x` that starts at `offsets` and has `shape`.

    Args:
        x: Input array.
        shape: Size of the block on each axis. -1 extends to the end of the axis. The default is the shape of `x`.
        offsets: Non-negative start index on each axis. They may be traced. The default is zeros.
        name: Label for profiles and bounds errors.
        like: Array whose shape is used instead of `shape`.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        The block.

    Raises:
        ValueError: If a list lacks an entry for an axis, or both `shape` and `like` are given.
        IndexError: If the block does not fit in `x`.

    Examples:
        >>> pj.crop([[0, 1, 2], [3, 4, 5], [6, 7, 8]], shape=[2, -1], offsets=[0, 1]).tolist()
        [[1, 2], [4, 5]]
    """
    if like is not None and shape is not None:
        raise ValueError("give shape or like, not both")
    return read_slice(x, _resolve_crop(x.shape, shape if like is None else np.shape(like), offsets))


@cache_plan
def _resolve_narrow(shape: Shape, dim: Int, start: Int, length: Int) -> ResolvedSlice:
    axis, size = canonicalize_axis(dim, len(shape), "dim"), parse_size(length, "length")
    return ResolvedSlice(
        shape, {axis: resolve_slice_start(shape[axis], parse_index(start, "start"), size, axis, "start")}
    )


@define_planning_operator
def narrow(
    input: Data, dim: Int, start: Int, length: Int, *, out_of_range: Policy | None = None, name: str | None = None
) -> Array:
    """Select `length` consecutive elements of one axis.

    Args:
        input: Input array.
        dim: Axis to slice.
        start: Index of the first element. It may be negative or traced.
        length: Static number of elements.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        name: Label for profiles and bounds errors.

    Returns:
        An array whose axis `dim` has size `length`.

    Raises:
        ValueError: If `dim` is invalid or `length` is negative.
        IndexError: If the slice does not fit in the axis.

    Examples:
        >>> pj.narrow([10, 11, 12, 13], 0, -3, 2).tolist()
        [11, 12]
    """
    return read_slice(input, _resolve_narrow(input.shape, dim, start, length))


@define_operator
def diagonal(x: Data, offset: Int = 0, axis1: Int = 0, axis2: Int = 1, name: str | None = None) -> Array:
    """Select a diagonal of two axes.

    Args:
        x: Input array.
        offset: Distance from the main diagonal. A positive one moves along `axis2`.
        axis1: First axis of the diagonal.
        axis2: Second axis of the diagonal.
        name: Label for profiles and bounds errors.

    Returns:
        An array without `axis1` and `axis2`, whose last axis runs along the diagonal.

    Raises:
        ValueError: If an axis is invalid, or both are the same.

    Examples:
        >>> pj.diagonal([[1, 2, 3], [4, 5, 6]], offset=1).tolist()
        [2, 6]
    """
    indexer = build_diagonal_indexer(x.shape, offset, axis1=axis1, axis2=axis2)
    return jnp.moveaxis(apply_gather(x, indexer), indexer.dimensions.first_index_dim, -1)


@define_operator
def unfold(x: Data, axis: Int, size: Int, step: Int, name: str | None = None) -> Array:
    """Extract the sliding windows along one axis.

    Args:
        x: Input array.
        axis: Axis along which the window slides.
        size: Number of elements in a window.
        step: Distance between the starts of consecutive windows.
        name: Label for profiles and bounds errors.

    Returns:
        An array whose `axis` counts the windows, and whose new last axis holds their elements.

    Raises:
        ValueError: If `size` exceeds the size of the axis, or `step` is not positive.

    Examples:
        >>> pj.unfold([1, 2, 3, 4, 5], 0, size=3, step=2).tolist()
        [[1, 2, 3], [3, 4, 5]]
    """
    spec = UnfoldSpec(canonicalize_axis(axis, x.ndim), parse_size(size, "size"), parse_size(step, "step", minimum=1))
    if spec.size > x.shape[spec.axis]:
        raise ValueError(f"size must be at most {x.shape[spec.axis]}, the size of axis {spec.axis}, got {spec.size}")
    is_static_case = can_reshape_freely(x) and is_static(*spec)
    windows = unfold_op(spec, [x]) if is_static_case else apply_gather(x, spec.build_indexer(x.shape))
    return jnp.moveaxis(windows, spec.axis + 1, -1)


@define_operator
def as_strided(
    x: Data,
    shape: Ints,
    stride: Ints,
    offset: Index = 0,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
) -> Array:
    """Copy elements of the flattened `x` into an array with arbitrary strides.

    Args:
        x: Input array.
        shape: Shape of the result.
        stride: For each axis of the result, the distance in elements between its consecutive entries.
        offset: Start, in bytes of the dtype in which `x` was given. It may be traced.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        An array of `shape`.

    Raises:
        ValueError: If `shape` and `stride` differ in length.
        IndexError: If an element lies outside `x`, or `offset` is not a whole number of elements.

    Examples:
        >>> pj.as_strided(np.arange(6, dtype="int32"), shape=[2, 3], stride=[1, 2], offset=0).tolist()
        [[0, 2, 4], [1, 3, 5]]
    """
    sizes, steps = parse_shape(shape, "shape"), parse_ints(stride, "stride")
    check_equal_lengths(shape=sizes, stride=steps)
    distances = [(size - 1) * step for size, step in zip(sizes, steps) if 0 not in sizes]
    backward, forward = -sum(d for d in distances if d < 0), sum(d for d in distances if d >= 0)
    if is_static(backward, forward) and backward + forward >= np.iinfo(get_index_dtype(x.size)).max:
        raise IndexError(f"shape {sizes} with stride {steps} is out of range for x, which has {x.size} elements")
    byte_offset, dtype = parse_index(offset, "offset"), current_call.get().narrowed_dtype or x.dtype
    start, is_misaligned = saturate_cast_index(byte_offset // dtype.itemsize, x.size), byte_offset % dtype.itemsize != 0
    message = f"offset counts bytes, so for {dtype} it must be a multiple of {dtype.itemsize}, got {{}}"
    if get_policy() == "raise" or is_static(byte_offset):
        record_check(BoundsCheck(is_misaligned, message, [byte_offset], is_invalid_input=True))
    if 0 not in sizes:
        target = f"x, which has {x.size} elements of {dtype.itemsize} bytes, with this shape and stride"
        low, high = backward * dtype.itemsize, (x.size - 1 - forward) * dtype.itemsize
        failed = (start < size_to_index(backward)) | (start >= size_to_index(x.size - forward))
        record_check(BoundsCheck(failed, format_range_error("offset {}", target, low, high), [byte_offset]))
    flat = jnp.broadcast_to(jnp.where(is_misaligned, -forward - 1, start), sizes)
    for dim, step in enumerate(steps):
        flat += lax.broadcasted_iota(flat.dtype, sizes, dim) * saturate_cast_index(step, x.size)
    return gather_flat(x, flat, may_be_out_of_range=requires_drop_semantics())
