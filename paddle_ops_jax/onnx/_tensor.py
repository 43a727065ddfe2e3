"""A JAX array in the graph, as a view of an ONNX value.

Transposes, broadcasts and axes of size 1 change only the view. A node is added when a consumer needs another layout,
so a scalar constant stays a scalar, and the transposes that `vmap` inserts cancel.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import jax.numpy as jnp
import numpy as np
import onnx_ir as ir
from jax.typing import DTypeLike
from numpy.typing import ArrayLike

from .._base.shapes import is_static
from .._base.types import Shape, Size
from ._builder import Attribute, GraphBuilder, ValueType, get_constant, get_dtype, get_shape
from ._dtypes import get_compute_dtype, is_floating
from ._sizes import add_shape_vector, add_size_scalar

type Layout = Sequence[int | None]
"""For each axis of an ONNX value, the dimension of the array that it holds, or None for an extra axis of size 1."""
type Operand = Tensor | float | np.generic | Size

_LOGICAL_OPS = ("And", "Or", "Xor")
_PREDICATE_OPS = ("Equal", "Greater", "Less", "IsNaN")


def get_layout_shape(shape: Shape, layout: Layout) -> Shape:
    return tuple(1 if dim is None else shape[dim] for dim in layout)


class Tensor:
    """An array of `shape` whose elements are in `value`. It is constant along each dimension that `layout` omits."""

    def __init__(self, builder: GraphBuilder, value: ir.Value, shape: Shape, layout: Layout | None = None) -> None:
        self.builder, self.value, self.shape = builder, value, tuple(shape)
        layout = range(len(shape)) if layout is None else layout
        self.layout = tuple(None if dim is None or shape[dim] == 1 else dim for dim in layout)

    @property
    def dtype(self) -> np.dtype:
        return get_dtype(self.value)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def stored_dims(self) -> list[int]:
        return [dim for dim in self.layout if dim is not None]

    @property
    def scalar(self) -> np.number | None:
        """The value of every element, if they are one known constant."""
        constant = get_constant(self.value)
        if constant is None or constant.size == 0 or constant.tobytes() != constant.flat[0].tobytes() * constant.size:
            return None
        return constant.flat[0]

    def is_same(self, other: Tensor) -> bool:
        return self.value is other.value and self.layout == other.layout

    def view(self, shape: Shape, dim_map: Sequence[int | None] | dict[int, int]) -> Tensor:
        """Return the array of `shape` whose dimension `dim_map[d]` is this array's dimension `d`."""
        return Tensor(self.builder, self.value, shape, [None if dim is None else dim_map[dim] for dim in self.layout])

    def broadcast_to(self, shape: Shape) -> Tensor:
        """Broadcast a scalar, or an array that has the rank of `shape`."""
        return self.view(shape, range(self.ndim))

    def transpose(self, permutation: Sequence[int]) -> Tensor:
        dim_map = {int(source): target for target, source in enumerate(permutation)}
        return self.view(tuple(self.shape[dim] for dim in permutation), dim_map)

    def astype(self, dtype: DTypeLike) -> Tensor:
        """Convert with ONNX's `Cast`, which is undefined for a float that the integer `dtype` cannot hold."""
        if self.dtype == dtype:
            return self
        attributes: dict[str, Attribute] = {"to": int(self.builder.get_data_type(dtype))}
        (value,) = self.builder.add_node("Cast", [self.value], [ValueType(dtype, get_shape(self.value))], attributes)
        return Tensor(self.builder, value, self.shape, self.layout)

    def widen(self, op_type: str) -> Tensor:
        """Convert to a dtype for which onnxruntime has an `op_type` kernel."""
        return self.astype(get_compute_dtype(op_type, self.dtype))

    def make_like(self, operand: Operand) -> Tensor:
        """Return a number or a symbolic size as a scalar of this array's dtype."""
        if isinstance(operand, Tensor):
            return operand
        if isinstance(operand, int | float | np.generic):
            return make_constant(self.builder, operand, self.dtype)
        return make_size(self.builder, operand).astype(self.dtype)

    def choose_layout(self, dims: Iterable[int] = ()) -> Layout:
        """Return a layout that has `dims`. It is the current one if possible."""
        missing_dims = set(dims).difference(self.layout)
        return sorted(missing_dims.union(self.stored_dims)) if missing_dims else self.layout

    def align(self, layout: Layout) -> ir.Value:
        """Return the value in `layout`, with size 1 on each dimension along which the array is constant."""
        builder, value = self.builder, self.value
        target = tuple(dim if dim in self.layout else None for dim in layout)
        dims = iter(dim for dim in target if dim is not None)
        ordered = tuple(None if dim is None else next(dims) for dim in self.layout)
        if ordered != self.layout:
            permutation = [axis if dim is None else self.layout.index(dim) for axis, dim in enumerate(ordered)]
            value = builder.add_value("Transpose", [value], get_layout_shape(self.shape, ordered), perm=permutation)
        if ordered == target:
            return value
        shape = get_layout_shape(self.shape, target)
        if (constant := get_constant(value)) is not None:
            return builder.add_constant(constant.reshape(shape), self.dtype)
        if is_static(*shape) and 0 not in shape:
            return builder.add_value("Reshape", [value, builder.add_constant(shape)], shape)
        if None in ordered:
            axes = [axis for axis, dim in enumerate(ordered) if dim is None]
            value = builder.add_axes_node(
                "Squeeze", value, axes, tuple(self.shape[d] for d in ordered if d is not None)
            )
        axes = [axis for axis, dim in enumerate(target) if dim is None]
        return builder.add_axes_node("Unsqueeze", value, axes, shape) if axes else value

    def materialize(self, layout: Layout | None = None) -> ir.Value:
        """Return the value in `layout` with all its elements. The default is the array's own shape."""
        layout = range(self.ndim) if layout is None else layout
        shape = get_layout_shape(self.shape, layout)
        sizes = [1 if dim in self.layout else size for dim, size in zip(layout, shape)]
        if all(size == 1 for size in sizes):
            return self.align(layout)
        source = self.widen("Expand") if self.dtype == jnp.bfloat16 else self
        inputs = [source.align(layout), add_shape_vector(self.builder, sizes)]
        return add_tensor("Expand", inputs, source, self.shape, layout).astype(self.dtype).value

    def get_operands(self, op_type: str) -> list[Tensor]:
        """Return the operands if an elementwise `op_type` node computes this array, else an empty list."""
        node = self.value.producer()
        if node is None or node.op_type != op_type or not all(value and "shape" in value.meta for value in node.inputs):
            return []
        operands = []
        for value in filter(None, node.inputs):
            sizes = get_shape(value)
            dims = self.layout[len(self.layout) - len(sizes) :]
            layout = [None if size == 1 else dim for dim, size in zip(dims, sizes)]
            operands.append(Tensor(self.builder, value, self.shape, layout))
        return operands

    def __add__(self, other: Operand) -> Tensor:
        return _apply_with_identity("Add", self, self.make_like(other), None if is_floating(self.dtype) else 0)

    def __sub__(self, other: Operand) -> Tensor:
        return apply_elementwise("Sub", self, other)

    def __mul__(self, other: Operand) -> Tensor:
        return _apply_with_identity("Mul", self, self.make_like(other), 1)

    def __truediv__(self, other: Operand) -> Tensor:
        return apply_elementwise("Div", self, other)

    def __neg__(self) -> Tensor:
        return apply_elementwise("Neg", self)

    def __abs__(self) -> Tensor:
        return apply_elementwise("Abs", self)

    def __lt__(self, other: Operand) -> Tensor:
        return apply_elementwise("Less", self, other)

    def __gt__(self, other: Operand) -> Tensor:
        return apply_elementwise("Greater", self, other)

    def __ge__(self, other: Operand) -> Tensor:
        return (self > other) | self.equals(other) if is_floating(self.dtype) else ~(self < other)

    def __le__(self, other: Operand) -> Tensor:
        return self.make_like(other) >= self

    def equals(self, other: Operand) -> Tensor:
        return apply_elementwise("Equal", self, other)

    def __and__(self, other: Tensor) -> Tensor:
        return _apply_with_identity("And", self, other, True)

    def __or__(self, other: Tensor) -> Tensor:
        return _apply_with_identity("Or", self, other, False)

    def __xor__(self, other: Tensor) -> Tensor:
        return apply_elementwise("Xor", self, other)

    def __invert__(self) -> Tensor:
        # onnxruntime removes a `Not` before a `Where` by exchanging the branches, which loses -0.0. See `select`.
        operands = self.get_operands("Xor")
        return operands[0] if operands and operands[1].scalar else self ^ self.make_like(True)


