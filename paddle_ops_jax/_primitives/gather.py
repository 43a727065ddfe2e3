"""The gather operation."""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from .._base.dtypes import cast_scalar, requires_int64_indices
from .._base.sharding import MeshAxes, get_mesh_axes, is_partitioned
from .._base.types import AnyArray
from .._lowerings.portable.gather import lower_gather
from .._lowerings.portable.rearrange import transpose_gather
from .._plans.indexer import Indexer, IndexerSpec, build_indexer
from .._plans.indices import unravel_indices
from .autodiff import Residuals
from .definition import PrimitiveOp


def _lower(spec: IndexerSpec, x: Array, *indices: Array) -> Array:
    return lower_gather(x, Indexer(x.shape, spec, indices))


def _vjp_rule(spec: IndexerSpec, cotangent: Array, residuals: Residuals) -> list[Array]:
    return [transpose_gather(cotangent, Indexer(residuals.operand_shapes[0], spec, residuals.indices))]


def _sharding_rule(spec: IndexerSpec, operands: Sequence[Array], indices: Sequence[Array]) -> MeshAxes:
    """The axes of the operand keep their sharding. So do the index dimensions, where there is no conflict."""
    (x,) = operands
    axis_to_dim = Indexer(x.shape, spec, indices).dimensions.axis_to_dim
    inherited = {dim: get_mesh_axes(x)[axis] for axis, dim in axis_to_dim.items()}
    return [
        inherited.get(dim) or (None if entry in inherited.values() else entry)
        for dim, entry in enumerate(get_mesh_axes(indices[0]))
    ]


gather_op = PrimitiveOp[IndexerSpec, Array]("gather", _lower, _vjp_rule, sharding_rule=_sharding_rule)


def apply_gather(x: AnyArray, indexer: Indexer, fill_value: ArrayLike | None = None) -> Array:
    """Gather from `x`. An out-of-range index reads `fill_value`, or 0."""
    gathered = gather_op(indexer.spec, [x], indexer.indices)
    if fill_value is None or (type(fill_value) is int and fill_value == 0):
        return gathered
    in_range = jnp.asarray(indexer.compute_in_range_mask())  # A NumPy residual would be transferred implicitly.
    return jnp.where(in_range, gathered, cast_scalar(fill_value, x.dtype, "fill_value"))


def gather_flat(
    x: AnyArray,
    flat_indices: AnyArray,
    may_be_out_of_range: bool,
    is_unique: bool = False,
    fill_value: ArrayLike | None = None,
) -> Array:
    """Gather from the flattened `x`. Sharded and very large arrays are not reshaped."""
    if x.ndim > 1 and (is_partitioned(x) or requires_int64_indices(x.size)):
        indices = unravel_indices(flat_indices, x.shape)
    else:
        x, indices = x.reshape(x.size), [flat_indices]
    return apply_gather(x, build_indexer(x.shape, dict(enumerate(indices)), may_be_out_of_range, is_unique), fill_value)
