"""The primitive operations of this library. One without an entry here is exported through its portable lowering."""

import dataclasses
import functools
import math
import re
from collections.abc import Callable, Sequence

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.shapes import is_static
from ..._bounds.reporters import check_op
from ..._indexing.indices import IndexNormalization, normalize_indices_op
from ..._lowerings.portable.duplicates import compute_update_mask
from ..._lowerings.portable.gather import stack_index_vectors
from ..._lowerings.portable.updates import COMBINERS, get_identity
from ..._plans.indexer import Indexer, IndexerSpec
from ..._plans.indices import PAD, can_hold_padding
from ..._plans.specs import ScatterSpec
from ..._primitives.definition import PrimitiveOp, export_p, vectorize
from ..._primitives.gather import gather_op
from ..._primitives.scatter import scatter_op
from ..._primitives.sort import search_sorted_op, sort_indices_op
from .._builder import ValueType, get_shape
from .._convert import Equation, register_rule
from .._operations import reshape, select
from .._subgraphs import add_conditional
from .._tensor import Tensor, make_constant, make_size
from .index_maps import set_index_source, to_index_dtype
from .sorting import find_top_indices


def _get_dimension_numbers(indexer: Indexer) -> tuple[tuple[int, ...], ...]:
    dimensions, axes = indexer.dimensions, indexer.spec.axes
    return dimensions.offset_dims, axes, axes, dimensions.operand_batching_dims, dimensions.get_index_batching_dims()


def _lower_gather(spec: IndexerSpec, x: Array, *indices: Array) -> Array:
    """One `lax.gather`, whose mode tells its rule whether an index can be out of range."""
    indexer = Indexer(x.shape, spec, indices)
    if indexer.is_empty():
        return gather_op.lower_portably(spec, x, *indices)
    sizes = tuple(size if axis in indexer.dimensions.offset_axes else 1 for axis, size in enumerate(x.shape))
    numbers = lax.GatherDimensionNumbers(*_get_dimension_numbers(indexer))
    mode = "fill" if spec.may_be_out_of_range else "promise_in_bounds"
    return lax.gather(x, stack_index_vectors(indexer), numbers, sizes, mode=mode, fill_value=0)


def _lower_scatter(spec: ScatterSpec, x: Array, updates: Array, *indices: Array) -> Array:
    """One `lax.scatter`. Its rule applies the last duplicate, and sums half-precision floats in float32."""
    indexer = Indexer(x.shape, spec.indexer, indices)
    if indexer.is_empty():
        return x
    if spec.reduction != "assign" and not spec.include_self:
        x = jnp.where(compute_update_mask(indexer), get_identity(spec.reduction, x.dtype), x)
    return COMBINERS.get(spec.reduction, lax.scatter)(
        x,
        stack_index_vectors(indexer),
        jnp.broadcast_to(updates, indexer.dimensions.gather_shape),
        lax.ScatterDimensionNumbers(*_get_dimension_numbers(indexer)),
        mode="drop" if spec.indexer.may_be_out_of_range else "promise_in_bounds",
        unique_indices=spec.indexer.is_unique,
    )