def make_constant(builder: GraphBuilder, data: ArrayLike, dtype: DTypeLike) -> Tensor:
    value = builder.add_constant(data, dtype)
    return Tensor(builder, value, get_shape(value))


def make_size(builder: GraphBuilder, size: Size) -> Tensor:
    return Tensor(builder, add_size_scalar(builder, size), ())


def make_iota(builder: GraphBuilder, shape: Shape, dim: int) -> Tensor:
    """Return the int64 array of `shape` whose elements are their own index along `dim`."""
    if shape[dim] == 1:
        return make_size(builder, 0).broadcast_to(shape)
    bounds = [add_size_scalar(builder, size) for size in (0, shape[dim], 1)]
    return Tensor(builder, builder.add_value("Range", bounds, (shape[dim],), hoist=True), shape, [dim])


def add_tensor(
    op_type: str,
    inputs: Sequence[ir.Value],
    like: Tensor,
    shape: Shape,
    layout: Layout | None = None,
    /,
    **attributes: Attribute,
) -> Tensor:
    """Append a node whose output is an array of `shape` in `layout`, with the dtype of `like`."""
    value_type = ValueType(like.dtype, shape if layout is None else get_layout_shape(shape, layout))
    return Tensor(like.builder, like.builder.add_node(op_type, inputs, [value_type], attributes)[0], shape, layout)


