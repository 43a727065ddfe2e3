"""Operators on token IDs, class IDs and sequence lengths."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.core import Tracer

from .._base.dtypes import check_integer_dtype, get_accumulation_dtype, get_index_dtype
from .._base.shapes import check_rank, check_shape, is_static
from .._base.sharding import replicate_axes
from .._base.types import AnyArray, OutSharding, Policy, Size
from .._dispatch.arguments import (
    Int,
    make_missing_capacity_error,
    parse_bool,
    parse_capacity,
    parse_dtype,
    parse_int,
)
from .._dispatch.arrays import Data, Index
from .._dispatch.cache import dispatch_cached
from .._dispatch.operator import define_operator, define_planning_operator
from .._dispatch.registry import DType
from .._dispatch.shortcuts import disable_shortcut
from .._indexing.exact import compute_trimmed
from .._indexing.indices import build_checked_indexer, infer_id_count, normalize_indices
from .._indexing.masks import check_capacity
from .._plans.indexer import Indexer, IndexerSpec
from .._plans.indices import saturate_cast_index, size_to_index
from .._primitives.definition import check_result_shape
from .._primitives.gather import apply_gather
from .._primitives.scatter import apply_scatter
from .._primitives.sort import check_ordered_dtype


@jax.custom_jvp
def _scale_derivative(x: Array, scale: Array) -> Array:
    return x


_scale_derivative.defjvps(lambda tangent, result, x, scale: (tangent * scale).astype(x.dtype), None)


def _compute_inverse_frequencies(indexer: Indexer, dtype: np.dtype) -> Array:
    """Return, for each index, 1 over the number of indices that equal it."""
    table = jnp.zeros(indexer.dimensions.indexed_shape, np.int32)
    indexer = indexer.with_operand(table)
    counts = apply_scatter(table, jnp.ones_like(indexer.indices[0], np.int32), indexer, "add")
    return 1 / jnp.maximum(apply_gather(counts, indexer), 1).astype(get_accumulation_dtype(dtype))


@define_operator
def embedding(
    x: Index,
    weight: Data,
    padding_idx: Int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    sparse: bool = False,
    scale_grad_by_freq: bool = False,
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
) -> Array:
    """Look up the row of `weight` for each ID.

    Args:
        x: Non-negative IDs. `pj.PAD` gives a row of zeros.
        weight: Matrix with one row for each ID.
        padding_idx: An ID that gives a row of zeros and gets no gradient. A negative one counts from the end.
        max_norm: Must be None or 0, because Paddle applies it by modifying `weight` in place.
        norm_type: Applies only with `max_norm`.
        sparse: Has no effect: the gradient has the same values, in a dense array.
        scale_grad_by_freq: Whether to divide the gradient of each row by the number of its occurrences in `x`.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range ID. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.

    Returns:
        An array of shape `(*x.shape, weight.shape[1])`.

    Raises:
        ValueError: If `weight` is not a matrix, `padding_idx` is not one of its rows, or `max_norm` is given.
        IndexError: If an ID is negative or too large.

    Examples:
        >>> pj.embedding([2, 0], [[1, 2], [3, 4], [5, 6]], padding_idx=0).tolist()
        [[5, 6], [0, 0]]
    """
    check_rank(weight, 2, "weight")
    check_integer_dtype(x, "x")
    parse_bool(sparse, "sparse")
    if isinstance(max_norm, Tracer) or max_norm:
        raise ValueError(
            "max_norm modifies weight in place, but arrays are immutable; rescale the rows before the call, with "
            "weight * jnp.minimum(1, max_norm / (jnp.linalg.norm(weight, norm_type, axis=1, keepdims=True) + 1e-7))"
        )
    indexer, row_count = build_checked_indexer(weight.shape, {0: x}, "ID", allows_negative=False), weight.shape[0]
    if padding_idx is not None:
        padding_id = parse_int(padding_idx, "padding_idx")
        if is_static(padding_id, row_count) and not -row_count <= padding_id < row_count:
            raise ValueError(f"padding_idx is {padding_id}, but weight has {row_count} rows")
        is_padding = indexer.indices[0] == size_to_index(padding_id + row_count if padding_id < 0 else padding_id)
        indexer = indexer.with_indices([jnp.where(is_padding, -1, indexer.indices[0])], may_be_out_of_range=True)
    rows = apply_gather(weight, indexer)
    if parse_bool(scale_grad_by_freq, "scale_grad_by_freq") and jnp.issubdtype(weight.dtype, jnp.inexact):
        return _scale_derivative(rows, _compute_inverse_frequencies(indexer, weight.dtype))
    return rows


def _make_last_axis_iota(x: AnyArray, size: Size) -> Array:
    check_result_shape((*x.shape, size))
    return lax.iota(get_index_dtype(size), size)


def _encode_one_hot(class_count: Size, ids: AnyArray) -> Array:
    classes = _make_last_axis_iota(ids, class_count)
    indices = normalize_indices(ids, class_count, "class ID", "the class axis", allows_negative=False).indices
    return (classes == indices[..., None]).astype(np.float32)


@define_planning_operator
def one_hot(x: Index, num_classes: Int = -1, name: str | None = None, *, out_of_range: Policy | None = None) -> Array:
    """Encode each class ID as a vector that is 1 at that index and 0 elsewhere.

    Args:
        x: Non-negative class IDs. `pj.PAD` gives a vector of zeros.
        num_classes: Length of the vectors. Required if `x` is traced; -1 is the largest ID plus 1.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range ID. The default is the `pj.out_of_range` setting.

    Returns:
        A float32 array of shape `(*x.shape, num_classes)`.

    Raises:
        TypeError: If `x` is traced and `num_classes` is -1.
        IndexError: If an ID is negative or not below `num_classes`.

    Examples:
        >>> pj.one_hot([2, pj.PAD], 3).tolist()
        [[0.0, 0.0, 1.0], [0.0, 0.0, 0.0]]
    """
    check_integer_dtype(x, "x")
    if parse_int(num_classes, "num_classes") == -1:
        num_classes = infer_id_count(x, "x", "class ID", "num_classes")
    return dispatch_cached(_encode_one_hot, parse_capacity(num_classes, "num_classes"), x)


def _make_sequence_mask(plan: tuple[Size, np.dtype, bool], lengths: AnyArray) -> Array:
    maxlen, dtype, is_checked = plan
    if jnp.issubdtype(lengths.dtype, jnp.floating):  # The cast saturates, and turns NaN into 0.
        lengths = jnp.ceil(lax.stop_gradient(lengths)).astype(get_index_dtype(maxlen))
    lengths = saturate_cast_index(lengths, maxlen)
    if is_checked:
        check_capacity(lengths, maxlen, None, "maxlen")
    return (_make_last_axis_iota(lengths, maxlen) < lengths[..., None]).astype(dtype)


@define_planning_operator
def sequence_mask(
    x: Index,
    maxlen: Int | None = None,
    dtype: DType = "int64",
    name: str | None = None,
    *,
    out_of_range: Policy | None = None,
) -> Array:
    """Turn each length into a vector that is 1 at the indices below it and 0 elsewhere.

    Args:
        x: Sequence lengths, as integers or floats.
        maxlen: Length of the vectors. Required if `x` is traced; None or -1 is the largest length.
        dtype: Dtype of the result.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of a length above `maxlen`; "drop" truncates. The default is the `pj.out_of_range` setting.

    Returns:
        An array of shape `(*x.shape, maxlen)`.

    Raises:
        TypeError: If `x` is traced and `maxlen` is missing.
        IndexError: If a length exceeds `maxlen`.

    Examples:
        >>> pj.sequence_mask([1, 3]).tolist()
        [[1, 0, 0], [1, 1, 1]]
    """
    check_ordered_dtype(x, "x")
    result_dtype = jax.dtypes.canonicalize_dtype(parse_dtype(dtype))

    def make_mask(length: Size, is_checked: bool = False) -> Array:
        return dispatch_cached(_make_sequence_mask, (length, result_dtype, is_checked), x)

    if maxlen is not None and parse_int(maxlen, "maxlen") != -1:
        return make_mask(parse_capacity(maxlen, "maxlen"), is_checked=True)
    if isinstance(x, Tracer):
        raise make_missing_capacity_error("x", "pass maxlen=")
    disable_shortcut()
    largest = np.asarray(x).max(initial=0).item()
    if not math.isfinite(largest):
        raise ValueError(f"x holds the length {largest}; pass finite lengths, or maxlen=")
    return compute_trimmed(make_mask, parse_capacity(int(largest), "the largest length"), x.ndim, x)


def _trace_beams(parents: Array) -> Array:
    """Return the beam of each final beam's ancestor at each step. An invalid parent stands for all earlier steps."""
    shape, beam_count = parents.shape[1:], parents.shape[2]

    def follow_parents(beams: Array, step_parents: Array) -> tuple[Array, Array]:
        indexer = Indexer(shape, IndexerSpec((1,), True), [saturate_cast_index(beams, beam_count)])
        return jnp.where(indexer.compute_in_range_mask(), apply_gather(step_parents, indexer), beams), beams

    parents = replicate_axes(parents, [0, 2])
    if parents.dtype.itemsize < 4:
        parents = parents.astype(np.int32)
    last_beams = jnp.zeros_like(parents.sum(0, parents.dtype)) + lax.iota(parents.dtype, beam_count)
    return lax.scan(follow_parents, last_beams, parents[::-1])[1][::-1]  # jax2onnx has no reverse scan.


