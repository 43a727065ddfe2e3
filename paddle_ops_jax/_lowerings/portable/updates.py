"""Scatters with Paddle's semantics: the last duplicate is applied, and low-precision sums do not stall."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike, DTypeLike

from ..._base.dtypes import is_low_precision
from ..._plans.indexer import Indexer
from ..._plans.specs import Reduction, ScatterSpec
from ..selection import Lowering
from .duplicates import compute_group_ids, drop_duplicate_indices
from .gather import lower_gather
from .scatter import Combiner, lower_scatter

COMBINERS: dict[Reduction, Combiner] = {
    "add": lax.scatter_add,
    "mul": lax.scatter_mul,
    "max": lax.scatter_max,
    "min": lax.scatter_min,
}
_MAX_WIDENED_SLICES_PER_INDEX = 16
"""Bounds the float32 copy of the operand by a multiple of the updates."""


def get_identity(reduction: Reduction, dtype: DTypeLike) -> np.ndarray:
    if reduction in ("add", "mul"):
        return np.array(reduction == "mul", dtype)
    if dtype == np.dtype(bool):
        return np.array(reduction == "min")
    has_infinity = jnp.issubdtype(dtype, jnp.floating) and np.isinf(np.array(np.inf).astype(dtype))
    if has_infinity:
        return np.array(-np.inf if reduction == "max" else np.inf, dtype)
    limits = jnp.iinfo(dtype) if jnp.issubdtype(dtype, jnp.integer) else jnp.finfo(dtype)
    return np.array(limits.min if reduction == "max" else limits.max, dtype)


@Lowering
def fill_slices(x: Array, value: ArrayLike, indexer: Indexer) -> Array:
    """Assign one scalar, so that the order of duplicates does not matter."""
    return lower_scatter(x, value, indexer)


@Lowering
def assign_slices(x: Array, updates: Array, indexer: Indexer) -> Array:
    return lower_scatter(x, updates, drop_duplicate_indices(indexer))


@Lowering
def transpose_assignment(cotangent: Array, indexer: Indexer) -> tuple[Array, Array]:
    """Return the cotangents of the operand and the updates of `assign_slices`."""
    applied = drop_duplicate_indices(indexer)
    return lower_scatter(cotangent, 0, applied), lower_gather(cotangent, applied)


@Lowering
def reduce_slices(x: Array, updates: Array, indexer: Indexer, reduction: Reduction) -> Array:
    return lower_scatter(x, updates, indexer, COMBINERS[reduction])


def _add_in_float32(x: Array, updates: Array, indexer: Indexer) -> Array:
    if indexer.has_dense_indices(_MAX_WIDENED_SLICES_PER_INDEX):
        widened = x.astype(np.float32)
        sums = lower_scatter(widened, updates, indexer, lax.scatter_add)
        # The round trip could change an element that has no update: a NaN's payload, or a subnormal number.
        return jnp.where(sums.view(np.int32) == widened.view(np.int32), x, sums.astype(x.dtype))
    groups = indexer.build_update_indexer(compute_group_ids(indexer))
    group_sums = lower_scatter(jnp.zeros_like(x, np.float32, groups.operand_shape), updates, groups, lax.scatter_add)
    # All duplicates write the same total, so their order does not matter.
    return lower_scatter(x, lower_gather(x, indexer).astype(np.float32) + lower_gather(group_sums, groups), indexer)


def lower_update(spec: ScatterSpec, x: Array, updates: Array, *indices: Array) -> Array:
    indexer = Indexer(x.shape, spec.indexer, indices)
    if indexer.is_empty():
        return x
    if spec.reduction == "assign":
        return fill_slices(x, updates.reshape(()), indexer) if updates.size == 1 else assign_slices(x, updates, indexer)
    if not spec.include_self:
        x = fill_slices(x, get_identity(spec.reduction, x.dtype), indexer)
    if spec.reduction == "add" and is_low_precision(x.dtype) and indexer.may_have_duplicates():
        return _add_in_float32(x, updates, indexer)
    return reduce_slices(x, updates, indexer, spec.reduction)
