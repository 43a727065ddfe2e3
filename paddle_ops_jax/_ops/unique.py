"""Operators that find and count distinct elements."""

import contextlib
import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.core import Tracer

from .._base.dtypes import check_integer_dtype, get_accumulation_dtype, get_index_dtype, get_result_index_dtype
from .._base.host import is_single_device, put_on_devices, should_stay_on_device
from .._base.shapes import check_rank, check_shape, is_static
from .._base.sharding import replicate_axes
from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Policy, Size
from .._dispatch.arguments import (
    Int,
    canonicalize_axis,
    make_missing_capacity_error,
    parse_bool,
    parse_capacity,
    parse_index_dtype,
)
from .._dispatch.arrays import Data, Index, Value
from .._dispatch.cache import dispatch_cached
from .._dispatch.operator import define_data_dependent_operator
from .._dispatch.registry import DType
from .._indexing.exact import compute_trimmed, take_exact
from .._indexing.indices import build_checked_indexer, infer_id_count
from .._indexing.masks import count_and_check, count_true_concretely, find_true_indices, require_fill_value
from .._lowerings.portable.masks import lower_cumsum
from .._lowerings.portable.search import lower_run_starts
from .._plans.indexer import build_indexer
from .._plans.indices import get_flat_padding, size_to_index
from .._plans.specs import SortSpec
from .._primitives.gather import apply_gather, gather_flat
from .._primitives.masks import compact_op
from .._primitives.scatter import apply_scatter
from .._primitives.sort import compute_sort_indices


class _UniquePlan(NamedTuple):
    sorts: bool
    axis: int | None
    capacity: Size | None
    dtype: np.dtype
    returns: tuple[bool, ...]
    """Whether the index, the inverse and the counts are returned."""


class _Runs(NamedTuple):
    """The runs of equal entries, where an entry is an element or a slice along the axis."""

    order: Array
    """The indices of the entries in the order in which they form runs."""
    is_start: Array
    inverse: Array | None


def _permute_rows(array: Array, order: Array) -> Array:
    return apply_gather(array, build_indexer(array.shape, {0: order}, may_be_out_of_range=False, is_unique=True))


def _sort_rows(rows: Array, order: Array) -> Array:
    """Return the lexicographic order of `rows`: a stable sort by each column, from the last to the first."""
    spec = SortSpec(0, rows.shape[0], descending=False)
    if rows.shape[1] == 1:
        return compute_sort_indices(rows[:, 0], spec)

    def sort_by_column(order: Array, column: Array) -> tuple[Array, None]:
        return _permute_rows(order, compute_sort_indices(_permute_rows(column, order), spec)), None

    return lax.scan(sort_by_column, order, rows.T[::-1])[0]  # jax2onnx has no reverse scan.


def _find_runs(plan: _UniquePlan, x: AnyArray) -> _Runs:
    entries = replicate_axes(lax.stop_gradient(jnp.asarray(x)), range(x.ndim))
    entries = entries.reshape(x.size) if plan.axis is None else jnp.moveaxis(entries, plan.axis, 0)
    length = entries.shape[0]
    rows, dtype = entries.reshape(length, math.prod(entries.shape[1:])), get_index_dtype(length)
    order = jnp.zeros_like(rows, dtype, (length,)) + lax.iota(dtype, length)  # In `shard_map` it varies as `rows` does.
    if plan.sorts:
        order = _sort_rows(rows, order)
        rows = _permute_rows(rows, order)
    is_start = lower_run_starts(rows)
    if not plan.returns[1]:
        return _Runs(order, is_start, None)
    run_ids = lower_cumsum(is_start.astype(dtype)) - 1
    if plan.capacity is not None:
        run_ids = jnp.where(run_ids < size_to_index(plan.capacity), run_ids, get_flat_padding(length))
    if plan.sorts:
        run_ids = apply_scatter(jnp.zeros_like(run_ids), run_ids, build_indexer((length,), {0: order}, False, True))
    return _Runs(order, is_start, run_ids.astype(plan.dtype))


def _select_outputs(plan: _UniquePlan, values: Array, *outputs: AnyArray | None) -> Array | tuple[Array, ...]:
    selected = [output.astype(plan.dtype) for output, flag in zip(outputs, plan.returns) if flag and output is not None]
    templates = [values if is_single_device(values) else None] * len(selected)
    return (values, *put_on_devices(selected, templates)) if selected else values


