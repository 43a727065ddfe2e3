"""Reads and updates with an advanced key: a slice for its slices, and an indexer within that for its arrays."""

import functools
import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from .._base.dtypes import cast_value
from .._base.shapes import align_rank, is_static
from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Size
from .._bounds.checks import BoundsCheck, record_check
from .._dispatch.cache import dispatch_cached
from .._plans.indexer import Indexer, build_indexer
from .._plans.indices import size_to_index
from .._plans.slices import SlicePlan
from .._primitives.gather import apply_gather
from .._primitives.slices import apply_slice, apply_update_slice
from .indices import normalize_indices
from .keys import KeyLayout, ResolvedKey
from .masks import check_capacity, count_true, find_true_coordinates
from .slices import get_slice_arguments
from .updates import scatter_updates

type _Reduction = Literal["assign", "add"]

_MIN_SLICE_TO_UPDATE_RATIO = 8
"""From this ratio on, copying the slice out and back costs more than indexing each element."""


class _KeyPlan(NamedTuple):
    layout: KeyLayout
    slices: SlicePlan
    capacity: Size | None = None
    reduction: _Reduction = "assign"


class _BoundKey:
    """A key's plan together with its arrays and its operand, into which the new axes are inserted."""

    def __init__(
        self, plan: _KeyPlan, x: AnyArray, slice_arrays: Sequence[AnyArray], arrays: Sequence[AnyArray]
    ) -> None:
        self.layout, self.slices, self.slice_arrays = plan.layout, plan.slices, slice_arrays
        self.x = lax.expand_dims(x, plan.layout.new_axes)
        by_axis = dict(zip(plan.layout.array_axes, arrays))
        self.indices = {axis: array for axis, array in by_axis.items() if array.dtype != bool}
        self.masks = {axis: mask.reshape(mask.shape or (1,)) for axis, mask in by_axis.items() if mask.dtype == bool}
        spec = plan.slices.spec
        self.has_slices = bool(spec.sizes != self.x.shape or spec.reversed_axes or plan.slices.masked_axes)

    def read_slices(self) -> Array:
        return apply_slice(self.slices, self.x, *self.slice_arrays) if self.has_slices else self.x

    def update_slices(self, value: Array) -> Array:
        return apply_update_slice(self.slices, self.x, value, *self.slice_arrays) if self.has_slices else value

    def compute_indices(self, capacity: Size | None, is_exact: bool) -> tuple[dict[int, AnyArray], bool]:
        """Return one array per indexed axis, and whether an index may be out of range."""
        normalized = {
            axis: normalize_indices(index, self.x.shape[axis], "index", f"axis {self.layout.get_user_axis(axis)}")
            for axis, index in self.indices.items()
        }
        indices = {axis: entry.indices for axis, entry in normalized.items()}
        if capacity is None:
            return indices, any(entry.may_be_out_of_range for entry in normalized.values())
        return indices | self._compute_mask_indices(capacity, is_exact), True

    def _compute_mask_indices(self, capacity: Size, is_exact: bool) -> dict[int, AnyArray]:
        """The masks must have `capacity` true elements if `is_exact`. Otherwise they may have fewer."""
        counts = [count_true(mask) for mask in self.masks.values()]
        xp = get_array_namespace(*counts, capacity)
        # As in broadcasting, a mask with one true element matches any count.
        length = size_to_index(capacity) if is_exact else functools.reduce(lambda a, b: xp.where(a == 1, b, a), counts)
        broadcasts = len(self.masks) > 1 or not self.layout.has_data_dependent_shape
        if not is_exact:
            check_capacity(length, capacity, functools.reduce(max, (mask.size for mask in self.masks.values())), "size")
        indices = {}
        for (axis, mask), count in zip(self.masks.items(), counts):
            if is_exact or broadcasts:
                message = "the mask's true count {} is out of range: it must be {} to match the other arrays"
                failed = (count != length) & (count != 1) if broadcasts else count != length
                record_check(BoundsCheck(failed, message, [count, length]))
            for k, index in enumerate(find_true_coordinates(mask, capacity)):
                if broadcasts and capacity != 0:
                    index = jnp.where((count == 1) & (jnp.arange(capacity) < length), index[0], index)
                indices[axis + k] = index
        return indices

    def build_indexer(self, shape: Sequence[Size], indices: dict[int, AnyArray], may_be_out_of_range: bool) -> Indexer:
        is_unique = len(self.masks) == 1 and not any(index.ndim for index in self.indices.values())
        return build_indexer(tuple(shape), indices, may_be_out_of_range, is_unique)


def _read(
    plan: _KeyPlan, x: AnyArray, fill_value: ArrayLike | None, slice_arrays: Sequence[AnyArray], *arrays: AnyArray
) -> Array:
    key, layout = _BoundKey(plan, x, slice_arrays, arrays), plan.layout
    is_exact = not layout.has_data_dependent_shape
    capacity = layout.index_shape[-1] if layout.has_mask and is_exact else plan.capacity
    indexer = key.build_indexer(plan.slices.spec.sizes, *key.compute_indices(capacity, is_exact))
    gathered = apply_gather(key.read_slices(), indexer, fill_value)
    return jnp.moveaxis(gathered, indexer.dimensions.index_dims, layout.index_dims)


