"""Shortcuts: a repeated eager call goes straight to its compiled program, without parsing its arguments again."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextvars import ContextVar
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from .._base.call import declared_dtype
from .._bounds.failures import FailureReport
from .._bounds.policy import block_policy

_MAX_SHORTCUT_COUNT = 4096
_MAX_SEQUENCE_LENGTH = 256

type Program[R] = Callable[..., tuple[R, FailureReport | None]]
type _Sources = Sequence[int | _Sources | None]


class Dispatch(NamedTuple):
    program: Program[object]
    inputs: tuple[object, ...]
    arguments: tuple[object, ...]
    """`inputs`, with recurring host values replaced by constants on the device."""
    result: object


class _Shortcut(NamedTuple):
    program: Program[object]
    constants: Sequence[Array]
    sources: _Sources
    """For each argument of `program`, its positions in the call's arrays followed by `constants`."""


class _UnsupportedArgumentError(Exception):
    pass


_shortcuts: dict[Hashable, _Shortcut] = {}
dispatch_log: ContextVar[list[Dispatch | None] | None] = ContextVar("paddle_ops_jax.dispatch_log", default=None)
"""The programs that the current eager call has run."""


def disable_shortcut() -> None:
    """Declare that the current call reads the values of an array on the host."""
    if (log := dispatch_log.get()) is not None:
        log.append(None)


def _describe_values(values: Sequence[object], arrays: list[Array], is_nested: bool = False) -> tuple[object, ...]:
    """Return a key that is equal only for identical values and array types, and append the arrays to `arrays`."""
    parts: list[object] = []
    for value in values:
        kind = type(value)
        if kind is int or kind is str or value is None or value is Ellipsis:
            parts.append(value)
        elif (kind is list or kind is tuple) and not is_nested and len(value) <= _MAX_SEQUENCE_LENGTH:  # type: ignore[arg-type]
            parts.append((kind, _describe_values(value, arrays, True)))  # type: ignore[arg-type]
        elif kind is bool or kind is float:
            parts.append((kind, repr(value)))  # It distinguishes -0.0, and equals itself for NaN.
        elif isinstance(value, Array):
            arrays.append(value)
            parts.append(value.aval)  # type: ignore[attr-defined]
        elif isinstance(value, slice):
            parts.append((kind, _describe_values((value.start, value.stop, value.step), arrays, True)))
        else:
            raise _UnsupportedArgumentError
    return tuple(parts)


def make_shortcut_key(
    operator: Hashable, args: Sequence[object], kwargs: Mapping[str, object], arrays: list[Array]
) -> Hashable | None:
    """Return None if an argument is of another type than a JAX array, a Python literal or a short list of them."""
    try:
        values = _describe_values([*args, *kwargs.values()] if kwargs else args, arrays)
    except _UnsupportedArgumentError:
        return None
    return operator, values, block_policy.value, jax.enable_x64.value, declared_dtype.get(), *kwargs


def _select_inputs(sources: _Sources, inputs: Sequence[Array]) -> Sequence[object]:
    selected = [inputs[k] if isinstance(k, int) else k and _select_inputs(k, inputs) for k in sources]
    return selected if type(sources) is list else tuple(selected)


def run_shortcut(key: Hashable, arrays: list[Array]) -> object | None:
    """Return None if there is no shortcut or its check fails. The ordinary path then builds the error."""
    if (shortcut := _shortcuts.get(key)) is None:
        return None
    program, constants, sources = shortcut
    for constant in constants:
        if constant.is_deleted():
            return None
    inputs = [*arrays, *constants]
    result, report = program(*_select_inputs(sources, inputs))
    return result if report is None or not np.asarray(report.fields)[0] else None


def record_shortcut(key: Hashable, arrays: Sequence[Array], log: Sequence[Dispatch | None], result: object) -> None:
    """Record a call that only passed all its `arrays`, and constants on the device, to one program."""
    if len(log) != 1 or (dispatch := log[0]) is None or dispatch.result is not result:
        return
    positions, constants = {id(array): k for k, array in enumerate(arrays)}, []
    if len(positions) != len(arrays):  # An array that is given twice does not show which one the program received.
        return
    if positions.keys() != {id(leaf) for leaf in jax.tree.leaves(dispatch.inputs) if isinstance(leaf, Array)}:
        return
    if not all(isinstance(leaf, Array) for leaf in jax.tree.leaves(dispatch.arguments)):
        return

    def find_source(value: object, argument: Array) -> int:
        if isinstance(value, Array):
            return positions[id(value)]
        constants.append(argument)
        return len(arrays) + len(constants) - 1

    sources = jax.tree.map(find_source, dispatch.inputs, dispatch.arguments)
    if len(_shortcuts) >= _MAX_SHORTCUT_COUNT:
        _shortcuts.clear()
    _shortcuts[key] = _Shortcut(dispatch.program, constants, sources)
