"""The primitive that fails a compiled program.

It returns an operator's results unchanged, and passes their tangents and cotangents through itself too. JAX therefore
keeps it exactly as long as a value or a derivative is used. Only its lowering has a side effect: a JAX effect would
leave the fast dispatch path.
"""

from collections.abc import Sequence
from typing import Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.core import ShapedArray
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from .failures import FailureReport, Message, decode_error, reduce_failures
from .messages import BATCHING_HINT
from .runtime_lowering import PRIMITIVE_NAME, lower_check_to_callback, lower_check_to_ffi

type _Messages = tuple[Message, ...]

_check_p = Primitive(PRIMITIVE_NAME)
_check_p.multiple_results = True


class _AxisData(Protocol):
    size: int


def emit_runtime_check(report: FailureReport, results: Sequence[Array]) -> list[Array]:
    return _check_p.bind(*report.fields, *results, messages=report.messages, field_count=len(report.fields))


@_check_p.def_abstract_eval
def _infer_types(*arrays: ShapedArray, messages: _Messages, field_count: int) -> Sequence[ShapedArray]:
    return arrays[field_count:]


@_check_p.def_impl
def _evaluate(*arrays: Array, messages: _Messages, field_count: int) -> list[Array]:
    if arrays[0]:
        raise decode_error([int(field) for field in arrays[:field_count]], messages)
    return list(arrays[field_count:])


def _check_derivatives[T](report: FailureReport, derivatives: Sequence[T]) -> list[T]:
    nonzero = {
        k: derivative
        for k, derivative in enumerate(derivatives)
        if isinstance(derivative, Array | np.ndarray) and derivative.dtype != jax.dtypes.float0
    }
    checked = dict(zip(nonzero, emit_runtime_check(report, list(nonzero.values())))) if nonzero else {}  # type: ignore[arg-type]
    return [checked.get(k, derivative) for k, derivative in enumerate(derivatives)]  # type: ignore[misc]


def _jvp_rule(
    primals: Sequence[Array], tangents: Sequence[Array | ad.Zero], *, messages: _Messages, field_count: int
) -> tuple[list[Array], list[Array | ad.Zero]]:
    report = FailureReport(primals[:field_count], messages)
    return emit_runtime_check(report, primals[field_count:]), _check_derivatives(report, tangents[field_count:])


def _transpose_rule(
    cotangents: Sequence[Array | ad.Zero], *arrays: Array, messages: _Messages, field_count: int
) -> list[Array | ad.Zero | None]:
    checked = _check_derivatives(FailureReport(arrays[:field_count], messages), cotangents)
    linear = [ct if ad.is_undefined_primal(array) else None for ct, array in zip(checked, arrays[field_count:])]
    return [*[None] * field_count, *linear]


def _batching_rule(
    axis_data: _AxisData, arrays: Sequence[Array], dims: Sequence[int | None], *, messages: _Messages, field_count: int
) -> tuple[Sequence[Array], Sequence[int | None]]:
    if axis_data.size == 0:
        return arrays[field_count:], dims[field_count:]
    hinted = tuple(
        message._replace(template=message.template.removesuffix(BATCHING_HINT) + BATCHING_HINT) for message in messages
    )
    report = FailureReport(reduce_failures(jnp.broadcast_arrays(*arrays[:field_count])), hinted)
    return emit_runtime_check(report, arrays[field_count:]), dims[field_count:]


ad.primitive_jvps[_check_p] = _jvp_rule
ad.primitive_transposes[_check_p] = _transpose_rule
batching.fancy_primitive_batchers[_check_p] = _batching_rule
# Not cacheable, because a check is merged with the previous one of its block.
mlir.register_lowering(_check_p, lower_check_to_callback, cacheable=False)
mlir.register_lowering(_check_p, lower_check_to_ffi, platform="cpu", cacheable=False)
