"""The rules of the primitive operations as a jax2onnx plugin. Importing this module registers it."""

import contextlib
from collections.abc import Iterator
from typing import Protocol

import onnx_ir as ir
from jax.core import Atom
from jax.extend.core import JaxprEqn, Var
from jax2onnx.plugins.plugin_system import PrimitiveLeafPlugin, register_native_primitive

from .._base.shapes import is_static
from .._primitives.definition import export_p
from . import _rules  # noqa: F401
from ._builder import GraphBuilder, SizeOrigin, ValueType
from ._convert import convert_equation, trace_for_export
from ._subgraphs import finish_outputs
from ._tensor import Tensor


class _Context(Protocol):
    """The part of jax2onnx's lowering context that the plugin uses."""

    opset: int

    def add_node(self, node: ir.Node) -> object: ...
    def bind_value_for_var(self, variable: Var, value: ir.Value) -> None: ...
    def fresh_name(self, stem: str) -> str: ...
    def get_symbolic_dim_origin(self, size: str) -> SizeOrigin | None: ...
    def require_value_for_var(self, atom: Atom) -> ir.Value: ...


def _import_operand(builder: GraphBuilder, context: _Context, atom: Atom) -> Tensor:
    """jax2onnx may hold a value in another dtype than its variable has."""
    shape, dtype = atom.aval.shape, atom.aval.dtype  # type: ignore[attr-defined]
    source, data_type = context.require_value_for_var(atom), int(builder.get_data_type(dtype))
    (value,) = builder.add_node("Cast", [source], [ValueType(dtype, shape)], {"to": data_type})
    for axis, size in enumerate(shape):
        if not is_static(size):
            builder.define_size(value, axis)
    return Tensor(builder, value, shape)


@register_native_primitive(jaxpr_primitive=export_p.name)
class PrimitiveOpPlugin(PrimitiveLeafPlugin):
    @classmethod
    @contextlib.contextmanager
    def plugin_binding(cls) -> Iterator[None]:
        with trace_for_export():
            yield

    def lower(self, ctx: _Context, eqn: JaxprEqn) -> None:
        builder = GraphBuilder(ctx.opset, f"{ctx.fresh_name(export_p.name)}/", ctx.get_symbolic_dim_origin)
        inputs = [_import_operand(builder, ctx, atom) for atom in eqn.invars]
        outputs = finish_outputs(builder, convert_equation(builder, eqn, inputs))
        for node in builder.scopes[0].nodes:
            ctx.add_node(node)
        for variable, value in zip(eqn.outvars, outputs):
            ctx.bind_value_for_var(variable, value)
