"""The operations that order elements. They return indices, so a gather carries the gradient."""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array, lax

from .._base.shapes import replace_axis
from .._base.sharding import MeshAxes, get_mesh_axes
from .._base.types import AnyArray
from .._lowerings.portable.search import lower_search_sorted
from .._lowerings.portable.sort import lower_sort_indices, prevent_constant_folding
from .._plans.specs import SortSpec
from .definition import PrimitiveOp


def _shard_other_axes(spec: SortSpec, operands: Sequence[Array], indices: Sequence[Array]) -> MeshAxes:
    return list(replace_axis(tuple(get_mesh_axes(operands[0])), spec.axis, None))


sort_indices_op = PrimitiveOp[SortSpec, Array]("sort_indices", lower_sort_indices, sharding_rule=_shard_other_axes)
search_sorted_op = PrimitiveOp[bool, Array](
    "search_sorted", lower_search_sorted, sharding_rule=lambda right, operands, _: get_mesh_axes(operands[1])
)


def check_ordered_dtype(x: AnyArray, parameter: str) -> None:
    if jnp.iscomplexobj(x):
        raise TypeError(f"{parameter} is {x.dtype}, which has no order; pass its real part or its absolute value")


def compute_sort_indices(x: AnyArray, spec: SortSpec) -> Array:
    check_ordered_dtype(x, "x")
    return sort_indices_op(spec, [prevent_constant_folding(lax.stop_gradient(jnp.asarray(x)))])
