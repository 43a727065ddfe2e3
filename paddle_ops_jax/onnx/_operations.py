"""Array operations on `Tensor` that the rules of several families share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import onnx_ir as ir
from jax.core import max_dim

from .._base.shapes import is_static, replace_axis
from .._base.types import Shape, Size
from ._builder import get_constant, get_shape
from ._dtypes import is_floating
from ._sizes import add_shape_vector, add_size_vector
from ._tensor import (
    Operand,
    Tensor,
    add_elementwise_node,
    add_tensor,
    apply_elementwise,
    get_broadcast_shape,
    get_layout_shape,
    make_constant,
)

INT64_MAX = 2**63 - 1


class DimSlice(NamedTuple):
    """The bounds of ONNX's `Slice` on one dimension, and the size that results."""

    start: Size | ir.Value
    stop: Size | ir.Value
    size: Size
    step: int = 1


def is_nan(x: Tensor) -> Tensor:
    return ~x.equals(x)


def _is_scalar_without_negative_zero(x: Tensor) -> bool:
    return not x.stored_dims and x.scalar is not None and not (x.scalar == 0 and math.copysign(1, x.scalar) < 0)


def select(condition: Tensor, on_true: Operand, on_false: Operand) -> Tensor:
    """Return `where(condition, on_true, on_false)`. At least one branch is a `Tensor`."""
    like = next(branch for branch in (on_true, on_false) if isinstance(branch, Tensor))
    a, b = like.make_like(on_true), like.make_like(on_false)
    if condition.scalar is not None:
        return (a if condition.scalar else b).broadcast_to(get_broadcast_shape(condition, a, b))
    # onnxruntime's `Where` turns -0.0 into 0.0, except in the second branch when the first is a scalar.
    if is_floating(a.dtype) and not _is_scalar_without_negative_zero(a):
        if _is_scalar_without_negative_zero(b):
            return select(~condition, b, a)
        return select(condition, 1, b) * select(~condition, 1, a)
    elif not is_floating(a.dtype) and (operands := condition.get_operands("Xor")) and operands[1].scalar:
        return select(operands[0], b, a)
    a, b = a.widen("Where"), b.widen("Where")
    return add_elementwise_node("Where", [condition, a, b], a.dtype).astype(like.dtype)


def maximum(a: Tensor, b: Operand) -> Tensor:
    return _select_extremum("Max", a, a.make_like(b))


def minimum(a: Tensor, b: Operand) -> Tensor:
    return _select_extremum("Min", a, a.make_like(b))


def _select_extremum(op_type: str, a: Tensor, b: Tensor) -> Tensor:
    if not is_floating(a.dtype):  # Opset 11 defines `Max` and `Min` for floats only.
        return select(a > b if op_type == "Max" else a < b, a, b)
    for operand, other in ((a, b), (b, a)):
        if other.scalar == (-np.inf if op_type == "Max" else np.inf):
            return operand.broadcast_to(get_broadcast_shape(a, b))
    return apply_elementwise(op_type, a, b)


def reshape(x: Tensor, shape: Sequence[Size]) -> Tensor:
    builder, shape = x.builder, tuple(shape)
    source_dims, target_dims = ([dim for dim, size in enumerate(sizes) if size != 1] for sizes in (x.shape, shape))
    if not x.stored_dims or [x.shape[dim] for dim in source_dims] == [shape[dim] for dim in target_dims]:
        return x.view(shape, dict(zip(source_dims, target_dims)))
    if 0 in shape:
        return x.make_like(0).broadcast_to(shape)
    value = x.value if x.stored_dims == source_dims else x.materialize(source_dims)
    if (constant := get_constant(value)) is not None:
        return make_constant(builder, constant.reshape(shape), x.dtype)
    # In the target shape, -1 is the inferred size and, without `allowzero`, 0 is the operand's size on that axis.
    symbolic_dims = [dim for dim, size in enumerate(shape) if not is_static(size)]
    if len(symbolic_dims) <= 1 or all(get_shape(value)[dim : dim + 1] == (shape[dim],) for dim in symbolic_dims):
        placeholder = -1 if len(symbolic_dims) == 1 else 0
        target = builder.add_constant([size if is_static(size) else placeholder for size in shape])
        return add_tensor("Reshape", [value, target], x, shape)
    builder.require_opset(14, f"a reshape to {shape}, in which a symbolic size may be 0,")
    return add_tensor("Reshape", [value, add_shape_vector(builder, shape)], x, shape, allowzero=1)


def merge_dims(x: Tensor, groups: Sequence[Sequence[int]]) -> Tensor:
    """Return `x` with one dimension for each group of its dimensions."""
    sizes = [math.prod(x.shape[dim] for dim in group) for group in groups]
    return reshape(x.transpose([dim for group in groups for dim in group]), sizes)


def split_dims(x: Tensor, groups: Sequence[Sequence[int]], shape: Shape) -> Tensor:
    """Invert `merge_dims` for an array of `shape`."""
    order = [dim for group in groups for dim in group]
    return reshape(x, [shape[dim] for dim in order]).view(shape, order)


