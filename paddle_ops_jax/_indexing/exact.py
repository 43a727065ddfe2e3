"""Eager results whose shape depends on data. XLA compiles for every shape, so the last step runs on the host.

A large array on an accelerator stays there. Only its count goes to the host, and a new count compiles one slice.
"""

from collections.abc import Callable

import numpy as np
from jax import Array, lax

from .._base.dtypes import allow_int64_indices
from .._base.host import (
    allocate_host_buffer,
    is_single_device,
    put_on_device,
    should_stay_on_device,
    to_host,
    to_host_if_cheap,
)
from .._base.shapes import replace_axis
from .._base.tracing import is_eager
from .._base.types import AnyArray
from .._plans.indexer import build_indexer
from .._primitives.gather import apply_gather, gather_flat

_MIN_ROUNDED_CAPACITY = 64


def take_exact(x: AnyArray, indices: AnyArray, axis: int | None, is_unique: bool = False) -> Array:
    """Gather a vector of valid `indices` along `axis`, or from the flattened `x`."""
    host_x = to_host_if_cheap(x)
    if isinstance(host_x, np.ndarray) and isinstance(indices, np.ndarray):
        shape = indices.shape if axis is None else replace_axis(x.shape, axis, len(indices))
        return put_on_device(host_x.take(indices, axis, allocate_host_buffer(shape, x.dtype), "wrap"), x)
    with allow_int64_indices([x]):
        if axis is None:
            return gather_flat(x, indices, may_be_out_of_range=False, is_unique=is_unique)
        return apply_gather(x, build_indexer(x.shape, {axis: indices}, False, is_unique))


def compute_trimmed(compute: Callable[[int], Array], length: int, axis: int, *inputs: AnyArray) -> Array:
    """Return `compute(length)`. Eagerly it is computed at a power of two, and `axis` is trimmed afterwards."""
    if not is_eager() or not all(isinstance(array, np.ndarray) or is_single_device(array) for array in inputs):
        return compute(length)
    padded = compute(max(_MIN_ROUNDED_CAPACITY, 1 << (length - 1).bit_length()))
    if should_stay_on_device(padded):
        return lax.slice_in_dim(padded, 0, length, axis=axis)
    return put_on_device(to_host(padded)[(slice(None),) * axis + (slice(length),)], padded)
