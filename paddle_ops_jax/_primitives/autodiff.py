"""Forward and reverse mode from one `custom_vjp` rule."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
from jax import Array
from jax.custom_derivatives import SymbolicZero

from .._base.dtypes import allow_int64_indices
from .._base.sharding import tie_sharding
from .._base.tracing import use_standard_config
from .._base.types import Shape

type _Arguments = tuple[Sequence[Array], Sequence[Array]]
type _Saved = tuple[Sequence[Array], Sequence[Array]]


class Residuals(NamedTuple):
    """What a `vjp_rule` knows of the forward pass."""

    operand_shapes: Sequence[Shape]
    indices: Sequence[Array]
    values: Sequence[Array]
    """The operands and then the result, if the operation saves values."""


def make_differentiable[Result](
    lower: Callable[[Sequence[Array], Sequence[Array]], Result],
    vjp_rule: Callable[[Result, Residuals], Sequence[Array]],
    saves_values: bool,
) -> Callable[[Sequence[Array], Sequence[Array]], Result]:
    """Give `lower(operands, indices)` the rule `vjp_rule`, and its transpose as the forward-mode rule."""
    differentiable = jax.custom_jvp(lower)

    def jvp_rule(primals: _Arguments, tangents: _Arguments) -> tuple[Result, Result]:
        operands, indices = primals
        shapes = [operand.shape for operand in operands]
        perturbed_ids = [k for k, tangent in enumerate(tangents[0]) if not isinstance(tangent, SymbolicZero)]

        def run_forward(operands: Sequence[Array], indices: Sequence[Array]) -> tuple[Result, _Saved]:
            result = differentiable(operands, indices)  # Not `lower`: higher derivatives use the rule too.
            return result, (indices, [*operands, *jax.tree.leaves(result)] if saves_values else [])

        def run_backward(saved: _Saved, cotangent: Result) -> tuple[list[Array], None]:
            return list(vjp_rule(cotangent, Residuals(shapes, *saved))), None

        with_vjp_rule = jax.custom_vjp(lower)
        with_vjp_rule.defvjp(run_forward, run_backward)

        def apply_to_perturbed(*values: Array) -> Result:
            replacements = dict(zip(perturbed_ids, values))
            return with_vjp_rule([replacements.get(k, operand) for k, operand in enumerate(operands)], indices)

        with use_standard_config(), allow_int64_indices(operands):
            result, pullback = jax.vjp(apply_to_perturbed, *(operands[k] for k in perturbed_ids))
            # Without the checkpoint, the zeros and masks that the rule creates would be saved for the backward pass.
            pushforward = jax.checkpoint(
                lambda pullback, tangents: jax.linear_transpose(pullback, result)(tangents), prevent_cse=False
            )
            (tangent,) = pushforward(pullback, tuple(tie_sharding(operands[k], tangents[0][k]) for k in perturbed_ids))
        return result, tangent

    differentiable.defjvp(jvp_rule, symbolic_zeros=True)
    return differentiable
