"""The sorting and searching operators."""

import numpy as np

from ._common import PAD, pad_to_size


def _compute_ranks(x):
    """Return integers that are ordered as `x` is. NumPy makes NaN the largest value, and -0.0 equal to 0.0."""
    with np.errstate(invalid="ignore"):  # Raised for a signaling NaN.
        return np.unique(x if x.dtype.kind in "biu" else x.astype(np.float64), return_inverse=True)[1].reshape(x.shape)


def argsort(x, axis=-1, descending=False, stable=False):
    return np.argsort(-_compute_ranks(x) if descending else _compute_ranks(x), axis, stable=True)


def sort(x, axis=-1, descending=False, stable=False):
    return np.take_along_axis(x, argsort(x, axis, descending), axis)


def topk(x, k, axis=-1, largest=True, sorted=True):
    indices = argsort(x, axis, largest).take(range(k), axis)
    return np.take_along_axis(x, indices, axis), indices


def kthvalue(x, k, axis=-1, keepdim=False):
    return tuple(result.take([k - 1] if keepdim else k - 1, axis) for result in topk(x, k, axis, largest=False))


def argmax(x, axis=None, keepdim=False, dtype="int64"):
    return _compute_ranks(x).argmax(axis, keepdims=keepdim).astype(dtype)


def argmin(x, axis=None, keepdim=False, dtype="int64"):
    return _compute_ranks(x).argmin(axis, keepdims=keepdim).astype(dtype)


def _select_outputs(x, axis, index, inverse, flags, dtype, size, fill_value):
    values = pad_to_size(x.take(index, axis), size, fill_value, axis or 0)
    outputs = pad_to_size(index, size, PAD), inverse, pad_to_size(np.bincount(inverse), size, 0)
    outputs = [output.astype(dtype) for output, flag in zip(outputs, flags) if flag]
    return (values, *outputs) if outputs else values


def _list_entries(x, axis):
    """Return the elements, or the slices along `axis`, as tuples of Python numbers."""
    return [tuple(entry.ravel().tolist()) for entry in (x.ravel() if axis is None else np.moveaxis(x, axis, 0))]


def unique(
    x, return_index=False, return_inverse=False, return_counts=False, axis=None, dtype="int64", size=None, fill_value=0
):
    entries = _list_entries(x, axis)
    distinct_entries = sorted(set(entries))
    index = np.array([entries.index(entry) for entry in distinct_entries], int)
    inverse = np.array([distinct_entries.index(entry) for entry in entries], int)
    flags = return_index, return_inverse, return_counts
    return _select_outputs(x, axis, index, inverse, flags, dtype, size, fill_value)


def unique_consecutive(x, return_inverse=False, return_counts=False, axis=None, dtype="int64", size=None, fill_value=0):
    entries = _list_entries(x, axis)
    is_start = np.array([entry != previous for previous, entry in zip([None, *entries], entries)], bool)
    flags = False, return_inverse, return_counts
    return _select_outputs(x, axis, np.flatnonzero(is_start), np.cumsum(is_start) - 1, flags, dtype, size, fill_value)


def searchsorted(sorted_sequence, values, out_int32=False, right=False, side=None, sorter=None):
    if sorter is not None:
        sorted_sequence = np.take_along_axis(sorted_sequence, sorter, -1)
    indices = np.zeros(values.shape, np.int32 if out_int32 else np.int64)
    for row in np.ndindex(sorted_sequence.shape[:-1]):
        indices[row] = np.searchsorted(sorted_sequence[row], values[row], side or ("right" if right else "left"))
    return indices


def bucketize(x, sorted_sequence, out_int32=False, right=False):
    return searchsorted(sorted_sequence, x, out_int32, right)


def bincount(x, weights=None, minlength=0, size=0):
    if weights is None:
        return np.bincount(x, minlength=max(minlength, size))
    sums = np.zeros(max(x.max(initial=-1) + 1, minlength, size), np.result_type(weights, np.float64))
    np.add.at(sums, x, weights)
    return sums if weights.dtype.kind in "biu" else sums.astype(weights.dtype)
