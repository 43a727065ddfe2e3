"""Operators that order the elements along an axis.

All use one order: NaN of either sign is the largest value, -0.0 equals 0.0, and the lower index comes first.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from .._base.dtypes import get_result_index_dtype
from .._base.shapes import is_static
from .._base.sharding import flatten_array
from .._base.types import AnyArray
from .._dispatch.arguments import Int, canonicalize_axis, parse_bool, parse_index_dtype, parse_size
from .._dispatch.arrays import Data
from .._dispatch.operator import define_operator
from .._dispatch.registry import DType
from .._plans.indexer import Indexer, IndexerSpec
from .._plans.specs import SortSpec
from .._primitives.gather import apply_gather
from .._primitives.sort import compute_sort_indices


class TopKResult(NamedTuple):
    values: Array
    indices: Array


def _make_spec(x: AnyArray, k: int | None, axis: Int | None, descending: bool) -> SortSpec:
    shape = x.shape or (1,)
    axis = canonicalize_axis(-1 if axis is None else axis, len(shape))
    count = shape[axis] if k is None else k
    if is_static(count, shape[axis]) and count > shape[axis]:
        raise ValueError(f"k is {count}, but axis {axis} of x has size {shape[axis]}")
    return SortSpec(axis, count, descending)


def _take_ordered(x: AnyArray, indices: Array, axis: int) -> TopKResult:
    values = apply_gather(x, Indexer(x.shape, IndexerSpec((axis,), False, is_unique=True), [indices]))
    return TopKResult(values, indices.astype(get_result_index_dtype(x.shape[axis])))


def _select_ordered(x: AnyArray, spec: SortSpec) -> TopKResult:
    if x.ndim == 0:
        return jax.tree.map(lambda result: result[0] if spec.k else result, _select_ordered(x[None], spec))
    return _take_ordered(x, compute_sort_indices(x, spec), spec.axis)


@define_operator
def topk(
    x: Data, k: Int, axis: Int | None = None, largest: bool = True, sorted: bool = True, name: str | None = None
) -> TopKResult:
    """Select the `k` largest or smallest elements along an axis. Of equal elements, the lower index comes first.

    Args:
        x: Input array. NaN is its largest value.
        k: Number of elements to select.
        axis: Axis to select along. None is the last one.
        largest: Whether to select the largest elements, in descending order, or the smallest, in ascending order.
        sorted: Has no effect: the result is always sorted.
        name: Label for profiles.

    Returns:
        The named tuple `(values, indices)`. In both arrays, `axis` has size `k`.

    Raises:
        ValueError: If `k` is negative or exceeds the size of the axis.
        TypeError: If `x` is complex, or `k` is traced.

    Examples:
        >>> values, indices = pj.topk([5, 9, 2, 9], 3)
        >>> values.tolist(), indices.tolist()
        ([9, 9, 5], [1, 3, 0])
    """
    parse_bool(sorted, "sorted")
    return _select_ordered(x, _make_spec(x, parse_size(k, "k"), axis, parse_bool(largest, "largest")))


@define_operator
def kthvalue(
    x: Data, k: Int, axis: Int | None = None, keepdim: bool = False, name: str | None = None
) -> tuple[Array, Array]:
    """Select the `k`-th smallest element along an axis: entry `k - 1` of `sort` and `argsort`.

    Args:
        x: Input array. NaN is its largest value.
        k: Rank of the element, from 1.
        axis: Axis to select along. None is the last one.
        keepdim: Whether `axis` stays in the result, with size 1.
        name: Label for profiles.

    Returns:
        The values and their indices.

    Raises:
        ValueError: If `k` is not between 1 and the size of the axis.
        TypeError: If `x` is complex, or `k` is traced.

    Examples:
        >>> [result.item() for result in pj.kthvalue([5, 9, 2], 2)]
        [5, 0]
    """
    spec, operand = _make_spec(x, parse_size(k, "k", 1), axis, descending=False), jnp.atleast_1d(x)
    last_indices = jax.lax.slice_in_dim(compute_sort_indices(operand, spec), spec.k - 1, spec.k, axis=spec.axis)
    values, indices = _take_ordered(operand, last_indices, spec.axis)
    if parse_bool(keepdim, "keepdim") and x.ndim > 0:
        return values, indices
    return values.squeeze(spec.axis), indices.squeeze(spec.axis)


@define_operator
def sort(x: Data, axis: Int = -1, descending: bool = False, stable: bool = False, name: str | None = None) -> Array:
    """Sort along an axis.

    Args:
        x: Input array. NaN is its largest value.
        axis: Axis to sort along.
        descending: Whether the largest element comes first.
        stable: Has no effect: equal elements always keep their order, in both directions.
        name: Label for profiles.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `axis` is invalid.
        TypeError: If `x` is complex.

    Examples:
        >>> pj.sort([5, 9, 2], descending=True).tolist()
        [9, 5, 2]
    """
    parse_bool(stable, "stable")
    return _select_ordered(x, _make_spec(x, None, axis, parse_bool(descending, "descending"))).values


@define_operator
def argsort(x: Data, axis: Int = -1, descending: bool = False, stable: bool = False, name: str | None = None) -> Array:
    """Return the indices that sort `x` along an axis.

    Args:
        x: Input array. NaN is its largest value.
        axis: Axis to sort along.
        descending: Whether the largest element comes first.
        stable: Has no effect: equal elements always keep their order, in both directions.
        name: Label for profiles.

    Returns:
        An integer array with the shape of `x`.

    Raises:
        ValueError: If `axis` is invalid.
        TypeError: If `x` is complex.

    Examples:
        >>> pj.argsort([5, 9, 5], descending=True).tolist()
        [1, 0, 2]
    """
    parse_bool(stable, "stable")
    spec = _make_spec(x, None, axis, parse_bool(descending, "descending"))
    return compute_sort_indices(jnp.atleast_1d(x), spec).astype(get_result_index_dtype(spec.k)).reshape(x.shape)


def _find_extreme(x: AnyArray, axis: Int | None, keepdim: bool | None, dtype: DType, descending: bool) -> Array:
    operand = flatten_array(x) if axis is None or x.ndim == 0 else x
    axis_number = canonicalize_axis(0 if axis is None else axis, operand.ndim)
    if operand.shape[axis_number] == 0:
        raise ValueError(f"x of shape {x.shape} has no elements to select from, with axis={axis}")
    indices = compute_sort_indices(operand, SortSpec(axis_number, 1, descending))
    indices = indices.astype(parse_index_dtype(dtype, operand.shape[axis_number]))
    if keepdim is None or not parse_bool(keepdim, "keepdim"):
        return indices.squeeze(axis_number)
    return indices if operand is x else indices.reshape((1,) * x.ndim)


@define_operator
def argmax(
    x: Data, axis: Int | None = None, keepdim: bool = False, dtype: DType = "int64", name: str | None = None
) -> Array:
    """Return the index of the first largest element along an axis.

    Args:
        x: Input array. NaN is its largest value.
        axis: Axis to search along. With None, the result is an index into the flattened array.
        keepdim: Whether the searched axes stay in the result, with size 1.
        dtype: "int32" or "int64". The result is int32 if x64 is off.
        name: Label for profiles.

    Returns:
        An integer array.

    Raises:
        ValueError: If `axis` is invalid or empty.
        TypeError: If `x` is complex.

    Examples:
        >>> pj.argmax([[5, 9], [9, 2]], axis=1).tolist()
        [1, 0]
    """
    return _find_extreme(x, axis, keepdim, dtype, descending=True)


@define_operator
def argmin(
    x: Data, axis: Int | None = None, keepdim: bool = False, dtype: DType = "int64", name: str | None = None
) -> Array:
    """Return the index of the first smallest element along an axis.

    Args:
        x: Input array. NaN is its largest value, unlike in NumPy's `argmin`.
        axis: Axis to search along. With None, the result is an index into the flattened array.
        keepdim: Whether the searched axes stay in the result, with size 1.
        dtype: "int32" or "int64". The result is int32 if x64 is off.
        name: Label for profiles.

    Returns:
        An integer array.

    Raises:
        ValueError: If `axis` is invalid or empty.
        TypeError: If `x` is complex.

    Examples:
        >>> pj.argmin([[5, 9], [9, 2]]).item()
        3
    """
    return _find_extreme(x, axis, keepdim, dtype, descending=False)
