"""The out-of-range policy."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, get_args

import jax

from .._base.call import current_call
from .._base.tracing import exporting
from .._base.types import Policy

if TYPE_CHECKING:
    from jax.experimental.checkify import Error

POLICIES: tuple[Policy, ...] = get_args(Policy.__value__)

# User contexts are part of `jit`'s cache key.
block_policy = jax.make_user_context("raise")
checkifying = jax.make_user_context(False)


def parse_policy(policy: object) -> Policy:
    if not isinstance(policy, str) or policy not in POLICIES:
        raise ValueError(f"out_of_range must be 'raise', 'drop' or 'unchecked', got {policy!r}")
    return policy  # type: ignore[return-value]


def get_policy() -> Policy:
    return current_call.get().policy


def requires_drop_semantics() -> bool:
    """Return whether a result that was computed from an out-of-range index can be observed.

    Otherwise the program fails, so a slice may use the faster lowering that clamps its start index.
    """
    policy = get_policy()
    if policy != "raise":
        return policy == "drop"
    return checkifying.value or exporting.value or jax.default_backend() == "tpu"  # A TPU suppresses callback errors.


def out_of_range(policy: Policy) -> AbstractContextManager[None]:
    """Set the effect of an out-of-range index for every operator that is called in a `with` block.

    An operator's own `out_of_range=` takes precedence. The setting is part of `jit`'s cache key.

    Args:
        policy: `"raise"` raises an error, `"drop"` reads 0 and skips updates, and `"unchecked"` assumes valid indices.

    Returns:
        A context manager.

    Raises:
        ValueError: If `policy` is none of those.

    Examples:
        >>> with pj.out_of_range("drop"):
        ...     pj.gather([10, 20, 30], [1, 7]).tolist()
        [20, 0]
    """
    return block_policy(parse_policy(policy))


def checkify[**P, R](function: Callable[P, R]) -> Callable[P, tuple["Error", R]]:
    """Transform `function` so that it returns its bounds errors as data.

    The program has no callback and no device synchronisation, and an out-of-range index behaves as under `"drop"`.
    `jax.vmap(pj.checkify(function))` reports only what each sample executes.

    Args:
        function: A function of arrays. It is traced, as by `jit`.

    Returns:
        A function that returns `(error, result)`. `error` is a `jax.experimental.checkify.Error`: `error.get()` is
        the message of the first failed check or None, and `error.throw()` raises it.

    Raises:
        TypeError: If `function` is not callable.

    Examples:
        >>> error, result = jax.jit(pj.checkify(pj.gather))(jnp.array([10, 20, 30]), jnp.array([1, 7]))
        >>> result.tolist(), error.get().startswith("gather: index 7 is out of range")
        ([20, 0], True)
    """
    from jax.experimental import checkify as jax_checkify

    if not callable(function):
        raise TypeError(f"checkify: function must be callable, got {type(function).__name__}")

    @functools.wraps(function)
    def trace_with_checks(*args: P.args, **kwargs: P.kwargs) -> R:
        with checkifying(True):
            return function(*args, **kwargs)

    return functools.wraps(function)(jax_checkify.checkify(trace_with_checks))
