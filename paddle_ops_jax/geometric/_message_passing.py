"""Message passing along the edges of a graph."""

import dataclasses
import functools
from typing import Literal

import jax.numpy as jnp
import numpy as np
from jax import Array

from .._base.dtypes import cast_same_kind, get_accumulation_dtype
from .._base.shapes import broadcast_named_shapes, check_min_rank, check_shape, is_static
from .._base.types import AnyArray, OutSharding, Policy, Shape
from .._dispatch.arguments import Int, parse_choice, parse_int
from .._dispatch.arrays import Data, Index
from .._dispatch.operator import define_operator
from .._indexing.indices import build_checked_indexer, to_index_vector
from .._indexing.updates import count_updates, guard_narrowed_arithmetic
from .._plans.indexer import Indexer
from .._primitives.edges import can_fuse_edges, mark_skipped_edges, sum_edges
from .._primitives.gather import apply_gather
from .._primitives.messages import Combine, reduce_edges
from ._segments import ReduceOp, reduce_rows

type MessageOp = Literal["add", "sub", "mul", "div"]

_REDUCE_OPS: tuple[ReduceOp, ...] = ("sum", "mean", "max", "min")
_MESSAGE_OPS: tuple[MessageOp, ...] = ("add", "sub", "mul", "div")
_DIVISOR_EPSILON = 1e-12


def _get_output_shape(x: AnyArray, out_size: Int | None) -> Shape:
    row_count = 0 if out_size is None else parse_int(out_size, "out_size")
    return x.shape if is_static(row_count) and row_count <= 0 else (row_count, *x.shape[1:])


def _skip_edges(indexer: Indexer, other_end: Indexer) -> Indexer:
    indices = jnp.where(other_end.compute_in_range_mask(), indexer.indices[0], -1)
    return indexer.with_indices([indices], may_be_out_of_range=True)


def _build_edge_indexers(
    source_shape: Shape, target_shape: Shape, src_index: AnyArray, dst_index: AnyArray
) -> tuple[Indexer, Indexer]:
    """Return the indexers of both ends. The target is out of range wherever the source is."""
    source_ids, target_ids = to_index_vector(src_index, "src_index"), to_index_vector(dst_index, "dst_index")
    check_shape(target_ids, source_ids.shape, "dst_index")
    sources = build_checked_indexer(source_shape, {0: source_ids}, "src_index", allows_negative=False)
    targets = build_checked_indexer(target_shape, {0: target_ids}, "dst_index", allows_negative=False)
    return sources, _skip_edges(targets, sources) if sources.spec.may_be_out_of_range else targets


def _combine_rows(message_op: MessageOp, left: Array, right: Array) -> Array:
    if message_op == "div":
        dtype = get_accumulation_dtype(left.dtype)
        return (left.astype(dtype) / (right.astype(dtype) + _DIVISOR_EPSILON)).astype(left.dtype)
    return {"add": jnp.add, "sub": jnp.subtract, "mul": jnp.multiply}[message_op](left, right)


@functools.cache
def _get_combine_function(message_op: MessageOp | None) -> Combine:
    """It is cached, because it is a static argument of `jit`."""
    return functools.partial(_combine_rows, message_op) if message_op else lambda rows: rows


def _pass_fused_messages(
    message_op: MessageOp | None, reduce_op: ReduceOp, sources: Indexer, targets: Indexer, *arrays: AnyArray
) -> Array:
    """Reduce the messages without storing all of them. `arrays` is `x`, and then `y` if there is a `message_op`."""
    shape, dtype = targets.operand_shape, arrays[0].dtype
    x, *features = (jnp.asarray(array, get_accumulation_dtype(dtype)) for array in arrays)
    ends = mark_skipped_edges(len(x), shape[0], sources.indices[0].ravel(), targets.indices[0].ravel())
    combine = _get_combine_function(message_op)
    if reduce_op == "max" or reduce_op == "min":
        extremes = reduce_edges(reduce_op, combine, shape, ends, x, *features)
        return jnp.where(count_updates(extremes, targets) > 0, extremes, 0).astype(dtype)
    if message_op == "div" or shape[1:] != x.shape[1:]:
        sums = reduce_edges("add", combine, shape, ends, x, *features)
    elif message_op in ("add", "sub"):
        y_targets = dataclasses.replace(targets, operand_shape=(shape[0], *features[0].shape[1:]))
        sums = combine(sum_edges(shape[0], ends, x), reduce_rows(features[0], y_targets, "sum"))
    else:
        sums = sum_edges(shape[0], ends, x, *features)
    if reduce_op == "mean":
        sums /= jnp.maximum(count_updates(sums, targets), 1).astype(sums.dtype)
    return sums.astype(dtype)


def _align_features(x: AnyArray, y: AnyArray) -> tuple[Array, Array, Shape]:
    """Give both arrays one rank of at least 2 and the dtype of `x`. Also return the shape of a message."""
    check_min_rank(x, 1, "x")
    check_min_rank(y, 1, "y")
    row_shape = broadcast_named_shapes(**{"a row of x": x.shape[1:], "a row of y": y.shape[1:]}) or (1,)
    left, right = (jnp.expand_dims(array, range(1, 2 + len(row_shape) - array.ndim)) for array in (x, y))
    return left, cast_same_kind(right, x.dtype, "y"), row_shape


