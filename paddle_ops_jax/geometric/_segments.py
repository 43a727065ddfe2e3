"""Reductions over the rows that share a segment ID."""

from typing import Literal

import jax.numpy as jnp
import numpy as np
from jax import Array

from .._base.dtypes import check_integer_dtype
from .._base.host import should_stay_on_device
from .._base.shapes import check_min_rank, check_shape
from .._base.sharding import broadcast_like
from .._base.types import AnyArray, OutSharding, Policy, Size
from .._dispatch.arguments import Int, parse_capacity
from .._dispatch.arrays import Data, Index
from .._dispatch.cache import dispatch_cached
from .._dispatch.operator import define_planning_operator
from .._indexing.exact import compute_trimmed
from .._indexing.indices import build_checked_indexer, infer_id_count, squeeze_index_column
from .._indexing.updates import average_updates, count_updates, scatter_updates
from .._plans.indexer import Indexer

type ReduceOp = Literal["sum", "mean", "max", "min"]


def reduce_rows(values: AnyArray, indexer: Indexer, reduce_op: ReduceOp) -> Array:
    """Reduce `values` into an array of the indexer's operand shape. A row that receives nothing is 0."""
    zeros = broadcast_like(jnp.zeros((), values.dtype), indexer.operand_shape, values)
    if reduce_op == "mean":
        return average_updates(zeros, values, indexer, count_updates(zeros, indexer), "truncate")
    if reduce_op == "sum":
        return scatter_updates(zeros, values, indexer, "add")
    return scatter_updates(zeros, values, indexer, reduce_op, include_self=False)


def _reduce_into_segments(plan: tuple[ReduceOp, Size, bool], data: AnyArray, ids: AnyArray) -> Array:
    reduce_op, segment_count, is_sorted = plan
    indexer = build_checked_indexer((segment_count, *data.shape[1:]), {0: ids}, "segment ID", allows_negative=False)
    return reduce_rows(data, indexer.with_indices(indexer.indices, is_sorted=is_sorted), reduce_op)


def _reduce_segments(reduce_op: ReduceOp, data: AnyArray, segment_ids: AnyArray, num_segments: Int | None) -> Array:
    check_min_rank(data, 1, "data")
    ids = squeeze_index_column(segment_ids, "segment_ids")
    check_integer_dtype(ids, "segment_ids")
    check_shape(ids, data.shape[:1], "segment_ids")
    if num_segments is not None:
        plan = reduce_op, parse_capacity(num_segments, "num_segments"), False
        return dispatch_cached(_reduce_into_segments, plan, data, ids)
    segment_count = infer_id_count(ids, "segment_ids", "segment ID", "num_segments")
    concrete_ids = ids if should_stay_on_device(ids) else np.asarray(ids)
    # A GPU scatter is about twice as fast with sorted indices.
    is_sorted = bool((concrete_ids[1:] >= concrete_ids[:-1]).all())

    def reduce_padded(capacity: Size) -> Array:
        return dispatch_cached(_reduce_into_segments, (reduce_op, capacity, is_sorted), data, ids)

    return compute_trimmed(reduce_padded, segment_count, 0, data, ids)


@define_planning_operator
def segment_sum(
    data: Data,
    segment_ids: Index,
    name: str | None = None,
    *,
    num_segments: Int | None = None,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Sum the rows of `data` that share a segment ID.

    Args:
        data: Array with one row for each ID.
        segment_ids: Non-negative segment ID of each row, in any order. A row with `pj.PAD` is skipped.
        name: Label for profiles and bounds errors.
        num_segments: Static number of segments. Required if the IDs are traced; otherwise the largest ID plus 1.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with one row per segment. The row of an empty segment is 0.

    Raises:
        ValueError: If there is not one ID for each row.
        TypeError: If the IDs are traced and `num_segments` is missing.
        IndexError: If an ID is negative or not below `num_segments`.

    Examples:
        >>> pj.geometric.segment_sum([1, 2, 4], [0, 0, 2]).tolist()
        [3, 0, 4]
    """
    return _reduce_segments("sum", data, segment_ids, num_segments)


@define_planning_operator
def segment_mean(
    data: Data,
    segment_ids: Index,
    name: str | None = None,
    *,
    num_segments: Int | None = None,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Average the rows of `data` that share a segment ID. A mean of integers rounds towards zero.

    Args:
        data: Array with one row for each ID.
        segment_ids: Non-negative segment ID of each row, in any order. A row with `pj.PAD` is skipped.
        name: Label for profiles and bounds errors.
        num_segments: Static number of segments. Required if the IDs are traced; otherwise the largest ID plus 1.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with one row per segment. The row of an empty segment is 0.

    Raises:
        ValueError: If there is not one ID for each row.
        TypeError: If the IDs are traced and `num_segments` is missing.
        IndexError: If an ID is negative or not below `num_segments`.

    Examples:
        >>> pj.geometric.segment_mean([1, 2, 4], [0, 0, 2]).tolist()
        [1, 0, 4]
    """
    return _reduce_segments("mean", data, segment_ids, num_segments)


@define_planning_operator
def segment_min(
    data: Data,
    segment_ids: Index,
    name: str | None = None,
    *,
    num_segments: Int | None = None,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Return the element-wise minimum of the rows of `data` that share a segment ID.

    Args:
        data: Array with one row for each ID.
        segment_ids: Non-negative segment ID of each row, in any order. A row with `pj.PAD` is skipped.
        name: Label for profiles and bounds errors.
        num_segments: Static number of segments. Required if the IDs are traced; otherwise the largest ID plus 1.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with one row per segment. The row of an empty segment is 0.

    Raises:
        ValueError: If there is not one ID for each row.
        TypeError: If the IDs are traced and `num_segments` is missing.
        IndexError: If an ID is negative or not below `num_segments`.

    Examples:
        >>> pj.geometric.segment_min([1, 2, 4], [0, 0, 2]).tolist()
        [1, 0, 4]
    """
    return _reduce_segments("min", data, segment_ids, num_segments)


@define_planning_operator
def segment_max(
    data: Data,
    segment_ids: Index,
    name: str | None = None,
    *,
    num_segments: Int | None = None,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Return the element-wise maximum of the rows of `data` that share a segment ID.

    Args:
        data: Array with one row for each ID.
        segment_ids: Non-negative segment ID of each row, in any order. A row with `pj.PAD` is skipped.
        name: Label for profiles and bounds errors.
        num_segments: Static number of segments. Required if the IDs are traced; otherwise the largest ID plus 1.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with one row per segment. The row of an empty segment is 0.

    Raises:
        ValueError: If there is not one ID for each row.
        TypeError: If the IDs are traced and `num_segments` is missing.
        IndexError: If an ID is negative or not below `num_segments`.

    Examples:
        >>> pj.geometric.segment_max([1, 2, 4], [0, 0, 2]).tolist()
        [2, 0, 4]
    """
    return _reduce_segments("max", data, segment_ids, num_segments)
