"""Mask compaction on CPU."""

import jax.numpy as jnp
from jax import Array, lax

from ..._base.shapes import is_static
from ..common.masks import (
    can_pack,
    compact_by_scatter,
    compact_by_search,
    compute_prefix_counts_packed,
    count_true_packed,
)
from ..portable.masks import lower_compact, lower_count_true, lower_cumsum, lower_prefix_counts

_MIN_PACKED_MASK_SIZE = 4096
_SEARCH_COST_PER_ENTRY = 4
"""Searching for one output entry costs about as much as scattering this many elements."""


def _is_packed(mask: Array) -> bool:
    return can_pack(mask, _MIN_PACKED_MASK_SIZE)


def _is_searched(capacity: int, mask: Array) -> bool:
    return is_static(capacity) and _is_packed(mask) and capacity * _SEARCH_COST_PER_ENTRY <= mask.size


lower_count_true.override("cpu", _is_packed)(count_true_packed)
lower_prefix_counts.override("cpu", _is_packed)(compute_prefix_counts_packed)
lower_compact.override("cpu", _is_searched)(compact_by_search)
lower_compact.override("cpu", lambda capacity, mask: is_static(capacity) and _is_packed(mask))(compact_by_scatter)


@lower_cumsum.override("cpu", lambda counts: True)
def compute_cumsum_sequentially(counts: Array) -> Array:
    """The loop compiles to one kernel, where `cumsum` compiles to a dozen that take twice as long."""
    return lax.scan(lambda total, count: (total + count,) * 2, jnp.zeros_like(counts, shape=()), counts)[1]
