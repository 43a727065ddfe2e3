"""Selection of concrete entries with NumPy, because XLA would compile for every entry count.

The work is done in blocks, so that temporaries stay in the cache and several cores can share it.
"""

import contextlib
import itertools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from .._base.host import allocate_host_buffer

_BLOCK_SIZE = 1 << 17
_WORKER_COUNT = min(os.cpu_count() or 1, 4) - 1
"""More threads would only wait for memory and for the interpreter lock."""

_pool = ThreadPoolExecutor(max(_WORKER_COUNT, 1), "paddle_ops_jax")


def _map_in_parallel[T](task: Callable[[int], T], items: range) -> list[T]:
    """The calling thread takes tasks too, so it never waits for a worker to start."""
    results: dict[int, T] = {}
    queue = iter(items)

    def run_tasks() -> None:
        for item in queue:
            results[item] = task(item)

    futures: list[Future[None]] = []
    with contextlib.suppress(RuntimeError):  # The pool rejects tasks once the main thread has ended.
        futures.extend(_pool.submit(run_tasks) for _ in range(min(_WORKER_COUNT, len(items) // 3)))
    run_tasks()
    for future in futures:
        if not future.cancel():
            future.result()
    return [results[item] for item in items]


class Block(NamedTuple):
    """Of the entries from `begin` up to `end`, `size` are selected: those in `mask`, or all."""

    begin: int
    end: int
    size: int
    mask: np.ndarray | None = None


class Selection(NamedTuple):
    blocks: list[Block]
    mask: np.ndarray


def _wrap_negative(indices: np.ndarray, axis_sizes: np.ndarray | int) -> np.ndarray:
    return np.where(indices < 0, indices + axis_sizes, indices) if indices.min(initial=0) < 0 else indices


def filter_entries(indices: np.ndarray, bounds: Sequence[tuple[int, int, int]], begin: int, end: int) -> Selection:
    """Select among the entries from `begin` up to `end`. `bounds` holds (low, high, axis size) for each coordinate."""
    mask, unsigned_dtype = (np.empty if bounds else np.ones)(end - begin, bool), f"u{indices.itemsize}"

    def filter_block(start: int) -> Block:
        stop = min(start + _BLOCK_SIZE, end)
        is_selected = mask[start - begin : stop - begin]
        for axis, (low, high, axis_size) in enumerate(bounds):
            offsets = indices[start:stop, axis] - low
            if offsets.min() < -low:
                offsets = _wrap_negative(indices[start:stop, axis], axis_size) - low
            # As an unsigned number, an offset below the interval is far above it.
            if axis == 0:
                np.less(offsets.view(unsigned_dtype), high - low, out=is_selected)
            else:
                is_selected &= offsets.view(unsigned_dtype) < high - low
        size = int(np.count_nonzero(is_selected))
        return Block(start, stop, size, is_selected if size < len(is_selected) else None)

    return Selection(_map_in_parallel(filter_block, range(begin, end, _BLOCK_SIZE)), mask)


def list_entry_ids(blocks: Sequence[Block]) -> np.ndarray:
    parts = [np.arange(begin, end) if mask is None else mask.nonzero()[0] + begin for begin, end, _, mask in blocks]
    return np.concatenate([np.zeros(0, np.intp), *parts])


def copy_entries(
    blocks: Sequence[Block], data: np.ndarray, indices: np.ndarray, origins: np.ndarray, axis_sizes: np.ndarray
) -> list[np.ndarray]:
    """Return the selected rows of `data`, and those of `indices` relative to `origins`."""
    offsets = [0, *itertools.accumulate(block.size for block in blocks)]
    results = [allocate_host_buffer((offsets[-1], *array.shape[1:]), array.dtype) for array in (data, indices)]

    def copy_block(block_id: int) -> None:
        begin, end, _, mask = blocks[block_id]
        selected_ids = None if mask is None else mask.nonzero()[0]
        targets = [result[offsets[block_id] : offsets[block_id + 1]] for result in results]
        for array, target in zip((data, indices), targets):
            if selected_ids is None:
                target[...] = array[begin:end]
            else:
                array[begin:end].take(selected_ids, 0, target, "wrap")
        if (wrapped := _wrap_negative(targets[1], axis_sizes)) is not targets[1]:
            targets[1][...] = wrapped
        _subtract_origins(targets[1], origins)

    _map_in_parallel(copy_block, range(len(blocks)))
    return results


def _subtract_origins(indices: np.ndarray, origins: np.ndarray) -> None:
    if not np.count_nonzero(origins):
        return
    # NumPy is slow at broadcasting along a short last axis.
    flat, tiled = indices.reshape(-1), origins if origins.size == 1 else np.tile(origins, 256)
    tiled_size = flat.size - flat.size % tiled.size
    flat[:tiled_size].reshape(-1, tiled.size)[...] -= tiled
    flat[tiled_size:] -= tiled[: flat.size - tiled_size]


def count_true_before(mask: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Count 64 elements at a time, which is several times as fast as a search among the true elements."""
    words = np.zeros(mask.size // 64 + 1, "<u8")
    words.view(np.uint8)[: -(-mask.size // 8)] = np.packbits(mask, bitorder="little")
    totals, word_ids = np.bitwise_count(words).cumsum(dtype=ends.dtype), ends >> 6
    return totals.take(word_ids) - np.bitwise_count(words.take(word_ids) >> (ends & 63).astype(np.uint8))
