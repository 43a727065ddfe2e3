"""Slice updates on CPU."""

from collections.abc import Sequence

from jax import Array

from ..._plans.slices import SliceSpec
from ..common.slices import can_update_by_select, update_slice_by_select
from ..portable.slices import update_ascending_slice
from .thresholds import is_tiny

_MAX_BLOCK_RATIO = 4
_MAX_STRIDED_RATIO = 8
"""A select is fastest while the operand has at most this multiple of the slice's elements."""


def _prefers_select(spec: SliceSpec, x: Array, value: Array, dynamic_starts: Sequence[Array]) -> bool:
    if spec.is_strided():
        return can_update_by_select(spec, x, dynamic_starts, _MAX_STRIDED_RATIO)
    if x.dtype.itemsize < 4:  # Padding needs masked loads, which AVX2 has only for 32 and 64 bits.
        return False
    return not dynamic_starts and not is_tiny(x) and can_update_by_select(spec, x, (), _MAX_BLOCK_RATIO)


update_ascending_slice.override("cpu", _prefers_select)(update_slice_by_select)
