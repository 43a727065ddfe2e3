"""Comparisons within sorted data: insertion indices, and the starts of runs of equal rows."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from ..._base.dtypes import get_index_dtype
from ..._base.shapes import is_static
from ..._base.types import Size
from ..._plans.indices import size_to_index
from ..selection import Lowering


def is_before(right: bool, elements: Array, values: Array) -> Array:
    """Return whether each element precedes the insertion index of its value. NaN is the largest value."""
    if right:
        return (elements <= values) | (values != values)
    return (elements < values) | ((values != values) & (elements == elements))


def list_search_steps(length: Size) -> np.ndarray:
    """Return descending powers of two whose sum is at least `length`."""
    step_count = length.bit_length() if is_static(length) else 31
    return 2 ** np.arange(step_count, dtype=get_index_dtype(length))[::-1]


def advance_search(right: bool, sequence: Array, values: Array, counts: Array, step: ArrayLike) -> Array:
    """Add `step` to each count of elements that precede a value, if that many do."""
    candidates = counts + jnp.minimum(step, size_to_index(sequence.shape[-1]) - counts)
    if sequence.ndim == 1:
        elements = sequence.at[candidates - 1].get(mode="promise_in_bounds", wrap_negative_indices=False)
    else:
        elements = jnp.take_along_axis(sequence, candidates - 1, -1, mode="promise_in_bounds")
    return jnp.where(is_before(right, elements, values), candidates, counts)


@Lowering
def lower_search_sorted(right: bool, sequence: Array, values: Array) -> Array:
    """Find insertion indices by binary search. `sequence` is a vector, or has the rows of `values`."""
    counts = jnp.zeros_like(values, get_index_dtype(sequence.shape[-1]))
    for step in list_search_steps(sequence.shape[-1]):
        counts = advance_search(right, sequence, values, counts, step)
    return counts


@Lowering
def lower_run_starts(rows: Array) -> Array:
    """Return whether each row of a matrix is the first, or differs from the one before it. NaN differs from NaN."""
    return (lax.iota(get_index_dtype(rows.shape[0]), rows.shape[0]) == 0) | (rows != jnp.roll(rows, 1, 0)).any(1)
