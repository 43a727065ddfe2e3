"""The eager caches: compiled programs, and the plans that feed them."""

import contextvars
import functools
from collections.abc import Callable, Hashable
from types import EllipsisType, NoneType

import jax
import numpy as np
from jax import Array
from jax.core import Tracer

from .._base.call import OperatorCall, current_call
from .._base.dtypes import allow_int64_indices, has_int64_sized_array
from .._base.sharding import is_partitioned
from .._base.tracing import is_eager, is_staging
from .._base.types import AnyArray
from .._bounds.failures import FailureReport
from .._bounds.policy import checkifying
from .._bounds.reporters import raise_if_failed, run_with_report
from .arguments import MAX_LIST_LENGTH
from .shortcuts import Dispatch, Program, dispatch_log

_CACHE_SIZE = 4096
_MAX_CONSTANT_SIZE = 8
_PLAIN_TYPES = frozenset({int, str, bool, NoneType, EllipsisType})


class UncacheableError(Exception):
    """An argument is traced, or of a type that cannot be part of a cache key."""


class _FloatKey(float):
    """A float that equals no int, so that a cache entry for 1 does not accept 1.0."""

    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is _FloatKey and float(self) == float(other)


def make_cache_key(value: object) -> Hashable:
    """Return an immutable, hashable value that an operator parses in the same way as `value`."""
    if type(value) is list or type(value) is tuple:
        for item in value:
            if type(item) not in _PLAIN_TYPES:
                return tuple([item if type(item) in _PLAIN_TYPES else make_cache_key(item) for item in value])
        return tuple(value)
    if type(value) is slice and _PLAIN_TYPES.issuperset(map(type, (value.start, value.stop, value.step))):
        return value
    if type(value) in _PLAIN_TYPES or isinstance(value, range | np.dtype | type | jax.P | jax.NamedSharding):
        return value
    if isinstance(value, float):
        return _FloatKey(value)
    if isinstance(value, np.ndarray | np.generic | Array) and not isinstance(value, Tracer):  # noqa: SIM102
        if value.size <= MAX_LIST_LENGTH:
            return make_cache_key(value.tolist())
    raise UncacheableError


def run_in_operator_scope[R](body: Callable[..., R], plan: object, *arrays: object) -> R:
    """Trace `body` under the call's profiler label, with int64 indices if an array requires them."""
    call = current_call.get()
    if has_int64_sized_array(arrays):
        # Enabling x64 would widen weakly typed arrays.
        arrays = tuple(a.astype(a.dtype) if isinstance(a, Array) and a.ndim and a.weak_type else a for a in arrays)  # type: ignore[attr-defined]
    with jax.named_scope(call.label or call.operator), allow_int64_indices(arrays):
        return body(plan, *arrays)


@functools.lru_cache(_CACHE_SIZE)
def _get_program[R](body: Callable[..., R], plan: Hashable, call: OperatorCall) -> Program[R]:
    def run_program(*arrays: Array) -> tuple[R, FailureReport | None]:
        context = contextvars.copy_context()
        context.run(current_call.set, call)  # A shortcut sets no call, and JAX may trace the program again.
        return context.run(run_in_operator_scope, functools.partial(run_with_report, body), plan, *arrays)

    run_program.__name__ = call.operator
    return jax.jit(run_program)


@functools.lru_cache(_CACHE_SIZE)
def _get_constant_holder(key: Hashable, is_x64: bool) -> list[Array | None]:
    return []


def _reuse_device_constant(value: object) -> object:
    """Transferring a scalar or a vector of start indices costs more than a small program, so keep one that recurs."""
    if type(value) is float or type(value) is int:
        key: Hashable = repr(value)  # It distinguishes -0.0, and equals itself for NaN.
    elif (type(value) is np.ndarray or type(value) is np.int32) and value.size <= _MAX_CONSTANT_SIZE:
        key = value.dtype, value.shape, value.tobytes()
    elif type(value) is tuple:
        return tuple(map(_reuse_device_constant, value))
    else:
        return value
    holder = _get_constant_holder(key, jax.enable_x64.value)
    if not holder:
        holder.append(None)
        return value
    if holder[0] is None or holder[0].is_deleted():
        holder[0] = jax.device_put(value.copy() if isinstance(value, np.ndarray) else value)
    return holder[0]


def dispatch_cached[R](body: Callable[..., R], plan: Hashable, *arrays: object) -> R:
    """Evaluate `body(plan, *arrays)`: eagerly as one cached program, and otherwise as part of the current trace."""
    if not is_eager():
        return body(plan, *arrays)
    program, arguments = _get_program(body, plan, current_call.get()), tuple(map(_reuse_device_constant, arrays))
    result, report = program(*arguments)
    if (log := dispatch_log.get()) is not None:
        log.append(Dispatch(program, arrays, arguments, result))
    if report is not None:
        raise_if_failed(report)
    return result  # type: ignore[return-value]


def cache_plan[*Ts, R](planner: Callable[[*Ts], R]) -> Callable[[*Ts], R]:
    """Cache a planner's result for each policy and set of concrete arguments."""
    cached_planner = functools.lru_cache(_CACHE_SIZE)(lambda policy, arguments: planner(*arguments))

    @functools.wraps(planner)
    def get_plan(*arguments: *Ts) -> R:
        try:
            key = make_cache_key(arguments)  # This rejects symbolic sizes, whose plans can hold tracers.
        except UncacheableError:
            return planner(*arguments)
        # Under `checkify` a failed check does not raise, so each call has to record it.
        return planner(*arguments) if checkifying.value else cached_planner(current_call.get().policy, key)

    return get_plan


def should_embed_indices(x: AnyArray) -> bool:
    """Return whether a concrete start index becomes a constant. As an argument it can change without a compilation."""
    if is_eager():
        return isinstance(x, Array) and x.sharding.num_devices > 1
    return is_staging() or is_partitioned(x)