def _find_exact(plan: _UniquePlan, x: AnyArray) -> Array | tuple[Array, ...]:
    with contextlib.nullcontext() if isinstance(x, Tracer) else jax.core.eval_context():
        order, is_start, inverse = dispatch_cached(_find_runs, plan, x)
    if isinstance(is_start, Tracer):
        raise make_missing_capacity_error("x", "pass size= with the maximum number of distinct entries")
    starts: AnyArray
    index: AnyArray
    if should_stay_on_device(is_start):
        count = count_true_concretely(is_start)
        starts = compute_trimmed(lambda capacity: compact_op(capacity, (), [is_start]), count, 0, is_start)
        index = take_exact(order, starts, 0, is_unique=True)
    else:
        starts = np.flatnonzero(is_start)
        index = np.asarray(order)[starts]
    counts = get_array_namespace(starts).diff(starts, append=len(is_start))
    return _select_outputs(plan, take_exact(x, index, plan.axis, is_unique=True), index, inverse, counts)


def _find_padded(plan: _UniquePlan, x: AnyArray, fill_value: Value | None) -> Array | tuple[Array, ...]:
    order, is_start, inverse = _find_runs(plan, x)
    capacity, length = plan.capacity or 0, size_to_index(is_start.shape[0])
    count_and_check(is_start, capacity)
    boundaries = find_true_indices(is_start, capacity + 1)  # One more, for the end of the last run that fits.
    boundaries = jnp.where((boundaries >= 0) & (boundaries < length), boundaries, length)
    index = gather_flat(order, boundaries[:-1], True, fill_value=get_flat_padding(is_start.shape[0]))
    if plan.axis is None:
        values = gather_flat(x, index, True, fill_value=fill_value)
    else:
        values = apply_gather(x, build_indexer(x.shape, {plan.axis: index}, True), fill_value)
    return _select_outputs(plan, values, index, inverse, jnp.diff(boundaries))


def _find_unique(
    x: AnyArray,
    sorts: bool,
    axis: Int | None,
    dtype: DType,
    size: Int | None,
    fill_value: Value | None,
    **returns: bool,
) -> Array | tuple[Array, ...]:
    axis_number = None if axis is None else canonicalize_axis(axis, x.ndim)
    index_dtype = parse_index_dtype(dtype, x.size if axis_number is None else x.shape[axis_number])
    flags = tuple(parse_bool(flag, parameter) for parameter, flag in returns.items())
    plan = _UniquePlan(sorts, axis_number, None if size is None else parse_capacity(size, "size"), index_dtype, flags)
    if size is None:
        return _find_exact(plan, x)
    require_fill_value(x.dtype, fill_value)
    return dispatch_cached(_find_padded, plan, x, fill_value)


@define_data_dependent_operator
def unique(
    x: Data,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Int | None = None,
    dtype: DType = "int64",
    sorted: bool = True,
    name: str | None = None,
    *,
    size: Int | None = None,
    fill_value: Value | None = None,
    out_of_range: Policy | None = None,
) -> Array | tuple[Array, ...]:
    """Return the distinct elements, or the distinct slices along an axis, in ascending order.

    Args:
        x: Input array. Every NaN is distinct.
        return_index: Whether to also return the index of each entry's first occurrence. It is padded with `pj.PAD`.
        return_inverse: Whether to also return a vector with the index in the result of each entry of `x`.
        return_counts: Whether to also return the number of occurrences of each entry. It is padded with 0.
        axis: Axis whose slices are compared lexicographically. With None, `x` is flattened.
        dtype: "int32" or "int64", for the index, the inverse and the counts.
        sorted: Has no effect: the result is always sorted.
        name: Label for profiles and bounds errors.
        size: Static length of the result. Required if `x` is traced.
        fill_value: Padding of the values. Required with `size` for integers; otherwise 0.
        out_of_range: Effect of more than `size` entries. The default is the `pj.out_of_range` setting.

    Returns:
        The values, or a tuple of the values and the requested arrays.

    Raises:
        TypeError: If `x` is complex, or `size` or `fill_value` is required and missing.
        IndexError: If there are more than `size` distinct entries.

    Examples:
        >>> [result.tolist() for result in pj.unique([7, 3, 7], return_inverse=True, return_counts=True)]
        [[3, 7], [1, 0, 1], [1, 2]]
    """
    parse_bool(sorted, "sorted")
    returns = {"return_index": return_index, "return_inverse": return_inverse, "return_counts": return_counts}
    return _find_unique(x, True, axis, dtype, size, fill_value, **returns)


