"""Slice updates on GPU."""

from collections.abc import Sequence

from jax import Array

from ..._plans.slices import SliceSpec
from ..common.slices import can_update_by_select, update_slice_by_select
from ..portable.slices import update_ascending_slice

_MAX_STRIDED_RATIO = 8
"""A select is faster than a scatter while the operand has at most this multiple of the slice's elements."""


def _prefers_select(spec: SliceSpec, x: Array, value: Array, dynamic_starts: Sequence[Array]) -> bool:
    return spec.is_strided() and can_update_by_select(spec, x, dynamic_starts, _MAX_STRIDED_RATIO)


update_ascending_slice.override("gpu", _prefers_select)(update_slice_by_select)
