"""The activations of `nn.functional`. At a kink, each takes the one-sided derivative that Paddle takes."""

import functools

import jax
import jax.numpy as jnp
from jax import Array

from .._dtypes import DTypeLike
from .._table import accept_floating, add_row, add_unary_rows, convert_to_inexact, define_row, require_check
from .._tensor import IntLike
from .arithmetic import divide_by_broadcast
from .reductions import norm, parse_axes

_NAMESPACE = "nn.functional."
define_activation = functools.partial(define_row, accept_floating, namespace=_NAMESPACE)


@define_activation()
def hardtanh(x: Array, min: float = -1.0, max: float = 1.0) -> Array:
    """Return `x` limited to `[min, max]`."""
    return jnp.where(x <= min, min, jnp.where(x >= max, max, x))


add_unary_rows(convert_to_inexact, require_check, _NAMESPACE, sigmoid=jax.nn.sigmoid, tanh=jnp.tanh)
add_unary_rows(
    accept_floating,
    require_check,
    _NAMESPACE,
    relu=jax.jit(lambda x: jnp.where(x > 0, x, 0), inline=True),
    relu6=lambda x: hardtanh(x, 0.0, 6.0),
    silu=jax.nn.silu,
    swish=jax.nn.silu,
    mish=jax.nn.mish,
    hardswish=lambda x: x * hardtanh(x + 3, 0.0, 6.0) / 6,
    log_sigmoid=jax.nn.log_sigmoid,
    softsign=jax.nn.soft_sign,
    tanhshrink=lambda x: x - jnp.tanh(x),
)


@define_activation()
def gelu(x: Array, approximate: bool | str = False) -> Array:
    """Return the Gaussian error linear unit, by default the exact one."""
    return jax.nn.gelu(x, approximate=approximate not in (False, "none"))


@define_activation()
def leaky_relu(x: Array, negative_slope: float = 0.01) -> Array:
    """Return `x` where it is at least 0, and `negative_slope * x` elsewhere."""
    return jax.nn.leaky_relu(x, negative_slope)


@define_activation()
def elu(x: Array, alpha: float = 1.0) -> Array:
    """Return `x` where it is positive, and `alpha * expm1(x)` elsewhere."""
    return jax.nn.elu(x, alpha)


@define_activation()
def celu(x: Array, alpha: float = 1.0) -> Array:
    """Return `x` where it is positive, and `alpha * expm1(x / alpha)` elsewhere."""
    return jnp.where(x > 0, x, alpha * jnp.expm1(jnp.where(x > 0, 0, x) / alpha))


@define_activation()
def selu(x: Array, scale: float = 1.0507009873554805, alpha: float = 1.6732632423543772) -> Array:
    """Return `scale * elu(x, alpha)`."""
    return scale * jax.nn.elu(x, alpha)


@define_activation()
def softplus(x: Array, beta: float = 1, threshold: float = 20) -> Array:
    """Return `log1p(exp(beta * x)) / beta`, or `x` where `beta * x` exceeds `threshold`."""
    return jnp.where(beta * x > threshold, x, jax.nn.softplus(beta * x) / beta)


@define_activation()
def hardsigmoid(x: Array, slope: float = 0.1666667, offset: float = 0.5) -> Array:
    """Return `slope * x + offset` limited to `[0, 1]`."""
    return hardtanh(slope * x + offset, 0.0, 1.0)


@define_activation()
def hardshrink(x: Array, threshold: float = 0.5) -> Array:
    """Return `x` where its magnitude is at least `threshold`, and 0 elsewhere."""
    return jnp.where(jnp.abs(x) < threshold, 0, x)


@define_activation()
def softshrink(x: Array, threshold: float = 0.5) -> Array:
    """Return `x` moved toward 0 by at most `threshold`."""
    return jnp.where(jnp.abs(x) <= threshold, 0, x - jnp.sign(x) * threshold)


@define_activation()
def glu(x: Array, axis: int = -1) -> Array:
    """Return the first half of `x` along `axis` times the sigmoid of the second half."""
    return jax.nn.glu(x, axis)


@define_activation()
def softmax(x: Array, axis: IntLike = -1, dtype: DTypeLike | None = None) -> Array:
    """Return `exp(x) / sum(exp(x))` along `axis`."""
    return jax.nn.softmax(x, parse_axes(x, -1 if axis is None else axis))


@define_activation()
def log_softmax(x: Array, axis: IntLike = -1, dtype: DTypeLike | None = None) -> Array:
    """Return the logarithm of `softmax(x, axis)`."""
    return jax.nn.log_softmax(x, parse_axes(x, axis))


def _softmax(input: Array, dim: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """Return the softmax along `dim`. The default is PyTorch's: 0 for ranks 0, 1 and 3, and otherwise 1."""
    return softmax(input, int(input.ndim not in (0, 1, 3)) if dim is None else dim)


add_row("softmax", _softmax, accept_floating)


@define_activation()
def normalize(x: Array, p: float = 2, axis: int = 1, epsilon: float = 1e-12) -> Array:
    """Return `x` divided by its `p`-norm along `axis`, or by `epsilon` if that is larger."""
    return divide_by_broadcast(x, jnp.maximum(norm(x, p, axis, keepdim=True), epsilon))
