"""Searching on CPU, where XLA compares subnormal numbers as 0 and integer keys have to be compared instead."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.shapes import is_static
from ..portable.search import advance_search, is_before, list_search_steps, lower_run_starts, lower_search_sorted
from ..portable.sort import encode_keys, prevent_constant_folding

_MAX_LINEAR_SEARCH_LENGTH = 32


def _is_floating(rows: Array) -> bool:
    return jnp.issubdtype(rows.dtype, jnp.floating)


def _is_short(right: bool, sequence: Array, values: Array) -> bool:
    return is_static(sequence.shape[-1]) and sequence.shape[-1] <= _MAX_LINEAR_SEARCH_LENGTH


@lower_search_sorted.override("cpu", lambda right, sequence, values: _is_floating(sequence))
def search_keys(right: bool, sequence: Array, values: Array) -> Array:
    return lower_search_sorted(right, *(encode_keys(prevent_constant_folding(x)) for x in (sequence, values)))


@lower_search_sorted.override("cpu", _is_short)
def search_linearly(right: bool, sequence: Array, values: Array) -> Array:
    elements = sequence if sequence.ndim == 1 else sequence[..., None, :]
    return is_before(right, elements, values[..., None]).sum(-1, np.int32)


@lower_search_sorted.override("cpu", lambda right, sequence, values: True)
def search_in_loop(right: bool, sequence: Array, values: Array) -> Array:
    """A loop over the steps is about twice as fast as the one kernel that XLA fuses from the unrolled steps."""

    def advance_counts(counts: Array, step: Array) -> tuple[Array, None]:
        return advance_search(right, sequence, values, counts, step), None

    steps = list_search_steps(sequence.shape[-1])
    return lax.scan(advance_counts, jnp.zeros_like(values, steps.dtype), jnp.asarray(steps))[0]


@lower_run_starts.override("cpu", _is_floating)
def find_key_run_starts(rows: Array) -> Array:
    return lower_run_starts.portable(encode_keys(prevent_constant_folding(rows))) | jnp.isnan(rows).any(1)
