"""Primitives that create arrays, or move elements by static amounts."""

import itertools

import jax.numpy as jnp

from ..._base.shapes import is_static, replace_axis
from .._builder import ValueType
from .._convert import RULES, Equation, register_rule
from .._errors import ExportError
from .._operations import (
    DimSlice,
    concatenate,
    dilate_dim,
    pad_dims,
    reshape,
    reverse_dims,
    slice_dim,
    slice_dims,
)
from .._sizes import add_size_vector
from .._tensor import Tensor, add_tensor, get_layout_shape, make_constant, make_iota, make_size

RULES.update(
    broadcast_in_dim=lambda equation, x: x.view(equation.shape, equation.params["broadcast_dimensions"]),
    concatenate=lambda equation, *sections: concatenate(sections, equation.params["dimension"]),
    dim_as_value=lambda equation: make_size(equation.builder, equation.params["dim"]).astype(equation.dtype),
    rev=lambda equation, x: reverse_dims(x, equation.params["dimensions"]),
    squeeze=lambda equation, x: reshape(x, equation.shape),
    transpose=lambda equation, x: x.transpose(equation.params["permutation"]),
)


@register_rule("copy", "name", "optimization_barrier", "stage", "stop_gradient")
@register_rule("device_put", "reshard", "sharding_constraint")
def convert_identity(equation: Equation, *operands: Tensor) -> tuple[Tensor, ...]:
    return operands


@register_rule("reduce_precision")
def convert_reduce_precision(equation: Equation, x: Tensor) -> Tensor:
    """`jax.checkpoint` inserts this primitive with the precision that the operand already has."""
    limits = jnp.finfo(x.dtype)
    if equation.params["exponent_bits"] < limits.nexp or equation.params["mantissa_bits"] < limits.nmant:
        raise ExportError(f"ONNX cannot evaluate 'reduce_precision' to fewer bits than {x.dtype} has")
    return x


@register_rule("empty", "empty2")
def convert_empty(equation: Equation) -> Tensor:
    return make_constant(equation.builder, 0, equation.dtype)


@register_rule("iota")
def convert_iota(equation: Equation) -> Tensor:
    return make_iota(equation.builder, equation.shape, equation.params["dimension"]).astype(equation.dtype)


@register_rule("reshape")
def convert_reshape(equation: Equation, x: Tensor) -> Tensor:
    return reshape(x.transpose(equation.params["dimensions"] or range(x.ndim)), equation.shape)


@register_rule("slice")
def convert_slice(equation: Equation, x: Tensor) -> Tensor:
    params = equation.params
    bounds = zip(params["start_indices"], params["limit_indices"], equation.shape, params["strides"] or [1] * x.ndim)
    slices = {dim: DimSlice(*entry) for dim, entry in enumerate(bounds)}
    return slice_dims(x, {dim: entry for dim, entry in slices.items() if entry != (0, x.shape[dim], x.shape[dim], 1)})


@register_rule("split", "unstack")
def convert_split(equation: Equation, x: Tensor) -> list[Tensor]:
    builder, dim = equation.builder, equation.params["axis"]
    sizes = [
        int(size) if is_static(size) else size
        for size in equation.params.get("sizes", [1] * len(equation.output_types))
    ]
    if dim in x.layout and is_static(*sizes) and len(sizes) > 1:
        shapes = [replace_axis(x.shape, dim, size) for size in sizes]
        types = [ValueType(x.dtype, get_layout_shape(shape, x.layout)) for shape in shapes]
        axis = x.layout.index(dim)
        if builder.opset >= 13:
            values = builder.add_node("Split", [x.value, builder.add_constant(sizes)], types, {"axis": axis})
        else:
            values = builder.add_node("Split", [x.value], types, {"axis": axis, "split": sizes})
        sections = [Tensor(builder, value, shape, x.layout) for value, shape in zip(values, shapes)]
    else:
        sections = [
            slice_dim(x, dim, start, size) for start, size in zip(itertools.accumulate(sizes, initial=0), sizes)
        ]
    return [reshape(section, aval.shape) for section, aval in zip(sections, equation.output_types)]


@register_rule("stack")
def convert_stack(equation: Equation, *operands: Tensor) -> Tensor:
    dim = equation.params["axis"]
    return concatenate([reshape(x, replace_axis(equation.shape, dim, 1)) for x in operands], dim)


@register_rule("tile")
def convert_tile(equation: Equation, x: Tensor) -> Tensor:
    wide = x.widen("Tile")
    repeats = add_size_vector(x.builder, [1 if dim is None else equation.params["reps"][dim] for dim in x.layout])
    if not x.stored_dims:
        return x
    return add_tensor("Tile", [wide.value, repeats], wide, equation.shape, x.layout).astype(x.dtype)


@register_rule("pad")
def convert_pad(equation: Equation, x: Tensor, value: Tensor) -> Tensor:
    config = equation.params["padding_config"]
    for dim, (_, _, gap) in enumerate(config):
        x = dilate_dim(x, dim, gap, value)
    return pad_dims(x, {dim: (low, high) for dim, (low, high, _) in enumerate(config)}, value)
