"""Splitting, concatenating, rolling, repeating and unfolding."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._base.dtypes import get_accumulation_dtype
from ..._base.shapes import replace_axis
from ..._base.types import Shape
from ..._plans.indexer import Indexer, IndexerSpec
from ..._plans.indices import size_to_index
from ..._plans.specs import RepeatSpec, RollSpec, SplitSpec, UnfoldSpec
from ..selection import Lowering
from .gather import lower_gather
from .scatter import lower_scatter


def lower_split(spec: SplitSpec, x: Array) -> list[Array]:
    return list(lax.split(x, spec.sizes, spec.axis))


def lower_concat(spec: SplitSpec, *sections: Array) -> Array:
    return jnp.concatenate(sections, spec.axis)


def roll_by_gather(spec: RollSpec, x: Array, *dynamic_shift: Array) -> Array:
    size = x.shape[spec.axis]
    dtype = dynamic_shift[0].dtype if dynamic_shift else np.int32
    targets = lax.broadcasted_iota(dtype, replace_axis((1,) * x.ndim, spec.axis, size), spec.axis)
    sources = targets - (dynamic_shift[0] if spec.shift is None else size_to_index(spec.shift))
    sources = jnp.where(sources < 0, sources + size_to_index(size), sources)
    return lower_gather(x, Indexer(x.shape, IndexerSpec((spec.axis,), False, is_unique=True), [sources]))


@Lowering
def lower_roll(spec: RollSpec, x: Array, *dynamic_shift: Array) -> Array:
    return roll_by_gather(spec, x, *dynamic_shift) if spec.shift is None else jnp.roll(x, spec.shift, spec.axis)


@Lowering
def lower_static_rolls(specs: tuple[RollSpec, ...], x: Array) -> Array:
    for spec in specs:
        x = lower_roll(spec, x)
    return x


@Lowering
def lower_repeat(spec: RepeatSpec, x: Array) -> Array:
    copies = jnp.broadcast_to(lax.expand_dims(x, spec.get_copy_dims()), spec.get_split_shape(x.shape))
    return copies.reshape([size * count for size, count in zip(x.shape, spec.counts)])


@Lowering
def sum_copies(copies: Array, dim: int) -> Array:
    return copies.sum(dim, keepdims=True)


def transpose_repeat(spec: RepeatSpec, cotangent: Array, shape: Shape) -> Array:
    total = cotangent.astype(get_accumulation_dtype(cotangent.dtype)).reshape(spec.get_split_shape(shape))
    for dim in spec.get_copy_dims():
        total = sum_copies(total, dim) if total.shape[dim] != 1 else total
    return total.reshape(shape).astype(cotangent.dtype)


def lower_unfold(spec: UnfoldSpec, x: Array) -> Array:
    return lower_gather(x, spec.build_indexer(x.shape))


def transpose_gather(cotangent: Array, indexer: Indexer) -> Array:
    dtype = cotangent.dtype if indexer.spec.is_unique else get_accumulation_dtype(cotangent.dtype)
    zeros = jnp.zeros_like(cotangent, dtype, indexer.operand_shape)
    return lower_scatter(zeros, cotangent.astype(dtype), indexer, lax.scatter_add).astype(cotangent.dtype)


@Lowering
def transpose_unfold(spec: UnfoldSpec, cotangent: Array, shape: Shape) -> Array:
    return transpose_gather(cotangent, spec.build_indexer(shape))
