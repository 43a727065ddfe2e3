"""Message passing in chunks of edges, so that the messages stay in the cache and are never stored whole."""

import functools
import math
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
from jax import Array, lax

from ..._base.types import Shape
from ..._plans.specs import Reduction
from ..portable.edges import add_messages, lower_edge_product, lower_edge_sum, reduce_messages, sum_products
from .vectorization import can_vectorize_rows, vectorize_rows

_CHUNK_ELEMENT_COUNT = 1 << 15
_MIN_CHUNK_COUNT = 4


def _get_chunk_size(x: Array) -> int:
    return max(_CHUNK_ELEMENT_COUNT // math.prod(x.shape[1:]), 1)


def _has_many_chunks(x: Array, sources: Array) -> bool:
    return len(sources) >= _MIN_CHUNK_COUNT * _get_chunk_size(x)


def _fold_chunks(update: Callable[..., Array], initial: Array, edge_arrays: Sequence[Array], chunk_size: int) -> Array:
    """Apply `update(state, start, *chunks)` to consecutive chunks. Padding the last one would copy the arrays."""
    chunk_count, remainder = divmod(len(edge_arrays[0]), chunk_size)

    def apply_chunk(state: Array, start: Array | int, size: int) -> Array:
        chunks = (lax.dynamic_slice_in_dim(array, start, size, allow_negative_indices=False) for array in edge_arrays)
        return update(state, start, *chunks)

    state = lax.fori_loop(0, chunk_count, lambda k, state: apply_chunk(state, k * chunk_size, chunk_size), initial)
    return apply_chunk(state, chunk_count * chunk_size, remainder) if remainder else state


@lower_edge_sum.override("cpu", lambda row_count, x, sources, targets, *weights: _has_many_chunks(x, sources))
def sum_edges_in_chunks(row_count: int, x: Array, sources: Array, targets: Array, *weights: Array) -> Array:
    zeros = jnp.zeros((row_count, *x.shape[1:]), x.dtype)
    edge_arrays = [sources, targets, *weights]
    return _fold_chunks(
        lambda total, _, *chunks: add_messages(total, x, *chunks), zeros, edge_arrays, _get_chunk_size(x)
    )


@lower_edge_product.override("cpu", lambda row_shape, x, sources, targets, y: _has_many_chunks(x, sources))
def multiply_edges_in_chunks(row_shape: Shape, x: Array, sources: Array, targets: Array, y: Array) -> Array:
    def store_products(result: Array, start: Array, sources: Array, targets: Array) -> Array:
        products = lower_edge_product.portable(row_shape, x, sources, targets, y)
        return lax.dynamic_update_slice_in_dim(result, products, start, 0, allow_negative_indices=False)

    zeros = jnp.zeros((len(sources), *row_shape), x.dtype)
    return _fold_chunks(store_products, zeros, [sources, targets], _get_chunk_size(x))


@reduce_messages.override(
    "cpu",
    lambda compute, reduction, initial, min_chunk_size, *edge_arrays: (
        len(edge_arrays[0]) >= _MIN_CHUNK_COUNT * max(_get_chunk_size(initial), min_chunk_size)
    ),
)
def reduce_messages_in_chunks(
    compute: Callable[..., Array], reduction: Reduction, initial: Array, min_chunk_size: int, *edge_arrays: Array
) -> Array:
    """A scan, because the gradient of `_fold_chunks` would add whole edge arrays for each chunk."""
    chunk_size = max(_get_chunk_size(initial), min_chunk_size)
    end = len(edge_arrays[0]) // chunk_size * chunk_size

    @functools.partial(jax.checkpoint, prevent_cse=False)
    def reduce_chunk(total: Array, arrays: Sequence[Array]) -> tuple[Array, None]:
        return reduce_messages.portable(compute, reduction, total, min_chunk_size, *arrays), None

    chunks = [array[:end].reshape(-1, chunk_size, *array.shape[1:]) for array in edge_arrays]
    return reduce_chunk(lax.scan(reduce_chunk, initial, chunks)[0], [array[end:] for array in edge_arrays])[0]


@sum_products.override("cpu", lambda products, shape: len(shape) > 1 and shape[-1] == 1 < products.shape[-1])
def sum_last_axis_by_dot(products: Array, shape: Shape) -> Array:
    """A product with a vector of ones is twice as fast as a reduction of short rows."""
    products = vectorize_rows(products) if can_vectorize_rows(products) else products
    sums = jnp.dot(products, jnp.ones(products.shape[-1], products.dtype), precision="highest")
    return sum_products.portable(sums[..., None], shape)
