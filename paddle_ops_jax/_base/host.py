"""Transfers between NumPy and JAX that compile nothing."""

import math
from collections.abc import Sequence

import jax
import numpy as np
from jax import Array
from jax.core import Tracer

from .tracing import is_eager
from .types import AnyArray, Shape

_ALIGNMENT_BYTES = 64
_MIN_ALIGNED_BUFFER_BYTES = 1 << 16
_MIN_DEVICE_RESIDENT_SIZE = 1 << 18


def is_single_device(array: object) -> bool:
    return isinstance(array, Array) and not isinstance(array, Tracer) and array.sharding.num_devices == 1


def to_host(array: AnyArray) -> AnyArray:
    """Convert a concrete single-device array to NumPy, so that what is computed from it stays concrete under `jit`."""
    return np.asarray(array) if is_single_device(array) else array


def is_on_accelerator(array: Array) -> bool:
    return next(iter(array.devices())).platform != "cpu"


def should_stay_on_device(*arrays: object) -> bool:
    """Return whether this is an eager call with an array whose transfer to the host costs more than a compilation."""
    for array in arrays:
        if isinstance(array, Array) and is_single_device(array) and array.size >= _MIN_DEVICE_RESIDENT_SIZE:  # noqa: SIM102
            if is_on_accelerator(array):
                return is_eager()
    return False


def to_host_if_cheap(array: AnyArray) -> AnyArray:
    return array if should_stay_on_device(array) else to_host(array)


def allocate_host_buffer(shape: Shape, dtype: np.dtype) -> np.ndarray:
    """Return an uninitialised array that JAX can adopt. It copies an unaligned one, on another thread."""
    byte_count = math.prod(shape) * dtype.itemsize
    if byte_count < _MIN_ALIGNED_BUFFER_BYTES:
        return np.empty(shape, dtype)
    storage = np.empty(byte_count + _ALIGNMENT_BYTES, np.uint8)
    return np.ndarray(shape, dtype, storage, -storage.ctypes.data % _ALIGNMENT_BYTES)


def _get_committed_sharding(array: object) -> jax.sharding.Sharding | None:
    is_committed = isinstance(array, Array) and not isinstance(array, Tracer) and array.committed
    return array.sharding if is_committed else None  # type: ignore[attr-defined]


def put_on_devices(arrays: Sequence[AnyArray], templates: Sequence[object]) -> list[Array]:
    """Put each NumPy array on the device of its template. JAX may adopt its memory, so it must not be the user's."""
    host_ids = [k for k, array in enumerate(arrays) if not isinstance(array, Array)]
    transferred = {}
    if host_ids:  # Under a trace, even an empty `device_put` is recorded.
        shardings = [_get_committed_sharding(templates[k]) for k in host_ids]
        # `jnp.asarray` would compile for each new shape.
        results = jax.device_put([arrays[k] for k in host_ids], shardings if any(shardings) else None)
        transferred = dict(zip(host_ids, results))
    return [transferred.get(k, array) for k, array in enumerate(arrays)]


def put_on_device(array: AnyArray, template: object = None) -> Array:
    return put_on_devices([array], [template])[0]
