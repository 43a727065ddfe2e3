"""Merging of indexed axes, for gathers and scatters on CPU."""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array, lax

from ..._base.sharding import can_reshape_freely
from ..._plans.indexer import Indexer
from ..._plans.indices import make_linear_iota, ravel_indices


def can_merge_axes(x: Array, indexer: Indexer, axes: Sequence[int]) -> bool:
    return len(axes) > 1 and axes[-1] - axes[0] == len(axes) - 1 and can_reshape_freely(x, *indexer.indices)


def merge_axes(x: Array, indexer: Indexer, axes: Sequence[int]) -> tuple[Array, Indexer]:
    """Merge adjacent indexed and batching `axes` into one, which saves building and reading an index vector."""
    shape, by_axis = indexer.indices[0].shape, dict(zip(indexer.spec.axes, indexer.indices))
    indices = [
        by_axis[axis] if axis in by_axis else make_linear_iota(shape, [indexer.dimensions.axis_to_dim[axis]])
        for axis in axes
    ]
    flat = ravel_indices(indices, tuple(x.shape[axis] for axis in axes))
    if indexer.spec.may_be_out_of_range:
        flat = jnp.where(indexer.compute_in_range_mask(), flat, -1)
    merged = lax.collapse(x, axes[0], axes[-1] + 1)
    return merged, Indexer(merged.shape, indexer.spec._replace(axes=(axes[0],)), [flat])
