"""The stored entries of one batch that lie in a slice.

They are given as an array of entry IDs, padded to a capacity. Without a capacity they may be a list of blocks.
"""

import bisect
import functools
from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Integers
from .._indexing.masks import check_capacity, count_and_check, find_true_indices
from .._plans.indexer import Indexer, IndexerSpec
from .._plans.indices import PAD
from .._plans.slices import AxisSlice
from .._primitives.gather import apply_gather
from . import _host

type Entries = AnyArray | list[_host.Block]


class Interval(NamedTuple):
    """A slice of one sparse axis: indices from `low` up to `high` are selected, and `origin` becomes index 0."""

    origin: Integers
    low: Integers
    high: Integers
    size: int
    axis_size: int

    @property
    def is_whole(self) -> bool:
        return type(self.origin) is int and self.size == self.axis_size

    def wrap(self, index: AnyArray) -> AnyArray:
        """JAX's sparse formats count a negative index from the end."""
        return get_array_namespace(index).where(index < 0, index + self.axis_size, index)


def make_interval(axis_slice: AxisSlice | None, length: int) -> Interval:
    start, size, _, stop = axis_slice or AxisSlice(0, length)
    if stop is None:
        return Interval(start, start, start + size, size, length)
    xp = get_array_namespace(start, stop)
    low, stop = xp.clip(start, 0, length), xp.clip(stop, 0, length)
    return Interval(start, low, xp.maximum(low, xp.minimum(start, stop - size) + size), size, length)


def widen_indices(indices: AnyArray) -> AnyArray:
    """A narrow dtype may hold every index of an axis but not its size, which is the padding."""
    return indices.astype(np.int32) if indices.dtype.itemsize < 4 else indices


def is_on_host(intervals: Sequence[Interval], *arrays: Integers) -> bool:
    return get_array_namespace(*arrays, *(interval.low for interval in intervals)) is np


def compute_selection_mask(indices: AnyArray, intervals: Sequence[Interval]) -> Array:
    """The last axis of `indices` holds coordinates. Padding lies beyond the shape, so it is never selected."""
    columns = [interval.wrap(indices[..., axis]) for axis, interval in enumerate(intervals)]
    masks = [(column >= interval.low) & (column < interval.high) for column, interval in zip(columns, intervals)]
    return functools.reduce(jnp.logical_and, masks, jnp.ones(indices.shape[:-1], bool))


def _filter_on_host(
    indices: AnyArray, intervals: Sequence[Interval], begin: Integers, end: Integers
) -> _host.Selection:
    bounds = [(int(interval.low), int(interval.high), interval.axis_size) for interval in intervals]
    return _host.filter_entries(np.asarray(indices), bounds, int(begin), int(end))


def _compact_entries(mask: AnyArray, capacity: int) -> AnyArray:
    count_and_check(mask, capacity, "nse")
    return find_true_indices(mask, capacity)


def _select_in_range(
    indices: AnyArray, intervals: Sequence[Interval], begin: Integers, end: Integers, capacity: int | None
) -> Entries:
    """Select among the entries from `begin` up to `end`."""
    if capacity is None:
        return _filter_on_host(indices, intervals, begin, end).blocks
    if is_on_host(intervals, indices, begin):
        entry_ids = _compact_entries(_filter_on_host(indices, intervals, begin, end).mask, capacity)
        return np.where(entry_ids == PAD, PAD, entry_ids + begin)
    if all(interval.is_whole for interval in intervals):
        check_capacity(end - begin, capacity, len(indices), "nse")
        entry_ids = begin + jnp.arange(capacity, dtype=np.int32)
        return jnp.where(entry_ids < end, entry_ids, PAD)
    all_ids = jnp.arange(len(indices), dtype=np.int32)
    return _compact_entries(compute_selection_mask(indices, intervals) & (all_ids >= begin) & (all_ids < end), capacity)


def _search_rows(indices: Array, rows: Interval, row: Integers) -> Array:
    """A binary search that reads `indices` in place. If it were unrolled, XLA would repeat it for every entry."""
    count, bit_count = len(indices), len(indices).bit_length()

    def bisect_once(step: Array, found: Array) -> Array:
        candidate = found + (1 << (bit_count - 1 - step)).astype(np.int32)
        is_before = rows.wrap(indices[jnp.minimum(candidate, count) - 1, 0]) < row
        return jnp.where((candidate <= count) & is_before, candidate, found)

    return lax.fori_loop(0, bit_count, bisect_once, jnp.int32(0)) if count else jnp.int32(0)


