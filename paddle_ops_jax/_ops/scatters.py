"""Operators that update the slices at given indices."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.dtypes import cast_fill_value, cast_same_kind, cast_scalar
from .._base.shapes import check_min_rank, check_shape, is_static
from .._base.types import AnyArray, OutSharding, Policy
from .._dispatch.arguments import Int, Ints, canonicalize_axis, is_sequence, parse_bool, parse_shape
from .._dispatch.arrays import Data, Index, IndexList, Value
from .._dispatch.binding import TORCH_SCATTER_HINT
from .._dispatch.operator import define_operator
from .._indexing.advanced import update_advanced
from .._indexing.indices import build_checked_indexer, build_nd_indexer, squeeze_index_column, to_index_vector
from .._indexing.keys import make_advanced_key, resolve_advanced_key
from .._indexing.updates import guard_narrowed_arithmetic, scatter_updates
from .._plans.indexer import Indexer
from .._primitives.slices import slice_prefix


def _convert_updates(updates: AnyArray, dtype: np.dtype, indexer: Indexer, parameter: str) -> Array:
    """The updates must have exactly the gather shape."""
    shape = indexer.dimensions.gather_shape
    if updates.shape == (0,) and 0 in shape:  # An empty list cannot express the size of its rows.
        return jnp.zeros(shape, dtype)
    check_shape(updates, shape, parameter)
    return cast_same_kind(updates, dtype, parameter)


@define_operator
def scatter(
    x: Data,
    index: Index,
    updates: Data,
    overwrite: bool = True,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Return `x` with `updates[k]` in row `index[k]`.

    Args:
        x: Input array.
        index: Integers of shape `()`, `(n,)` or `(n, 1)`.
        updates: One row for each index. Further rows are ignored.
        overwrite: If true, the last update of a row is applied. If false, the row becomes the sum of its updates,
            without its previous value.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `index` or `updates` has another shape.
        TypeError: If `x` cannot hold the kind of dtype of `updates`.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.scatter([1, 2, 3], [1, 1], [10, 20]).tolist()
        [1, 20, 3]
        >>> pj.scatter([1, 2, 3], [1, 1], [10, 20], overwrite=False).tolist()
        [1, 30, 3]
    """
    if is_sequence(overwrite):
        raise TypeError(f"the order is (x, index, updates); {TORCH_SCATTER_HINT}")
    check_min_rank(x, 1, "x")
    index = squeeze_index_column(index)
    indexer = build_checked_indexer(x.shape, {0: index})
    if index.ndim and updates.ndim and is_static(index.size, updates.shape[0]) and updates.shape[0] > index.size:
        updates = slice_prefix(updates, (index.size, *updates.shape[1:]))
    updates = _convert_updates(updates, x.dtype, indexer, "updates")
    return scatter_updates(x, updates, indexer, "assign" if parse_bool(overwrite, "overwrite") else "add", False)


@define_operator
def scatter_nd_add(
    x: Data,
    index: Index,
    updates: Data,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Add `updates` to the slices of `x` at the given coordinates.

    Args:
        x: Input array.
        index: Integers whose last axis holds one coordinate for each of the leading axes of `x`.
        updates: Array with the shape of `gather_nd(x, index)`.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `index` or `updates` has another shape.
        TypeError: If `x` cannot hold the kind of dtype of `updates`.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.scatter_nd_add([[1, 1], [1, 1]], [[0, 1], [0, 1]], [10, 20]).tolist()
        [[1, 31], [1, 1]]
    """
    indexer = build_nd_indexer(x.shape, index)
    updates = _convert_updates(updates, x.dtype, indexer, "updates")
    return scatter_updates(x.reshape(indexer.operand_shape), updates, indexer, "add").reshape(x.shape)


@define_operator
def scatter_nd(
    index: Index,
    updates: Data,
    shape: Ints,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Add `updates` to an array of zeros at the given coordinates.

    Args:
        index: Integers whose last axis holds one coordinate for each of the leading axes of the result.
        updates: Array of shape `index.shape[:-1] + shape[index.shape[-1]:]`.
        shape: Shape of the result.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array of `shape`, with the dtype of `updates`.

    Raises:
        ValueError: If `index` or `updates` has another shape.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.scatter_nd([[3], [1], [3]], [1, 2, 4], shape=[4]).tolist()
        [0, 2, 0, 5]
    """
    zeros = lax.broadcast(np.zeros((), updates.dtype), parse_shape(shape, "shape"), out_sharding=out_sharding)
    return scatter_nd_add(zeros, index, updates)


@define_operator
def index_add(
    x: Data,
    index: Index,
    axis: Int,
    value: Data,
    alpha: Value = 1,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Add `alpha * value` to the slices of `x` at the given indices along one axis.

    Args:
        x: Input array.
        index: Vector of integers. Duplicates accumulate.
        axis: Axis to index.
        value: Array with the shape of `index_select(x, index, axis)`.
        alpha: Scalar factor.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `axis` is invalid, or `index` or `value` has another shape.
        TypeError: If `x` cannot hold the kind of dtype of `value` or `alpha`.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.index_add([[0, 0, 0], [0, 0, 0]], [2, 2], 1, [[1, 2], [3, 4]]).tolist()
        [[0, 0, 3], [0, 0, 7]]
    """
    indexer = build_checked_indexer(x.shape, {canonicalize_axis(axis, x.ndim): to_index_vector(index)})
    updates = _convert_updates(value, x.dtype, indexer, "value")
    if not (type(alpha) is int and alpha == 1):
        factor = cast_scalar(cast_same_kind(alpha, x.dtype, "alpha"), x.dtype, "alpha")
        updates = guard_narrowed_arithmetic(jnp.multiply, updates, factor)
    return scatter_updates(x, updates, indexer, "add")


@define_operator
def index_fill(
    x: Data,
    index: Index,
    axis: Int,
    value: Value,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Return `x` with one number in the slices at the given indices along one axis.

    Args:
        x: Input array.
        index: Vector of integers.
        axis: Axis to index.
        value: Scalar, which is cast to the dtype of `x`.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `axis` is invalid or `value` has several elements.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.index_fill([[1, 2, 3], [4, 5, 6]], [0, 2], 1, -1).tolist()
        [[-1, 2, -1], [-1, 5, -1]]
    """
    indexer = build_checked_indexer(x.shape, {canonicalize_axis(axis, x.ndim): to_index_vector(index)})
    return scatter_updates(x, cast_scalar(value, x.dtype, "value").reshape((1,) * x.ndim), indexer)


@define_operator
def index_put(
    x: Data,
    indices: IndexList,
    value: Value,
    accumulate: bool = False,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Return `x` after `x[indices] = value`.

    Args:
        x: Input array.
        indices: Tuple of integer arrays or masks for the leading axes. They broadcast together.
        value: Update, which broadcasts to `x[indices]`.
        accumulate: If true, every update is added. If false, the last update of an element is applied.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `indices` is empty, or the shapes do not broadcast.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.index_put([[0, 0], [0, 0]], ([0, 0, 1], [1, 1, 0]), 5, accumulate=True).tolist()
        [[0, 10], [5, 0]]
    """
    if not indices:
        raise ValueError("indices must hold at least one array, got none")
    key, updates = make_advanced_key(indices), cast_fill_value(value, x.dtype, "value")
    is_sum = parse_bool(accumulate, "accumulate")
    return update_advanced(x, resolve_advanced_key(x.shape, key), key.arrays, updates, "add" if is_sum else "assign")
