"""Indexing, and the operators that read or update a slice."""

import builtins

import numpy as np

from ._common import make_flat_indices, pad_to_size, scatter_flat


def make_slice_key(x, axes, starts, ends, strides):
    key = [builtins.slice(None)] * x.ndim
    for axis, *bounds in zip(axes, starts, ends, strides):
        key[axis] = builtins.slice(*map(int, bounds))
    return tuple(key)


def getitem(x, key, size=None, fill_value=0):
    return pad_to_size(x[key], size, fill_value)


def setitem(x, key, value):
    x = x.copy()
    x[key] = np.asarray(value).astype(x.dtype)
    return x


def strided_slice(x, axes, starts, ends, strides, sizes=None):
    return x[make_slice_key(x, axes, starts, ends, strides)]


def slice(x, axes, starts, ends, sizes=None):
    return strided_slice(x, axes, starts, ends, [1] * len(axes))


def crop(x, shape=None, offsets=None):
    offsets = [0] * x.ndim if offsets is None else offsets
    ends = [limit if size == -1 else offset + size for limit, offset, size in zip(x.shape, offsets, shape or x.shape)]
    return slice(x, range(x.ndim), offsets, ends)


def narrow(x, dim, start, length):
    return x.take(start + np.arange(length), dim)


def diagonal(x, offset=0, axis1=0, axis2=1):
    return np.diagonal(x, offset, axis1, axis2)


def unfold(x, axis, size, step):
    axis %= x.ndim
    return strided_slice(np.lib.stride_tricks.sliding_window_view(x, size, axis), [axis], [0], [2**62], [step])


def as_strided(x, shape, stride, offset=0):
    return x.reshape(-1)[offset // x.itemsize + np.tensordot(stride, np.indices(shape), 1)]


def slice_scatter(x, value, axes, starts, ends, strides, sizes=None):
    return setitem(x, make_slice_key(x, axes, starts, ends, strides), value)


def select_scatter(x, values, axis, index):
    return setitem(x, (builtins.slice(None),) * (axis % x.ndim) + (int(index),), values)


def diagonal_scatter(x, y, offset=0, axis1=0, axis2=1):
    return scatter_flat(x, diagonal(make_flat_indices(x), offset, axis1, axis2), y)


fill_diagonal_tensor = diagonal_scatter


def fill_diagonal(x, value, offset=0, wrap=False):
    diagonal_mask = np.zeros(x.shape, bool)
    np.fill_diagonal(diagonal_mask, True, wrap)
    *leading_indices, columns = np.nonzero(diagonal_mask)
    indices = np.stack([*leading_indices, columns + offset])
    return setitem(x, tuple(indices[:, (indices[-1] >= 0) & (indices[-1] < x.shape[-1])]), value)