def _compute_messages(message_op: MessageOp, left: Array, right: Array, targets: Indexer) -> Array:
    message_op = parse_choice(message_op, _MESSAGE_OPS, "message_op")
    if message_op == "div" and not jnp.issubdtype(left.dtype, jnp.inexact):
        raise TypeError(f'message_op="div" needs floating-point features, but x is {left.dtype}')
    if message_op == "sub" and left.dtype == bool:
        raise TypeError('message_op="sub" needs numeric features, but x is bool')
    if targets.spec.may_be_out_of_range and message_op in ("mul", "div"):
        # The zero cotangent of a skipped edge, times a NaN or inf, would reach the other factor's gradient.
        is_in_range = targets.compute_in_range_mask()
        left = jnp.where(is_in_range, left, np.zeros((), left.dtype))
        right = jnp.where(is_in_range, right, np.ones((), right.dtype))
    return guard_narrowed_arithmetic(_get_combine_function(message_op), left, right)


@define_operator
def send_u_recv(
    x: Data,
    src_index: Index,
    dst_index: Index,
    reduce_op: ReduceOp = "sum",
    out_size: Int | None = None,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Send row `src_index[k]` of `x` to row `dst_index[k]`, and reduce what each row receives.

    Args:
        x: Node features, one row per node.
        src_index: Source node ID of each edge. An edge with `pj.PAD` at either end is skipped.
        dst_index: Destination node ID of each edge.
        reduce_op: Reduction of the messages to a node. A node that receives none gets 0.
        out_size: Number of rows of the result. If it is None or not positive, that of `x`.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with one row per destination node.

    Raises:
        ValueError: If `reduce_op` is unknown, or the two index arrays differ in length.
        IndexError: If a node ID is negative or too large.

    Examples:
        >>> pj.geometric.send_u_recv([[1], [2], [4]], [0, 1, 2], [1, 2, 1]).tolist()
        [[0], [5], [2]]
    """
    reduce_op = parse_choice(reduce_op, _REDUCE_OPS, "reduce_op")
    check_min_rank(x, 1, "x")
    sources, targets = _build_edge_indexers(x.shape, _get_output_shape(x, out_size), src_index, dst_index)
    if can_fuse_edges(x, targets.operand_shape[0], *targets.indices):
        return _pass_fused_messages(None, reduce_op, sources, targets, x)
    return reduce_rows(apply_gather(x, sources), targets, reduce_op)


@define_operator
def send_ue_recv(
    x: Data,
    y: Data,
    src_index: Index,
    dst_index: Index,
    message_op: MessageOp = "add",
    reduce_op: ReduceOp = "sum",
    out_size: Int | None = None,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Combine row `src_index[k]` of `x` with row `k` of `y`, send that to row `dst_index[k]`, and reduce.

    Args:
        x: Node features, one row per node. A vector counts as a column.
        y: Edge features, one row per edge. Its rows broadcast with those of `x`.
        src_index: Source node ID of each edge. An edge with `pj.PAD` at either end is skipped.
        dst_index: Destination node ID of each edge.
        message_op: Operation on the two rows. "div" adds 1e-12 to the divisor, as Paddle does.
        reduce_op: Reduction of the messages to a node. A node that receives none gets 0.
        out_size: Number of rows of the result. If it is None or not positive, that of `x`.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with one row per destination node, and the dtype of `x`.

    Raises:
        ValueError: If an operation is unknown, the numbers of edges differ, or the rows do not broadcast.
        TypeError: If `message_op` is "div" and `x` holds integers.
        IndexError: If a node ID is negative or too large.

    Examples:
        >>> pj.geometric.send_ue_recv([[1], [2]], [10, 20, 30], [0, 1, 1], [1, 1, 0], "mul").tolist()
        [[60], [50]]
    """
    reduce_op = parse_choice(reduce_op, _REDUCE_OPS, "reduce_op")
    x, y, row_shape = _align_features(x, y)
    sources, targets = _build_edge_indexers(x.shape, _get_output_shape(x, out_size), src_index, dst_index)
    if y.shape[0] != src_index.size:
        raise ValueError(f"y must have one row for each of the {src_index.size} edges, got {y.shape[0]}")
    message_op = parse_choice(message_op, _MESSAGE_OPS, "message_op")
    row_targets = dataclasses.replace(targets, operand_shape=(targets.operand_shape[0], *row_shape))
    if can_fuse_edges(x, targets.operand_shape[0], y, *targets.indices):
        return _pass_fused_messages(message_op, reduce_op, sources, row_targets, x, y)
    messages = _compute_messages(message_op, apply_gather(x, sources), y, targets)
    return reduce_rows(messages, row_targets, reduce_op)


@define_operator
def send_uv(
    x: Data,
    y: Data,
    src_index: Index,
    dst_index: Index,
    message_op: MessageOp = "add",
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Combine row `src_index[k]` of `x` with row `dst_index[k]` of `y`, for each edge `k`.

    Args:
        x: Features of the source nodes, one row per node. A vector counts as a column.
        y: Features of the destination nodes. Its rows broadcast with those of `x`.
        src_index: Source node ID of each edge. An edge with `pj.PAD` at either end gives a row of zeros.
        dst_index: Destination node ID of each edge.
        message_op: Operation on the two rows. "div" adds 1e-12 to the divisor, as Paddle does.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array with one row per edge, and the dtype of `x`.

    Raises:
        ValueError: If `message_op` is unknown, the index arrays differ in length, or the rows do not broadcast.
        TypeError: If `message_op` is "div" and `x` holds integers.
        IndexError: If a node ID is negative or too large.

    Examples:
        >>> pj.geometric.send_uv([[1], [2]], [[10], [20]], [0, 1], [1, 1]).tolist()
        [[21], [22]]
    """
    x, y, _ = _align_features(x, y)
    sources, targets = _build_edge_indexers(x.shape, y.shape, src_index, dst_index)
    if targets.spec.may_be_out_of_range:
        sources = _skip_edges(sources, targets)
    return _compute_messages(message_op, apply_gather(x, sources), apply_gather(y, targets), targets)
