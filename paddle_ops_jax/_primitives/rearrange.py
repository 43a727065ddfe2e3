"""The split, concat, roll, repeat, unfold and pad operations."""

from collections.abc import Sequence

from jax import Array

from .._base.shapes import sum_to_shape
from .._base.sharding import MeshAxes, get_mesh_axes
from .._lowerings.portable.padding import lower_pad_constant, lower_pad_edges, transpose_pad_edges
from .._lowerings.portable.rearrange import (
    lower_concat,
    lower_repeat,
    lower_roll,
    lower_split,
    lower_static_rolls,
    lower_unfold,
    transpose_repeat,
    transpose_unfold,
)
from .._plans.indices import size_to_index
from .._plans.slices import make_block_spec
from .._plans.specs import PadSpec, RepeatSpec, RollSpec, SplitSpec, UnfoldSpec
from .autodiff import Residuals
from .definition import PrimitiveOp
from .slices import transpose_update_slice


def _concat_sharding_rule(spec: SplitSpec, sections: Sequence[Array], indices: Sequence[Array]) -> MeshAxes:
    return [next(filter(None, entries), None) for entries in zip(*map(get_mesh_axes, sections))]


split_op = PrimitiveOp[SplitSpec, list[Array]](
    "split", lower_split, lambda spec, cotangents, residuals: [lower_concat(spec, *cotangents)]
)
concat_op = PrimitiveOp[SplitSpec, Array](
    "concat",
    lower_concat,
    lambda spec, cotangent, residuals: lower_split(spec, cotangent),
    sharding_rule=_concat_sharding_rule,
)


def _roll_vjp_rule(spec: RollSpec, cotangent: Array, residuals: Residuals) -> list[Array]:
    size = cotangent.shape[spec.axis]
    if spec.shift is None:
        return [lower_roll(spec, cotangent, size_to_index(size) - residuals.indices[0])]
    return [lower_roll(spec.invert(cotangent.shape), cotangent)]


roll_op = PrimitiveOp[RollSpec, Array]("roll", lower_roll, _roll_vjp_rule)
static_rolls_op = PrimitiveOp[tuple[RollSpec, ...], Array](
    "static_rolls",
    lower_static_rolls,
    lambda specs, cotangent, residuals: [
        lower_static_rolls(tuple(s.invert(cotangent.shape) for s in specs), cotangent)
    ],
)
repeat_op = PrimitiveOp[RepeatSpec, Array](
    "repeat", lower_repeat, lambda spec, cotangent, saved: [transpose_repeat(spec, cotangent, saved.operand_shapes[0])]
)
unfold_op = PrimitiveOp[UnfoldSpec, Array](
    "unfold", lower_unfold, lambda spec, cotangent, saved: [transpose_unfold(spec, cotangent, saved.operand_shapes[0])]
)


def _pad_constant_vjp_rule(spec: PadSpec, cotangent: Array, residuals: Residuals) -> list[Array]:
    """The rule of `lax.pad` subtracts one sum from another, and so loses the value's gradient to rounding."""
    interior = make_block_spec(residuals.operand_shapes[0], {axis: before for axis, before, _ in spec.widths})
    padding_cotangent, operand_cotangent = transpose_update_slice(interior, cotangent)
    return [operand_cotangent, sum_to_shape(padding_cotangent, (1,) * cotangent.ndim).reshape(())]


pad_constant_op = PrimitiveOp[PadSpec, Array]("pad_constant", lower_pad_constant, _pad_constant_vjp_rule)
pad_edges_op = PrimitiveOp[PadSpec, Array](
    "pad_edges",
    lower_pad_edges,
    lambda spec, cotangent, saved: [transpose_pad_edges(spec, cotangent, saved.operand_shapes[0])],
)
