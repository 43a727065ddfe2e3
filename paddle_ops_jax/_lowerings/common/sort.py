"""Top-k selection by blocks."""

from collections.abc import Callable

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.dtypes import requires_int64_indices
from ..._base.shapes import is_static
from ..._plans.specs import SortSpec
from ..portable.sort import encode_keys


def is_static_selection(spec: SortSpec, x: Array) -> bool:
    """Return whether the result is static, not empty, and int32, as every override requires."""
    return is_static(x.size, spec.k) and x.size * spec.k > 0 and not requires_int64_indices(x.shape[spec.axis])


def select_by_blocks(spec: SortSpec, x: Array, block_size: int, select: Callable[[SortSpec, Array], Array]) -> Array:
    """Apply `select` to the `k` blocks with the largest keys, and the elements after the last whole block.

    Any other element is preceded by one element of each of those blocks. The candidates stay in index order, so
    ties are resolved as in the whole row. The axis must hold at least `k` blocks.
    """
    x, k, invert = jnp.moveaxis(x, spec.axis, -1), spec.k, not spec.descending
    *batch_shape, length = x.shape
    batch_dims, select_largest = tuple(range(x.ndim - 1)), SortSpec(x.ndim - 1, k, descending=True)
    tail_start = length - length % block_size
    maxima = encode_keys(x[..., :tail_start], invert).reshape(*batch_shape, -1, block_size).max(-1)
    starts = lax.sort(select(select_largest, maxima), is_stable=False) * np.int32(block_size)

    dimension_numbers = lax.GatherDimensionNumbers((x.ndim,), (), (x.ndim - 1,), batch_dims, batch_dims)
    slice_sizes = (*(1 for _ in batch_dims), block_size)
    blocks = lax.gather(x, starts[..., None], dimension_numbers, slice_sizes, mode="promise_in_bounds")
    candidates = jnp.concatenate([blocks.reshape(*batch_shape, -1), x[..., tail_start:]], -1)
    candidate_ids = select(select_largest, encode_keys(candidates, invert))

    starts = lax.pad(starts, np.int32(tail_start), [*((0, 0, 0) for _ in batch_dims), (0, 1, 0)])
    block_ids, offsets = lax.div(candidate_ids, np.int32(block_size)), lax.rem(candidate_ids, np.int32(block_size))
    return jnp.moveaxis(jnp.take_along_axis(starts, block_ids, -1, mode="promise_in_bounds") + offsets, -1, spec.axis)
