"""The gather and scatter operators. A scatter updates the elements that the matching gather reads."""

import functools

import numpy as np

from ._common import make_flat_indices, scatter_flat


def gather(x, index, axis=0):
    return x.take(index.reshape(index.shape[:1]), axis)


index_select = gather


def gather_nd(x, index):
    if index.shape[-1] == 0:
        return np.broadcast_to(x, index.shape[:-1] + x.shape)
    return x[tuple(np.moveaxis(index, -1, 0))]


def index_sample(x, index):
    return np.take_along_axis(x, index, 1)


def take(x, index, mode="raise"):
    return np.take(x, index, mode=mode)


def ravel_multi_index(indices, shape):
    return np.ravel_multi_index(indices, shape, mode="wrap").astype(np.int32)


def _truncate_to_shape(x, shape, excluded_axis=None):
    return x[tuple(slice(None if axis == excluded_axis else size) for axis, size in enumerate(shape))]


def take_along_axis(x, index, axis, broadcast=True):
    return np.take_along_axis(x if broadcast else _truncate_to_shape(x, index.shape, axis % x.ndim), index, axis)


def put_along_axis(x, index, values, axis, reduce="assign", include_self=True, broadcast=True):
    if not broadcast and np.size(values) != 1:
        values = _truncate_to_shape(values, index.shape)
    return scatter_flat(x, take_along_axis(make_flat_indices(x), index, axis, broadcast), values, reduce, include_self)


def scatter_reduce(x, dim, index, src, reduce, include_self=True):
    return put_along_axis(x, index, src, dim, reduce, include_self, broadcast=False)


scatter_add = functools.partial(scatter_reduce, reduce="add")


def scatter(x, index, updates, overwrite=True):
    updates = updates[: len(index)] if index.ndim else updates
    reduce = "assign" if overwrite else "add"
    return scatter_flat(x, gather(make_flat_indices(x), index), updates, reduce, include_self=False)


def scatter_nd_add(x, index, updates):
    return scatter_flat(x, gather_nd(make_flat_indices(x), index), updates, "add")


def scatter_nd(index, updates, shape):
    return scatter_nd_add(np.zeros(shape, updates.dtype), index, updates)


def index_add(x, index, axis, value, alpha=1):
    return scatter_flat(x, gather(make_flat_indices(x), index, axis), value * np.asarray(alpha).astype(x.dtype), "add")


def index_fill(x, index, axis, value):
    return scatter_flat(x, gather(make_flat_indices(x), index, axis), value)


def index_put(x, indices, value, accumulate=False):
    return scatter_flat(x, make_flat_indices(x)[indices], value, "add" if accumulate else "assign")
