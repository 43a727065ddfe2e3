"""Index arrays, checked and turned into indexers."""

from collections.abc import Mapping
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.core import Tracer, max_dim, min_dim

from .._base.dtypes import check_indexable, check_integer_dtype
from .._base.host import should_stay_on_device, to_host
from .._base.shapes import check_min_rank, is_static, replace_axis
from .._base.sharding import replicate_axes
from .._base.tracing import exporting, get_array_namespace
from .._base.types import AnyArray, Shape, Size
from .._bounds.checks import BoundsCheck, record_check
from .._bounds.messages import add_call_context, format_range_error
from .._bounds.policy import checkifying, get_policy
from .._dispatch.arguments import canonicalize_axis, make_missing_capacity_error, parse_capacity, parse_int
from .._dispatch.shortcuts import disable_shortcut
from .._plans.indexer import Indexer, IndexerSpec, build_indexer
from .._plans.indices import PAD, is_padding, saturate_cast_index, size_to_index
from .._primitives.definition import PrimitiveOp


class IndexRange(NamedTuple):
    size: Size
    allows_negative: bool

    @property
    def low(self) -> Size:
        return -self.size if self.allows_negative else 0

    def wrap(self, index: AnyArray) -> AnyArray:
        """Cast `index` to the index dtype, and count negative entries from the end if they are allowed."""
        narrowed, length = saturate_cast_index(index, self.size), size_to_index(self.size)
        xp = get_array_namespace(narrowed, length)
        return xp.where(narrowed < 0, narrowed + length, narrowed) if self.allows_negative else narrowed

    def format_error(self, parameter: str, target: str) -> str:
        return format_range_error(f"{parameter} {{}}", f"{target}, which has size {self.size}", self.low, self.size - 1)

    def excludes(self, index: AnyArray) -> AnyArray:
        narrowed = saturate_cast_index(index, self.size)
        return (narrowed < size_to_index(self.low)) | (narrowed >= size_to_index(self.size))


class NormalizedIndices(NamedTuple):
    indices: AnyArray
    may_be_out_of_range: bool
    """Whether an index may lie outside `range(size)`, where it is skipped."""


def _select_extreme_index(valid: IndexRange, index: Array) -> Array:
    """Return the minimum of `index` if that is too low, else the maximum. `PAD` does not count.

    One reduction with two results is a single vectorised pass on CPU, and three times as fast as `any`.
    """
    zero = np.zeros((), index.dtype)
    low, high = lax.reduce(
        [index, jnp.where(is_padding(index, valid.size), zero, index)],
        [zero, np.array(jnp.iinfo(index.dtype).min, index.dtype)],
        lambda a, b: [lax.min(a[0], b[0]), lax.max(a[1], b[1])],
        range(index.ndim),
    )
    return jnp.where(saturate_cast_index(low, valid.size) < size_to_index(valid.low), low, high)


extreme_index_op = PrimitiveOp[IndexRange, Array]("extreme_index", _select_extreme_index, sharding_rule=lambda *_: [])


def check_indices(index: AnyArray, valid: IndexRange, parameter: str, target: str) -> None:
    """Record a check that each entry of `index` is in range or is `PAD`."""
    if get_policy() != "raise" or index.size == 0:
        return
    # On an empty axis even 0 is out of range, so the extremes cannot stand in for padding.
    if isinstance(index, Tracer) and index.ndim > 0 and is_static(valid.size) and valid.size > 0:
        index = extreme_index_op(valid, (), [index])
    message = valid.format_error(parameter, target)
    record_check(BoundsCheck(valid.excludes(index) & ~is_padding(index, valid.size), message, [index]))


class IndexNormalization(NamedTuple):
    valid: IndexRange
    message: str | None
    """The error for an out-of-range index, or None if the indices are unchecked."""


normalize_indices_op = PrimitiveOp[IndexNormalization, Array](
    "normalize_indices", lambda plan, index: plan.valid.wrap(index)
)
"""For exporters, which share one range mask between the check and the gather, and need no wrapping without a check."""


def normalize_indices(
    index: AnyArray, size: Size, parameter: str, target: str, allows_negative: bool = True
) -> NormalizedIndices:
    """Check `index` against an axis of this size, and cast it to the index dtype.

    A negative index counts from the end if `allows_negative`. Otherwise it is out of range, as a negative ID is.
    """
    check_integer_dtype(index, parameter)
    check_indexable(size, f"the size of {target}")
    index, valid = to_host(index), IndexRange(size, allows_negative)
    if exporting.value and isinstance(index, Tracer) and get_policy() != "drop" and not checkifying.value:
        is_checked = get_policy() == "raise"
        message = add_call_context(valid.format_error(parameter, target)) if is_checked else None
        return NormalizedIndices(normalize_indices_op(IndexNormalization(valid, message), (), [index]), is_checked)
    normalized = valid.wrap(index)
    if get_policy() == "unchecked" or (get_array_namespace(normalized) is np and not valid.excludes(index).any()):
        return NormalizedIndices(normalized, False)
    # On `index` and not `normalized`: XLA would then store that, instead of computing it inside the gather.
    check_indices(index, valid, parameter, target)
    return NormalizedIndices(normalized, True)


