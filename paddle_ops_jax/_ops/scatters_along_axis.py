"""Operators that update along one axis, with an index that has the rank of the operand."""

from typing import Literal

from jax import Array
from jax.typing import ArrayLike

from .._base.dtypes import cast_fill_value
from .._base.shapes import align_rank, check_rank, is_static
from .._base.types import AnyArray, OutSharding, Policy
from .._dispatch.arguments import Int, canonicalize_axis, parse_bool, parse_choice
from .._dispatch.arrays import Data, Index, Value
from .._dispatch.operator import define_operator
from .._indexing.indices import build_along_axis_indexer, get_prefix_shape
from .._indexing.updates import scatter_mean, scatter_updates
from .._plans.specs import Reduction
from .._primitives.slices import slice_prefix, update_prefix

type Reduce = Literal["assign", "add", "sum", "mul", "multiply", "prod", "mean", "amax", "amin"]

_REDUCTIONS: dict[str, Reduction | Literal["mean"]] = {
    "assign": "assign",
    "add": "add",
    "sum": "add",
    "mul": "mul",
    "multiply": "mul",
    "prod": "mul",
    "mean": "mean",
    "amax": "max",
    "amin": "min",
}


def _scatter_along_axis(
    x: AnyArray,
    index: AnyArray,
    values: ArrayLike,
    axis: int,
    reduce: Reduce,
    include_self: bool,
    *,
    broadcast: bool = False,
    index_name: str = "index",
    values_name: str = "src",
) -> Array:
    reduction = _REDUCTIONS[parse_choice(reduce, _REDUCTIONS, "reduce")]
    include_self = parse_bool(include_self, "include_self")
    check_rank(index, x.ndim, index_name)
    covered_shape = tuple(limit if broadcast and size == 1 else size for size, limit in zip(index.shape, x.shape))
    shape = get_prefix_shape(x.shape, covered_shape, axis, index_name)
    # When broadcasting, Paddle accepts a smaller index only if it is also longer than the axis.
    if broadcast and shape != x.shape and not index.shape[axis] > x.shape[axis]:
        raise ValueError(
            f"{index_name} has shape {index.shape}, which does not broadcast to {x.shape} apart from axis {axis}; "
            "with broadcast=False it may be smaller"
        )
    indexer = build_along_axis_indexer(shape, index, axis, index_name)
    updates = cast_fill_value(values, x.dtype, values_name)
    if not broadcast and updates.size != 1:
        check_rank(updates, x.ndim, values_name)
        if any(is_static(size, minimum) and size < minimum for size, minimum in zip(updates.shape, index.shape)):
            raise ValueError(
                f"{values_name} must be at least as large as {index_name}, {index.shape}, got {updates.shape}"
            )
        updates = slice_prefix(updates, index.shape)
    prefix, updates = slice_prefix(x, shape), align_rank(updates, indexer.dimensions.gather_shape, values_name)
    if reduction == "mean":
        return update_prefix(x, scatter_mean(prefix, updates, indexer, include_self))
    return update_prefix(x, scatter_updates(prefix, updates, indexer, reduction, include_self))


@define_operator
def put_along_axis(
    arr: Data,
    indices: Index,
    values: Value,
    axis: Int,
    reduce: Reduce = "assign",
    include_self: bool = True,
    broadcast: bool = True,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
    name: str | None = None,
) -> Array:
    """Assign or reduce `values` into the elements that `take_along_axis` would read.

    Args:
        arr: Input array.
        indices: Integers with the rank of `arr`.
        values: Updates.
        axis: Axis to index.
        reduce: `"assign"`, `"add"`, `"mul"`, `"mean"`, `"amax"` or `"amin"`. A mean of integers rounds down.
        include_self: Whether the previous value of an updated element is part of its reduction.
        broadcast: Whether `indices` broadcasts to `arr` on the other axes, and `values` to that. If not, the leading
            parts of `arr` and `values` are used.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape and dtype of `arr`.

    Raises:
        ValueError: If `reduce` is unknown or the shapes do not match.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.put_along_axis([[1, 2, 3], [4, 5, 6]], [[2], [0]], 10, axis=1, reduce="mul").tolist()
        [[1, 2, 30], [40, 5, 6]]
    """
    axis, broadcast = canonicalize_axis(axis, arr.ndim), parse_bool(broadcast, "broadcast")
    return _scatter_along_axis(
        arr,
        indices,
        values,
        axis,
        reduce,
        include_self,
        broadcast=broadcast,
        index_name="indices",
        values_name="values",
    )


@define_operator
def scatter_add(
    input: Data,
    dim: Int,
    index: Index,
    src: Value,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
    name: str | None = None,
) -> Array:
    """Add each element of `src` to `input`, at the index along `dim` that the same element of `index` holds.

    Args:
        input: Input array.
        dim: Axis to index.
        index: Integers with the rank of `input`. On the other axes it may be smaller.
        src: Scalar, or an array at least as large as `index`.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape and dtype of `input`.

    Raises:
        ValueError: If the shapes do not match.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.scatter_add([[0, 0, 0], [0, 0, 0]], 1, [[0, 0], [2, 1]], [[1, 2], [3, 4]]).tolist()
        [[3, 0, 0], [0, 4, 3]]
    """
    return scatter_reduce(input, dim, index, src, "sum")


@define_operator
def scatter_reduce(
    input: Data,
    dim: Int,
    index: Index,
    src: Value,
    reduce: Reduce,
    *,
    include_self: bool = True,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
    name: str | None = None,
) -> Array:
    """Reduce each element of `src` into `input`, as `scatter_add` adds it.

    Args:
        input: Input array.
        dim: Axis to index.
        index: Integers with the rank of `input`. On the other axes it may be smaller.
        src: Scalar, or an array at least as large as `index`.
        reduce: `"sum"`, `"prod"`, `"mean"`, `"amax"` or `"amin"`. A mean of integers rounds down.
        include_self: Whether the previous value of an updated element is part of its reduction.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape and dtype of `input`.

    Raises:
        ValueError: If `reduce` is unknown or the shapes do not match.
        IndexError: If an index is out of range.

    Examples:
        >>> pj.scatter_reduce([9, 9, 9], 0, [0, 0, 2], [1, 5, 3], "amax", include_self=False).tolist()
        [5, 9, 3]
    """
    return _scatter_along_axis(input, index, src, canonicalize_axis(dim, input.ndim, "dim"), reduce, include_self)
