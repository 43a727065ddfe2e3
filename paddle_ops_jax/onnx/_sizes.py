"""Computes JAX's symbolic sizes in the graph, from the shapes of the inputs."""

import ast
import functools
from collections.abc import Sequence

import numpy as np
import onnx_ir as ir

from .._base.shapes import is_static
from .._base.types import Size
from ._builder import GraphBuilder, ValueType, get_constant
from ._errors import ExportError

_BINARY_OPS = {ast.Add: "Add", ast.Sub: "Sub", ast.Mult: "Mul"}


def add_size_scalar(builder: GraphBuilder, size: Size) -> ir.Value:
    """Return `size` as an int64 scalar."""
    return builder.add_constant(size) if is_static(size) else _evaluate(builder, _parse_size(str(size)))


def add_size_vector(builder: GraphBuilder, sizes: Sequence[Size | ir.Value]) -> ir.Value:
    """Return the int64 vector of `sizes`. An entry may be an int64 scalar of the graph."""
    scalars = [size if isinstance(size, ir.Value) else add_size_scalar(builder, size) for size in sizes]
    constants = list(map(get_constant, scalars))
    if all(constant is not None for constant in constants):
        return builder.add_constant(np.array(constants, np.int64))
    entries = [
        builder.add_axes_node("Unsqueeze", scalar, [0], (1,), hoist=True)
        if constant is None
        else builder.add_constant([constant])
        for scalar, constant in zip(scalars, constants)
    ]
    return builder.add_value("Concat", entries, (len(entries),), hoist=True, axis=0) if entries[1:] else entries[0]


def add_shape_vector(builder: GraphBuilder, shape: Sequence[Size]) -> ir.Value:
    """Return the int64 vector of `shape`. JAX assumes `n >= 1`, so a size such as `n - 1` is clipped at 0."""
    return add_size_vector(
        builder,
        [_evaluate(builder, _parse_size(f"max({size}, 0)")) if "-" in str(size) else size for size in shape],
    )


@functools.lru_cache(1024)
def _parse_size(text: str) -> ast.expr:
    """The text of a symbolic size is JAX's only public representation of its structure."""
    return ast.parse(text.replace("^", "**"), mode="eval").body


def _add_scalar_node(builder: GraphBuilder, op_type: str, *inputs: ir.Value) -> ir.Value:
    dtype = bool if op_type in ("Equal", "Greater", "Less") else np.int64
    return builder.add_node(op_type, inputs, [ValueType(dtype, ())], hoist=True)[0]


def _evaluate(builder: GraphBuilder, expression: ast.expr) -> ir.Value:
    add, evaluate = functools.partial(_add_scalar_node, builder), functools.partial(_evaluate, builder)
    text = ast.unparse(expression).replace(" * ", "*").replace(" ** ", "^")
    if origin := builder.find_size_origin(text):
        rank = len(origin.value.shape or ())
        (shape,) = builder.add_node("Shape", [origin.value], [ValueType(np.int64, (rank,))], hoist=True)
        return add("Gather", shape, builder.add_constant(origin.axis))
    match expression:
        case ast.Constant(int(number)):
            return builder.add_constant(number)
        case ast.UnaryOp(ast.USub(), operand):
            return add("Neg", evaluate(operand))
        case ast.BinOp(base, ast.Pow(), ast.Constant(int(exponent))):
            return functools.reduce(functools.partial(add, "Mul"), [evaluate(base)] * exponent)
        case ast.BinOp(left, operator, right):
            return add(_BINARY_OPS[type(operator)], evaluate(left), evaluate(right))
        case ast.Call(ast.Name("max" | "min" as name), [left, right]):
            a, b = evaluate(left), evaluate(right)
            return add("Where", add("Greater" if name == "max" else "Less", a, b), a, b)
        case ast.Call(ast.Name("mod" | "floordiv" as name), [left, right]):
            a, b = evaluate(left), evaluate(right)
            b = add("Where", add("Equal", b, builder.add_constant(0)), builder.add_constant(1), b)
            remainder = add("Mod", a, b)
            return remainder if name == "mod" else add("Div", add("Sub", a, remainder), b)
    raise ExportError(f"the symbolic size {text} must be, by itself, the size of an axis of some input")
