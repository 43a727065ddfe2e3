"""Converts a jaxpr to ONNX nodes, one equation at a time, by the registered rules."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from jax.core import ShapedArray
from jax.extend.core import Jaxpr, JaxprEqn, Literal, Primitive, Var

from .._base.tracing import exporting, use_standard_config
from .._base.types import Shape
from .._bounds.messages import is_library_file
from .._lowerings.selection import restrict_platforms
from ._builder import GraphBuilder
from ._errors import ExportError
from ._tensor import Tensor, make_constant


@dataclasses.dataclass(frozen=True)
class Equation:
    """What a rule is told about the equation that it converts."""

    builder: GraphBuilder
    primitive: Primitive
    params: Mapping[str, Any]
    output_types: Sequence[ShapedArray]
    operator: str | None = None
    """The operator whose gather or scatter this is. It has validated the indices that it promises to be in range."""

    @property
    def name(self) -> str:
        return self.primitive.name

    @property
    def shape(self) -> Shape:
        return self.output_types[0].shape

    @property
    def dtype(self) -> np.dtype:
        return self.output_types[0].dtype

    def convert_jaxpr(self, jaxpr: Jaxpr, inputs: Sequence[Tensor]) -> list[Tensor]:
        return convert_jaxpr(self.builder, jaxpr, inputs, self.operator)

    def convert_function(self, function: Callable[..., object], inputs: Sequence[Tensor]) -> list[Tensor]:
        """Trace a JAX function that computes this equation, and convert that."""
        types = [jax.ShapeDtypeStruct(x.shape, x.dtype) for x in inputs]
        has_wide_dtype = any(x.dtype.itemsize == 8 for x in inputs) or any(
            x.dtype.itemsize == 8 for x in self.output_types
        )
        with exporting(False), use_standard_config(), jax.enable_x64(has_wide_dtype):
            jaxpr = jax.jit(function).trace(*types).lojax.jaxpr
            try:
                results = self.convert_jaxpr(jaxpr, inputs)
            except ExportError as error:
                error.location = ""  # This trace started in `export`. The enclosing equation has the caller's line.
                raise
        return [x.astype(aval.dtype) for x, aval in zip(results, self.output_types)]


type Rule = Callable[..., Tensor | Sequence[Tensor]]
"""Maps an `Equation` and one `Tensor` for each operand to the results."""

RULES: dict[str, Rule] = {}


def register_rule[R: Rule](*primitive_names: str) -> Callable[[R], R]:
    def register(rule: R) -> R:
        RULES.update(dict.fromkeys(primitive_names, rule))
        return rule

    return register


@contextlib.contextmanager
def trace_for_export() -> Iterator[None]:
    """Trace each primitive operation as one equation, and every other lowering in its portable form."""
    with exporting(True), restrict_platforms(()):
        yield


def _find_live_equations(jaxpr: Jaxpr) -> list[JaxprEqn]:
    live_variables, equations = {atom for atom in jaxpr.outvars if isinstance(atom, Var)}, []
    for equation in reversed(jaxpr.eqns):
        if equation.effects or not live_variables.isdisjoint(equation.outvars):
            live_variables.update(atom for atom in equation.invars if isinstance(atom, Var))
            equations.append(equation)
    return equations[::-1]


def _find_call_site(equation: JaxprEqn) -> str:
    if (traceback := equation.source_info.traceback) is None:
        return ""
    frames = [frame for frame in traceback.frames if not is_library_file(frame.file_name)]
    return f"{os.path.basename(frames[0].file_name)}:{frames[0].line_num}" if frames else ""


def convert_jaxpr(
    builder: GraphBuilder, jaxpr: Jaxpr, inputs: Sequence[Tensor], operator: str | None = None
) -> list[Tensor]:
    tensors, constants = dict(zip(jaxpr.invars, inputs, strict=True)), dict(zip(jaxpr.constvars, jaxpr.consts))

    def read(atom: Var | Literal) -> Tensor:
        if isinstance(atom, Var) and atom in tensors:
            return tensors[atom]
        return make_constant(builder, constants[atom] if isinstance(atom, Var) else atom.val, atom.aval.dtype)  # type: ignore[attr-defined]

    for equation in _find_live_equations(jaxpr):
        try:
            results = convert_equation(builder, equation, list(map(read, equation.invars)), operator)
        except ExportError as error:
            error.location = error.location or _find_call_site(equation)
            raise
        tensors.update(zip(equation.outvars, results, strict=True))
    return list(map(read, jaxpr.outvars))


def convert_equation(
    builder: GraphBuilder, equation: JaxprEqn, inputs: Sequence[Tensor], operator: str | None = None
) -> Sequence[Tensor]:
    name = equation.primitive.name
    if name not in RULES:
        raise ExportError(f"the JAX primitive {name!r} has no ONNX rule")
    output_types: list[Any] = [variable.aval for variable in equation.outvars]
    if output_types and all(0 in aval.shape for aval in output_types) and not equation.effects:
        return [make_constant(builder, 0, aval.dtype).broadcast_to(aval.shape) for aval in output_types]
    results = RULES[name](Equation(builder, equation.primitive, equation.params, output_types, operator), *inputs)
    results = [results] if isinstance(results, Tensor) else results
    return [result.broadcast_to(aval.shape) for result, aval in zip(results, output_types, strict=True)]
