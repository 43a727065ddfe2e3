"""The broadcast operation."""

import jax.numpy as jnp
from jax import Array

from .._base.shapes import sum_to_shape
from .._base.types import Shape
from .autodiff import Residuals
from .definition import PrimitiveOp


def _vjp_rule(shape: Shape, cotangent: Array, residuals: Residuals) -> list[Array]:
    return [sum_to_shape(cotangent, residuals.operand_shapes[0])]


broadcast_op = PrimitiveOp[Shape, Array]("broadcast", lambda shape, x: jnp.broadcast_to(x, shape), _vjp_rule)
