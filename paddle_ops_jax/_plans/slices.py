"""Strided slices: of one axis, and of a whole array."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from .._base.dtypes import requires_int64_indices
from .._base.shapes import is_static
from .._base.types import AnyArray, Integers, Shape, Size
from .indexer import Indexer, build_indexer
from .indices import saturate_cast_index, size_to_index

MAX_BOUND = 2**63 - 1
"""The bound that stands for the end of an axis."""


class AxisSlice(NamedTuple):
    """`size` evenly spaced elements of one axis."""

    start: Integers
    """The index of the first element. It may be traced."""
    size: Size
    step: int = 1
    stop: Integers | None = None
    """Set only if elements may be out of range. Those from `stop` on are skipped too."""

    def compute_indices(self) -> Array:
        """Return the index of each element. It is outside the axis for an element to skip."""
        start = self.start if isinstance(self.start, Array | np.ndarray | np.integer) else size_to_index(self.start)
        indices = self.step * jnp.arange(self.size, dtype=np.int32) + start
        if self.stop is None:
            return indices
        return jnp.where(indices < self.stop if self.step > 0 else indices > self.stop, indices, -1)


class SliceSpec(NamedTuple):
    """The static part of a slice. Its dynamic start indices are the entries of one vector."""

    starts: tuple[Size | None, ...]
    """The lowest index on each axis, or None where it is dynamic."""
    sizes: Shape
    steps: tuple[int, ...]

    @property
    def extents(self) -> Shape:
        """The distance that the slice spans on each axis."""
        pairs = zip(self.sizes, map(abs, self.steps))
        return tuple(size if step == 1 else (size - 1) * step + 1 for size, step in pairs)

    @property
    def reversed_axes(self) -> tuple[int, ...]:
        return tuple(axis for axis, step in enumerate(self.steps) if step < 0)

    def is_strided(self) -> bool:
        return self.extents != self.sizes

    def is_dense_in(self, shape: Shape, max_size_ratio: int) -> bool:
        """Return whether an array of `shape` has at most `max_size_ratio` times the elements of the slice."""
        return is_static(*self.sizes, *shape) and math.prod(shape) <= max_size_ratio * math.prod(self.sizes)

    def get_start_indices(self, dynamic_starts: Sequence[AnyArray]) -> list[Integers]:
        """Merge the static start indices with `dynamic_starts`, which is empty or holds the vector."""
        if not dynamic_starts:
            return [start or 0 for start in self.starts]
        (vector,) = dynamic_starts
        entries = iter(vector)
        return [next(entries) if start is None else jnp.asarray(start, vector.dtype) for start in self.starts]

    def get_axis_slices(self, shape: Shape, dynamic_starts: Sequence[AnyArray]) -> dict[int, AxisSlice]:
        """Return an ascending slice for each axis that is not taken whole."""
        slices = map(AxisSlice, self.get_start_indices(dynamic_starts), self.sizes, map(abs, self.steps))
        return {axis: axis_slice for axis, axis_slice in enumerate(slices) if axis_slice.size != shape[axis]}


def make_block_spec(sizes: Shape, starts: Mapping[int, Size] | None = None) -> SliceSpec:
    """Return a static slice with step 1. It starts at 0 on each axis that `starts` omits."""
    axes = range(len(sizes))
    return SliceSpec(tuple((starts or {}).get(axis, 0) for axis in axes), tuple(sizes), (1,) * len(sizes))


def make_axis_spec(shape: Shape, axis_slices: Mapping[int, AxisSlice]) -> SliceSpec:
    """Return the spec of slices with static start indices."""
    return ResolvedSlice(shape, axis_slices).embedded.plan.spec


class SliceIndexer(NamedTuple):
    """A slice in the form of a gather or scatter."""

    indexer: Indexer
    axes: tuple[int, ...]

    def to_slice_layout(self, gathered: Array) -> Array:
        return jnp.moveaxis(gathered, self.indexer.dimensions.index_dims, self.axes)

    def to_gather_layout(self, updates: Array) -> Array:
        return jnp.moveaxis(updates, self.axes, self.indexer.dimensions.index_dims)


def build_slice_indexer(shape: Shape, indices: Mapping[int, AnyArray], may_be_out_of_range: bool) -> SliceIndexer:
    """Build the indexer of the Cartesian product of one index vector per sliced axis."""
    axes = tuple(sorted(indices))
    grid = {
        axis: jnp.expand_dims(indices[axis], [dim for dim in range(len(axes)) if dim != k])
        for k, axis in enumerate(axes)
    }
    return SliceIndexer(build_indexer(shape, grid, may_be_out_of_range, is_unique=True), axes)


def convert_slice_to_indexer(spec: SliceSpec, shape: Shape, dynamic_starts: Sequence[AnyArray]) -> SliceIndexer:
    """Convert an in-range slice. Its reversed axes come out in ascending order."""
    axis_slices = spec.get_axis_slices(shape, dynamic_starts)
    return build_slice_indexer(shape, {axis: part.compute_indices() for axis, part in axis_slices.items()}, False)


class SlicePlan(NamedTuple):
    """A slice, with the axes that its result loses and then gains."""

    spec: SliceSpec
    squeezed_axes: tuple[int, ...] = ()
    new_dims: tuple[int, ...] = ()
    masked_axes: tuple[int, ...] = ()
    """The sliced axes, if an element may be out of range. Each then has an index vector, and no start index."""

    @property
    def result_shape(self) -> Shape:
        shape = [size for axis, size in enumerate(self.spec.sizes) if axis not in self.squeezed_axes]
        for dim in self.new_dims:
            shape.insert(dim, 1)
        return tuple(shape)


class SliceArguments(NamedTuple):
    plan: SlicePlan
    arrays: tuple[AnyArray, ...]
    """Empty, or the vector of dynamic start indices, or the index vectors of `plan.masked_axes`."""


class ResolvedSlice:
    """A slice with resolved bounds, in two forms that differ in how concrete start indices reach the program."""

    def __init__(
        self,
        shape: Shape,
        axis_slices: Mapping[int, AxisSlice],
        squeezed_axes: Sequence[int] = (),
        new_dims: Sequence[int] = (),
    ) -> None:
        self.axis_slices = {axis: _simplify_slice(part) for axis, part in sorted(axis_slices.items())}
        parts = [self.axis_slices.get(axis, AxisSlice(0, size)) for axis, size in enumerate(shape)]
        self.sizes = tuple(part.size for part in parts)
        spec = SliceSpec((0,) * len(shape), self.sizes, tuple(part.step for part in parts))
        self._plan = SlicePlan(spec, tuple(squeezed_axes), tuple(new_dims))
        self._shape = shape
        self._is_masked = any(part.stop is not None for part in parts)
        self._starts = [part.start if part.step > 0 else part.start + (part.size - 1) * part.step for part in parts]
        self._partial_axes = [axis for axis, size in enumerate(shape) if spec.extents[axis] != size]
        is_concrete = is_static(*self._starts, *shape, *self.sizes) and not self._is_masked
        can_parameterize = is_concrete and 0 not in self.sizes and not any(map(requires_int64_indices, shape))
        self._parameterized = self._make_arguments(self._partial_axes) if can_parameterize else None

    @property
    def embedded(self) -> SliceArguments:
        """The form whose concrete start indices are constants of the program."""
        if self._is_masked:
            vectors = tuple(part.compute_indices() for part in self.axis_slices.values())
            return SliceArguments(self._plan._replace(masked_axes=tuple(self.axis_slices)), vectors)
        return self._make_arguments([axis for axis in self._partial_axes if isinstance(self._starts[axis], Array)])

    @property
    def parameterized(self) -> SliceArguments:
        """The form whose start indices are arguments, so that new ones need no compilation."""
        return self._parameterized or self.embedded

    def _make_arguments(self, dynamic_axes: Sequence[int]) -> SliceArguments:
        starts = [self._starts[axis] if axis in self._partial_axes else 0 for axis in range(len(self._shape))]
        static_starts = tuple(None if axis in dynamic_axes else start for axis, start in enumerate(starts))
        plan = self._plan._replace(spec=self._plan.spec._replace(starts=static_starts))  # type: ignore[arg-type]
        if not dynamic_axes:
            return SliceArguments(plan, ())
        entries = [saturate_cast_index(starts[axis], self._shape[axis]) for axis in dynamic_axes]
        return SliceArguments(plan, (jnp.stack(entries) if isinstance(entries[0], Array) else np.array(entries),))


def _simplify_slice(axis_slice: AxisSlice) -> AxisSlice:
    if axis_slice.size == 0:
        return AxisSlice(0, 0)
    return axis_slice._replace(step=1) if axis_slice.size == 1 and axis_slice.stop is None else axis_slice
