"""Top-k selection on GPU. The thresholds and block sizes are those of the cases measured on an H200."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._plans.specs import SortSpec
from ..common.sort import is_static_selection, select_by_blocks
from ..portable.sort import encode_keys, lower_sort_indices

_MAX_ITERATIVE_K = 8
_MAX_ITERATIVE_LENGTH = 256
_MIN_BLOCKED_LENGTH = 8192
_MIN_BLOCKED_LENGTH_TO_K_RATIO = 512


def _is_iterative(spec: SortSpec, x: Array) -> bool:
    is_eligible = is_static_selection(spec, x) and jnp.issubdtype(x.dtype, jnp.floating)
    return is_eligible and 1 < spec.k <= _MAX_ITERATIVE_K and spec.k < x.shape[spec.axis] <= _MAX_ITERATIVE_LENGTH


def _is_blocked(spec: SortSpec, x: Array) -> bool:
    is_eligible = is_static_selection(spec, x) and spec.k > 1
    return is_eligible and x.shape[spec.axis] >= max(_MIN_BLOCKED_LENGTH, _MIN_BLOCKED_LENGTH_TO_K_RATIO * spec.k)


@lower_sort_indices.override("gpu", _is_iterative)
def select_by_argmax(spec: SortSpec, x: Array) -> Array:
    """Take the largest key and set it to 0, `k` times. `x` must be floating-point, so that no key starts as 0."""
    keys = encode_keys(x, not spec.descending)
    indices, selected = lax.broadcasted_iota(np.int32, x.shape, spec.axis), []
    for _ in range(spec.k):
        selected.append(jnp.expand_dims(lax.argmax(keys, spec.axis, np.int32), spec.axis))
        keys = jnp.where(indices == selected[-1], 0, keys)
    return jnp.concatenate(selected, spec.axis)


@lower_sort_indices.override("gpu", _is_blocked)
def select_by_measured_blocks(spec: SortSpec, x: Array) -> Array:
    """Use the block size of the nearest case: 24 for 13 of 8,400; 64 for 50 of 131,072; 32 for 300 of 672,000."""
    block_size = 24 if x.shape[spec.axis] < 32_768 else 64 if spec.k <= 128 else 32
    return select_by_blocks(spec, x, block_size, lower_sort_indices.portable)
