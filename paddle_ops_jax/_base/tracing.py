"""Queries about JAX's tracing state."""

import contextlib
from collections.abc import Iterator, Sequence
from types import ModuleType

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.core import Tracer
from jax.extend.core import find_top_trace

exporting = jax.make_user_context(False)
"""True while a function is traced for ONNX export."""

with jax.core.eval_context():
    _EAGER_TRACE = find_top_trace(())

_TRANSFER_GUARDS = (
    jax.transfer_guard_host_to_device,
    jax.transfer_guard_device_to_host,
    jax.transfer_guard_device_to_device,
)


def is_eager() -> bool:
    """Return whether no JAX transformation is active."""
    return find_top_trace(()) is _EAGER_TRACE


def is_staging() -> bool:
    """Return whether operations are recorded, as under `jit`, and not executed one by one, as under a bare `grad`."""
    return not is_eager() and isinstance(lax.iota(np.int32, 1), Tracer)


def is_traced(values: Sequence[object]) -> bool:
    return any(isinstance(value, Tracer) for value in values)


def get_array_namespace(*values: object) -> ModuleType:
    """Return NumPy if all `values` are on the host, else `jax.numpy`."""
    return np if all(isinstance(value, np.ndarray | np.generic | int) for value in values) else jnp


def has_standard_config() -> bool:
    """Return whether `use_standard_config` would change nothing. This is much cheaper than entering it."""
    for guard in _TRANSFER_GUARDS:
        if guard.value not in (None, "allow"):
            return False
    is_permissive = jax.numpy_dtype_promotion.value == "standard" and jax.numpy_rank_promotion.value == "allow"
    return is_permissive and not jax.config.jax_disable_jit  # type: ignore[attr-defined]


@contextlib.contextmanager
def use_standard_config() -> Iterator[None]:
    """Suspend the debugging modes, which are meant for the caller's code and not for an operator's implementation."""
    with (
        jax.disable_jit(False),
        jax.numpy_dtype_promotion("standard"),
        jax.numpy_rank_promotion("allow"),
        jax.transfer_guard("allow"),
    ):
        yield
