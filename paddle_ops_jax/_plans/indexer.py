"""Indexers: the elements that a gather reads or a scatter updates.

An indexer has one index array for each indexed axis of the operand. All have the rank of the gather's result, whose
shape is the operand's with the indexed axes replaced by the index dimensions, at the position of the first of them.
On every other axis the index arrays have size 1 (an offset axis, taken whole) or the axis size (a batching axis).
"""

import dataclasses
import functools
import math
import operator
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from .._base.shapes import broadcast_named_shapes, is_static
from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Shape


class IndexerSpec(NamedTuple):
    """The static part of an indexer."""

    axes: tuple[int, ...]
    may_be_out_of_range: bool
    """Whether an index may lie outside `range(size)`. Such an index reads the fill value and updates nothing."""
    is_unique: bool = False
    """Whether no operand element is indexed twice."""
    is_sorted: bool = False
    """Whether there is one index vector, on axis 0, that does not decrease."""


class IndexerDimensions:
    """How the dimensions of the operand, the index arrays and the gather's result correspond."""

    def __init__(self, operand_shape: Shape, axes: tuple[int, ...], index_shape: Shape) -> None:
        other_axes = [axis for axis in range(len(operand_shape)) if axis not in axes]
        index_rank = len(index_shape) - len(other_axes)
        self.first_index_dim = axes[0]
        self.index_dims = tuple(range(axes[0], axes[0] + index_rank))
        self.axis_to_dim = {axis: k if axis < axes[0] else k + index_rank for k, axis in enumerate(other_axes)}
        """The result dimension of each operand axis that is not indexed."""
        self.offset_axes = tuple(axis for axis in other_axes if index_shape[self.axis_to_dim[axis]] == 1)
        self.offset_dims = tuple(self.axis_to_dim[axis] for axis in self.offset_axes)
        self.operand_batching_dims = tuple(axis for axis in other_axes if axis not in self.offset_axes)
        sizes = {dim: operand_shape[axis] for axis, dim in self.axis_to_dim.items()}
        self.gather_shape = tuple(sizes.get(dim, size) for dim, size in enumerate(index_shape))
        self.indexed_shape = tuple(1 if axis in self.offset_axes else size for axis, size in enumerate(operand_shape))
        """The shape of a table with one entry for each operand slice."""
        self.index_count = math.prod(index_shape[dim] for dim in self.index_dims)
        self.slice_count = math.prod(operand_shape[axis] for axis in axes)
        """The number of slices that an index can select, in each batch."""
        self.slice_size = math.prod(operand_shape[axis] for axis in self.offset_axes)

    def get_index_batching_dims(self) -> tuple[int, ...]:
        """Return the batching dimensions of the index arrays once their offset dimensions are squeezed."""
        remaining_dims = [dim for dim in range(len(self.gather_shape)) if dim not in self.offset_dims]
        return tuple(remaining_dims.index(self.axis_to_dim[axis]) for axis in self.operand_batching_dims)


@dataclasses.dataclass(frozen=True, eq=False)
class Indexer:
    operand_shape: Shape
    spec: IndexerSpec
    indices: Sequence[AnyArray]

    @functools.cached_property
    def dimensions(self) -> IndexerDimensions:
        return IndexerDimensions(self.operand_shape, self.spec.axes, self.indices[0].shape)

    def with_operand(self, operand: AnyArray) -> Self:
        return self if operand.shape == self.operand_shape else dataclasses.replace(self, operand_shape=operand.shape)

    def with_indices(self, indices: Sequence[AnyArray], **spec_changes: bool) -> Self:
        spec = self.spec._replace(is_sorted=False)._replace(**spec_changes)  # type: ignore[arg-type]
        return dataclasses.replace(self, spec=spec, indices=indices)

    def is_empty(self) -> bool:
        return 0 in self.dimensions.gather_shape or 0 in self.operand_shape

    def has_dense_indices(self, max_slices_per_index: int) -> bool:
        """Return whether a pass over all operand slices costs at most this multiple of a pass over the indices."""
        index_count, slice_count = self.dimensions.index_count, self.dimensions.slice_count
        return is_static(index_count, slice_count) and slice_count <= max_slices_per_index * index_count

    def has_adjacent_axes(self) -> bool:
        return self.spec.axes[-1] - self.spec.axes[0] < len(self.spec.axes)

    def has_leading_offset_axes(self) -> bool:
        return any(axis < self.spec.axes[0] and self.operand_shape[axis] != 1 for axis in self.dimensions.offset_axes)

    def may_have_duplicates(self) -> bool:
        dimensions = self.dimensions
        return not self.spec.is_unique and dimensions.index_count not in (0, 1) and 0 not in dimensions.indexed_shape

    def compute_in_range_mask(self) -> AnyArray:
        masks = [(index >= 0) & (index < self.operand_shape[axis]) for axis, index in zip(self.spec.axes, self.indices)]
        return functools.reduce(operator.and_, masks)

    def flatten_index_dims[T: AnyArray](self, array: T) -> T:
        """Merge the index dimensions of `array`, which has the rank of the gather's result, into one."""
        first, rank = self.dimensions.first_index_dim, len(self.dimensions.index_dims)
        shape = (*array.shape[:first], self.dimensions.index_count, *array.shape[first + rank :])
        return array.reshape(shape)  # type: ignore[return-value]

    def build_update_indexer(self, update_ids: AnyArray, is_unique: bool = False) -> "Indexer":
        """Return an indexer into the updates, with their index dimensions merged. An ID of -1 is out of range."""
        first, rank = self.dimensions.first_index_dim, len(self.dimensions.index_dims)
        shape = self.dimensions.gather_shape
        flat_shape = (*shape[:first], self.dimensions.index_count, *shape[first + rank :])
        return Indexer(flat_shape, IndexerSpec((first,), True, is_unique), [update_ids])


def build_indexer(
    operand_shape: Shape, indices: Mapping[int, AnyArray], may_be_out_of_range: bool, is_unique: bool = False
) -> Indexer:
    """Build an indexer from normalised index arrays that broadcast together. The other axes are offset axes."""
    axes = tuple(sorted(indices))
    shape = broadcast_named_shapes(**{f"the index on axis {axis}": np.shape(indices[axis]) for axis in axes})
    offset_dims = (*range(axes[0]), *range(axes[0] + len(shape), len(operand_shape) - len(axes) + len(shape)))
    expanded = []
    for axis in axes:
        xp = get_array_namespace(indices[axis])
        expanded.append(xp.expand_dims(xp.broadcast_to(indices[axis], shape), offset_dims))
    return Indexer(tuple(operand_shape), IndexerSpec(axes, may_be_out_of_range, is_unique), expanded)
