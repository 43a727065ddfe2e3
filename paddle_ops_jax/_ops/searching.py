"""Operators that find the insertion indices of values in a sorted sequence."""

from typing import Literal

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.dtypes import get_accumulation_dtype
from .._base.shapes import check_min_rank, check_rank, check_shape
from .._base.types import AnyArray, Policy
from .._dispatch.arguments import parse_bool, parse_choice, parse_index_dtype
from .._dispatch.arrays import Auxiliary, Data, Index
from .._dispatch.operator import define_operator
from .._indexing.indices import build_along_axis_indexer
from .._primitives.gather import apply_gather
from .._primitives.sort import check_ordered_dtype, search_sorted_op


def _search_mixed_dtypes(right: bool, sequence: AnyArray, values: AnyArray) -> Array:
    """Compare by value. JAX's promotion would round integers to bfloat16, and wrap uint32 to int32."""
    sequence, values = lax.stop_gradient((sequence, values))
    if sequence.dtype == values.dtype:
        return search_sorted_op(right, [sequence, values])
    if sequence.dtype.kind not in "iu" or values.dtype.kind not in "iu":
        dtype = jnp.result_type(*(get_accumulation_dtype(array.dtype) for array in (sequence, values)))
        return search_sorted_op(right, [sequence.astype(dtype), values.astype(dtype)])
    limits = np.iinfo(sequence.dtype), np.iinfo(values.dtype)
    low, high = np.array([max(limit.min for limit in limits), min(limit.max for limit in limits)], values.dtype)
    indices = search_sorted_op(right, [sequence, jnp.clip(values, low, high).astype(sequence.dtype)])
    return jnp.where(values < low, 0, jnp.where(values > high, sequence.shape[-1], indices))


@define_operator
def searchsorted(
    sorted_sequence: Data,
    values: Auxiliary,
    out_int32: bool = False,
    right: bool = False,
    name: str | None = None,
    *,
    side: Literal["left", "right"] | None = None,
    sorter: Index | None = None,
    out_of_range: Policy | None = None,
) -> Array:
    """Return the index at which each value can be inserted without breaking the order.

    Args:
        sorted_sequence: Vector, or array of rows, in the ascending order of `sort`. The order is not checked.
        values: Array of any shape for a vector. Otherwise it has one row for each row of `sorted_sequence`.
        out_int32: Whether the result is int32 even if x64 is on.
        right: Whether a value is inserted after the elements that equal it, instead of before them.
        name: Label for profiles and bounds errors.
        side: "right" has the effect of `right=True`.
        sorter: Indices that sort the last axis of `sorted_sequence`, if that is not sorted.
        out_of_range: Effect of an out-of-range entry of `sorter`. The default is the `pj.out_of_range` setting.

    Returns:
        An integer array with the shape of `values`.

    Raises:
        ValueError: If the leading axes of the arrays differ.
        TypeError: If an array is complex.
        IndexError: If an entry of `sorter` is out of range.

    Examples:
        >>> pj.searchsorted([1, 3, 3, 7], [3, 9]).tolist()
        [1, 4]
    """
    sequence = sorted_sequence
    check_min_rank(sequence, 1, "sorted_sequence")
    check_ordered_dtype(sequence, "sorted_sequence")
    check_ordered_dtype(values, "values")
    if sequence.ndim > 1 and values.shape[:-1] != sequence.shape[:-1]:
        raise ValueError(f"values must have the leading axes {sequence.shape[:-1]}, got shape {values.shape}")
    if sorter is not None:
        check_shape(sorter, sequence.shape, "sorter")
        sequence = apply_gather(sequence, build_along_axis_indexer(sequence.shape, sorter, sequence.ndim - 1, "sorter"))
    is_right_side = side is not None and parse_choice(side, ("left", "right"), "side") == "right"
    dtype = parse_index_dtype(np.int32 if parse_bool(out_int32, "out_int32") else np.int64, sequence.shape[-1])
    return _search_mixed_dtypes(parse_bool(right, "right") or is_right_side, sequence, values).astype(dtype)


@define_operator
def bucketize(
    x: Data, sorted_sequence: Auxiliary, out_int32: bool = False, right: bool = False, name: str | None = None
) -> Array:
    """Return the bucket of each element: `searchsorted(sorted_sequence, x)`.

    Args:
        x: Input array.
        sorted_sequence: Vector of ascending bucket boundaries.
        out_int32: Whether the result is int32 even if x64 is on.
        right: Whether an element that equals a boundary belongs to the bucket after it.
        name: Label for profiles.

    Returns:
        An integer array with the shape of `x`.

    Raises:
        ValueError: If `sorted_sequence` is not a vector.
        TypeError: If an array is complex.

    Examples:
        >>> pj.bucketize([[0, 2], [4, 5]], [2, 4], right=True).tolist()
        [[0, 1], [2, 2]]
    """
    check_rank(sorted_sequence, 1, "sorted_sequence")
    check_ordered_dtype(x, "x")
    return searchsorted(sorted_sequence, x, out_int32, right)
