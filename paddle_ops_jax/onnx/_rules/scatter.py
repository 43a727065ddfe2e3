"""The scatters and `dynamic_update_slice`."""

import math

import jax.numpy as jnp
import numpy as np
import onnx_ir as ir
from jax.lax import GatherDimensionNumbers, GatherScatterMode

from .._builder import ValueType, get_shape
from .._convert import Equation, register_rule
from .._dtypes import is_floating
from .._errors import ExportError
from .._operations import (
    contains_nan,
    is_nan,
    merge_dims,
    pad_dims,
    reshape,
    reverse_dims,
    select,
    slice_dim,
    split_dims,
)
from .._subgraphs import add_conditional
from .._tensor import Tensor, add_tensor, make_iota, make_size
from .gather import gather_along_axis
from .index_maps import IndexMap, build_index_map, build_slice_map, mask_indices
from .reductions import to_signed_order

_REQUIRED_OPSETS = {"add": 16, "mul": 16, "max": 18, "min": 18}
_BOOL_COMBINERS = {"max": "add", "min": "mul"}


def _add_vectors(op_type: str, like: Tensor, inputs: list[ir.Value], count: int) -> list[Tensor]:
    """Append a node whose `count` outputs are int64 vectors with one length, which depends on the data."""
    builder = like.builder
    shape = (builder.make_size_name(),)
    values = builder.add_node(op_type, inputs, [ValueType(np.int64, shape)] * count)
    builder.define_size(values[0], 0)
    return [Tensor(builder, value, get_shape(value)) for value in values]


def _overwrite(x: Tensor, indices: Tensor, updates: Tensor, is_valid: Tensor, dim: int, is_unique: bool) -> Tensor:
    """Write the last valid update of each index. ONNX leaves the result for duplicate indices undefined."""
    indices, update_ids = indices.astype(np.int64), None
    if indices.shape == (1,):
        is_unique = True
    if not is_valid.scalar:
        inputs = [make_iota(x.builder, indices.shape, 0).materialize(), is_valid.materialize()]
        (update_ids,) = _add_vectors("Compress", x, inputs, 1)
        indices = gather_along_axis(indices, update_ids, 0)
    if not is_unique:
        indices, distances_from_end = _add_vectors("Unique", x, [reverse_dims(indices, [0]).materialize()], 2)
        last_ids = -distances_from_end - 1
        update_ids = last_ids if update_ids is None else gather_along_axis(update_ids, last_ids, 0)
    if update_ids is not None:
        updates = gather_along_axis(updates, update_ids, dim)
    if dim != 0:
        wide = x.widen("ScatterElements") if x.dtype == jnp.bfloat16 else x
        return _scatter_elements(wide, indices, updates.astype(wide.dtype), dim).astype(x.dtype)
    return add_tensor("ScatterND", [x.materialize(), indices.materialize([0, None]), updates.materialize()], x, x.shape)


def _scatter_elements(x: Tensor, indices: Tensor, updates: Tensor, dim: int, **attributes: str) -> Tensor:
    inputs = [x.materialize(), indices.view(updates.shape, [dim]).materialize(), updates.materialize()]
    return add_tensor("ScatterElements", inputs, x, x.shape, axis=dim, **attributes)


def _combine(combiner: str, x: Tensor, indices: Tensor, updates: Tensor, dim: int) -> Tensor:
    """Reduce with `ScatterElements`. onnxruntime's `ScatterND` has a data race on duplicate indices."""
    is_extremum = combiner in ("max", "min")
    if is_extremum and x.dtype == np.uint64:
        return _combine(combiner, to_signed_order(x), indices, to_signed_order(updates), dim).astype(np.uint64) + 2**63
    wide_x, wide_updates = (t if t.dtype == bool else t.widen("ScatterElements") for t in (x, updates))
    result = _scatter_elements(wide_x, indices, wide_updates, dim, reduction=combiner).astype(x.dtype)
    if not (is_extremum and is_floating(x.dtype)):
        return result
    # onnxruntime's maximum and minimum may discard a NaN.
    return add_conditional(
        contains_nan(x, range(x.ndim)) | contains_nan(updates, range(x.ndim)),
        lambda: [select(_combine("add", is_nan(x), indices, is_nan(updates), dim), np.nan, result)],
        lambda: [result],
    )[0]