def infer_id_count(ids: AnyArray, parameter: str, id_name: str, capacity_parameter: str) -> int:
    """Return the largest of the concrete `ids` plus 1. `PAD` does not count."""
    check_integer_dtype(ids, parameter)
    if isinstance(ids, Tracer):
        raise make_missing_capacity_error(parameter, f"pass {capacity_parameter}=")
    if ids.size == 0:
        return 0
    disable_shortcut()
    ids = ids if should_stay_on_device(ids) else np.asarray(ids)
    smallest, largest = int(ids.min()), int(ids.max())
    if largest >= PAD:
        largest = int(get_array_namespace(ids).where(ids == PAD, ids.min(), ids).max())
    count = parse_capacity(0 if largest == PAD else max(largest + 1, 0), f"the largest {id_name} plus 1")
    # Checked here, because the caller may round the count up, and that would appear in the message.
    if smallest < 0:
        check_indices(ids, IndexRange(count, allows_negative=False), id_name, "axis 0")
    return count


def build_checked_indexer(
    shape: Shape, indices: Mapping[int, AnyArray], parameter: str = "index", allows_negative: bool = True
) -> Indexer:
    """Build the indexer of one user's index array per indexed axis."""
    normalized = {
        axis: normalize_indices(index, shape[axis], parameter, f"axis {axis}", allows_negative)
        for axis, index in indices.items()
    }
    may_be_out_of_range = any(entry.may_be_out_of_range for entry in normalized.values())
    return build_indexer(shape, {axis: entry.indices for axis, entry in normalized.items()}, may_be_out_of_range)


def build_along_axis_indexer(shape: Shape, index: AnyArray, axis: int, parameter: str) -> Indexer:
    """Build the indexer of an `index` that has the operand's rank and indexes one axis."""
    indices, may_be_out_of_range = normalize_indices(index, shape[axis], parameter, f"axis {axis}")
    return Indexer(shape, IndexerSpec((axis,), may_be_out_of_range), [indices])


def build_nd_indexer(shape: Shape, index: AnyArray) -> Indexer:
    """Build the indexer of an `index` whose last axis holds coordinates. Reshape the operand to its `operand_shape`."""
    check_min_rank(index, 1, "index")
    check_integer_dtype(index, "index")
    depth = index.shape[-1]
    if not is_static(depth) or depth > len(shape):
        raise ValueError(f"the last axis of index must have at most {len(shape)} coordinates, got shape {index.shape}")
    if depth == 0:  # No coordinates select the whole operand.
        return build_indexer((1, *shape), {0: jnp.zeros(index.shape[:-1], np.int32)}, may_be_out_of_range=False)
    index = replicate_axes(to_host(index), [index.ndim - 1])
    return build_checked_indexer(shape, dict(enumerate(get_array_namespace(index).unstack(index, axis=-1))))


def build_diagonal_indexer(shape: Shape, offset: object, **axes: object) -> Indexer:
    """`axes` holds the two axes, under the operator's parameter names."""
    first, second = (canonicalize_axis(axis, len(shape), parameter) for parameter, axis in axes.items())
    if first == second:
        raise ValueError(f"{' and '.join(axes)} must differ, but both are axis {first}")
    distance = parse_int(offset, "offset")
    starts = {first: max(-distance, 0), second: max(distance, 0)}
    length = max_dim(min_dim(*(shape[axis] - start for axis, start in starts.items())), 0)
    iota = lax.iota(np.int32, length)
    indices = {axis: iota + saturate_cast_index(start, shape[axis]) for axis, start in starts.items()}
    return build_indexer(shape, indices, may_be_out_of_range=False, is_unique=True)


def squeeze_index_column(index: AnyArray, parameter: str = "index") -> AnyArray:
    """Return an index of rank 0 or 1. Paddle accepts a column for a vector."""
    if index.ndim > 1 and index.shape[1:] != (1,):
        raise ValueError(
            f"{parameter} must have shape (), (n,) or (n, 1), got {index.shape}; "
            "getitem, setitem, take_along_axis and put_along_axis take indices of any rank"
        )
    return index.reshape(index.shape[:1]) if index.ndim > 1 else index


def to_index_vector(index: AnyArray, parameter: str = "index") -> AnyArray:
    return squeeze_index_column(index, parameter).reshape(index.size)


def get_prefix_shape(shape: Shape, index_shape: Shape, axis: int, parameter: str) -> Shape:
    """Return the leading part of the operand that an index along `axis` covers when it is not broadcast."""
    prefix_shape = replace_axis(index_shape, axis, shape[axis])
    if any(size != limit and size > limit for size, limit in zip(prefix_shape, shape)):
        raise ValueError(f"{parameter} must fit in {shape} apart from axis {axis}, got shape {index_shape}")
    return prefix_shape
