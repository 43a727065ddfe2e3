"""`gather` and `dynamic_slice`."""

import math

import numpy as np
from jax.lax import GatherScatterMode

from ..._base.shapes import is_static
from .._convert import Equation, register_rule
from .._operations import (
    DimSlice,
    gather_along_dim,
    merge_dims,
    pad_dims,
    select,
    slice_dims,
    split_dims,
)
from .._tensor import Operand, Tensor, add_tensor
from .index_maps import IndexMap, build_index_map, clip_start_index, mask_indices


def gather_along_axis(x: Tensor, indices: Tensor, dim: int) -> Tensor:
    """Return `take(x, indices, dim)`, for indices from `-size` to `size - 1`."""
    shape = (*x.shape[:dim], *indices.shape, *x.shape[dim + 1 :])
    # An index that is broadcast along an empty dimension is not read, and need not be in range.
    index_layout = indices.choose_layout(d for d, size in enumerate(indices.shape) if not is_static(size))
    operand_layout, layout = x.choose_layout([dim]), []
    for source in operand_layout:
        if source == dim:
            layout += [None if d is None else dim + d for d in index_layout]
        else:
            layout.append(source if source is None or source < dim else source + indices.ndim - 1)
    inputs = [x.materialize(operand_layout), indices.materialize(index_layout)]
    return add_tensor("Gather", inputs, x, shape, layout, axis=operand_layout.index(dim))


def _gather_elements(x: Tensor, index_map: IndexMap) -> Tensor:
    """Gather along one axis, with another index for each element of the other axes."""
    ((axis, indices),) = index_map.indices.items()
    dim_of = index_map.offset_dims | index_map.batching_dims
    groups = [
        [dim_of[a]] if a != axis else [d for d in range(indices.ndim) if d not in dim_of.values()]
        for a in range(x.ndim)
    ]
    indices = merge_dims(mask_indices(indices, index_map.is_valid, x.shape[axis]), groups)
    return split_dims(gather_along_dim(x, indices, axis), groups, index_map.shape)


def _gather_slices(x: Tensor, index_map: IndexMap, fill_value: Operand) -> Tensor:
    shape, is_valid, offset_dims = index_map.shape, index_map.is_valid, index_map.offset_dims
    if not index_map.indices and not index_map.batching_dims:
        return select(is_valid, x.view(shape, offset_dims), fill_value)
    size = math.prod(x.shape[axis] for axis in range(x.ndim) if axis not in offset_dims)
    count = math.prod(shape[dim] for dim in index_map.index_dims)
    # A padded operand costs one copy, where selecting takes several passes over the result. It also may be empty.
    pads_operand = not is_valid.scalar and (not is_static(size) or size == 0 or (is_static(count) and size <= count))
    is_elementwise = len(index_map.indices) == 1 and all(x.shape[axis] == 1 for axis in offset_dims)
    if index_map.batching_dims and is_elementwise and not pads_operand:
        return select(is_valid, _gather_elements(x, index_map), fill_value)
    axes, indices = index_map.ravel_indices()
    before, after = [a for a in offset_dims if a < axes[0]], [a for a in offset_dims if a > axes[0]]
    merged = merge_dims(x, [*([axis] for axis in before), axes, *([axis] for axis in after)])
    if pads_operand:
        merged = pad_dims(merged, {len(before): (0, 1)}, fill_value)
    indices = mask_indices(indices, is_valid, size)
    gathered = gather_along_axis(merged, index_map.drop_offset_dims(indices), len(before))
    result = gathered.view(shape, [*map(offset_dims.get, before), *index_map.index_dims, *map(offset_dims.get, after)])
    return result if pads_operand else select(is_valid, result, fill_value)


@register_rule("gather")
def convert_gather(equation: Equation, x: Tensor, start_indices: Tensor) -> Tensor:
    mode, fill_value = equation.params["mode"], equation.params["fill_value"]
    if mode == GatherScatterMode.PROMISE_IN_BOUNDS and equation.operator is None:
        mode = GatherScatterMode.CLIP  # XLA clips, and `x[indices]` is documented to.
    index_map = build_index_map(x.shape, start_indices, equation.shape, equation.params["dimension_numbers"], mode)
    return _gather_slices(x, index_map, np.array(0 if fill_value is None else fill_value).astype(x.dtype)[()])


@register_rule("dynamic_slice")
def convert_dynamic_slice(equation: Equation, x: Tensor, *start_indices: Tensor) -> Tensor:
    slices = {}
    for dim, (start, size) in enumerate(zip(start_indices, equation.shape)):
        if size != x.shape[dim]:
            start = clip_start_index(start, x.shape[dim], size).astype(np.int64)
            slices[dim] = DimSlice(start.materialize(), (start + size).materialize(), size)
    return slice_dims(x, slices)