def slice_dims(x: Tensor, slices: dict[int, DimSlice]) -> Tensor:
    shape = tuple(slices[dim].size if dim in slices else size for dim, size in enumerate(x.shape))
    stored = {x.layout.index(dim): bounds for dim, bounds in slices.items() if dim in x.layout}
    if not stored:
        return x.broadcast_to(shape)
    starts, stops, _, steps = zip(*stored.values())
    bounds = [add_size_vector(x.builder, entries) for entries in (starts, stops, list(stored), steps)]
    return add_tensor("Slice", [x.value, *bounds], x, shape, x.layout)


def slice_dim(x: Tensor, dim: int, start: Size, size: Size) -> Tensor:
    """Return `size` elements from `start`. An operand of `concatenate` is returned without a node."""
    if start == 0 and size == x.shape[dim]:
        return x
    for offset, section in x.value.meta.get("sections", {}).get((x.layout, x.shape, dim), ()):
        if offset == start and section.shape[dim] == size:
            return section
    return slice_dims(x, {dim: DimSlice(start, start + size, size)})


def reverse_dims(x: Tensor, dims: Sequence[int]) -> Tensor:
    return slice_dims(x, {dim: DimSlice(-1, -INT64_MAX, x.shape[dim], -1) for dim in dims})


def concatenate(sections: Sequence[Tensor], dim: int) -> Tensor:
    sections = [section for section in sections if section.shape[dim] != 0] or sections[:1]
    if len(sections) == 1:
        return sections[0]
    offsets, size = [], 0
    for section in sections:
        offsets.append(size)
        size += section.shape[dim]
    leader = max(sections, key=lambda section: len(section.stored_dims))
    layout = leader.choose_layout({dim}.union(*(section.stored_dims for section in sections)))
    values = [section.materialize(layout) for section in sections]
    result = add_tensor("Concat", values, leader, replace_axis(leader.shape, dim, size), layout, axis=layout.index(dim))
    if get_constant(result.value) is None:
        # JAX concatenates the index arrays of a gather or a scatter, whose rules need them separately.
        result.value.meta.setdefault("sections", {})[result.layout, result.shape, dim] = list(zip(offsets, sections))
    return result


def pad_dims(x: Tensor, pad_widths: dict[int, tuple[Size, Size]], value: Operand) -> Tensor:
    """Add `value` before and after the given dimensions. A negative width removes elements."""
    growth = {dim: (max_dim(low, 0), max_dim(high, 0)) for dim, (low, high) in pad_widths.items()}
    result = x
    if any(widths != (0, 0) for widths in growth.values()):
        wide = x.widen("Pad")
        shape = tuple(size + sum(growth.get(dim, ())) for dim, size in enumerate(x.shape))
        layout = wide.choose_layout(dim for dim, widths in growth.items() if widths != (0, 0))
        pads = [growth[dim][side] if dim in growth else 0 for side in (0, 1) for dim in layout]
        fill_value = x.make_like(value).widen("Pad").materialize()
        inputs = [wide.materialize(layout), add_size_vector(x.builder, pads), fill_value]
        result = add_tensor("Pad", inputs, wide, shape, layout).astype(x.dtype)
    for dim, (low, high) in pad_widths.items():
        result = slice_dim(result, dim, growth[dim][0] - low, x.shape[dim] + low + high)
    return result


def dilate_dim(x: Tensor, dim: int, gap: int, value: Operand) -> Tensor:
    """Insert `gap` copies of `value` between neighbouring elements on `dim`."""
    size = x.shape[dim]
    if gap == 0 or size in (0, 1):
        return x
    padded = pad_dims(reshape(x, (*x.shape[: dim + 1], 1, *x.shape[dim + 1 :])), {dim + 1: (0, gap)}, value)
    merged = reshape(padded, replace_axis(x.shape, dim, size * (gap + 1)))
    return slice_dims(merged, {dim: DimSlice(0, -gap, size * (gap + 1) - gap)})


def apply_reduction(op_type: str, x: Tensor, dims: Sequence[int]) -> Tensor:
    """Apply an ONNX reduction. The result keeps `dims`, with size 1."""
    shape = tuple(1 if dim in dims else size for dim, size in enumerate(x.shape))
    wide = x.widen(op_type)
    layout = wide.choose_layout(dim for dim in dims if x.shape[dim] != 1 or op_type == "ReduceL1")
    axes = [axis for axis, dim in enumerate(layout) if dim in dims]
    if not axes:
        return x
    value = x.builder.add_axes_node(op_type, wide.materialize(layout), axes, get_layout_shape(shape, layout))
    return Tensor(x.builder, value, shape, layout).astype(x.dtype)


def reduce_any(mask: Tensor, dims: Sequence[int]) -> Tensor:
    return apply_reduction("ReduceMax", mask.astype(np.int32), dims) > 0


def contains_nan(x: Tensor, dims: Sequence[int]) -> Tensor:
    """Test for NaN along `dims` in one pass: a sum of magnitudes is NaN only if a term is."""
    return is_nan(apply_reduction("ReduceL1", x.widen("ReduceL1"), dims))


def gather_along_dim(x: Tensor, indices: Tensor, dim: int) -> Tensor:
    """Return `take_along_axis(x, indices, dim)`, for indices that are in range."""
    layout = x.choose_layout({dim, *indices.stored_dims})
    inputs = [x.materialize(layout), indices.materialize(layout)]
    return add_tensor("GatherElements", inputs, x, indices.shape, layout, axis=layout.index(dim))
