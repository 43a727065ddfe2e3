"""Sums and products over the edges of a graph. An edge that is skipped has -1 at both ends."""

from collections.abc import Callable

import jax.numpy as jnp
from jax import Array, lax

from ..._base.shapes import sum_to_shape
from ..._base.types import Shape
from ..._plans.indexer import build_indexer
from ..._plans.specs import Reduction
from ..selection import Lowering
from .gather import gather_clamped, lower_gather
from .scatter import lower_scatter
from .updates import reduce_slices


def _gather_rows(x: Array, ids: Array) -> Array:
    return gather_clamped(x, build_indexer(x.shape, {0: ids}, may_be_out_of_range=True))


def gather_edge_rows(x: Array, ids: Array) -> Array:
    """A skipped edge reads zeros."""
    return lower_gather(x, build_indexer(x.shape, {0: ids}, may_be_out_of_range=True))


@Lowering
def reduce_messages(
    compute: Callable[..., Array], reduction: Reduction, initial: Array, min_chunk_size: int, *edge_arrays: Array
) -> Array:
    """Scatter `compute(*edge_arrays)` into `initial`. The edge arrays begin with the sources and the targets."""
    indexer = build_indexer(initial.shape, {0: edge_arrays[1]}, may_be_out_of_range=True)
    return reduce_slices(initial, compute(*edge_arrays), indexer, reduction)


def add_messages(total: Array, x: Array, sources: Array, targets: Array, *weights: Array) -> Array:
    messages = _gather_rows(x, sources) * weights[0] if weights else _gather_rows(x, sources)
    indexer = build_indexer(total.shape, {0: targets}, may_be_out_of_range=True)
    return lower_scatter(total, messages, indexer, lax.scatter_add)


@Lowering
def lower_edge_sum(row_count: int, x: Array, sources: Array, targets: Array, *weights: Array) -> Array:
    """Add row `sources[k]` of `x`, times row `k` of the weights if there are any, to row `targets[k]` of zeros."""
    return add_messages(jnp.zeros((row_count, *x.shape[1:]), x.dtype), x, sources, targets, *weights)


@Lowering
def sum_products(products: Array, shape: Shape) -> Array:
    return sum_to_shape(products, shape)


@Lowering
def lower_edge_product(row_shape: Shape, x: Array, sources: Array, targets: Array, y: Array) -> Array:
    """Multiply row `sources[k]` of `x` by row `targets[k]` of `y`, and sum that to `row_shape`."""
    products = sum_products(_gather_rows(x, sources) * _gather_rows(y, targets), (len(sources), *row_shape))
    return jnp.where(lax.expand_dims(sources >= 0, range(1, x.ndim)), products, 0)
