"""Parsing of keys: what stands between brackets."""

import builtins
from collections.abc import Sequence
from types import EllipsisType
from typing import Final, Literal, NamedTuple

import numpy as np
from jax import Array

from .._base.dtypes import check_integer_dtype
from .._base.shapes import broadcast_named_shapes
from .._base.tracing import is_traced
from .._base.types import AnyArray, Shape, Size
from .._dispatch.arguments import parse_index, parse_int
from .._dispatch.arrays import convert_index
from .._dispatch.cache import cache_plan
from .._plans.indices import PAD
from .._plans.slices import MAX_BOUND, AxisSlice, ResolvedSlice
from .bounds import get_update_size, resolve_slice_bounds, resolve_slice_start

INDEX_ARRAY: Final = "index array"
MASK: Final = "mask"

type KeyItem = slice | int | Array | EllipsisType | Literal["index array", "mask"] | None

_WHOLE_AXIS = slice(None)
_PLAIN_BOUND_TYPES = frozenset({int, type(None)})


class ParsedKey(NamedTuple):
    items: tuple[KeyItem, ...]
    """In a basic key, integers stand here. In an advanced key they are arrays, and a marker stands for each array."""
    arrays: Sequence[AnyArray] = ()


def _is_index(item: object) -> bool:
    return item is not None and item is not Ellipsis and type(item) is not slice


def make_advanced_key(items: Sequence[object]) -> ParsedKey:
    markers: list[KeyItem] = []
    arrays = []
    for item in items:
        if not _is_index(item):
            markers.append(item)  # type: ignore[arg-type]
            continue
        arrays.append(array := convert_index(item, "the key"))
        if array.dtype != bool:
            check_integer_dtype(array, "the key")
        markers.append(MASK if array.dtype == bool else INDEX_ARRAY)
    return ParsedKey(tuple(markers), arrays)


def parse_key(key: object) -> ParsedKey:
    items: list[KeyItem] = []
    is_basic, has_traced_bounds = True, False
    for item in key if isinstance(key, tuple) else (key,):
        if type(item) is slice:
            bounds = (item.start, item.stop, item.step)
            if not _PLAIN_BOUND_TYPES.issuperset(map(type, bounds)):
                parsed = [None if bound is None else parse_index(bound, "a slice's bound") for bound in bounds]
                item, has_traced_bounds = slice(*parsed), has_traced_bounds or is_traced(parsed)
        elif isinstance(item, int | np.integer) and type(item) is not bool and item != PAD:
            item = int(item)
        elif item is not None and item is not Ellipsis:
            is_basic = False
        items.append(item)
    if is_basic:
        return ParsedKey(tuple(items))
    advanced = make_advanced_key(items)
    if not has_traced_bounds or MASK in advanced.items or any(array.ndim for array in advanced.arrays):
        return advanced
    # With traced bounds and scalar indices only, the key is one dynamic slice.
    return ParsedKey(tuple(parse_index(item, "the key") if _is_index(item) else item for item in items))


def _expand_ellipsis(items: Sequence[KeyItem], indexed_rank: int, shape: Shape) -> list[KeyItem]:
    """Replace the ellipsis, written or implied, by whole-axis slices."""
    if indexed_rank > len(shape):
        raise IndexError(f"the key indexes {indexed_rank} axes, but x has shape {shape}")
    positions = [k for k, item in enumerate(items) if item is Ellipsis]
    if len(positions) > 1:
        raise IndexError(f"a key may hold one ellipsis, got {len(positions)}")
    position = positions[0] if positions else len(items)
    return [*items[:position], *[_WHOLE_AXIS] * (len(shape) - indexed_rank), *items[position + 1 :]]


def _count_indexed_axes(items: Sequence[KeyItem]) -> int:
    return sum(item is not None and item is not Ellipsis for item in items)


def _is_partial_slice(item: builtins.slice) -> bool:
    return not (item.start is None and item.stop is None and item.step is None)


def _resolve_item(item: slice, length: Size, axis: int, value_shape: Shape | None, dims_from_end: int) -> AxisSlice:
    step = 1 if item.step is None else parse_int(item.step, "a slice's step")
    defaults = (0, MAX_BOUND) if step > 0 else (MAX_BOUND, -MAX_BOUND - 1)
    start, stop = (default if bound is None else bound for bound, default in zip((item.start, item.stop), defaults))
    size = None if value_shape is None else get_update_size(start, stop, step, value_shape, dims_from_end)
    return resolve_slice_bounds(length, start, stop, step, axis, size)


