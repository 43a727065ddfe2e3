"""Which checks inside `shard_map` may share their failure with the other devices.

A device that raises alone leaves the others waiting in their next collective. But sharing the failure is itself a
collective, which would hang a valid program where the devices take different branches or iteration counts.
"""

from collections.abc import Sequence
from typing import NamedTuple

from jax.extend.core import Jaxpr, JaxprEqn, Literal, Var, jaxprs_in_params

from .failures import Message


class FailureScope(NamedTuple):
    shared_axes: tuple[str, ...] = ()
    """The mesh axes along which all devices raise if one has failed."""
    may_block_peers: bool = False
    """Whether a device may raise alone."""


class ManualCheckModes(NamedTuple):
    varying: set[Message]
    """Checks that may fail on some devices only."""
    divergent: set[Message]
    """Checks that some devices may not reach."""

    def get_scope(self, messages: Sequence[Message], manual_axes: tuple[str, ...]) -> FailureScope:
        if not self.divergent.isdisjoint(messages):
            return FailureScope(may_block_peers=True)
        return FailureScope() if self.varying.isdisjoint(messages) else FailureScope(manual_axes)


def _get_predicate(equation: JaxprEqn) -> Var | Literal | None:
    if equation.primitive.name == "while":
        return equation.params["cond_jaxpr"].jaxpr.outvars[0]
    return equation.invars[0] if equation.primitive.name == "cond" else None


def classify_manual_checks(jaxpr: Jaxpr | None, primitive_name: str) -> ManualCheckModes:
    """Checks are identified by their messages, because JAX lowers a function once for all its call sites."""
    modes, visited = ManualCheckModes(set(), set()), set()

    def visit(jaxpr: Jaxpr, is_untyped: bool, is_divergent: bool) -> None:
        """With `check_vma=False`, types do not show which values vary between devices, so all may."""
        if (id(jaxpr), is_untyped, is_divergent) in visited:
            return
        visited.add((id(jaxpr), is_untyped, is_divergent))

        def may_vary(atom: Var | Literal | None) -> bool:
            return isinstance(atom, Var) and (is_untyped or bool(atom.aval.manual_axis_type.varying))  # type: ignore[attr-defined]

        for equation in jaxpr.eqns:
            if equation.primitive.name == primitive_name:
                modes.varying.update(equation.params["messages"] if may_vary(equation.invars[0]) else ())
                modes.divergent.update(equation.params["messages"] if is_divergent else ())
            for inner in jaxprs_in_params(equation.params):
                inner_is_untyped = is_untyped or not equation.params.get("check_vma", True)
                visit(inner, inner_is_untyped, is_divergent or may_vary(_get_predicate(equation)))

    if jaxpr is not None:
        visit(jaxpr, is_untyped=False, is_divergent=False)
    return modes
