"""`lax.scatter` and its reductions for an indexer. The order of duplicate updates is unspecified."""

from collections.abc import Callable

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from ..._plans.indexer import Indexer
from ..selection import Lowering
from .gather import stack_index_vectors

type Combiner = Callable[..., Array]
"""One of the `lax.scatter*` functions."""


@Lowering
def scatter_slices(x: Array, updates: Array, indexer: Indexer, combiner: Combiner) -> Array:
    """Scatter into a non-empty `x`. `updates` has the gather shape."""
    dimensions, spec = indexer.dimensions, indexer.spec
    numbers = lax.ScatterDimensionNumbers(
        dimensions.offset_dims,
        spec.axes,
        spec.axes,
        dimensions.operand_batching_dims,
        dimensions.get_index_batching_dims(),
    )
    hints = {"unique_indices": spec.is_unique, "indices_are_sorted": spec.is_sorted}
    return combiner(x, stack_index_vectors(indexer), updates, numbers, mode="drop", **hints)


def lower_scatter(x: Array, updates: ArrayLike, indexer: Indexer, combiner: Combiner = lax.scatter) -> Array:
    """Scatter into `x`, which may differ from the indexer's operand on offset axes. `updates` is broadcast."""
    indexer = indexer.with_operand(x)
    if indexer.is_empty():
        return x
    updates = jnp.broadcast_to(jnp.asarray(updates, x.dtype), indexer.dimensions.gather_shape)
    return scatter_slices(x, updates, indexer, combiner)
