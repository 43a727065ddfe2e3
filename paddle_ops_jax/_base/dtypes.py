"""Casts, dtype validation, and the dtype of indices."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike, DTypeLike

from .types import AnyArray, Size

INT32_MAX = 2**31 - 1


def requires_int64_indices(size: Size) -> bool:
    return type(size) is int and size > INT32_MAX


def get_index_dtype(size: Size) -> np.dtype:
    return np.dtype(np.int64 if requires_int64_indices(size) else np.int32)


def get_result_index_dtype(size: Size) -> np.dtype:
    """Return the dtype of returned indices and counts: Paddle's int64, or int32 if x64 is off and `size` allows."""
    return np.dtype(np.int64) if requires_int64_indices(size) else jax.dtypes.canonicalize_dtype(np.int64)


def has_int64_sized_array(arrays: Sequence[object]) -> bool:
    return any(requires_int64_indices(getattr(array, "size", 0)) for array in arrays)


def allow_int64_indices(arrays: Sequence[object]) -> AbstractContextManager[object]:
    """Enable x64 if one of `arrays` has more elements than int32 can index."""
    return jax.enable_x64(True) if has_int64_sized_array(arrays) else nullcontext()


def check_indexable(size: Size, description: str) -> None:
    """Reject a size that comes from a static argument, for which `allow_int64_indices` saw no array."""
    if requires_int64_indices(size) and not jax.enable_x64.value:
        raise ValueError(f"{description} is {size}; the limit is 2**31 - 1 unless jax_enable_x64 is on")


def is_low_precision(dtype: DTypeLike) -> bool:
    return jnp.issubdtype(dtype, jnp.floating) and np.dtype(dtype).itemsize < 4


def get_accumulation_dtype(dtype: DTypeLike) -> np.dtype:
    """Return the dtype for sums and products. In bfloat16, a sum stops growing at 256 times its terms."""
    return np.dtype(np.float32 if is_low_precision(dtype) else dtype)


def check_integer_dtype(index: AnyArray, parameter: str) -> None:
    if not jnp.issubdtype(index.dtype, jnp.integer):
        hint = "for a mask, use getitem, setitem or masked_select" if index.dtype == bool else "cast it with astype"
        raise TypeError(f"{parameter} must hold integers, got {index.dtype}; {hint}")


def check_mask_dtype(mask: AnyArray, parameter: str) -> None:
    if mask.dtype != bool and mask.size != 0:
        raise TypeError(f"{parameter} must be boolean, got {mask.dtype}; compare it, as in {parameter} != 0")


def check_integer_fits(value: int, dtype: DTypeLike, parameter: str) -> None:
    """Reject a Python integer that a cast to `dtype` would wrap, or turn into infinity."""
    if jnp.issubdtype(dtype, jnp.integer):
        low, high = int(jnp.iinfo(dtype).min), int(jnp.iinfo(dtype).max)
    elif is_low_precision(dtype):
        low, high = int(jnp.finfo(dtype).min), int(jnp.finfo(dtype).max)
    else:
        return
    if not low <= value <= high:
        hint = "; for 64-bit integers, turn on jax_enable_x64" if np.dtype(dtype).itemsize == 4 else ""
        raise ValueError(f"{parameter} holds {value}, which does not fit {dtype} ({low} to {high}){hint}")


def cast_value(value: ArrayLike, dtype: DTypeLike) -> Array:
    """Cast as Paddle does: floats are truncated, and complex numbers lose their imaginary part."""
    array = jnp.asarray(value)
    if jnp.iscomplexobj(array) and not jnp.issubdtype(dtype, jnp.complexfloating) and dtype != np.dtype(bool):
        array = array.real
    return array.astype(dtype)


def cast_same_kind(value: ArrayLike, dtype: DTypeLike, parameter: str) -> Array:
    """Cast, unless that would discard fractions or imaginary parts."""
    array = jnp.asarray(value)
    for kind in (jnp.inexact, jnp.complexfloating):
        if array.size != 0 and jnp.issubdtype(array.dtype, kind) and not jnp.issubdtype(dtype, kind):
            raise TypeError(
                f"{parameter} is {array.dtype}, which {dtype} cannot hold; cast one of the arrays with astype"
            )
    return array.astype(dtype)


def cast_fill_value(value: ArrayLike, dtype: DTypeLike, parameter: str) -> Array:
    """Cast a single element of any dtype, or several elements of the same kind."""
    return cast_value(value, dtype) if np.size(value) == 1 else cast_same_kind(value, dtype, parameter)


def cast_scalar(value: ArrayLike, dtype: DTypeLike, parameter: str) -> Array:
    if np.size(value) != 1:
        raise ValueError(f"{parameter} must be a single number, got shape {np.shape(value)}")
    return cast_value(value, dtype).reshape(())
