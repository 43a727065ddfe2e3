"""Appends nodes to an ONNX graph. Equal nodes are created once, and nodes of small constants are evaluated."""

import contextlib
import dataclasses
import itertools
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
import onnx_ir as ir
from jax.typing import DTypeLike
from numpy.typing import ArrayLike

from .._base.shapes import is_static
from .._base.types import Shape, Size
from ._dtypes import check_exportable_dtype
from ._errors import OpsetTooLowError

MAX_FOLDED_SIZE = 64
"""Larger constants are treated as weights: they are stored once, as given, and onnxruntime folds their consumers."""

_NUMPY_FUNCTIONS: dict[str, Callable[..., ArrayLike]] = {
    "Add": np.add,
    "And": np.logical_and,
    "Equal": np.equal,
    "Greater": np.greater,
    "Less": np.less,
    "Mul": np.multiply,
    "Neg": np.negative,
    "Or": np.logical_or,
    "Sub": np.subtract,
    "Where": np.where,
    "Xor": np.logical_xor,
    "Cast": lambda x, to: x.astype(ir.DataType(to).numpy()),
    "Concat": lambda *arrays, axis: np.concatenate(arrays, axis),
    "Transpose": lambda x, perm: x.transpose(perm),
}

type Attribute = int | float | str | Sequence[int] | ir.Graph


class ValueType(NamedTuple):
    dtype: DTypeLike
    shape: Shape


class SizeOrigin(NamedTuple):
    """The axis from which a symbolic size is read at run time."""

    value: ir.Value
    axis: int


@dataclasses.dataclass
class Scope:
    """The main graph, or the body of an `If` or `Loop` node."""

    nodes: list[ir.Node] = dataclasses.field(default_factory=list)
    outputs_by_key: dict[Hashable, Sequence[ir.Value]] = dataclasses.field(default_factory=dict)
    checks: list[ir.Value] = dataclasses.field(default_factory=list)
    """Outputs of the nodes that fail for an out-of-range index."""


def get_dtype(value: ir.Value) -> np.dtype:
    return value.dtype.numpy()  # type: ignore[union-attr]


def get_constant(value: ir.Value) -> np.ndarray | None:
    """Return the contents of `value` if it is a constant of at most `MAX_FOLDED_SIZE` elements."""
    return value.meta.get("constant")


def get_shape(value: ir.Value) -> Shape:
    """Return the shape of `value` with JAX's symbolic sizes, where `value.shape` has their names."""
    return value.meta["shape"]


