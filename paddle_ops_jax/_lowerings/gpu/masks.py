"""Mask compaction on GPU."""

from jax import Array

from ..._base.shapes import is_static
from ..common.masks import can_pack, compact_by_scatter, compact_by_search, compute_prefix_counts_packed
from ..portable.masks import lower_compact, lower_prefix_counts

_MIN_PACKED_MASK_SIZE = 4096
_SEARCH_COST_PER_ENTRY = 4


def _is_packed(mask: Array) -> bool:
    return can_pack(mask, _MIN_PACKED_MASK_SIZE)


def _is_searched(capacity: int, mask: Array) -> bool:
    return is_static(capacity) and _is_packed(mask) and capacity * _SEARCH_COST_PER_ENTRY <= mask.size


lower_prefix_counts.override("gpu", _is_packed)(compute_prefix_counts_packed)
lower_compact.override("gpu", _is_searched)(compact_by_search)
lower_compact.override("gpu", lambda capacity, mask: is_static(capacity) and _is_packed(mask))(compact_by_scatter)
