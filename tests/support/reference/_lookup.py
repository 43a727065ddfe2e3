"""The lookup operators."""

import numpy as np


def embedding(x, weight, padding_idx=None):
    weight = weight.copy()
    if padding_idx is not None:
        weight[padding_idx] = 0
    return weight[x]


def one_hot(x, num_classes=-1):
    return np.eye(x.max() + 1 if num_classes == -1 else num_classes, dtype=np.float32)[x]


def sequence_mask(x, maxlen=None, dtype="int64"):
    return (np.arange(x.max(initial=0) if maxlen is None else maxlen) < x[..., None]).astype(dtype)


def gather_tree(ids, parents):
    result = np.empty_like(ids)
    for sample, last_beam in np.ndindex(ids.shape[1:]):
        beam = last_beam
        for step in reversed(range(len(ids))):
            result[step, sample, last_beam] = ids[step, sample, beam]
            beam = parents[step, sample, beam]
    return result