@define_operator
def gather_tree(ids: Data, parents: Index, *, out_of_range: Policy | None = None, name: str | None = None) -> Array:
    """Reconstruct the sequences of a beam search, by following the parents back from the last step.

    Args:
        ids: The token that each beam chose at each step, of shape `(steps, samples, beams)`.
        parents: The beam of the previous step that each beam continues, of the same shape.
        out_of_range: Effect of an out-of-range parent. The default is the `pj.out_of_range` setting.
        name: Label for profiles and bounds errors.

    Returns:
        The tokens of each final beam, with the shape and dtype of `ids`. The steps before a `pj.PAD` parent hold 0.

    Raises:
        ValueError: If the arrays do not have one shape of 3 dimensions.
        IndexError: If a parent that is followed is negative or too large.

    Examples:
        >>> pj.gather_tree([[[1, 2]], [[3, 4]]], [[[0, 0]], [[1, 0]]]).tolist()
        [[[2, 1]], [[3, 4]]]
    """
    check_rank(ids, 3, "ids")
    check_shape(parents, ids.shape, "parents")
    check_integer_dtype(parents, "parents")
    beams = normalize_indices(
        _trace_beams(jnp.asarray(parents)), ids.shape[2], "parent", "axis 2", allows_negative=False
    )
    return apply_gather(ids, Indexer(ids.shape, IndexerSpec((2,), beams.may_be_out_of_range), [beams.indices]))
