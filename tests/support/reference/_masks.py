"""The mask operators."""

import numpy as np

from ._common import PAD, pad_to_size
from ._slices import setitem

where = np.where


def masked_fill(x, mask, value):
    return np.where(mask, np.asarray(value).astype(x.dtype), x)


def masked_scatter(x, mask, value):
    mask = np.broadcast_to(mask, x.shape)
    return setitem(x, mask, value.ravel()[: mask.sum()])


def masked_select(x, mask, size=None, fill_value=0):
    x, mask = np.broadcast_arrays(x, mask)
    return pad_to_size(x[mask], size, fill_value)


def nonzero(x, as_tuple=False, size=None):
    indices = pad_to_size(np.argwhere(x), size, PAD)
    return tuple(indices.T) if as_tuple else indices
