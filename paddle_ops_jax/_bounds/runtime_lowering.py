"""The lowering of run-time checks: one conditional per block, whose failing branch has a side effect.

The side effect stops XLA from deleting the check or hoisting it out of a loop. On a GPU each conditional synchronises
with the host, so each check replaces the conditional of the previous one in its block by a merged one.
"""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.core import ShapedArray
from jax.experimental import io_callback
from jax.interpreters import mlir

from .._base.lowering_state import (
    erase_producer,
    find_module_jaxpr,
    get_current_block,
    get_module_cache,
    is_followed_by_loop,
)
from .divergence import FailureScope, ManualCheckModes, classify_manual_checks
from .failures import FailureReport, Message, decode_error, merge_reports, reduce_failures
from .ffi_handler import call_ffi_handler

PRIMITIVE_NAME = "bounds_check"

type _Raiser = Callable[[FailureReport, bool], Array]
"""The flag asks to log the error too, because XLA may abort the process before the exception arrives."""


class _EmittedCheck(NamedTuple):
    fields: Sequence[mlir.Value]
    messages: tuple[Message, ...]
    codes: tuple[mlir.Value, ...]
    """The codes of the checks that it includes."""
    result: mlir.Value


def _raise_from_host(messages: Sequence[Message], *fields: np.ndarray) -> NoReturn:
    raise decode_error([int(field) for field in fields], messages)


def _call_host_callback(report: FailureReport, is_logged: bool) -> Array:
    """JAX logs every exception in a callback."""
    callback = functools.partial(_raise_from_host, report.messages)
    return io_callback(callback, jax.ShapeDtypeStruct((), np.int32), *report.fields)


def _raise_if_failed(raiser: _Raiser, messages: tuple[Message, ...], scope: FailureScope, *fields: Array) -> Array:
    def raise_error() -> Array:
        reported = reduce_failures(lax.all_gather(list(fields), scope.shared_axes)) if scope.shared_axes else fields
        if len(messages) == 1:  # A constant saves the kernel that would compute the code.
            reported = [jnp.int32(1), *reported[1:]]
        return raiser(FailureReport(reported, messages), scope.may_block_peers)

    code = lax.pmax(fields[0], scope.shared_axes) if scope.shared_axes else fields[0]
    return lax.cond(code != 0, raise_error, lambda: np.int32(0))


def _get_scalar_sharding(context: mlir.LoweringRuleContext) -> jax.NamedSharding:
    return context.avals_in[0].sharding  # type: ignore[attr-defined]


def _run_on_every_device(context: mlir.LoweringRuleContext, function: Callable[..., Array]) -> Callable[..., Array]:
    """The partitioner rejects a replicated side effect, so make the remaining mesh axes manual."""
    mesh = _get_scalar_sharding(context).mesh
    device_count = getattr(context.module_context.axis_context, "num_devices", 1)
    if mesh.empty and device_count > 1:
        mesh = jax.sharding.AbstractMesh((device_count,), ("devices",))
    elif mesh.size <= 1 or mesh.are_all_axes_manual:
        return function
    axis_names = set(mesh.axis_names) - set(mesh.manual_axes)
    return jax.shard_map(
        function, mesh=mesh, axis_names=axis_names, in_specs=jax.P(), out_specs=jax.P(), check_vma=False
    )


def _get_failure_scope(context: mlir.LoweringRuleContext, messages: Sequence[Message]) -> FailureScope:
    manual_axes = _get_scalar_sharding(context).mesh.manual_axes
    if not manual_axes:
        return FailureScope()
    cache = get_module_cache(context)
    if ManualCheckModes not in cache:
        cache[ManualCheckModes] = classify_manual_checks(find_module_jaxpr(context), PRIMITIVE_NAME)
    modes: ManualCheckModes = cache[ManualCheckModes]  # type: ignore[assignment]
    return modes.get_scope(messages, manual_axes)


def _lower_on_scalars(
    context: mlir.LoweringRuleContext, function: Callable[..., Sequence[Array]], fields: Sequence[mlir.Value]
) -> Sequence[mlir.Value]:
    scalar_type = ShapedArray((), np.int32, sharding=_get_scalar_sharding(context))
    return mlir.lower_fun(function)(context.replace(avals_in=[scalar_type] * len(fields)), *fields)


def _lower_check(
    raiser: _Raiser,
    context: mlir.LoweringRuleContext,
    *operands: mlir.Value,
    messages: tuple[Message, ...],
    field_count: int,
) -> Sequence[mlir.Value]:
    fields: Sequence[mlir.Value] = operands[:field_count]
    cache, key, codes = get_module_cache(context), (PRIMITIVE_NAME, get_current_block()), operands[:1]
    previous = cache.get(key)
    if isinstance(previous, _EmittedCheck) and operands[0] in previous.codes:
        return operands[field_count:]
    # A loop that reads an invalid result may never end, so the check before it stays there.
    if isinstance(previous, _EmittedCheck) and not is_followed_by_loop(context, previous.result):

        def merge(*arrays: Array) -> Sequence[Array]:
            earlier = FailureReport(arrays[:-field_count], previous.messages)
            return merge_reports(earlier, FailureReport(arrays[-field_count:], messages)).fields

        erase_producer(previous.result)
        fields = _lower_on_scalars(context, merge, [*previous.fields, *fields])
        messages, codes = previous.messages + messages, previous.codes + codes
    check = functools.partial(_raise_if_failed, raiser, messages, _get_failure_scope(context, messages))
    (result,) = _lower_on_scalars(context, lambda *arrays: [_run_on_every_device(context, check)(*arrays)], fields)
    cache[key] = _EmittedCheck(fields, messages, codes, result)
    return operands[field_count:]


lower_check_to_ffi = functools.partial(_lower_check, call_ffi_handler)
lower_check_to_callback = functools.partial(_lower_check, _call_host_callback)
