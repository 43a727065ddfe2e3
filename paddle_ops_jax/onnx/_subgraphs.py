"""Completes graphs and subgraphs, and builds `If` and `Loop` nodes from Python functions."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np
import onnx_ir as ir

from .._base.shapes import is_static
from .._base.types import Size
from ._builder import GraphBuilder, ValueType, get_dtype, get_shape
from ._operations import apply_reduction, reshape
from ._sizes import add_size_scalar
from ._tensor import Layout, Tensor, get_layout_shape, make_constant

type Branch = Callable[[], Sequence[Tensor]]
type LoopBody = Callable[[Tensor, list[Tensor]], tuple[Tensor, Sequence[Tensor]]]
"""Maps the iteration number and the carry to whether to continue, and to the new carry followed by outputs to stack."""


def _find_dependencies(outputs: Sequence[ir.Value]) -> set[ir.Value]:
    dependencies, pending = set(), list(outputs)
    while pending:
        value = pending.pop()
        node = value.producer()
        if value not in dependencies and node is not None:
            pending.extend(filter(None, node.inputs))
            pending.extend(
                out for a in node.attributes.values() if isinstance(a.value, ir.Graph) for out in a.value.outputs
            )
        dependencies.add(value)
    return dependencies


def attach_checks(results: Sequence[Tensor]) -> list[Tensor]:
    """Make the smallest result depend on each bounds check of the innermost scope that no result depends on yet."""
    results = list(results)
    if not results or not (checks := results[0].builder.scopes[-1].checks):
        return results
    builder, dependencies, zeros = results[0].builder, _find_dependencies([x.value for x in results]), []
    for check in dict.fromkeys(checks):
        if check not in dependencies:
            checked = Tensor(builder, check, get_shape(check)).astype(np.int32)
            zeros.append(reshape(apply_reduction("ReduceMax", checked, range(checked.ndim)), ()) * 0)
    if zeros:
        sizes = [math.prod(size if is_static(size) else 1024 for size in x.shape) for x in results]
        k = sizes.index(min(sizes))
        zero = functools.reduce(Tensor.__add__, zeros).astype(results[k].dtype)
        results[k] = results[k] | zero if zero.dtype == bool else results[k] - zero
    return results


def finish_outputs(builder: GraphBuilder, results: Sequence[Tensor], layouts: Sequence[Layout] = ()) -> list[ir.Value]:
    """Return the outputs of the innermost scope: distinct values, each computed by one of its nodes."""
    outputs = [x.materialize(layout) for x, layout in itertools.zip_longest(attach_checks(results), layouts)]
    scope, seen = builder.scopes[-1], set()
    for k, value in enumerate(outputs):
        node = value.producer()
        if node is None or node.op_type == "Constant" or value.meta["depth"] < len(builder.scopes) - 1 or value in seen:
            outputs[k] = builder.make_value(builder.make_name("output"), ValueType(get_dtype(value), get_shape(value)))
            scope.nodes.append(ir.node("Identity", [value], outputs=[outputs[k]], name=builder.make_name("Identity")))
        seen.add(value)
    return outputs


def add_conditional(condition: Tensor, on_true: Branch, on_false: Branch) -> list[Tensor]:
    """Evaluate one of two branches, by a `condition` with one element. The results have the layouts of `on_true`."""
    builder, graphs = condition.builder, {}
    if condition.scalar is not None:
        return list(on_true() if condition.scalar else on_false())
    layouts: list[Layout] = []
    for name, branch in (("then_branch", on_true), ("else_branch", on_false)):
        with builder.enter_scope() as scope:
            results = branch()
            layouts = layouts or [x.choose_layout(d for d, size in enumerate(x.shape) if size != 1) for x in results]
            outputs = finish_outputs(builder, results, layouts)
            graphs[name] = ir.Graph([], outputs, nodes=scope.nodes, name=builder.make_name(name))
    types = [ValueType(x.dtype, get_layout_shape(x.shape, layout)) for x, layout in zip(results, layouts)]
    values = builder.add_node("If", [condition.value], types, dict(graphs))
    return [Tensor(builder, value, x.shape, layout) for value, x, layout in zip(values, results, layouts)]


def add_loop(
    builder: GraphBuilder,
    body: LoopBody,
    carry: Sequence[Tensor],
    length: Size | None = None,
    start: Tensor | None = None,
) -> list[Tensor]:
    """Run `body` `length` times, or while `start` and then its first result are true.

    Returns:
        The final carry, followed by the stacked outputs.
    """
    start = make_constant(builder, True, bool) if start is None else start
    inputs = [None if length is None else add_size_scalar(builder, length), start.materialize()]
    inputs += [tensor.materialize() for tensor in carry]
    carry_types = [ValueType(x.dtype, x.shape) for x in carry]
    with builder.enter_scope() as scope:
        types = [ValueType(np.int64, ()), ValueType(bool, ()), *carry_types]
        parameters = [builder.make_value(builder.make_name("carry"), value_type) for value_type in types]
        iteration, _, *state = (Tensor(builder, value, get_shape(value)) for value in parameters)
        proceed, results = body(iteration, state)
        outputs = finish_outputs(builder, [proceed, *results])
        graph = ir.Graph(parameters, outputs, nodes=scope.nodes, name=builder.make_name("body"))
    stacked_types = [ValueType(result.dtype, (length or 0, *result.shape)) for result in results[len(carry) :]]
    values = builder.add_node("Loop", inputs, [*carry_types, *stacked_types], {"body": graph})
    return [Tensor(builder, value, get_shape(value)) for value in values]