def _add_check(x: Tensor, is_valid: Tensor, message: str) -> Tensor:
    """Make the model fail unless all of `is_valid` is true, and return a copy of `x` that depends on the check.

    `Compress` removes the invalid elements, and `Reshape` then lacks some. Shapes are validated on the host, so this
    does not depend on a kernel's own range check, which `Gather` does not have on CUDA.

    If restoring the shape would need a higher opset, this returns `x` itself, and the check is attached to an output.
    """
    if is_valid.scalar:
        return x
    builder = x.builder
    layout = x.choose_layout({*is_valid.stored_dims, *(d for d, size in enumerate(x.shape) if not is_static(size))})
    value = x.materialize(layout)
    shape, size = get_shape(value), math.prod(get_shape(value))
    mask = reshape(Tensor(builder, is_valid.broadcast_to(x.shape).materialize(layout), shape), (size,)).materialize()
    source = value if shape else x.materialize([None])
    valid_elements = builder.add_value("Compress", [source, mask], (builder.make_size_name(),))
    keeps_shape = is_static(size) or len(shape) == 1
    if is_static(size):
        target = builder.add_constant(shape)
    else:
        (target,) = builder.add_node("Shape", [mask], [ValueType(np.int64, (1,))])
    label = re.sub(r"\{\{|\}\}| ?\{\}(:\{\})?", lambda match: match[0][0] if match[0] in ("{{", "}}") else "", message)
    value_type = ValueType(x.dtype, shape if keeps_shape else (size,))
    (checked,) = builder.add_node("Reshape", [valid_elements, target], [value_type], label=label)
    builder.scopes[-1].checks.append(checked)
    return Tensor(builder, checked, x.shape, layout) if keeps_shape else x


def _convert_normalize_indices(equation: Equation, indices: Tensor) -> list[Tensor]:
    plan: IndexNormalization = equation.params["plan"]
    size = plan.valid.size
    given = to_index_dtype(indices, size)
    wrapped = select(given < 0, given + size, given) if plan.valid.allows_negative else given
    if plan.message is None:
        result = wrapped.astype(equation.dtype)
        set_index_source(result, "given", size, given)
        return [result]
    is_padding = given.equals(PAD) if can_hold_padding(size) else make_constant(indices.builder, False, bool)
    marked = select(is_padding, -1, wrapped)
    checked = _add_check(marked, (wrapped < 0) ^ (marked < size), plan.message)
    result = checked.astype(equation.dtype)
    if checked is not marked:
        set_index_source(result, "padding_mask", size, is_padding)
    return [result]


def _convert_lowering(equation: Equation, *inputs: Tensor) -> list[Tensor]:
    op, plan = equation.params["op"], equation.params["plan"]
    function = functools.partial(_LOWERINGS.get(op, op.lower_portably), plan)
    return equation.convert_function(vectorize(function, equation.params["batch_axes"]), inputs)


def _convert_check(equation: Equation, *inputs: Tensor) -> list[Tensor]:
    messages = equation.params["plan"]
    for message, failed in zip(messages, inputs[-len(messages) :]):
        _add_check(failed, ~failed, message)
    return _convert_lowering(equation, *inputs)


def _convert_sort_indices(equation: Equation, x: Tensor) -> list[Tensor]:
    axis, count, descending = equation.params["plan"]
    return [find_top_indices(x, len(equation.params["batch_axes"]) + axis, count, descending).astype(equation.dtype)]


def _convert_search_sorted(equation: Equation, sequence: Tensor, values: Tensor) -> list[Tensor]:
    """The binary search reads an element of `sequence`, whose symbolic length may be 0."""
    return add_conditional(
        make_size(equation.builder, sequence.shape[-1]) > 0,
        lambda: _convert_lowering(equation, sequence, values),
        lambda: [make_constant(equation.builder, 0, equation.dtype).broadcast_to(equation.shape)],
    )


_LOWERINGS: dict[PrimitiveOp, Callable[..., Array]] = {gather_op: _lower_gather, scatter_op: _lower_scatter}
_RULES: dict[PrimitiveOp, Callable[..., Sequence[Tensor]]] = {
    check_op: _convert_check,
    search_sorted_op: _convert_search_sorted,
    sort_indices_op: _convert_sort_indices,
    normalize_indices_op: _convert_normalize_indices,
}


@register_rule(export_p.name)
def convert_operation(equation: Equation, *inputs: Tensor) -> Sequence[Tensor]:
    if equation.params["op"] in _LOWERINGS:
        equation = dataclasses.replace(equation, operator=equation.params["operator"])
    return _RULES.get(equation.params["op"], _convert_lowering)(equation, *inputs)