def get_broadcast_shape(*tensors: Tensor) -> Shape:
    shapes = [tensor.shape for tensor in tensors if tensor.ndim]
    return tuple(next((size for size in sizes if size != 1), 1) for sizes in zip(*shapes))


def add_elementwise_node(op_type: str, operands: Sequence[Tensor], dtype: DTypeLike, **attributes: Attribute) -> Tensor:
    """Append a broadcasting node, in the layout of an operand that has all dimensions of the others."""
    builder, shape = operands[0].builder, get_broadcast_shape(*operands)
    dims = {dim for operand in operands for dim in operand.stored_dims}
    leader = next((operand for operand in operands if len(operand.stored_dims) == len(dims)), None)
    layout = tuple(sorted(dims)) if leader is None else leader.layout
    inputs = []
    for operand in operands:
        # ONNX broadcasts leading axes implicitly.
        first_axis = next((axis for axis, dim in enumerate(layout) if dim in operand.stored_dims), len(layout))
        rank = min(len(layout), max(len(layout) - first_axis, len(operand.layout)))
        inputs.append(operand.align(layout[len(layout) - rank :]))
    (value,) = builder.add_node(op_type, inputs, [ValueType(dtype, get_layout_shape(shape, layout))], attributes)
    return Tensor(builder, value, shape, layout)


def apply_elementwise(op_type: str, first: Tensor, *others: Operand, **attributes: Attribute) -> Tensor:
    """Apply `op_type` to operands of one dtype, which is widened around the node if onnxruntime requires it."""
    operands = [first, *map(first.make_like, others)]
    if op_type not in _LOGICAL_OPS:
        operands = [operand.widen(op_type) for operand in operands]
    if op_type in _PREDICATE_OPS:
        return add_elementwise_node(op_type, operands, bool)
    return add_elementwise_node(op_type, operands, operands[0].dtype, **attributes).astype(first.dtype)


def _apply_with_identity(op_type: str, a: Tensor, b: Tensor, identity: int | None) -> Tensor:
    for operand, other in ((a, b), (b, a)):
        if identity is not None and not other.stored_dims and other.scalar == identity:
            return operand.broadcast_to(get_broadcast_shape(a, b))
    return apply_elementwise(op_type, a, b)
