"""Inputs on which a sort is easy to get wrong."""

import jax.numpy as jnp
import numpy as np


def make_special_values(dtype):
    """Return the extremes of `dtype` and, for floats, both zeros, subnormals and NaNs of each sign and payload."""
    dtype = np.dtype(dtype)
    if dtype == bool:
        return np.array([False, True])
    if jnp.issubdtype(dtype, jnp.integer):
        low, high = jnp.iinfo(dtype).min, jnp.iinfo(dtype).max
        return np.array([low, low + 1, 0, 1, high // 2, high // 2 + 1, high - 1, high], dtype)
    bits = np.array([0, 1, jnp.finfo(dtype).max, np.inf, np.nan]).astype(dtype).view(f"uint{8 * dtype.itemsize}")
    bits = np.concatenate([bits, np.array([1, 2, bits[-1] | 1], bits.dtype)])
    return np.concatenate([bits, bits | bits.dtype.type(1 << (8 * dtype.itemsize - 1))]).view(dtype)


def make_sort_input(dtype, length, seed=0):
    """Return rows of `length` elements: special values, dense and sparse; equal, ascending and descending values."""
    rng, special = np.random.default_rng(seed), make_special_values(dtype)
    ordinary = rng.uniform(0, 7, length).astype(dtype)
    sparse = ordinary.copy()
    sparse[rng.integers(0, length, len(special))] = special
    constant_rows = [np.full(length, value) for value in (special[0], special[-1])]
    return np.stack([rng.choice(special, length), sparse, *constant_rows, np.sort(ordinary), np.sort(ordinary)[::-1]])
