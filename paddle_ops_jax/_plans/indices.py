"""Index arithmetic that never overflows, on NumPy and JAX arrays alike."""

import math
from collections.abc import Sequence
from typing import overload

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.dtypes import get_index_dtype
from .._base.shapes import is_symbolic
from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Integers, Shape, Size

PAD = 0x61C88647
"""The padding entry of an index array. Every gather, scatter and segment operator skips it."""


def can_hold_padding(size: Size) -> bool:
    """Return whether `PAD` is out of range for an axis of this size. On a longer axis it is an ordinary index."""
    return type(size) is not int or size <= PAD


def is_padding(index: AnyArray, size: Size) -> AnyArray:
    xp = get_array_namespace(index)
    can_be_padding = can_hold_padding(size) and jnp.iinfo(index.dtype).max >= PAD
    return index == PAD if can_be_padding else xp.zeros_like(index, bool)


def get_flat_padding(element_count: Size) -> int:
    """Return the padding entry for flat indices into an array of `element_count` elements."""
    return PAD if can_hold_padding(element_count) else -1


def size_to_index(size: Size) -> int | Array:
    """Convert a size, which may be symbolic, to a value that can be compared with indices."""
    return size if type(size) is int else jnp.asarray(size).astype(np.int32)


@overload
def saturate_cast_index(index: Array, size: Size) -> Array: ...
@overload
def saturate_cast_index(index: Integers, size: Size) -> AnyArray: ...
def saturate_cast_index(index: Integers, size: Size) -> Integers:
    """Cast `index` to the index dtype of an axis of this size. A value that does not fit stays out of range."""
    dtype = get_index_dtype(size)
    if isinstance(index, int):
        return dtype.type(min(max(index, np.iinfo(dtype).min), np.iinfo(dtype).max))
    if is_symbolic(index):
        return jnp.asarray(index).astype(np.int32)
    if np.can_cast(index.dtype, dtype):
        return index.astype(dtype)
    low = max(np.iinfo(index.dtype).min, np.iinfo(dtype).min)
    high = min(np.iinfo(index.dtype).max, np.iinfo(dtype).max)
    return get_array_namespace(index).clip(index, index.dtype.type(low), index.dtype.type(high)).astype(dtype)


def wrap_index(index: Integers, size: Size) -> int | Array:
    """Return `index % size` in the index dtype, for an `index` of any integer dtype."""
    if type(index) is int and type(size) is int:
        return index % size
    if type(index) is int and index == 1:
        # jax2onnx exports this remainder as 1 - (1 / size) * size, which onnxruntime rewrites to 0.
        index = size_to_index(size) + 1
    dtype = get_index_dtype(size)
    if isinstance(index, int) or is_symbolic(index) or np.can_cast(index.dtype, dtype):
        index = saturate_cast_index(index, size)
    length = jnp.asarray(size_to_index(size), index.dtype)
    remainder = lax.rem(index, length)
    return jnp.where(remainder < 0, remainder + length, remainder).astype(dtype)


def ravel_indices[T: AnyArray](indices: Sequence[T], shape: Shape) -> T:
    """Return the row-major flat indices for one index array per axis of `shape`."""
    flat = indices[0]
    for size, index in zip(shape[1:], indices[1:]):
        flat = flat * size + index  # type: ignore[assignment]
    return flat


def unravel_indices(flat: AnyArray, shape: Shape, fill_index: int = -1) -> list[AnyArray]:
    """Return one index array per axis of `shape`. An out-of-range flat index gives `fill_index` on every axis."""
    xp = get_array_namespace(flat, *shape)
    is_in_range = (flat >= 0) & (flat < math.prod(shape))
    indices = []
    for size in reversed(shape):
        flat, index = xp.divmod(flat, size if size != 0 else 1)
        indices.append(xp.where(is_in_range, index, fill_index))
    return indices[::-1]


def make_linear_iota(shape: Shape, dims: Sequence[int]) -> Array:
    """Return an int32 array of `shape` that counts in row-major order along `dims`."""
    iotas = [lax.broadcasted_iota(np.int32, shape, dim) for dim in dims]
    return ravel_indices(iotas, tuple(shape[dim] for dim in dims)) if iotas else jnp.zeros(shape, np.int32)
