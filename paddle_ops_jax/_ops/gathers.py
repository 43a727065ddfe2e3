"""Operators that read the elements at given indices."""

import math
from typing import Literal

import jax.numpy as jnp
from jax import Array

from .._base.dtypes import check_integer_dtype
from .._base.shapes import broadcast_named_shapes, check_rank, replace_axis
from .._base.types import OutSharding, Policy
from .._bounds.policy import get_policy
from .._dispatch.arguments import (
    Int,
    Ints,
    canonicalize_axis,
    check_equal_lengths,
    parse_bool,
    parse_choice,
    parse_shape,
)
from .._dispatch.arrays import Data, Index, IndexList, Value
from .._dispatch.operator import define_operator
from .._indexing.indices import (
    build_along_axis_indexer,
    build_checked_indexer,
    build_nd_indexer,
    get_prefix_shape,
    normalize_indices,
    squeeze_index_column,
)
from .._plans.indices import (
    PAD,
    can_hold_padding,
    is_padding,
    ravel_indices,
    saturate_cast_index,
    size_to_index,
    wrap_index,
)
from .._primitives.gather import apply_gather, gather_flat
from .._primitives.slices import slice_prefix


@define_operator
def gather(
    x: Data,
    index: Index,
    axis: Int | None = None,
    name: str | None = None,
    *,
    fill_value: Value = 0,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Select the slices of `x` at the given indices along one axis.

    Args:
        x: Input array.
        index: Integers of shape `()`, `(n,)` or `(n, 1)`.
        axis: Axis to index. The default is 0.
        name: Label for profiles and bounds errors.
        fill_value: Result for `pj.PAD` and for dropped indices.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array whose `axis` has one entry per index. A 0-d `index` removes that axis.

    Raises:
        ValueError: If `axis` is invalid or `index` has another shape.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.gather([[1, 2], [3, 4], [5, 6]], [2, 0]).tolist()
        [[5, 6], [1, 2]]
    """
    return index_select(x, index, 0 if axis is None else axis, fill_value=fill_value)


@define_operator
def index_select(
    x: Data,
    index: Index,
    axis: Int = 0,
    name: str | None = None,
    *,
    fill_value: Value = 0,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Select the slices of `x` at the given indices along one axis, as `gather` does.

    Args:
        x: Input array.
        index: Integers of shape `()`, `(n,)` or `(n, 1)`.
        axis: Axis to index.
        name: Label for profiles and bounds errors.
        fill_value: Result for `pj.PAD` and for dropped indices.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array whose `axis` has one entry per index. A 0-d `index` removes that axis.

    Raises:
        ValueError: If `axis` is invalid or `index` has another shape.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.index_select([[1, 2, 3], [4, 5, 6]], [-1, 0], axis=1).tolist()
        [[3, 1], [6, 4]]
    """
    indices = {canonicalize_axis(axis, x.ndim): squeeze_index_column(index)}
    return apply_gather(x, build_checked_indexer(x.shape, indices), fill_value)


@define_operator
def gather_nd(
    x: Data,
    index: Index,
    name: str | None = None,
    *,
    fill_value: Value = 0,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Select the slices of `x` at the given coordinates.

    Args:
        x: Input array.
        index: Integers whose last axis holds one coordinate for each of the leading axes of `x`.
        name: Label for profiles and bounds errors.
        fill_value: Result for `pj.PAD` and for dropped indices.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array of shape `index.shape[:-1] + x.shape[index.shape[-1]:]`.

    Raises:
        ValueError: If there are more coordinates than `x` has axes.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.gather_nd([[1, 2], [3, 4]], [[1, 0], [0, 1]]).tolist()
        [3, 2]
    """
    indexer = build_nd_indexer(x.shape, index)
    return apply_gather(x.reshape(indexer.operand_shape), indexer, fill_value)


@define_operator
def index_sample(
    x: Data,
    index: Index,
    *,
    fill_value: Value = 0,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
    name: str | None = None,
) -> Array:
    """From each row of a matrix, select the columns that the same row of `index` lists.

    Args:
        x: Matrix.
        index: Integer matrix with as many rows as `x`.
        fill_value: Result for `pj.PAD` and for dropped indices.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape of `index`.

    Raises:
        ValueError: If the arguments are not matrices with the same number of rows.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.index_sample([[1, 2, 3], [4, 5, 6]], [[2, 0], [1, 1]]).tolist()
        [[3, 1], [5, 5]]
    """
    if x.ndim != 2 or index.ndim != 2 or x.shape[0] != index.shape[0]:
        raise ValueError(f"x and index must be matrices with as many rows, got shapes {x.shape} and {index.shape}")
    return apply_gather(x, build_along_axis_indexer(x.shape, index, 1, "index"), fill_value)


@define_operator
def take(
    x: Data,
    index: Index,
    mode: Literal["raise", "wrap", "clip"] = "raise",
    name: str | None = None,
    *,
    fill_value: Value = 0,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Select elements of the flattened `x`.

    Args:
        x: Input array.
        index: Integers of any shape.
        mode: `"raise"` checks each index, `"wrap"` reduces it modulo the size, and `"clip"` clamps it to
            `range(x.size)`.
        name: Label for profiles and bounds errors.
        fill_value: Result for `pj.PAD` and for dropped indices.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with the shape of `index`.

    Raises:
        ValueError: If `mode` is unknown.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.take([[1, 2], [3, 4]], [3, 5], mode="wrap").tolist()
        [4, 2]
    """
    check_integer_dtype(index, "index")
    if parse_choice(mode, ("raise", "wrap", "clip"), "mode") == "raise" or x.size == 0:
        return gather_flat(x, *normalize_indices(index, x.size, "index", "the flattened x"), fill_value=fill_value)
    if mode == "wrap":
        flat = jnp.asarray(wrap_index(index, x.size))
    else:
        flat = jnp.clip(saturate_cast_index(index, x.size), 0, size_to_index(x.size - 1))
    if get_policy() == "unchecked":
        return gather_flat(x, flat, may_be_out_of_range=False)
    flat = jnp.where(is_padding(index, x.size), -1, flat)
    return gather_flat(x, flat, may_be_out_of_range=True, fill_value=fill_value)


@define_operator
def take_along_axis(
    arr: Data,
    indices: Index,
    axis: Int,
    broadcast: bool = True,
    *,
    fill_value: Value = 0,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
    name: str | None = None,
) -> Array:
    """Select along one axis, with separate indices for each position on the other axes.

    Args:
        arr: Input array.
        indices: Integers with the rank of `arr`.
        axis: Axis to index.
        broadcast: Whether `arr` and `indices` broadcast together on the other axes. If not, `indices` may be smaller.
        fill_value: Result for `pj.PAD` and for dropped indices.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape of `indices`, after broadcasting.

    Raises:
        ValueError: If the ranks differ, or the shapes do not match on the other axes.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.take_along_axis([[1, 2, 3], [4, 5, 6]], [[2], [0]], axis=1).tolist()
        [[3], [4]]
    """
    axis = canonicalize_axis(axis, arr.ndim)
    check_rank(indices, arr.ndim, "indices")
    if parse_bool(broadcast, "broadcast"):
        other_sizes = {
            f"{parameter} apart from axis {axis}": replace_axis(array.shape, axis, 1)
            for parameter, array in (("arr", arr), ("indices", indices))
        }
        arr = jnp.broadcast_to(arr, replace_axis(broadcast_named_shapes(**other_sizes), axis, arr.shape[axis]))
    else:
        arr = slice_prefix(arr, get_prefix_shape(arr.shape, indices.shape, axis, "indices"))
    return apply_gather(arr, build_along_axis_indexer(arr.shape, indices, axis, "indices"), fill_value)


@define_operator
def ravel_multi_index(
    indices: IndexList, shape: Ints, *, out_of_range: Policy | None = None, name: str | None = None
) -> Array:
    """Convert coordinates to indices into the flattened array.

    Use this instead of `row * width + column`, which can wrap `pj.PAD` into range and accepts a column beyond `width`.

    Args:
        indices: List or tuple with one integer array for each axis. They broadcast together, and may be negative.
        shape: Shape of the array that the coordinates index.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        name: Label for profiles and bounds errors.

    Returns:
        The row-major indices. An entry is `pj.PAD` if one of its coordinates is `pj.PAD` or is dropped.

    Raises:
        ValueError: If `indices` lacks an array for an axis, or `shape` has more than `pj.PAD` elements.
        IndexError: If a coordinate is out of range for its axis.

    Examples:
        >>> pj.ravel_multi_index(([0, 1, pj.PAD], [2, -1, pj.PAD]), shape=[2, 3]).tolist() == [2, 5, pj.PAD]
        True
    """
    sizes = parse_shape(shape, "shape")
    check_equal_lengths(indices=indices, shape=sizes)
    if not sizes or not can_hold_padding(math.prod(sizes)):
        raise ValueError(f"shape must have at least one axis and at most {PAD} elements (pj.PAD), got {sizes}")
    indexer = build_checked_indexer(sizes, dict(enumerate(indices)))
    flat = ravel_indices([jnp.asarray(index) for index in indexer.indices], sizes)
    return jnp.where(indexer.compute_in_range_mask(), flat, PAD) if indexer.spec.may_be_out_of_range else flat
