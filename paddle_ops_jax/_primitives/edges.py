"""The edge sum and the edge product: two bilinear JAX primitives whose transposes are each other.

They are not `PrimitiveOp`s, because their CPU lowerings are loops. Transposing such a loop for forward mode would
add a whole array of nodes in every iteration.
"""

import functools
from collections.abc import Callable, Hashable, Sequence

import jax
import jax.numpy as jnp
from jax import Array
from jax.core import ShapedArray
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from .._base.sharding import can_reshape_freely
from .._base.tracing import exporting
from .._base.types import AnyArray, Shape
from .._lowerings.portable.edges import lower_edge_product, lower_edge_sum
from .._lowerings.selection import restrict_platforms

type _Linear = Array | ad.UndefinedPrimal


def _define_primitive(name: str, lower: Callable[..., Array], infer_shape: Callable[..., Shape]) -> Primitive:
    """The operands are `(x, sources, targets, *factors)`. The primitive is linear in `x` and in each factor."""
    primitive, compiled = Primitive(name), jax.jit(lower, static_argnums=0)

    def jvp_rule(
        arrays: Sequence[Array], tangents: Sequence[Array | ad.Zero], *, plan: Hashable
    ) -> tuple[Array, Array]:
        terms = [
            primitive.bind(*arrays[:k], tangent, *arrays[k + 1 :], plan=plan)
            for k, tangent in enumerate(tangents)
            if k not in (1, 2) and not isinstance(tangent, ad.Zero)
        ]
        result = primitive.bind(*arrays, plan=plan)
        return result, functools.reduce(jnp.add, terms) if terms else jnp.zeros_like(result)

    def apply_batched(arrays: Sequence[Array], dims: Sequence[int | None], *, plan: Hashable) -> tuple[Array, int]:
        with restrict_platforms(()):
            return jax.vmap(functools.partial(lower, plan), tuple(dims))(*arrays), 0

    primitive.def_impl(lambda *arrays, plan: compiled(plan, *arrays))
    primitive.def_abstract_eval(lambda x, *others, plan: ShapedArray(infer_shape(plan, x, *others), x.dtype))
    mlir.register_lowering(
        primitive, mlir.lower_fun(lambda *arrays, plan: lower(plan, *arrays), multiple_results=False)
    )
    ad.primitive_jvps[primitive] = jvp_rule
    batching.primitive_batchers[primitive] = apply_batched
    return primitive


_edge_sum_p = _define_primitive("edge_sum", lower_edge_sum.__call__, lambda count, x, *_: (count, *x.shape[1:]))
_edge_product_p = _define_primitive(
    "edge_product", lower_edge_product.__call__, lambda row, x, ids, *_: (*ids.shape, *row)
)


def _transpose_sum(
    cotangent: Array, x: _Linear, sources: Array, targets: Array, *weights: _Linear, plan: int
) -> list[Array | None]:
    cotangent = ad.instantiate_zeros(cotangent)
    if isinstance(x, ad.UndefinedPrimal):
        return [
            _edge_sum_p.bind(cotangent, targets, sources, *weights, plan=x.aval.shape[0]),
            None,
            None,
            *[None] * len(weights),
        ]
    row_shape = weights[0].aval.shape[1:]  # type: ignore[union-attr]
    return [None, None, None, _edge_product_p.bind(x, sources, targets, cotangent, plan=row_shape)]


def _transpose_product(
    cotangent: Array, x: _Linear, sources: Array, targets: Array, y: _Linear, *, plan: Shape
) -> list[Array | None]:
    cotangent = ad.instantiate_zeros(cotangent)
    if isinstance(x, ad.UndefinedPrimal):
        return [_edge_sum_p.bind(y, targets, sources, cotangent, plan=x.aval.shape[0]), None, None, None]
    return [None, None, None, _edge_sum_p.bind(x, sources, targets, cotangent, plan=y.aval.shape[0])]  # type: ignore[union-attr]


ad.primitive_transposes[_edge_sum_p] = _transpose_sum
ad.primitive_transposes[_edge_product_p] = _transpose_product


def can_fuse_edges(x: AnyArray, row_count: int, *edge_arrays: AnyArray) -> bool:
    """The primitives have no rules for sharding or export."""
    is_supported = jnp.issubdtype(x.dtype, jnp.floating) and type(row_count) is int and not exporting.value
    if not is_supported or not jax.sharding.get_abstract_mesh().empty:
        return False
    arrays = (x, *edge_arrays)
    is_plain = all(can_reshape_freely(array) and jax.typeof(array).sharding.mesh.empty for array in arrays)
    return is_plain and row_count > 0 and all(array.size > 0 for array in arrays)


def mark_skipped_edges(source_count: int, target_count: int, sources: AnyArray, targets: AnyArray) -> list[Array]:
    """Return the sources and the targets, with -1 at both ends of an edge that is out of range."""
    is_in_range = (sources >= 0) & (sources < source_count) & (targets >= 0) & (targets < target_count)
    return [jnp.where(is_in_range, ids, -1) for ids in (sources, targets)]


def sum_edges(row_count: int, ends: Sequence[Array], x: Array, *weights: Array) -> Array:
    """Add each edge's source row of `x`, times its row of the weights, to its target row."""
    return _edge_sum_p.bind(x, *ends, *weights, plan=row_count)
