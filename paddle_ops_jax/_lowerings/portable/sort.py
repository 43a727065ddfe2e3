"""Stable sorting and top-k selection through unsigned integer keys."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.dtypes import get_index_dtype
from ..._base.shapes import is_static
from ..._plans.specs import SortSpec
from ..selection import Lowering


def prevent_constant_folding(x: Array) -> Array:
    """Apply this once before `encode_keys`: XLA folds the bitcast of a transposed constant with the wrong layout."""
    return lax.optimization_barrier(x)


def encode_keys(x: Array, invert: bool = False) -> Array:
    """Return unsigned integers that are ordered as `x` is, or in reverse if `invert`.

    Every NaN gets one key above that of infinity, and -0.0 gets the key of 0.0. The key of a float is never 0.
    Floats are not compared directly, because XLA compares subnormal numbers as 0.
    """
    is_float = jnp.issubdtype(x.dtype, jnp.floating)
    if x.dtype.itemsize == 1:  # Bool, and the types that have fewer than 8 bits or no infinity.
        x = x.astype(jnp.bfloat16 if is_float else np.int16)
    key_type = np.dtype(f"uint{8 * x.dtype.itemsize}").type
    keys, sign_bit = lax.bitcast_convert_type(x, key_type), key_type(1 << (8 * x.dtype.itemsize - 1))
    if is_float:
        infinity, magnitude = np.array(np.inf, x.dtype).view(key_type), keys & ~sign_bit
        keys = jnp.where(keys >= sign_bit, sign_bit - magnitude, sign_bit + magnitude)
        keys = jnp.where(magnitude > infinity, sign_bit + infinity + key_type(1), keys)
    elif jnp.issubdtype(x.dtype, jnp.signedinteger):
        keys = keys ^ sign_bit
    return ~keys if invert else keys


@Lowering
def lower_sort_indices(spec: SortSpec, x: Array) -> Array:
    """Return the indices of the first `spec.k` elements of a stable sort of `x`."""
    axis, k, descending = spec
    index_dtype = get_index_dtype(x.shape[axis])
    # `argmin` and `top_k` compute int32 indices if x64 is off, whichever dtype is requested.
    if k == 1 and index_dtype == np.int32:
        return jnp.expand_dims(lax.argmin(encode_keys(x, descending), axis, index_dtype), axis)
    if is_static(k) and k != x.shape[axis] and index_dtype == np.int32:
        return lax.top_k(encode_keys(x, not descending), k, axis=axis)[1]
    keys, indices = encode_keys(x, descending), lax.broadcasted_iota(index_dtype, x.shape, axis)
    if k == 1:
        return jnp.where(keys == keys.min(axis, keepdims=True), indices, x.shape[axis]).min(axis, keepdims=True)
    return lax.slice_in_dim(lax.sort_key_val(keys, indices, axis)[1], 0, k, axis=axis)
