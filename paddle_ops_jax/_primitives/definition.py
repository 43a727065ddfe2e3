"""`PrimitiveOp`: one lowering and its rules, applied under any transformation, mesh or exporter."""

import dataclasses
import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import NoReturn

import jax
import jax.numpy as jnp
from jax import Array
from jax.core import ShapedArray
from jax.extend.core import Primitive
from jax.interpreters import ad, batching

from .._base.call import current_call
from .._base.host import put_on_devices
from .._base.sharding import MeshAxes, call_with_auto_axes, find_explicit_mesh, get_mesh_axes, unify_varying_axes
from .._base.tracing import exporting, is_staging
from .._base.types import AnyArray, Shape
from .._lowerings.selection import restrict_platforms
from .autodiff import Residuals, make_differentiable

MAX_RESULT_SIZE = 2**40

type BatchAxes = tuple[tuple[int | None, ...], ...]
"""The `in_axes` of each `vmap` around an exported operation, from the innermost. Every batch axis is a leading one."""


def vectorize[Result](function: Callable[..., Result], batch_axes: BatchAxes) -> Callable[..., Result]:
    return functools.reduce(jax.vmap, batch_axes, function)


def check_result_shape(shape: Shape) -> None:
    """XLA aborts the process when a size overflows. This runs while tracing, which is earlier."""
    size = math.prod(shape)
    if type(size) is int and size > MAX_RESULT_SIZE:
        raise ValueError(f"the result would have shape {shape}; the limit is 2**40 elements")


def _shard_like_first_array(plan: Hashable, operands: Sequence[Array], indices: Sequence[Array]) -> MeshAxes:
    return get_mesh_axes([*operands, *indices][0])


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class PrimitiveOp[Plan: Hashable, Result]:
    name: str
    lower: Callable[..., Result]
    """`(plan, *operands, *indices)`. Indices are integer arrays or masks, and have no gradient."""
    vjp_rule: Callable[[Plan, Result, Residuals], Sequence[Array]] | None = None
    """`(plan, cotangent, residuals)` to one cotangent per operand. It must be linear and transposable."""
    saves_values: Callable[[Plan], bool] = lambda plan: False
    """Whether `vjp_rule` needs the values of the operands and the result."""
    sharding_rule: Callable[[Plan, Sequence[Array], Sequence[Array]], MeshAxes] = _shard_like_first_array

    def __call__(self, plan: Plan, operands: Sequence[AnyArray], indices: Sequence[AnyArray] = ()) -> Result:
        if exporting.value:
            operator = current_call.get().operator
            results = export_p.bind(*operands, *indices, op=self, plan=plan, operator=operator, batch_axes=())
            return jax.tree.unflatten(jax.tree.structure(self.infer_shapes(plan, [*operands, *indices])), results)
        arrays = [*operands, *indices]
        if not all(isinstance(array, Array) for array in arrays) and not is_staging():
            # Under a bare `grad`, a NumPy residual would be transferred implicitly in the backward pass.
            arrays = list(put_on_devices(arrays, [None] * len(arrays)))
        result = _apply_op(self, plan, arrays[: len(operands)], arrays[len(operands) :])
        if not isinstance(result, list):
            check_result_shape(result.shape)
        return result

    def __repr__(self) -> str:
        return self.name

    def lower_portably(self, plan: Plan, *arrays: Array) -> Result:
        with restrict_platforms(()):
            return self.lower(plan, *arrays)

    def infer_shapes(self, plan: Plan, arrays: Sequence[AnyArray | ShapedArray], batch_axes: BatchAxes = ()) -> object:
        unsharded = [jax.ShapeDtypeStruct(array.shape, array.dtype) for array in arrays]
        with jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh((), ())):
            return jax.eval_shape(vectorize(functools.partial(self.lower_portably, plan), batch_axes), *unsharded)


@functools.partial(jax.jit, static_argnums=(0, 1), inline=True)
def _apply_op[Plan: Hashable, Result](
    op: PrimitiveOp[Plan, Result], plan: Plan, operands: list[Array], indices: list[Array]
) -> Result:
    def lower(operands: Sequence[Array], indices: Sequence[Array]) -> Result:
        return op.lower(plan, *operands, *indices)

    def apply(*arrays: Array) -> Result:
        unified = unify_varying_axes(arrays)
        function: Callable[[Sequence[Array], Sequence[Array]], Result] = lower
        if op.vjp_rule and jnp.issubdtype(unified[0].dtype, jnp.inexact):
            function = make_differentiable(lower, functools.partial(op.vjp_rule, plan), op.saves_values(plan))
        return function(unified[: len(operands)], unified[len(operands) :])

    arrays = [*operands, *indices]
    if mesh := find_explicit_mesh(arrays):
        mesh_axes = op.sharding_rule(plan, operands, indices)
        return call_with_auto_axes(apply, mesh, mesh_axes, op.infer_shapes(plan, arrays), *arrays)
    return apply(*arrays)


# The export hook: while exporting, each operation is one equation of this primitive.
export_p = Primitive("paddle_ops_jax")
export_p.multiple_results = True


@export_p.def_abstract_eval
def _infer_types(
    *arrays: ShapedArray, op: PrimitiveOp, plan: Hashable, operator: str, batch_axes: BatchAxes
) -> list[ShapedArray]:
    results = jax.tree.leaves(op.infer_shapes(plan, arrays, batch_axes))
    return [ShapedArray(result.shape, result.dtype) for result in results]


@export_p.def_impl
def _evaluate(*arrays: Array, op: PrimitiveOp, plan: Hashable, operator: str, batch_axes: BatchAxes) -> list[Array]:
    return jax.tree.leaves(vectorize(functools.partial(op.lower, plan), batch_axes)(*arrays))


def _batching_rule(
    arrays: Sequence[Array], dims: Sequence[int | None], *, batch_axes: BatchAxes, **parameters: object
) -> tuple[list[Array], list[int]]:
    arrays = [array if dim is None else jnp.moveaxis(array, dim, 0) for array, dim in zip(arrays, dims)]
    in_axes = tuple(None if dim is None else 0 for dim in dims)
    results = export_p.bind(*arrays, batch_axes=(*batch_axes, in_axes), **parameters)
    return results, [0] * len(results)


def _reject_differentiation(*arguments: object, operator: str, **parameters: object) -> NoReturn:
    raise ValueError(f"export: the derivative of {operator} cannot be exported")


batching.primitive_batchers[export_p] = _batching_rule
ad.primitive_jvps[export_p] = _reject_differentiation
