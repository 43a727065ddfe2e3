"""Check records. An operator records its checks, and one reporter handles all of them when the operator returns."""

import dataclasses
from collections.abc import Callable, Sequence
from contextvars import ContextVar

import jax
import numpy as np
from jax.core import Tracer

from .._base.types import AnyArray, Integers
from .messages import add_call_context
from .policy import checkifying, get_policy


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class BoundsCheck:
    failed: AnyArray | np.bool_ | bool
    """The check fails if any element is true."""
    message: str = dataclasses.field(metadata={"static": True})
    """A template with one `{}` for each of `values`."""
    values: Sequence[Integers] = ()
    """Integers that broadcast to `failed`."""
    is_invalid_input: bool = dataclasses.field(default=False, metadata={"static": True})
    """Whether the input has no meaning even under "drop", like a negative count. That is a `ValueError`."""


_pending_checks: ContextVar[list[BoundsCheck]] = ContextVar("paddle_ops_jax.pending_checks")


def make_error(message: str, is_invalid_input: bool) -> Exception:
    return ValueError(message) if is_invalid_input else IndexError(message)


def _make_concrete_error(check: BoundsCheck) -> Exception:
    failed = np.asarray(check.failed)
    values = [np.broadcast_to(value, failed.shape)[failed][0] for value in check.values]
    return make_error(add_call_context(check.message).format(*values), check.is_invalid_input)


def record_check(check: BoundsCheck) -> None:
    """Raise now if `check` fails on concrete values. Otherwise defer it to the end of the operator.

    A traced check must belong to the operator's own trace. Inside a `vmap` or a loop, use `collect_checks`.
    """
    policy = get_policy()
    is_enabled = policy == "raise" or (policy == "drop" and check.is_invalid_input)
    if isinstance(check.failed, Tracer):
        if is_enabled and check.failed.size != 0:
            _pending_checks.get().append(check)
    elif (is_enabled or check.is_invalid_input) and np.any(check.failed):
        if check.is_invalid_input or not checkifying.value:
            raise _make_concrete_error(check)
        _pending_checks.get().append(check)


def record_static_failure(message: str) -> None:
    """Record a failure that is known while tracing. Under "unchecked" it raises too, since no program fits it."""
    check = BoundsCheck(True, message)
    if get_policy() == "unchecked":
        raise _make_concrete_error(check)
    record_check(check)


def collect_checks[*Ts, R](function: Callable[[*Ts], R], *args: *Ts) -> tuple[R, list[BoundsCheck]]:
    """Return the result of `function(*args)`, and the checks that it deferred."""
    checks: list[BoundsCheck] = []
    token = _pending_checks.set(checks)
    try:
        return function(*args), checks
    finally:
        _pending_checks.reset(token)
