"""Functions that several operator families use."""

import collections

import numpy as np

PAD = 0x61C88647
REDUCTION_UFUNCS = {
    **dict.fromkeys(("add", "sum"), np.add),
    **dict.fromkeys(("mul", "prod"), np.multiply),
    **dict.fromkeys(("amax", "max"), np.maximum),
    **dict.fromkeys(("amin", "min"), np.minimum),
}


def make_flat_indices(x):
    """Return an array of `x`'s shape that holds each element's row-major index."""
    return np.arange(x.size).reshape(x.shape)


def scatter_flat(x, flat_indices, updates, reduce="assign", include_self=True, round_mean=np.floor):
    """Reduce `updates` into the elements of `x` at `flat_indices`, in row-major order."""
    updates = np.broadcast_to(np.asarray(updates).astype(x.dtype), np.shape(flat_indices))
    updates_by_index = collections.defaultdict(list)
    for flat_index, update in zip(np.ravel(flat_indices), updates.flat):
        updates_by_index[flat_index].append(update)
    result = x.flatten()
    for flat_index, element_updates in updates_by_index.items():
        terms = np.array([result[flat_index], *element_updates] if include_self else element_updates)
        if reduce == "assign":
            result[flat_index] = terms[-1]
        elif reduce == "mean":
            mean = terms.astype(np.result_type(terms, np.float64)).mean()
            result[flat_index] = round_mean(mean) if x.dtype.kind in "iu" else mean
        else:
            result[flat_index] = REDUCTION_UFUNCS[reduce].reduce(terms, dtype=x.dtype)
    return result.reshape(x.shape)


def pad_to_size(array, size, fill_value, axis=0):
    if size is None:
        return array
    pad_width = [(0, 0)] * array.ndim
    pad_width[axis] = (0, size - array.shape[axis])
    return np.pad(array, pad_width, constant_values=fill_value)