def _scatter_slices(x: Tensor, updates: Tensor, index_map: IndexMap, combiner: str | None, is_unique: bool) -> Tensor:
    offset_dims = index_map.offset_dims
    if 0 in updates.shape:
        return x
    if not index_map.indices and not index_map.batching_dims:  # Each slice is the whole operand.
        index_map.operand_shape = (*x.shape, 1)
        index_map.indices[x.ndim] = make_size(x.builder, 0).broadcast_to(updates.shape)
        return reshape(_scatter_slices(reshape(x, (*x.shape, 1)), updates, index_map, combiner, is_unique), x.shape)
    axes, indices = index_map.ravel_indices()
    before, after = [a for a in offset_dims if a < axes[0]], [a for a in offset_dims if a > axes[0]]
    groups, dim = [*([axis] for axis in before), axes, *([axis] for axis in after)], len(before)
    merged = merge_dims(x, groups)
    updates = merge_dims(updates, [index_map.index_dims if g is axes else [offset_dims[g[0]]] for g in groups])
    count, size = math.prod(index_map.shape[d] for d in index_map.index_dims), merged.shape[dim]
    is_valid = index_map.is_valid
    if combiner is not None:
        indices = mask_indices(indices, is_valid, size)
    indices, is_valid = (reshape(index_map.drop_offset_dims(t), (count,)) for t in (indices, is_valid))
    if combiner is None:
        result = _overwrite(merged, indices, updates, is_valid, dim, is_unique)
    elif is_valid.scalar:
        result = _combine(combiner, merged, indices, updates, dim)
    else:  # Invalid updates go to an extra slice.
        result = slice_dim(_combine(combiner, pad_dims(merged, {dim: (0, 1)}, 0), indices, updates, dim), dim, 0, size)
    return split_dims(result, groups, x.shape)


@register_rule("scatter", "scatter-add", "scatter-sub", "scatter-mul", "scatter-max", "scatter-min")
def convert_scatter(equation: Equation, x: Tensor, start_indices: Tensor, updates: Tensor) -> Tensor:
    params, combiner = equation.params, equation.name.partition("-")[2] or None
    if combiner is None and params["update_jaxpr"] is not None and params["update_jaxpr"].eqns:
        raise ExportError("ONNX has no scatter with an arbitrary function, which `x.at[indices].apply` needs")
    if combiner == "sub":
        combiner, updates = "add", -updates
    if combiner is not None:
        combiner = _BOOL_COMBINERS.get(combiner, combiner) if x.dtype == bool else combiner
        feature = f"{equation.operator or 'a scatter'}, with the reduction {combiner!r},"
        equation.builder.require_opset(_REQUIRED_OPSETS[combiner], feature)
    mode = params["mode"]
    if mode == GatherScatterMode.PROMISE_IN_BOUNDS and equation.operator is None:
        mode = GatherScatterMode.FILL_OR_DROP  # As XLA does.
    numbers = GatherDimensionNumbers(*params["dimension_numbers"])
    index_map = build_index_map(x.shape, start_indices, updates.shape, numbers, mode)
    return _scatter_slices(x, updates, index_map, combiner, params["unique_indices"])


@register_rule("dynamic_update_slice")
def convert_dynamic_update_slice(equation: Equation, x: Tensor, update: Tensor, *start_indices: Tensor) -> Tensor:
    if update.shape == x.shape:
        return update
    starts, slice_dims = dict(enumerate(start_indices)), {dim: dim for dim in range(x.ndim)}
    index_map = build_slice_map(x.builder, x.shape, starts, update.shape, slice_dims, GatherScatterMode.CLIP)
    return _scatter_slices(x, update, index_map, None, is_unique=True)