@cache_plan
def resolve_basic_key(shape: Shape, items: tuple[KeyItem, ...], value_shape: Shape | None) -> ResolvedSlice:
    expanded = _expand_ellipsis(items, _count_indexed_axes(items), shape)
    result_rank = sum(not _is_index(item) for item in expanded)
    axis_slices, squeezed_axes, new_dims = {}, [], []
    axis = dim = 0
    for item in expanded:
        if item is None:
            new_dims.append(dim)
        elif not isinstance(item, slice):
            axis_slices[axis] = resolve_slice_start(shape[axis], item, 1, axis, "index")  # type: ignore[arg-type]
            squeezed_axes.append(axis)
        elif _is_partial_slice(item):
            axis_slices[axis] = _resolve_item(item, shape[axis], axis, value_shape, result_rank - dim)
        axis += item is not None
        dim += not _is_index(item)
    return ResolvedSlice(shape, axis_slices, squeezed_axes, new_dims)


class KeyLayout(NamedTuple):
    """Where the items of an advanced key apply, once its new axes are inserted into the operand.

    As in Paddle, scalar indices remove their axes before the arrays apply. The index dimensions replace the arrays'
    axes if those are then adjacent, and otherwise come first.
    """

    new_axes: tuple[int, ...]
    array_axes: tuple[int, ...]
    """The first axis of each array of the key."""
    sliced_axes: tuple[int, ...]
    """The axes that no array indexes."""
    first_index_dim: int
    """In the result."""
    index_shape: Shape
    """The broadcast shape of the integer arrays."""
    has_mask: bool

    @property
    def has_data_dependent_shape(self) -> bool:
        return self.has_mask and self.index_shape[-1:] in ((), (1,))

    @property
    def index_dims(self) -> range:
        """The result's index dimensions. The last one runs over the true elements of the masks."""
        return range(self.first_index_dim, self.first_index_dim + max(len(self.index_shape), self.has_mask))

    def get_result_dim(self, sliced_axis: int) -> int:
        position = self.sliced_axes.index(sliced_axis)
        return position if position < self.first_index_dim else position + len(self.index_dims)

    def get_user_axis(self, axis: int) -> int:
        return axis - sum(new_axis < axis for new_axis in self.new_axes)


class ResolvedKey(NamedTuple):
    layout: KeyLayout
    slices: ResolvedSlice


@cache_plan
def _resolve_advanced_key(
    shape: Shape, items: tuple[KeyItem, ...], array_shapes: Sequence[Shape], value_shape: Shape | None
) -> ResolvedKey:
    markers = [item for item in items if isinstance(item, str)]
    extra_rank = sum(len(array_shape) - 1 for marker, array_shape in zip(markers, array_shapes) if marker == MASK)
    expanded_shape, remaining_shapes = list(shape), iter(array_shapes)
    new_axes: list[int] = []
    array_axes, sliced_axes, slices, index_shapes, index_positions = [], [], {}, {}, set()
    axis = 0
    for item in _expand_ellipsis(items, _count_indexed_axes(items) + extra_rank, shape):
        array_shape, user_axis = next(remaining_shapes) if isinstance(item, str) else None, axis - len(new_axes)
        if item is None or (array_shape == () and item == MASK):
            expanded_shape.insert(axis, 1)
            new_axes.append(axis)
        if array_shape is None:
            sliced_axes.append(axis)
            if isinstance(item, slice) and _is_partial_slice(item):
                slices[axis] = item
        else:
            array_axes.append(axis)
            if item == MASK or array_shape:
                index_positions.add(len(sliced_axes))
            if item == INDEX_ARRAY:
                index_shapes[f"the index on axis {user_axis}"] = array_shape
            elif array_shape:
                if array_shape != (expected := tuple(expanded_shape[axis : axis + len(array_shape)])):
                    raise IndexError(f"the mask at axis {user_axis} must have shape {expected}, got {array_shape}")
                axis += len(array_shape) - 1
        axis += 1
    layout = KeyLayout(
        tuple(new_axes),
        tuple(array_axes),
        tuple(sliced_axes),
        index_positions.pop() if len(index_positions) == 1 else 0,
        broadcast_named_shapes(**index_shapes),
        MASK in markers,
    )
    result_rank = len(sliced_axes) + len(layout.index_dims)
    axis_slices = {
        axis: _resolve_item(
            item,
            expanded_shape[axis],
            layout.get_user_axis(axis),
            value_shape,
            result_rank - layout.get_result_dim(axis),
        )
        for axis, item in slices.items()
    }
    return ResolvedKey(layout, ResolvedSlice(tuple(expanded_shape), axis_slices))


def resolve_advanced_key(shape: Shape, key: ParsedKey, value_shape: Shape | None = None) -> ResolvedKey:
    return _resolve_advanced_key(shape, key.items, [array.shape for array in key.arrays], value_shape)