class GraphBuilder:
    """Collects the nodes of one model.

    Args:
        opset: The version of the default ONNX domain.
        name_prefix: Prepended to the name of each node and value.
        find_outer_origin: Finds a symbolic size in an enclosing graph that another exporter builds.
    """

    def __init__(
        self,
        opset: int,
        name_prefix: str = "",
        find_outer_origin: Callable[[str], SizeOrigin | None] = lambda size: None,
    ) -> None:
        self.opset, self.name_prefix, self._find_outer_origin = opset, name_prefix, find_outer_origin
        self.scopes = [Scope()]
        self._size_origins: dict[str, SizeOrigin] = {}
        self._counter = itertools.count()
        self._constants: dict[Hashable, tuple[ir.Value, object]] = {}

    def require_opset(self, opset: int, feature: str) -> None:
        if self.opset < opset:
            raise OpsetTooLowError(feature, opset, self.opset)

    def make_name(self, stem: str) -> str:
        return f"{self.name_prefix}{stem}_{next(self._counter)}"

    def make_size_name(self) -> Size:
        """Return a new symbolic size, for a length that depends on the data."""
        return re.sub(r"\W", "_", self.make_name("_count"))  # type: ignore[return-value]

    def get_data_type(self, dtype: DTypeLike) -> ir.DataType:
        check_exportable_dtype(dtype)
        if dtype == jnp.bfloat16:
            self.require_opset(13, "bfloat16")
        return ir.DataType.from_numpy(np.dtype(dtype))

    def make_value(self, name: str, value_type: ValueType, depth: int | None = None) -> ir.Value:
        """Return a value without a producer. It belongs to the scope at `depth`, by default the innermost."""
        dtype, shape = value_type
        value = ir.Value(name=name, type=ir.TensorType(self.get_data_type(dtype)))
        value.shape = ir.Shape([int(size) if is_static(size) else str(size) for size in shape])
        value.meta.update(shape=tuple(shape), depth=len(self.scopes) - 1 if depth is None else depth)
        return value

    def add_constant(self, data: ArrayLike, dtype: DTypeLike = np.int64) -> ir.Value:
        """Return a constant of the main graph, which all subgraphs share."""
        self.get_data_type(dtype)
        array = np.asarray(data, dtype)
        is_small = array.size <= MAX_FOLDED_SIZE
        key = array.dtype, array.shape, array.tobytes() if is_small else id(data)
        if key not in self._constants:
            name = self.make_name("constant" if is_small else "weight")
            value = self.make_value(name, ValueType(array.dtype, array.shape), depth=0)
            value.meta["constant"] = array if is_small else None
            self.scopes[0].nodes.append(ir.node("Constant", [], {"value": ir.Tensor(array)}, outputs=[value]))
            self._constants[key] = value, data  # The reference keeps `id(data)` unique.
        return self._constants[key][0]

    def add_node(
        self,
        op_type: str,
        inputs: Sequence[ir.Value | None],
        output_types: Sequence[ValueType],
        attributes: dict[str, Attribute] | None = None,
        *,
        label: str = "",
        hoist: bool = False,
    ) -> Sequence[ir.Value]:
        """Append a node, or find an equal one, and return its outputs.

        Args:
            op_type: The ONNX operator.
            inputs: Its inputs, with None for an omitted one.
            output_types: The dtype and shape of each output.
            attributes: Its attributes.
            label: The start of the node's name, which onnxruntime quotes if the node fails.
            hoist: Whether to put the node in the outermost scope that has its inputs. It must be unable to fail.
        """
        attributes = attributes or {}
        constants = [None if value is None else get_constant(value) for value in inputs]
        if op_type in _NUMPY_FUNCTIONS and all(array is not None for array in constants):
            with np.errstate(all="ignore"):
                return [self.add_constant(_NUMPY_FUNCTIONS[op_type](*constants, **attributes), output_types[0].dtype)]
        key = (
            op_type,
            label,
            *inputs,
            *((k, id(v) if isinstance(v, ir.Graph) else repr(v)) for k, v in attributes.items()),
        )
        for scope in self.scopes:
            if key in scope.outputs_by_key:
                return scope.outputs_by_key[key]
        depth = max(value.meta.get("depth", 0) for value in inputs if value) if hoist else len(self.scopes) - 1
        stem = self.make_name(op_type)
        outputs = [self.make_value(f"{stem}.{k}", value_type, depth) for k, value_type in enumerate(output_types)]
        name = f"{label} ({stem})" if label else stem
        self.scopes[depth].nodes.append(ir.node(op_type, inputs, attributes, outputs=outputs, name=name))
        self.scopes[depth].outputs_by_key[key] = outputs
        return outputs

    def add_value(
        self, op_type: str, inputs: Sequence[ir.Value], shape: Shape, *, hoist: bool = False, **attributes: Attribute
    ) -> ir.Value:
        """Append a node with one output, which has the dtype of the first input."""
        return self.add_node(op_type, inputs, [ValueType(get_dtype(inputs[0]), shape)], attributes, hoist=hoist)[0]

    def add_axes_node(
        self, op_type: str, value: ir.Value, axes: Sequence[int], shape: Shape, *, hoist: bool = False
    ) -> ir.Value:
        """Append a `Squeeze`, `Unsqueeze` or `Reduce*` node. The opset decides if `axes` is an input."""
        if self.opset >= (13 if op_type in ("Squeeze", "Unsqueeze", "ReduceSum") else 18):
            return self.add_value(op_type, [value, self.add_constant(axes)], shape, hoist=hoist)
        return self.add_value(op_type, [value], shape, hoist=hoist, axes=list(axes))

    def define_size(self, value: ir.Value, axis: int) -> None:
        """Make the symbolic size of `value` on `axis` available to later nodes."""
        self._size_origins.setdefault(str(get_shape(value)[axis]), SizeOrigin(value, axis))

    def find_size_origin(self, size: str) -> SizeOrigin | None:
        return self._size_origins.get(size) or self._find_outer_origin(size)

    @contextlib.contextmanager
    def enter_scope(self) -> Iterator[Scope]:
        self.scopes.append(Scope())
        try:
            yield self.scopes[-1]
        finally:
            self.scopes.pop()
