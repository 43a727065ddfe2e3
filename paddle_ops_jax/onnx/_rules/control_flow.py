"""Calls, `cond`, `while` and `scan`."""

from collections.abc import Sequence

import numpy as np

from ..._base.shapes import is_static
from .._convert import Equation, register_rule
from .._errors import ExportError
from .._operations import reduce_any, reshape, reverse_dims, select
from .._subgraphs import add_conditional, add_loop, attach_checks
from .._tensor import Tensor, make_constant, make_size
from .gather import gather_along_axis


@register_rule("jit", "remat2", "closed_call", "eval_jaxpr", "custom_jvp_call", "custom_vjp_call")
def convert_call(equation: Equation, *inputs: Tensor) -> list[Tensor]:
    params = equation.params
    return equation.convert_jaxpr(params["jaxpr"] if "jaxpr" in params else params["call_jaxpr"], inputs)


@register_rule("call_hi_primitive")
def convert_composite(equation: Equation, *inputs: Tensor) -> list[Tensor]:
    """Expand a function such as `jnp.searchsorted`, which JAX keeps as one equation until it is lowered."""
    return equation.convert_function(lambda *arrays: equation.primitive.bind(*arrays, **equation.params), inputs)


@register_rule("platform_index")
def convert_platform_index(equation: Equation) -> Tensor:
    """Select the default branch of `lax.platform_dependent`, or else the one for CPU."""
    platforms = equation.params["platforms"]
    indices = [k for k, names in enumerate(platforms) if names is None or "cpu" in names]
    if not indices:
        raise ExportError(f"lax.platform_dependent needs a default or cpu branch, got branches for {platforms}")
    return make_constant(equation.builder, indices[-1], np.int32)


@register_rule("cond")
def convert_cond(equation: Equation, index: Tensor, *operands: Tensor) -> list[Tensor]:
    branches = equation.params["branches"]

    def convert_branches(start: int, stop: int) -> list[Tensor]:
        if stop - start == 1:
            return equation.convert_jaxpr(branches[start], operands)
        middle = (start + stop) // 2
        return add_conditional(
            index < middle, lambda: convert_branches(start, middle), lambda: convert_branches(middle, stop)
        )

    return convert_branches(0, len(branches))


@register_rule("while")
def convert_while(equation: Equation, *inputs: Tensor) -> list[Tensor]:
    params = equation.params
    body_start, carry_start = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]

    def evaluate_predicate(carry: Sequence[Tensor]) -> Tensor:
        return equation.convert_jaxpr(params["cond_jaxpr"], [*inputs[:body_start], *carry])[0]

    def is_any_running(predicate: Tensor) -> Tensor:
        return reshape(reduce_any(predicate, range(predicate.ndim)), ()) if predicate.ndim else predicate

    def run_iteration(iteration: Tensor, carry: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        results = equation.convert_jaxpr(params["body_jaxpr"], [*inputs[body_start:carry_start], *carry])
        if params["cond_jaxpr"].out_avals[0].ndim:  # Under `vmap`, finished samples keep their carry.
            predicate = evaluate_predicate(carry)
            results = [select(predicate.broadcast_to(old.shape), new, old) for new, old in zip(results, carry)]
        return is_any_running(evaluate_predicate(results)), results

    carry = inputs[carry_start:]
    # Earlier bounds checks run first, since the loop may not terminate for the values of an invalid index.
    (start,) = attach_checks([is_any_running(evaluate_predicate(carry))])
    return add_loop(equation.builder, run_iteration, carry, start=start)


@register_rule("scan")
def convert_scan(equation: Equation, *inputs: Tensor) -> list[Tensor]:
    builder, params, length = equation.builder, equation.params, equation.params["length"]
    constants, carry, sequences = map(list, params["ft_in"].update(inputs).unpack())
    reversed_dims = [0] if params["reverse"] else []
    sequences = [reverse_dims(sequence, reversed_dims) for sequence in sequences]

    def run_iteration(iteration: Tensor, carry: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        items = [gather_along_axis(sequence, iteration, 0) for sequence in sequences]
        return make_constant(builder, True, bool), equation.convert_jaxpr(params["jaxpr"], [*constants, *carry, *items])

    def run_loop() -> list[Tensor]:
        results = add_loop(builder, run_iteration, carry, length)
        return [*results[: len(carry)], *(reverse_dims(stack, reversed_dims) for stack in results[len(carry) :])]

    def skip_loop() -> list[Tensor]:
        stack_types = equation.output_types[len(carry) :]
        return [*carry, *(make_constant(builder, 0, aval.dtype).broadcast_to(aval.shape) for aval in stack_types)]

    # Without an iteration, onnxruntime does not know the symbolic sizes of the stacked outputs.
    if length != 0 and all(is_static(*aval.shape[1:]) for aval in equation.output_types[len(carry) :]):
        return run_loop()
    return add_conditional(make_size(builder, length) > 0, run_loop, skip_loop)