def select_coo_entries(
    indices: AnyArray, intervals: Sequence[Interval], is_sorted: bool, capacity: int | None
) -> tuple[Entries]:
    if not (is_sorted and intervals):
        if capacity is None or is_on_host(intervals, indices):
            return (_select_in_range(indices, intervals, 0, len(indices), capacity),)
        return (_compact_entries(compute_selection_mask(indices, intervals), capacity),)
    rows, *other_intervals = intervals

    def find_row(row: Integers) -> Integers:
        if not is_on_host([rows], indices):
            return _search_rows(jnp.asarray(indices), rows, row)
        # `np.searchsorted` would copy the whole column.
        return bisect.bisect_left(indices[:, 0], int(row), key=lambda i: i + rows.axis_size if i < 0 else i)

    return (_select_in_range(indices[:, 1:], other_intervals, find_row(rows.low), find_row(rows.high), capacity),)


def select_csr_entries(
    columns: AnyArray, pointers: AnyArray, intervals: Sequence[Interval], capacity: int | None
) -> tuple[Entries, AnyArray]:
    """Also return the new row pointers."""
    rows, cols = intervals
    xp = get_array_namespace(pointers, rows.low)
    if type(rows.low) is int:
        pointers = pointers[rows.low : rows.high + 1]
    else:
        pointers = xp.asarray(pointers)[xp.clip(rows.origin + xp.arange(rows.size + 1), rows.low, rows.high)]
    begin, end = pointers[0], pointers[-1]
    if capacity is None:
        if cols.is_whole:  # A range of rows holds no padding.
            return [_host.Block(int(begin), int(end), int(end - begin))], pointers - begin
        blocks, mask = _filter_on_host(columns[:, None], [cols], begin, end)
        return blocks, _host.count_true_before(mask, np.asarray(pointers - begin))
    entry_ids = to_entry_ids(_select_in_range(columns[:, None], [cols], begin, end, capacity))
    if cols.is_whole and xp is jnp:
        return entry_ids, jnp.minimum(pointers - begin, capacity)
    return entry_ids, get_array_namespace(entry_ids).searchsorted(entry_ids, pointers).astype(pointers.dtype)


def to_entry_ids(entries: Entries) -> AnyArray:
    return _host.list_entry_ids(entries) if isinstance(entries, list) else entries


def get_index_vectors(intervals: Sequence[Interval], dtype: np.dtype) -> tuple[AnyArray, np.ndarray, np.ndarray]:
    """Return the origins, the sizes of the slice, and the sizes of the axes."""
    origins = [interval.origin for interval in intervals]
    sizes, axis_sizes = [interval.size for interval in intervals], [interval.axis_size for interval in intervals]
    return get_array_namespace(*origins).array(origins, dtype), np.array(sizes, dtype), np.array(axis_sizes, dtype)


def shift_indices(indices: AnyArray, is_selected: AnyArray, intervals: Sequence[Interval]) -> AnyArray:
    """Make `indices` relative to the slice. The entries that are not selected become padding."""
    origins, padding, axis_sizes = get_index_vectors(intervals, indices.dtype)
    xp = get_array_namespace(indices, is_selected, origins)
    return xp.where(is_selected, xp.where(indices < 0, indices + axis_sizes, indices) - origins, padding)


def take_buffers(entries: Entries, data: AnyArray, indices: AnyArray, intervals: Sequence[Interval]) -> list[AnyArray]:
    """Return the values of `entries`, and their indices within the slice."""
    if isinstance(entries, list) and isinstance(data, np.ndarray):
        origins, _, axis_sizes = get_index_vectors(intervals, indices.dtype)
        return list(_host.copy_entries(entries, data, np.asarray(indices), np.asarray(origins), axis_sizes))
    entry_ids = to_entry_ids(entries)
    is_selected = _align_entry_ids(entry_ids, indices) != PAD
    return [take_entries(data, entry_ids), shift_indices(take_entries(indices, entry_ids), is_selected, intervals)]


def _align_entry_ids(entry_ids: AnyArray, array: AnyArray) -> AnyArray:
    return entry_ids.reshape(entry_ids.shape + (1,) * (array.ndim - entry_ids.ndim))


def take_entries(array: AnyArray, entry_ids: AnyArray, fill_value: np.integer | None = None) -> AnyArray:
    """Gather from `array`, of shape (*batch, entries, ...). Padding reads `fill_value`, or 0."""
    axis, index = entry_ids.ndim - 1, _align_entry_ids(entry_ids, array)
    if get_array_namespace(array, entry_ids) is jnp or array.shape[axis] == 0:
        indexer = Indexer(array.shape, IndexerSpec((axis,), True, is_unique=True), [index.astype(np.int32)])
        return apply_gather(array, indexer, fill_value)
    valid_ids: np.ndarray = np.where(index == PAD, 0, index)
    taken = np.take_along_axis(array, valid_ids, axis) if axis else array.take(valid_ids.ravel(), 0)
    return np.where(index == PAD, np.zeros((), array.dtype) if fill_value is None else fill_value, taken)
