"""Masks packed into 32-bit words, so that the cumulative sum runs over words and not over elements."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.sharding import can_reshape_freely
from ..._plans.indexer import Indexer, IndexerSpec
from ..._plans.indices import get_flat_padding
from ..portable.masks import lower_cumsum
from ..portable.scatter import lower_scatter


class _PackedMask(NamedTuple):
    words: Array
    start_counts: Array
    """The number of true elements before each word."""
    end_counts: Array


def can_pack(mask: Array, min_size: int) -> bool:
    return can_reshape_freely(mask, headroom=2) and mask.size >= min_size


def _count_bits(words: Array) -> Array:
    return lax.population_count(words).astype(np.int32)


def _pack_words(mask: Array) -> Array:
    bits = jnp.pad(mask.ravel(), (0, -mask.size % 32)).reshape(-1, 32)
    return (bits.astype(np.uint32) << jnp.arange(32, dtype=np.uint32)).sum(1, np.uint32)


def _pack_mask(mask: Array) -> _PackedMask:
    words = _pack_words(mask)
    end_counts = lower_cumsum(_count_bits(words))
    # Without the barrier, XLA would pack each word again for every element that reads it.
    return lax.optimization_barrier(_PackedMask(words, end_counts - _count_bits(words), end_counts))


def count_true_packed(mask: Array) -> Array:
    return _count_bits(_pack_words(mask)).sum(dtype=np.int32)


def compute_prefix_counts_packed(mask: Array) -> Array:
    words, start_counts, _ = _pack_mask(mask)
    prefixes = words[:, None] << (31 - jnp.arange(32, dtype=np.uint32))
    return (start_counts[:, None] + _count_bits(prefixes) - 1).ravel()[: mask.size].reshape(mask.shape)


def compact_by_scatter(capacity: int, mask: Array) -> Array:
    # False elements go to one extra entry. Skipping them would cost a branch for each.
    entry_ids = jnp.where(mask, compute_prefix_counts_packed(mask), capacity)
    padding = jnp.full_like(mask, get_flat_padding(mask.size), np.int32, (capacity + 1,))
    indexer = Indexer(padding.shape, IndexerSpec((0,), may_be_out_of_range=True), [entry_ids])
    return lower_scatter(padding, lax.iota(np.int32, mask.size), indexer)[:capacity]


def compact_by_search(capacity: int, mask: Array) -> Array:
    words, start_counts, end_counts = _pack_mask(mask)
    entry_ids = lax.iota(np.int32, capacity)
    word_ends = jnp.zeros_like(entry_ids).at[end_counts].add(1, mode="drop", wrap_negative_indices=False)
    word_ids = jnp.minimum(lower_cumsum(word_ends), words.size - 1)
    bits, start_count = (
        array.at[word_ids].get(mode="clip", wrap_negative_indices=False) for array in (words, start_counts)
    )
    bit_ranks, bit_ids = entry_ids - start_count, jnp.zeros(capacity, np.uint32)
    for step in (16, 8, 4, 2, 1):  # A binary search for the bit that has `bit_ranks` true bits below it.
        bit_ids = jnp.where(_count_bits(bits << (32 - step - bit_ids)) <= bit_ranks, bit_ids + step, bit_ids)
    return jnp.where(entry_ids < end_counts[-1], word_ids * 32 + bit_ids.astype(np.int32), get_flat_padding(mask.size))
