"""The scatter operation: assignment or reduction into indexed elements."""

from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.dtypes import get_accumulation_dtype
from .._base.shapes import sum_to_shape
from .._base.types import AnyArray
from .._lowerings.portable.duplicates import compute_update_mask
from .._lowerings.portable.gather import lower_gather
from .._lowerings.portable.products import multiply_other_factors
from .._lowerings.portable.scatter import lower_scatter
from .._lowerings.portable.updates import lower_update, transpose_assignment
from .._plans.indexer import Indexer
from .._plans.specs import Reduction, ScatterSpec
from .autodiff import Residuals
from .definition import PrimitiveOp


def is_tied(values: Array, extremes: Array) -> Array:
    return (values == extremes) | (jnp.isnan(values) & jnp.isnan(extremes))


def _transpose_extreme(
    spec: ScatterSpec, cotangent: Array, indexer: Indexer, values: Sequence[Array]
) -> tuple[Array, Array]:
    """All inputs that equal the result share its cotangent evenly."""
    x, updates, result = values
    is_update_tied = is_tied(updates, lower_gather(result, indexer)) & indexer.compute_in_range_mask()
    is_operand_tied = is_tied(x, result) if spec.include_self else ~compute_update_mask(indexer)
    is_operand_tied = jnp.broadcast_to(is_operand_tied, x.shape)
    tie_count = lower_scatter(is_operand_tied.astype(np.int32), is_update_tied, indexer, lax.scatter_add)
    share = cotangent * (1 / jnp.maximum(tie_count, 1).astype(get_accumulation_dtype(x.dtype))).astype(x.dtype)
    return jnp.where(is_operand_tied, share, 0), jnp.where(is_update_tied, lower_gather(share, indexer), 0)


def _transpose_product(
    spec: ScatterSpec, cotangent: Array, indexer: Indexer, values: Sequence[Array]
) -> tuple[Array, Array]:
    dtype = cotangent.dtype
    x, updates, cotangent = (array.astype(get_accumulation_dtype(dtype)) for array in (*values[:2], cotangent))
    factors = jnp.where(indexer.compute_in_range_mask(), jnp.broadcast_to(updates, indexer.dimensions.gather_shape), 1)
    products = scatter_op(spec._replace(include_self=True), [jnp.ones_like(x), factors], indexer.indices)
    initial = lower_gather(x, indexer) if spec.include_self else jnp.ones_like(factors)
    derivatives = multiply_other_factors(indexer, factors, lower_gather(products, indexer, fill_value=1), initial)
    operand_cotangent = cotangent * products if spec.include_self else _clear_updated(cotangent, indexer)
    return operand_cotangent.astype(dtype), (lower_gather(cotangent, indexer) * derivatives).astype(dtype)


def _clear_updated(cotangent: Array, indexer: Indexer) -> Array:
    return jnp.where(compute_update_mask(indexer), 0, cotangent)


def _vjp_rule(spec: ScatterSpec, cotangent: Array, residuals: Residuals) -> list[Array]:
    operand_shape, updates_shape = residuals.operand_shapes
    indexer = Indexer(operand_shape, spec.indexer, residuals.indices)
    if indexer.is_empty():
        return [cotangent, jnp.zeros_like(cotangent, shape=updates_shape)]
    match spec.reduction:
        case "assign":
            operand_cotangent, updates_cotangent = transpose_assignment(cotangent, indexer)
        case "add":
            operand_cotangent = cotangent if spec.include_self else _clear_updated(cotangent, indexer)
            updates_cotangent = lower_gather(cotangent, indexer)
        case "mul":
            operand_cotangent, updates_cotangent = _transpose_product(spec, cotangent, indexer, residuals.values)
        case "max" | "min":
            operand_cotangent, updates_cotangent = _transpose_extreme(spec, cotangent, indexer, residuals.values)
    return [operand_cotangent, sum_to_shape(updates_cotangent, updates_shape)]


scatter_op = PrimitiveOp[ScatterSpec, Array](
    "scatter", lower_update, _vjp_rule, saves_values=lambda spec: spec.reduction in ("mul", "max", "min")
)


def apply_scatter(
    x: AnyArray, updates: AnyArray, indexer: Indexer, reduction: Reduction = "assign", include_self: bool = True
) -> Array:
    """`updates` has the dtype of `x` and the rank of the gather shape, to which it broadcasts."""
    if x.dtype == bool and reduction in ("add", "mul"):
        reduction = "max" if reduction == "add" else "min"
    elif reduction in ("max", "min") and jnp.iscomplexobj(x):
        raise TypeError(f"{x.dtype} has no order, so it has no {reduction}")
    return scatter_op(ScatterSpec(indexer.spec, reduction, include_self), [x, updates], indexer.indices)
