"""Reductions of messages that are not bilinear: quotients, broadcast rows, maxima and minima.

Each derivative computes the messages again, so that a lowering in chunks never stores all of them.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.tracing import use_standard_config
from .._base.types import Shape
from .._lowerings.portable.edges import gather_edge_rows, reduce_messages
from .._lowerings.portable.updates import get_identity
from .scatter import is_tied

type Combine = Callable[..., Array]
"""From the source rows of some edges, and their rows of the edge features if there are any, to their messages."""


def _compute_messages(combine: Combine, x: Array, sources: Array, targets: Array, *features: Array) -> Array:
    # The zero cotangent of a skipped edge, times a NaN or inf, would reach the other factor's gradient.
    is_in_range = lax.expand_dims(sources >= 0, range(1, x.ndim))
    return combine(gather_edge_rows(x, sources), *(jnp.where(is_in_range, feature, 1) for feature in features))


@functools.partial(jax.custom_jvp, nondiff_argnums=(0, 1, 2))
def _reduce_to_extreme(
    reduction: Literal["max", "min"], combine: Combine, shape: Shape, ends: Sequence[Array], data: Sequence[Array]
) -> Array:
    x, *features = data
    initial = jnp.full(shape, get_identity(reduction, x.dtype))
    compute = functools.partial(_compute_messages, combine, x)
    return reduce_messages(compute, reduction, initial, 1, *ends, *features)


@_reduce_to_extreme.defjvp
def _extreme_jvp_rule(
    reduction: Literal["max", "min"],
    combine: Combine,
    shape: Shape,
    primals: tuple[Sequence[Array], Sequence[Array]],
    tangents: tuple[Sequence[Array], Sequence[Array]],
) -> tuple[Array, Array]:
    """All messages that equal the result share its derivative evenly."""
    ends, data = primals

    def sum_tied(select: Callable[[Array, Array], Array], dtype: np.dtype, x: Array, *features: Array) -> Array:
        def compute(sources: Array, targets: Array, *features: Array) -> Array:
            messages = _compute_messages(combine, x, sources, targets, *features)
            return select(is_tied(messages, gather_edge_rows(lax.stop_gradient(result), targets)), messages)

        return _sum_messages(compute, jnp.zeros(shape, dtype), x, *ends, *features)

    with use_standard_config():
        result = _reduce_to_extreme(reduction, combine, shape, ends, data)
        tie_count = sum_tied(lambda mask, _: mask.astype(np.int32), np.dtype(np.int32), *lax.stop_gradient(data))
        sum_messages = functools.partial(sum_tied, lambda mask, messages: jnp.where(mask, messages, 0), result.dtype)
        return result, jax.jvp(sum_messages, data, tangents[1])[1] / jnp.maximum(tie_count, 1).astype(result.dtype)


def _sum_messages(compute: Callable[..., Array], zeros: Array, x: Array, *edge_arrays: Array) -> Array:
    """The gradient adds a whole `x` for each chunk, so a chunk has at least as many rows."""
    return reduce_messages(compute, "add", zeros, max(len(x), len(zeros)), *edge_arrays)


@functools.partial(jax.jit, static_argnums=(0, 1, 2))
def reduce_edges(
    reduction: Literal["add", "max", "min"], combine: Combine, shape: Shape, ends: Sequence[Array], *data: Array
) -> Array:
    """Reduce the messages into an array of `shape`. A row without messages holds the reduction's identity.

    `ends` comes from `mark_skipped_edges`. `data` is `x`, and then the edge features if there are any.
    """
    if reduction != "add":
        return _reduce_to_extreme(reduction, combine, shape, ends, data)
    x, *features = data
    compute = functools.partial(_compute_messages, combine, x)
    return _sum_messages(compute, jnp.zeros(shape, x.dtype), x, *ends, *features)
