"""Thresholds that several CPU overrides share."""

from jax import Array

MIN_VECTORIZED_ROW_SIZE = 16
"""From this many elements on, a row is copied with vector instructions."""

MAX_UNROLLED_ROW_SIZE = 74
"""LLVM fully unrolls the loop that copies a row of up to this many elements."""

MAX_DENSE_SLICES_PER_INDEX = 4
"""Up to this ratio, a pass over the whole operand costs about as much as a scatter."""

_MAX_TINY_SIZE = 1 << 13


def is_tiny(x: Array) -> bool:
    """Return whether a lowering without flops, which XLA runs on the calling thread, beats a faster one with flops."""
    return type(x.size) is int and x.size <= _MAX_TINY_SIZE
