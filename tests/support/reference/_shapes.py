"""The shape operators."""

import math

import numpy as np

moveaxis = np.moveaxis


def reshape(x, shape):
    return x.reshape([x.shape[axis] if size == 0 and x.size else size for axis, size in enumerate(shape)])


def unsqueeze(x, axis):
    for entry in np.atleast_1d(axis):
        x = np.expand_dims(x, entry)
    return x


def squeeze(x, axis=None):
    return np.squeeze(x, None if axis is None else tuple(a for a in np.atleast_1d(axis) if x.shape[a] == 1))


def flatten(x, start_axis=0, stop_axis=-1):
    start, stop = start_axis % x.ndim, stop_axis % x.ndim + 1
    return x.reshape(*x.shape[:start], math.prod(x.shape[start:stop]), *x.shape[stop:])


def transpose(x, perm):
    return x.transpose(*perm, *range(len(perm), x.ndim))


def expand(x, shape):
    return np.broadcast_to(x, [x.shape[axis - len(shape)] if size == -1 else size for axis, size in enumerate(shape)])


broadcast_to = expand


def expand_as(x, y):
    return np.broadcast_to(x, y.shape)


def tril(x, diagonal=0):
    return np.tril(x, diagonal)


def triu(x, diagonal=0):
    return np.triu(x, diagonal)


def diag(x, offset=0, padding_value=0):
    if x.ndim == 2:
        return np.diag(x, offset)
    return np.where(np.diag(np.ones(x.shape, bool), offset), np.diag(x, offset), x.dtype.type(padding_value))


def meshgrid(*args, indexing="ij"):
    return np.meshgrid(*(args[0] if isinstance(args[0], list) else args), indexing=indexing)
