"""Decodes the dimension numbers of `gather` and `scatter` into one index array for each operand axis."""

import dataclasses
from collections.abc import Sequence
from typing import Literal

import numpy as np
from jax.lax import GatherDimensionNumbers, GatherScatterMode

from ..._base.shapes import is_static
from ..._base.types import Shape, Size
from .._builder import GraphBuilder
from .._operations import maximum, minimum, select, slice_dim
from .._tensor import Tensor, make_constant, make_iota

type IndexSource = Literal["given", "padding_mask"]
"""For unchecked indices, the user's array, since ONNX operators count negative entries from the end themselves. For
checked ones, the mask of the entries that were `PAD`. Those are -1, and all others are in range."""


@dataclasses.dataclass
class IndexMap:
    """For each element of an array of `shape`, which is a gather's result or a scatter's updates, its operand index."""

    operand_shape: Shape
    shape: Shape
    is_valid: Tensor
    """False where the slice is out of range, and must be filled or dropped."""
    indices: dict[int, Tensor] = dataclasses.field(default_factory=dict)
    """Indices by operand axis. Each has `shape`."""
    offset_dims: dict[int, int] = dataclasses.field(default_factory=dict)
    """The dimension of `shape` for each operand axis that is taken in full."""
    batching_dims: dict[int, int] = dataclasses.field(default_factory=dict)
    """The same, for axes along which `indices` vary."""

    @property
    def index_dims(self) -> list[int]:
        return [dim for dim in range(len(self.shape)) if dim not in self.offset_dims.values()]

    def drop_offset_dims(self, x: Tensor) -> Tensor:
        """Reduce the rank of an array that is constant along the offset dimensions."""
        dims = self.index_dims
        return x.view(tuple(self.shape[dim] for dim in dims), {dim: k for k, dim in enumerate(dims)})

    def ravel_indices(self) -> tuple[list[int], Tensor]:
        """Return the indexed and batching axes, and the indices into the axis that merges them."""
        builder = self.is_valid.builder
        indices = self.indices | {axis: make_iota(builder, self.shape, dim) for axis, dim in self.batching_dims.items()}
        axes = sorted(indices)
        flat = indices[axes[0]]
        for axis in axes[1:]:
            flat = flat.astype(np.int64) * self.operand_shape[axis] + indices[axis].astype(np.int64)
        return axes, flat.broadcast_to(self.shape)


def to_index_dtype(indices: Tensor, size: Size) -> Tensor:
    """Convert to int32 or int64, the dtypes of ONNX indices. A value out of range stays out of range."""
    if indices.dtype == np.uint64:
        indices = minimum(indices, 2**63 - 1)
    is_narrow = np.can_cast(indices.dtype, np.int32) and not (is_static(size) and size >= 2**31)
    return indices.astype(np.int32 if is_narrow else np.int64)


def clip_start_index(start: Tensor, size: Size, slice_size: Size) -> Tensor:
    return maximum(minimum(to_index_dtype(start, size), size - slice_size), 0)


def is_in_range(indices: Tensor, size: Size) -> Tensor:
    is_padding = get_index_source(indices, "padding_mask", size)
    return ~(is_padding or (indices < 0) | (indices > size - 1))


def mask_indices(indices: Tensor, is_valid: Tensor, size: Size) -> Tensor:
    """Return indices for an ONNX operator, with -1 where `is_valid` is false."""
    if is_valid.scalar:
        return get_index_source(indices, "given", size) or indices
    is_padding = get_index_source(indices, "padding_mask", size)
    return indices if is_padding and is_padding.is_same(~is_valid) else select(is_valid, indices, -1)


def set_index_source(indices: Tensor, kind: IndexSource, size: Size, source: Tensor) -> None:
    if source.layout == indices.layout:
        indices.value.meta[f"{kind} {size}"] = source.value


def get_index_source(indices: Tensor, kind: IndexSource, size: Size) -> Tensor | None:
    """Return what `set_index_source` recorded about indices into an axis of `size`."""
    value = indices.value.meta.get(f"{kind} {size}")
    return None if value is None else Tensor(indices.builder, value, indices.shape, indices.layout)


def build_index_map(
    operand_shape: Shape,
    start_indices: Tensor,
    shape: Shape,
    numbers: GatherDimensionNumbers,
    mode: GatherScatterMode,
) -> IndexMap:
    """Decode a gather, or the gather that is the transpose of a scatter. `PROMISE_IN_BOUNDS` is taken at its word."""
    batch_dims = [dim for dim in range(len(shape)) if dim not in numbers.offset_dims]
    dropped_axes = (*numbers.collapsed_slice_dims, *numbers.operand_batching_dims)
    slice_dims = dict(zip((a for a in range(len(operand_shape)) if a not in dropped_axes), numbers.offset_dims))
    starts = {
        axis: slice_dim(start_indices, start_indices.ndim - 1, k, 1).view(shape, batch_dims)
        for k, axis in enumerate(numbers.start_index_map)
    }
    index_map = build_slice_map(
        start_indices.builder, operand_shape, starts, shape, slice_dims, mode, numbers.operand_batching_dims
    )
    for axis, index_dim in zip(numbers.operand_batching_dims, numbers.start_indices_batching_dims):
        dim = batch_dims[index_dim]
        varies = any(dim in tensor.layout for tensor in (index_map.is_valid, *index_map.indices.values()))
        (index_map.batching_dims if varies else index_map.offset_dims)[axis] = dim
    return index_map


def build_slice_map(
    builder: GraphBuilder,
    operand_shape: Shape,
    starts: dict[int, Tensor],
    shape: Shape,
    slice_dims: dict[int, int],
    mode: GatherScatterMode,
    batching_axes: Sequence[int] = (),
) -> IndexMap:
    """Map slices that begin at `starts`, or at 0, and extend along `slice_dims` of `shape`, or have size 1."""
    index_map = IndexMap(operand_shape, shape, make_constant(builder, True, bool).broadcast_to(shape))
    for axis, size in enumerate(operand_shape):
        if axis in batching_axes:
            continue
        dim = slice_dims.get(axis)
        slice_size = 1 if dim is None else shape[dim]
        start = to_index_dtype(starts[axis], size) if axis in starts else make_constant(builder, 0, np.int64)
        if mode == GatherScatterMode.CLIP and axis in starts:
            start = clip_start_index(start, size, slice_size)
        elif (
            mode == GatherScatterMode.FILL_OR_DROP and axis in starts and not (slice_size == size and start.scalar == 0)
        ):
            index_map.is_valid &= is_in_range(start, size - slice_size + 1)
        if dim is not None and slice_size == size:
            index_map.offset_dims[axis] = dim
        else:
            offsets = start.make_like(0) if dim is None else make_iota(builder, shape, dim).astype(start.dtype)
            index_map.indices[axis] = (start + offsets).broadcast_to(shape)
    return index_map
