"""Reporters: the ways in which deferred checks reach the user. Concrete checks raise in `record_check`."""

import dataclasses
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from .._base.tracing import exporting
from .._primitives.definition import PrimitiveOp
from .checks import BoundsCheck, collect_checks
from .failures import FailureReport, decode_error, encode_checks, reduce_check
from .messages import add_call_context
from .policy import checkifying
from .runtime_check import emit_runtime_check

type Reporter = Callable[[Sequence[BoundsCheck], list[Array]], list[Array]]
"""Takes the checks and the results of an operator, and returns the results."""

check_op = PrimitiveOp[tuple[str, ...], list[Array]]("check", lambda messages, *arrays: list(arrays[: -len(messages)]))
"""For exporters. The operands are an operator's results, and the indices are one failure mask for each message."""


def _report_at_run_time(checks: Sequence[BoundsCheck], results: list[Array]) -> list[Array]:
    return emit_runtime_check(encode_checks(checks), results)


def _report_to_checkify(checks: Sequence[BoundsCheck], results: list[Array]) -> list[Array]:
    from jax.experimental import checkify

    for check in checks:
        code, *values = reduce_check(check)
        checkify.check(code == 0, check.message, *values)
    return results


def _report_to_exporter(checks: Sequence[BoundsCheck], results: list[Array]) -> list[Array]:
    return check_op(tuple(check.message for check in checks), results, [jnp.asarray(check.failed) for check in checks])


def _get_reporter() -> Reporter:
    if checkifying.value:
        return _report_to_checkify
    return _report_to_exporter if exporting.value else _report_at_run_time


def run_with_traced_checks[R](function: Callable[..., R], *args: object) -> R:
    """Call `function` under a JAX transformation, and make its results depend on its checks."""
    result, checks = collect_checks(function, *args)
    if not checks:
        return result
    checks = [dataclasses.replace(check, message=add_call_context(check.message)) for check in checks]
    leaves, tree = jax.tree.flatten(result)
    return jax.tree.unflatten(tree, _get_reporter()(checks, leaves))


def run_with_report[R](function: Callable[..., R], *args: object) -> tuple[R, FailureReport | None]:
    """Trace `function` as an eager program, which returns its checks for `raise_if_failed`."""
    result, checks = collect_checks(function, *args)
    return result, encode_checks(checks).pack() if checks else None


def raise_if_failed(report: FailureReport) -> None:
    """The call site is added here, because eager programs are shared between call sites."""
    fields = np.asarray(report.fields)
    if fields[0]:
        messages = [message._replace(template=add_call_context(message.template)) for message in report.messages]
        raise decode_error(fields.tolist(), messages)
