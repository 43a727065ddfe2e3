"""From repeat counts to the source index of each output entry, padded to a capacity."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from .._base.dtypes import INT32_MAX, get_index_dtype
from .._base.shapes import is_static
from .._base.sharding import replicate_axes
from .._base.types import AnyArray, Size
from .._bounds.checks import BoundsCheck, record_check
from .._plans.indexer import build_indexer
from .._plans.indices import saturate_cast_index, size_to_index
from .._primitives.scatter import apply_scatter
from .masks import FILL_VALUE_CHOICES, check_capacity


def check_repeats(repeats: AnyArray) -> None:
    if jnp.issubdtype(repeats.dtype, jnp.signedinteger):
        record_check(BoundsCheck(repeats < 0, "repeats must be at least 0, got {}", [repeats], is_invalid_input=True))


def sum_repeats(repeats: AnyArray) -> int:
    with jax.enable_x64(True):
        return int(repeats.sum(dtype=np.int64))


def _compute_total(counts: AnyArray, capacity: Size) -> AnyArray:
    """Return the sum of non-negative `counts`, saturated at the maximum of the index dtype."""
    if isinstance(counts, np.ndarray):
        return saturate_cast_index(int(counts.sum(dtype=object)), capacity)
    maximum = np.iinfo(counts.dtype).max
    total = counts.sum(dtype=counts.dtype)
    # The float sum detects a large overflow, and the sign a small one.
    return jnp.where((counts.astype(np.float32).sum() > 1.5 * maximum) | (total < 0), maximum, total)


def compute_repeated_indices(repeats: AnyArray, capacity: Size, may_pad: bool) -> Array:
    """Return each index `k`, `repeats[k]` times. A padding entry holds `len(repeats)`."""
    counts, limit = saturate_cast_index(replicate_axes(repeats, [0]), capacity).clip(min=0), size_to_index(capacity)
    total = _compute_total(counts, capacity)
    check_capacity(total, capacity, None, "output_size")
    if not may_pad:
        message = (
            f"the result length {{}} is less than output_size={capacity}, so integers are padded; {FILL_VALUE_CHOICES}"
        )
        record_check(BoundsCheck(total < limit, message, [total], is_invalid_input=True))
    ends = jnp.cumsum(jnp.minimum(counts, limit), dtype=get_index_dtype(capacity))
    if not is_static(capacity, counts.size) or capacity * counts.size > INT32_MAX:
        # After its first entry beyond the capacity, the cumulative sum may wrap back into range.
        ends = jnp.where(jnp.cumsum((ends >= limit) | (ends < 0), dtype=ends.dtype) > 0, limit, ends)
    zeros = jnp.zeros(capacity, ends.dtype)
    indexer = build_indexer(zeros.shape, {0: ends}, may_be_out_of_range=True)
    return jnp.cumsum(apply_scatter(zeros, np.ones(1, ends.dtype), indexer, "add"), dtype=ends.dtype)
