"""`lax.gather` for an indexer."""

import jax.numpy as jnp
from jax import Array, lax

from ..._base.types import AnyArray
from ..._plans.indexer import Indexer
from ..selection import Lowering


def stack_index_vectors(indexer: Indexer) -> Array:
    dtype = jnp.result_type(*indexer.indices)
    return jnp.stack(
        [lax.squeeze(index, indexer.dimensions.offset_dims).astype(dtype) for index in indexer.indices], -1
    )


@Lowering
def gather_clamped(x: Array, indexer: Indexer) -> Array:
    """Gather from a non-empty `x`. An out-of-range index reads an arbitrary element."""
    dimensions, spec = indexer.dimensions, indexer.spec
    numbers = lax.GatherDimensionNumbers(
        dimensions.offset_dims,
        spec.axes,
        spec.axes,
        dimensions.operand_batching_dims,
        dimensions.get_index_batching_dims(),
    )
    slice_sizes = tuple(size if axis in dimensions.offset_axes else 1 for axis, size in enumerate(x.shape))
    # XLA's gather always clamps, so "clip" is free. Clamped indices are not unique.
    is_unique = spec.is_unique and not spec.may_be_out_of_range
    return lax.gather(x, stack_index_vectors(indexer), numbers, slice_sizes, mode="clip", unique_indices=is_unique)


@Lowering
def gather_masked(x: Array, indexer: Indexer, fill_value: int) -> Array:
    gathered = gather_clamped(x, indexer)
    if not indexer.spec.may_be_out_of_range:
        return gathered
    return jnp.where(indexer.compute_in_range_mask(), gathered, lax.full_like(gathered, fill_value))


def lower_gather(x: AnyArray, indexer: Indexer, fill_value: int = 0) -> Array:
    """Gather from `x`, which may differ from the indexer's operand on offset axes."""
    indexer = indexer.with_operand(x)
    if indexer.is_empty():
        return jnp.full_like(x, fill_value, shape=indexer.dimensions.gather_shape)
    return gather_masked(jnp.asarray(x), indexer, fill_value)