def read_advanced(
    x: AnyArray, key: ResolvedKey, arrays: Sequence[AnyArray], capacity: Size | None, fill_value: ArrayLike | None
) -> Array:
    slices, slice_arrays = get_slice_arguments(x, key.slices)
    return dispatch_cached(_read, _KeyPlan(key.layout, slices, capacity), x, fill_value, slice_arrays, *arrays)


def _update_by_select(key: _BoundKey, value: Array, reduction: _Reduction) -> Array:
    """Every true element of the only mask gets the same value, so no indices are needed."""
    ((axis, mask),), sizes = key.masks.items(), key.slices.spec.sizes
    end_axis = axis + mask.ndim
    value = align_rank(value, (*sizes[:axis], 1, *sizes[end_axis:]), "the value")
    value, sliced = lax.expand_dims(value, range(axis + 1, end_axis)), key.read_slices()
    mask = lax.expand_dims(mask, [*range(axis), *range(end_axis, len(sizes))])
    return key.update_slices(jnp.where(mask, value if reduction == "assign" else sliced + value, sliced))


def _update_elements(
    key: _BoundKey, value: Array, indices: dict[int, AnyArray], may_be_out_of_range: bool, reduction: _Reduction
) -> Array:
    """Turn the slices into index arrays too, so that a small update does not copy its whole slice."""
    spec, layout = key.slices.spec, key.layout
    vectors = dict(zip(key.slices.masked_axes, key.slice_arrays))
    if not vectors:
        vectors = {a: part.compute_indices() for a, part in spec.get_axis_slices(key.x.shape, key.slice_arrays).items()}
        value = lax.rev(value, [layout.get_result_dim(axis) for axis in spec.reversed_axes])
    grid: dict[int, AnyArray] = {
        axis: jnp.expand_dims(index, range(-len(vectors), 0)) for axis, index in indices.items()
    }
    for k, (axis, vector) in enumerate(vectors.items()):
        grid[axis] = jnp.expand_dims(vector, range(k + 1 - len(vectors), 0))
    indexer = key.build_indexer(key.x.shape, grid, may_be_out_of_range or bool(key.slices.masked_axes))
    source_dims = [*layout.index_dims, *map(layout.get_result_dim, vectors)]
    return scatter_updates(key.x, jnp.moveaxis(value, source_dims, indexer.dimensions.index_dims), indexer, reduction)


def _update_by_scatter(
    key: _BoundKey, value: Array, capacity: Size | None, is_exact: bool, reduction: _Reduction
) -> Array:
    sizes, result_dims = key.slices.spec.sizes, key.layout.index_dims
    indices, may_be_out_of_range = key.compute_indices(capacity, is_exact)
    indexer = key.build_indexer(sizes, indices, may_be_out_of_range)
    gather_shape, index_dims = indexer.dimensions.gather_shape, indexer.dimensions.index_dims
    result_shape = [sizes[axis] for axis in key.layout.sliced_axes]
    result_shape[result_dims.start : result_dims.start] = [gather_shape[dim] for dim in index_dims]
    value = align_rank(value, tuple(result_shape), "the value")
    is_small = is_static(*gather_shape, *sizes) and _MIN_SLICE_TO_UPDATE_RATIO * math.prod(gather_shape) < math.prod(
        sizes
    )
    if key.has_slices and is_small:
        return _update_elements(key, value, indices, may_be_out_of_range, reduction)
    updates = jnp.moveaxis(value, result_dims, index_dims)
    return key.update_slices(scatter_updates(key.read_slices(), updates, indexer, reduction))


def _update(
    plan: _KeyPlan, x: AnyArray, value: ArrayLike, slice_arrays: Sequence[AnyArray], *arrays: AnyArray
) -> Array:
    key, layout, updates = _BoundKey(plan, x, slice_arrays, arrays), plan.layout, cast_value(value, x.dtype)
    capacity, is_exact = None, True
    if layout.has_data_dependent_shape:
        dims_from_end = len(layout.sliced_axes) - layout.first_index_dim + 1
        capacity = updates.shape[-dims_from_end] if updates.ndim >= dims_from_end else 1
        if capacity == 1 and len(arrays) == 1:
            return lax.squeeze(_update_by_select(key, updates, plan.reduction), layout.new_axes)
        if capacity == 1:
            capacity, is_exact = functools.reduce(max, (mask.size for mask in key.masks.values())), False
    elif layout.has_mask:
        capacity = layout.index_shape[-1]
    return lax.squeeze(_update_by_scatter(key, updates, capacity, is_exact, plan.reduction), layout.new_axes)


def update_advanced(
    x: AnyArray, key: ResolvedKey, arrays: Sequence[AnyArray], value: ArrayLike, reduction: _Reduction = "assign"
) -> Array:
    slices, slice_arrays = get_slice_arguments(x, key.slices)
    return dispatch_cached(_update, _KeyPlan(key.layout, slices, None, reduction), x, value, slice_arrays, *arrays)