@define_data_dependent_operator
def unique_consecutive(
    x: Data,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Int | None = None,
    dtype: DType = "int64",
    name: str | None = None,
    *,
    size: Int | None = None,
    fill_value: Value | None = None,
    out_of_range: Policy | None = None,
) -> Array | tuple[Array, ...]:
    """Return the first entry of each run of equal elements, or of equal slices along an axis.

    Args:
        x: Input array. Every NaN is distinct.
        return_inverse: Whether to also return a vector with the index in the result of each entry of `x`.
        return_counts: Whether to also return the length of each run. It is padded with 0.
        axis: Axis whose slices are compared. With None, `x` is flattened.
        dtype: "int32" or "int64", for the inverse and the counts.
        name: Label for profiles and bounds errors.
        size: Static length of the result. Required if `x` is traced.
        fill_value: Padding of the values. Required with `size` for integers; otherwise 0.
        out_of_range: Effect of more than `size` runs. The default is the `pj.out_of_range` setting.

    Returns:
        The values, or a tuple of the values and the requested arrays.

    Raises:
        TypeError: If `size` or `fill_value` is required and missing.
        IndexError: If there are more than `size` runs.

    Examples:
        >>> [result.tolist() for result in pj.unique_consecutive([7, 7, 3, 7], return_counts=True)]
        [[7, 3, 7], [2, 1, 1]]
    """
    returns = {"return_index": False, "return_inverse": return_inverse, "return_counts": return_counts}
    return _find_unique(x, False, axis, dtype, size, fill_value, **returns)


def _sum_into_bins(bin_count: Size, ids: AnyArray, weights: AnyArray | None) -> Array:
    indexer = build_checked_indexer((bin_count,), {0: ids}, "ID", allows_negative=False)
    if weights is None:
        weights, dtype = jnp.ones(1, get_index_dtype(ids.size)), get_result_index_dtype(ids.size)
    else:
        dtype = weights.dtype if jnp.issubdtype(weights.dtype, jnp.inexact) else jax.dtypes.canonicalize_dtype(float)
        weights = weights.astype(get_accumulation_dtype(dtype))
    zeros = jnp.zeros_like(weights, shape=(bin_count,))
    return apply_scatter(zeros, weights, indexer, "add").astype(dtype)


@define_data_dependent_operator
def bincount(
    x: Index,
    weights: Data | None = None,
    minlength: Int = 0,
    name: str | None = None,
    *,
    size: Int | None = None,
    out_of_range: Policy | None = None,
) -> Array:
    """Count the occurrences of each ID, or sum their weights.

    Args:
        x: Vector of non-negative IDs. `pj.PAD` is skipped.
        weights: One weight for each ID. Integer weights are summed as floats, as in Paddle.
        minlength: Minimum length of the result.
        name: Label for profiles and bounds errors.
        size: Static length of the result. Required if `x` is traced; otherwise the largest ID plus 1.
        out_of_range: Effect of an out-of-range ID. The default is the `pj.out_of_range` setting.

    Returns:
        A vector with one entry for each ID.

    Raises:
        ValueError: If `x` is not a vector, `weights` has another shape, or `minlength` exceeds `size`.
        TypeError: If `x` is traced and `size` is missing.
        IndexError: If an ID is negative or not below `size`.

    Examples:
        >>> pj.bincount([2, 0, 2], minlength=4).tolist()
        [1, 0, 2, 0]
    """
    check_rank(x, 1, "x")
    check_integer_dtype(x, "x")
    if weights is not None:
        check_shape(weights, x.shape, "weights")
    min_count = parse_capacity(minlength, "minlength")

    def sum_into_bins(bin_count: Size) -> Array:
        return dispatch_cached(_sum_into_bins, bin_count, x, weights)

    if size is None:
        bin_count = max(infer_id_count(x, "x", "ID", "size"), min_count)
        return compute_trimmed(sum_into_bins, bin_count, 0, x, x if weights is None else weights)
    bin_count = parse_capacity(size, "size")
    if is_static(min_count, bin_count) and min_count > bin_count:
        raise ValueError(f"minlength is {min_count}, which exceeds size={bin_count}")
    return sum_into_bins(bin_count)
