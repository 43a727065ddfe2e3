"""Reads BCOO and BCSR arrays with NumPy, independently of JAX's `todense`, which also compiles for every shape."""

from typing import NamedTuple

import numpy as np
from jax.experimental.sparse import BCOO, BCSR

from .parameters import parametrize_named

MATRIX = np.arange(30, dtype=np.float32).reshape(5, 6) % 4
parametrize_formats = parametrize_named("x", {"coo": BCOO.fromdense(MATRIX), "csr": BCSR.fromdense(MATRIX)})


class Entry(NamedTuple):
    batch_index: tuple
    storage_index: int
    sparse_index: tuple


def list_entries(x):
    """Return the stored entries that are not padding, in storage order."""
    batch_shape, sparse_shape = x.shape[: x.n_batch], x.shape[x.n_batch : x.n_batch + x.n_sparse]
    indices, entries = np.broadcast_to(x.indices, batch_shape + x.indices.shape[x.n_batch :]), []
    for batch_index in np.ndindex(batch_shape):
        sparse_indices = indices[batch_index]
        if isinstance(x, BCSR):
            indptr = np.asarray(x.indptr)[batch_index]
            rows = np.repeat(np.arange(sparse_shape[0]), np.diff(indptr))
            sparse_indices = zip(rows, sparse_indices[: indptr[-1]], strict=True)
        for storage_index, sparse_index in enumerate(sparse_indices):
            if all(np.less(sparse_index, sparse_shape)):
                entries.append(Entry(batch_index, storage_index, tuple(sparse_index)))
    return entries


def list_entry_indices(x):
    """Return the index in the dense array of each entry that is not padding."""
    return [entry.batch_index + entry.sparse_index for entry in list_entries(x)]


def convert_to_dense(x):
    assert np.asarray(x.indices).min(initial=0) >= 0
    data = np.broadcast_to(x.data, x.shape[: x.n_batch] + x.data.shape[x.n_batch :])
    dense = np.zeros(x.shape, data.dtype)
    for batch_index, storage_index, sparse_index in list_entries(x):
        dense[batch_index + sparse_index] += data[batch_index][storage_index]
    return dense


def assert_flags_hold(x):
    """Assert that `unique_indices` and `indices_sorted` are true of the indices, where they are set."""
    entry_indices = list_entry_indices(x)
    if x.unique_indices:
        assert len(set(entry_indices)) == len(entry_indices)
    if x.indices_sorted:
        assert entry_indices == sorted(entry_indices)
    if x.indices_sorted and isinstance(x, BCOO):  # Padding must also come last.
        for batch_index in np.ndindex(x.indices.shape[:-2]):
            batch_indices = np.asarray(x.indices)[batch_index].tolist()
            assert batch_indices == sorted(batch_indices)
