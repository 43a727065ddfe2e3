"""Queries and helpers for arrays that span devices."""

import math
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.sharding import AbstractMesh

from .dtypes import requires_int64_indices
from .shapes import is_static
from .types import AnyArray, Shape

type MeshAxes = list[str | tuple[str, ...] | None]
"""The explicit mesh axes of each dimension of an array."""


def is_partitioned(*arrays: AnyArray) -> bool:
    """Return whether the compiler may partition one of `arrays`, so that merging axes could move data."""
    meshes = [jax.typeof(array).sharding.mesh for array in arrays] + [jax.sharding.get_abstract_mesh()]
    return any(mesh.size > 1 and (mesh.auto_axes or mesh.explicit_axes) for mesh in meshes)


def can_reshape_freely(x: AnyArray, *others: AnyArray, headroom: int = 1) -> bool:
    """Return whether `x` is static and unpartitioned, and int32 can index `headroom` times its elements."""
    return is_static(x.size) and not requires_int64_indices(headroom * x.size) and not is_partitioned(x, *others)


def get_mesh_axes(array: AnyArray) -> MeshAxes:
    spec = list(jax.typeof(array).sharding.spec)
    return spec + [None] * (array.ndim - len(spec))


def find_explicit_mesh(arrays: Sequence[AnyArray]) -> AbstractMesh | None:
    meshes = (jax.typeof(array).sharding.mesh for array in arrays)
    return next((mesh for mesh in meshes if mesh.explicit_axes), None)


def make_valid_sharding(mesh: AbstractMesh, mesh_axes: MeshAxes, shape: Shape) -> jax.NamedSharding:
    """Omit the entries of `mesh_axes` that repeat a mesh axis or do not divide their dimension."""
    used_names: set[str] = set()
    entries: MeshAxes = []
    for entry, size in zip(mesh_axes, shape):
        names = () if entry is None else entry if isinstance(entry, tuple) else (entry,)
        device_count = math.prod(mesh.shape[name] for name in names)
        is_valid = used_names.isdisjoint(names) and 0 not in shape and size % device_count == 0
        entries.append(entry if is_valid else None)
        used_names.update(names if is_valid else ())
    return jax.NamedSharding(mesh, jax.P(*entries))


def call_with_auto_axes[T](
    function: Callable[..., T], mesh: AbstractMesh, mesh_axes: MeshAxes, result_shapes: object, *arrays: Array
) -> T:
    """Let the compiler partition `function` on an explicit mesh, and shard its results along `mesh_axes`."""
    shardings = jax.tree.map(lambda result: make_valid_sharding(mesh, mesh_axes, result.shape), result_shapes)
    with jax.sharding.use_abstract_mesh(mesh):
        return jax.sharding.auto_axes(function, axes=mesh.explicit_axes, out_sharding=shardings)(*arrays)


def _get_sharding_like(template: AnyArray, shape: Shape) -> jax.NamedSharding | None:
    mesh = find_explicit_mesh([template])
    return None if mesh is None else make_valid_sharding(mesh, get_mesh_axes(template), shape)


def broadcast_like(value: Array, shape: Shape, template: AnyArray) -> Array:
    """Broadcast `value` to `shape`, sharded like `template`, which has the same rank."""
    return jnp.broadcast_to(value, shape, out_sharding=_get_sharding_like(template, shape))


def tie_sharding(x: Array, tangent: Array) -> Array:
    """Make `tangent` depend on `x`. Otherwise the partitioner replicates the gradient of a sharded table.

    The mask is always true, in a form that is not simplified before sharding propagation.
    """
    return jnp.where((x == x) | (x != x), tangent, 0) if is_partitioned(x) else tangent


def replicate_axes[T: AnyArray](x: T, axes: Sequence[int]) -> T:
    """Remove the explicit mesh axes from `axes` of `x`, so that they can be reshaped."""
    mesh = find_explicit_mesh([x])
    if mesh is None:
        return x
    mesh_axes = [None if axis in axes else entry for axis, entry in enumerate(get_mesh_axes(x))]
    return jax.sharding.reshard(x, make_valid_sharding(mesh, mesh_axes, x.shape))


def flatten_array(x: AnyArray) -> AnyArray:
    return replicate_axes(x, range(1, x.ndim)).reshape(-1 if x.size != 0 else 0)


def reshape_array(x: AnyArray, shape: Shape) -> Array:
    """Reshape `x`. On an explicit mesh, an axis inherits the sharding of the axis that starts at the same element."""
    mesh = find_explicit_mesh([x])
    if mesh is None:
        return jax.lax.reshape(x, shape)
    by_prefix = {math.prod(x.shape[:axis]): entry for axis, entry in enumerate(get_mesh_axes(x)) if entry}
    mesh_axes = [by_prefix.get(math.prod(shape[:axis])) if size != 1 else None for axis, size in enumerate(shape)]
    return jnp.reshape(x, shape, out_sharding=make_valid_sharding(mesh, mesh_axes, shape))


def unflatten_like(flat: AnyArray, template: AnyArray) -> Array:
    return jax.lax.reshape(flat, template.shape, out_sharding=_get_sharding_like(template, template.shape))


def get_varying_axes(array: AnyArray) -> frozenset[str]:
    return jax.typeof(array).manual_axis_type.varying


def unify_varying_axes(arrays: Sequence[Array]) -> list[Array]:
    """Inside `shard_map`, mark `arrays` as varying over the same axes, so a replicated input's gradient is summed."""
    axes = frozenset[str]().union(*map(get_varying_axes, arrays))
    missing_axes = [tuple(sorted(axes - get_varying_axes(array))) for array in arrays]
    return [lax.pcast(array, names, to="varying") if names else array for array, names in zip(arrays, missing_axes)]
