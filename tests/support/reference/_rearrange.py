"""The operators that split, join, rearrange or repeat."""

import functools

import numpy as np

from ._common import pad_to_size

tensor_split, concat, stack = np.array_split, np.concatenate, np.stack
flip, roll, tile = np.flip, np.roll, np.tile
vsplit = functools.partial(np.array_split, axis=0)
dsplit = functools.partial(np.array_split, axis=2)


def split(x, sections, axis=0):
    if isinstance(sections, int):
        return np.split(x, sections, axis)
    sizes = [x.shape[axis] - sum(sections) - 1 if size == -1 else size for size in sections]
    return np.split(x, np.cumsum(sizes)[:-1], axis)


def hsplit(x, num_or_indices):
    return np.array_split(x, num_or_indices, 1 if x.ndim > 1 else 0)


def unbind(x, axis=0):
    return list(np.moveaxis(x, axis, 0))


chunk, unstack = split, unbind


def repeat_interleave(x, repeats, axis=None, output_size=None, fill_value=0):
    return pad_to_size(np.repeat(x, repeats, axis), output_size, fill_value, axis or 0)


def pad(x, pad, mode="constant", value=0.0, data_format=None, pad_from_left_axis=True):
    pad_width = list(zip(pad[::2], pad[1::2]))
    starts_at_first_axis = len(pad_width) == x.ndim and pad_from_left_axis
    if len(pad_width) == x.ndim - 2 and data_format and data_format.endswith("C"):
        pad_width = [(0, 0), *pad_width]
    if not starts_at_first_axis:
        pad_width = [(0, 0)] * (x.ndim - len(pad_width)) + pad_width[::-1]
    options = {"constant_values": np.asarray(value).astype(x.dtype)} if mode == "constant" else {}
    numpy_mode = {"replicate": "edge", "circular": "wrap"}.get(mode, mode)
    padded = np.pad(x, np.maximum(pad_width, 0), numpy_mode, **options)
    return padded[tuple(slice(max(-before, 0), min(after, 0) or None) for before, after in pad_width)]
