"""Operators that update a slice."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.dtypes import cast_same_kind, cast_scalar
from .._base.shapes import check_min_rank, check_shape
from .._base.types import AnyArray, Policy, Shape
from .._dispatch.arguments import Int, Ints, canonicalize_axis, parse_bool, parse_index
from .._dispatch.arrays import Data, Index, Value
from .._dispatch.cache import cache_plan
from .._dispatch.operator import define_operator, define_planning_operator
from .._indexing.bounds import resolve_slice_start
from .._indexing.indices import build_diagonal_indexer
from .._indexing.slices import resolve_slice, update_slice
from .._plans.indexer import Indexer, build_indexer
from .._plans.indices import saturate_cast_index, size_to_index
from .._plans.slices import ResolvedSlice
from .._primitives.scatter import apply_scatter


@define_planning_operator
def slice_scatter(
    x: Data,
    value: Value,
    axes: Ints,
    starts: Ints,
    ends: Ints,
    strides: Ints,
    name: str | None = None,
    *,
    sizes: Ints | None = None,
    out_of_range: Policy | None = None,
) -> Array:
    """Return `x` with `value` in the slice `starts[k]:ends[k]:strides[k]` of each of `axes`.

    Args:
        x: Input array.
        value: Update, which is broadcast to the slice and cast to the dtype of `x`.
        axes: Axes to slice.
        starts: Start bound for each of `axes`. They may be traced.
        ends: Exclusive end bound for each of `axes`. They may be traced.
        strides: Non-zero step for each of `axes`.
        name: Label for profiles and bounds errors.
        sizes: Static length of the slice on each of `axes`. With traced bounds the default is the length of `value`.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If an axis is invalid or repeated, the lists differ in length, or `value` does not broadcast.
        IndexError: If traced bounds select another length, or clipping would discard an update of the stated length.

    Examples:
        >>> pj.slice_scatter([[0, 0, 0], [0, 0, 0]], 7, axes=[-1], starts=[0], ends=[3], strides=[2]).tolist()
        [[7, 0, 7], [7, 0, 7]]
    """
    value_shape = getattr(value, "shape", ())
    return update_slice(x, value, resolve_slice(x.shape, axes, starts, ends, strides, sizes, value_shape))


@cache_plan
def _resolve_selection(shape: Shape, axis: Int, index: Int) -> ResolvedSlice:
    axis = canonicalize_axis(axis, len(shape))
    axis_slice = resolve_slice_start(shape[axis], parse_index(index, "index"), 1, axis, "index")
    return ResolvedSlice(shape, {axis: axis_slice}, squeezed_axes=[axis])


@define_planning_operator
def select_scatter(
    x: Data, values: Value, axis: Int, index: Int, name: str | None = None, *, out_of_range: Policy | None = None
) -> Array:
    """Return `x` with `values` at one index of one axis.

    Args:
        x: Input array.
        values: Update without `axis`, which is broadcast and cast to the dtype of `x`.
        axis: Axis to index.
        index: Index along `axis`. It may be negative or traced.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `axis` is invalid or `values` does not broadcast.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.select_scatter([[0, 0, 0], [0, 0, 0]], [1, 2], axis=1, index=-1).tolist()
        [[0, 0, 1], [0, 0, 2]]
    """
    return update_slice(x, values, _resolve_selection(x.shape, axis, index))


def _update_diagonal(x: AnyArray, y: AnyArray, indexer: Indexer) -> Array:
    shape, dim = list(indexer.dimensions.gather_shape), indexer.dimensions.first_index_dim
    shape.append(shape.pop(dim))
    check_shape(y, tuple(shape), "y")
    return apply_scatter(x, jnp.moveaxis(cast_same_kind(y, x.dtype, "y"), -1, dim), indexer)


@define_operator
def diagonal_scatter(
    x: Data, y: Data, offset: Int = 0, axis1: Int = 0, axis2: Int = 1, name: str | None = None
) -> Array:
    """Return `x` with `y` on a diagonal of two axes.

    Args:
        x: Input array.
        y: Update, with the shape of `diagonal(x, offset, axis1, axis2)`.
        offset: Distance from the main diagonal. A positive one moves along `axis2`.
        axis1: First axis of the diagonal.
        axis2: Second axis of the diagonal.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If an axis is invalid, both are the same, or `y` has another shape.

    Examples:
        >>> pj.diagonal_scatter([[0, 0, 0], [0, 0, 0]], [1, 2], offset=1).tolist()
        [[0, 1, 0], [0, 0, 2]]
    """
    return _update_diagonal(x, y, build_diagonal_indexer(x.shape, offset, axis1=axis1, axis2=axis2))


@define_operator
def fill_diagonal_tensor(
    x: Data, y: Data, offset: Int = 0, dim1: Int = 0, dim2: Int = 1, name: str | None = None
) -> Array:
    """Return `x` with `y` on a diagonal, as `diagonal_scatter` does.

    Args:
        x: Input array.
        y: Update, with the shape of `diagonal(x, offset, dim1, dim2)`.
        offset: Distance from the main diagonal. A positive one moves along `dim2`.
        dim1: First axis of the diagonal.
        dim2: Second axis of the diagonal.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If an axis is invalid, both are the same, or `y` has another shape.

    Examples:
        >>> pj.fill_diagonal_tensor([[0, 0], [0, 0], [0, 0]], [1, 2], offset=-1).tolist()
        [[0, 0], [1, 0], [0, 2]]
    """
    return _update_diagonal(x, y, build_diagonal_indexer(x.shape, offset, dim1=dim1, dim2=dim2))


@define_operator
def fill_diagonal(x: Data, value: Value, offset: Index = 0, wrap: bool = False, name: str | None = None) -> Array:
    """Return `x` with one number on its diagonal. This is Paddle's `Tensor.fill_diagonal_`.

    Args:
        x: A matrix, or an array whose axes all have one size.
        value: Scalar, which is cast to the dtype of `x`.
        offset: Distance by which the diagonal moves along the last axis. It may be traced.
        wrap: Whether, in a tall matrix, the diagonal restarts after skipping one row.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `x` has an unsupported shape or `value` has several elements.

    Examples:
        >>> pj.fill_diagonal([[0, 0], [0, 0], [0, 0], [0, 0]], 5, wrap=True).tolist()
        [[5, 0], [0, 5], [0, 0], [5, 0]]
    """
    check_min_rank(x, 2, "x")
    if x.ndim > 2 and len(set(x.shape)) > 1:
        raise ValueError(f"x has more than two axes, so they must all have the same size, got shape {x.shape}")
    height, width = x.shape[0], size_to_index(x.shape[-1])
    rows = lax.iota(np.int32, height if parse_bool(wrap, "wrap") else jax.core.min_dim(height, x.shape[-1]))
    columns = rows % (width + 1)
    columns = jnp.where(columns < width, columns + saturate_cast_index(parse_index(offset, "offset"), x.shape[-1]), -1)
    indices = dict(enumerate([rows] * (x.ndim - 1) + [columns]))
    indexer = build_indexer(x.shape, indices, may_be_out_of_range=True, is_unique=True)
    return apply_scatter(x, cast_scalar(value, x.dtype, "value").reshape(1), indexer)
