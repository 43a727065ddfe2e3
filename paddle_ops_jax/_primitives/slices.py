"""The slice and update-slice operations."""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from .._base.dtypes import cast_value
from .._base.shapes import align_rank, sum_to_shape
from .._base.types import AnyArray, Shape
from .._lowerings.portable.slices import lower_slice, lower_update_slice, transpose_slice
from .._plans.slices import SliceIndexer, SlicePlan, SliceSpec, build_slice_indexer, make_block_spec
from .autodiff import Residuals
from .definition import PrimitiveOp
from .gather import apply_gather
from .scatter import apply_scatter


def _slice_vjp_rule(spec: SliceSpec, cotangent: Array, residuals: Residuals) -> list[Array]:
    return [transpose_slice(spec, cotangent, residuals.operand_shapes[0], *residuals.indices)]


def transpose_update_slice(spec: SliceSpec, cotangent: Array, *dynamic_starts: Array) -> tuple[Array, Array]:
    """Return `cotangent` with the slice set to zero, and the slice."""
    zero = jnp.zeros((1,) * cotangent.ndim, cotangent.dtype)
    return lower_update_slice(spec, cotangent, zero, *dynamic_starts), lower_slice(spec, cotangent, *dynamic_starts)


def _update_slice_vjp_rule(spec: SliceSpec, cotangent: Array, residuals: Residuals) -> list[Array]:
    operand_cotangent, value_cotangent = transpose_update_slice(spec, cotangent, *residuals.indices)
    return [operand_cotangent, sum_to_shape(value_cotangent, residuals.operand_shapes[1])]


slice_op = PrimitiveOp[SliceSpec, Array]("slice", lower_slice, _slice_vjp_rule)
update_slice_op = PrimitiveOp[SliceSpec, Array]("update_slice", lower_update_slice, _update_slice_vjp_rule)


def _build_masked_indexer(plan: SlicePlan, x: AnyArray, vectors: Sequence[AnyArray]) -> SliceIndexer:
    return build_slice_indexer(x.shape, dict(zip(plan.masked_axes, vectors)), may_be_out_of_range=True)


def apply_slice(plan: SlicePlan, x: AnyArray, *arrays: AnyArray) -> Array:
    """`plan` and `arrays` are the fields of a `SliceArguments`."""
    if plan.masked_axes:
        slice_indexer = _build_masked_indexer(plan, x, arrays)
        sliced = slice_indexer.to_slice_layout(apply_gather(x, slice_indexer.indexer))
    else:
        sliced = slice_op(plan.spec, [x], arrays)
    return lax.expand_dims(lax.squeeze(sliced, plan.squeezed_axes), plan.new_dims)


def apply_update_slice(plan: SlicePlan, x: AnyArray, value: ArrayLike, *arrays: AnyArray) -> Array:
    """Cast `value` to the dtype of `x`, and broadcast it to the slice."""
    aligned = align_rank(cast_value(value, x.dtype), plan.result_shape, "the value")
    aligned = lax.expand_dims(lax.squeeze(aligned, plan.new_dims), plan.squeezed_axes)
    if not plan.masked_axes:
        return update_slice_op(plan.spec, [x, aligned], arrays)
    slice_indexer = _build_masked_indexer(plan, x, arrays)
    return apply_scatter(x, slice_indexer.to_gather_layout(aligned), slice_indexer.indexer)


def slice_prefix[T: AnyArray](x: T, shape: Shape) -> T | Array:
    """Return the leading `shape[k]` elements of each axis `k`."""
    return x if x.shape == shape else slice_op(make_block_spec(shape), [x])


def update_prefix(x: AnyArray, prefix: Array) -> Array:
    return prefix if x.shape == prefix.shape else update_slice_op(make_block_spec(prefix.shape), [x, prefix])
