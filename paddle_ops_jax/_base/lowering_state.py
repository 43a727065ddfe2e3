"""Access to the state of JAX's MLIR lowering, for which JAX has no stable interface."""

import inspect
from collections.abc import Hashable

from jax.extend.core import Jaxpr
from jax.interpreters import mlir


def get_module_cache(context: mlir.LoweringRuleContext) -> dict[Hashable, object]:
    """Return a dictionary that lives as long as the lowering of the current module."""
    return context.module_context.cached_primitive_lowerings  # type: ignore[return-value]


def get_current_block() -> Hashable:
    return mlir.ir.InsertionPoint.current.block


def erase_producer(value: mlir.Value) -> None:
    """Erase the operation that defines `value`. None of its results may be in use."""
    value.owner.erase()  # type: ignore[union-attr]


def _contains_loop(context: mlir.LoweringRuleContext, operation: mlir.ir.Operation) -> bool:
    if operation.name == "func.call":
        cache, callee = get_module_cache(context), operation.attributes["callee"].value  # type: ignore[attr-defined]
        if (_contains_loop, callee) not in cache:
            function = context.module_context.symbol_table[callee].operation
            cache[_contains_loop, callee] = _contains_loop(context, function)
        return bool(cache[_contains_loop, callee])
    nested = (inner.operation for region in operation.regions for block in region for inner in block)
    return operation.name == "stablehlo.while" or any(_contains_loop(context, inner) for inner in nested)


def is_followed_by_loop(context: mlir.LoweringRuleContext, value: mlir.Value) -> bool:
    """Return whether a loop was emitted into the block of `value` after the operation that defines it."""
    operation = value.owner
    while (operation := mlir.ir.InsertionPoint.after(operation).ref_operation) is not None:  # type: ignore[arg-type, assignment]
        if _contains_loop(context, operation.operation):  # type: ignore[union-attr]
            return True
    return False


def find_module_jaxpr(context: mlir.LoweringRuleContext) -> Jaxpr | None:
    """Return the outermost jaxpr that is being lowered into the current module. A rule is given only its equation."""
    frame, jaxpr = inspect.currentframe(), None
    while frame is not None:
        if (
            frame.f_code is mlir.jaxpr_subcomp.__code__
            and frame.f_locals["ctx"].module is context.module_context.module
        ):
            jaxpr = frame.f_locals["jaxpr"]
        frame = frame.f_back
    return jaxpr
