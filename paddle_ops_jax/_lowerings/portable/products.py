"""The derivative of a scattered product: for each factor, the product of the other factors of its element."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ..._plans.indexer import Indexer
from ..._plans.indices import make_linear_iota
from .duplicates import sort_updates


class _Scaled(NamedTuple):
    """`mantissa * 2**exponent`. A partial product in this form cannot overflow or underflow."""

    mantissa: Array
    exponent: Array


def _scale_by_power_of_two(value: Array, exponent: Array) -> Array:
    """Multiply exactly, and differentiably at 0. Two factors cover a range that one cannot represent."""
    limits = jnp.finfo(value.dtype)
    exponent = jnp.clip(exponent, 2 * limits.minexp, 2 * (limits.maxexp - 1)).astype(f"int{limits.bits}")
    for part in (exponent // 2, exponent - exponent // 2):
        value *= ((part + limits.maxexp - 1) << limits.nmant).view(limits.dtype)
    return value


def _normalize(value: Array, exponent: Array | int = 0) -> _Scaled:
    shift = jnp.frexp(lax.stop_gradient(jnp.abs(value)))[1].astype(np.int32)
    return _Scaled(_scale_by_power_of_two(value, -shift), exponent + shift)


def _multiply(a: _Scaled, b: _Scaled) -> _Scaled:
    return _normalize(a.mantissa * b.mantissa, a.exponent + b.exponent)


def _compute_exclusive_products(factors: Array, run_ids: Array, axis: int, direction: int) -> _Scaled:
    """Multiply the earlier (`direction` 1) or later (-1) factors of the same run, doubling the distance each step."""
    length, positions = factors.shape[axis], make_linear_iota(run_ids.shape, [axis])

    def shift(values: _Scaled, distance: Array | int) -> _Scaled:
        offset = direction * distance
        is_same_run = (
            (positions >= offset) & (positions < length + offset) & (jnp.roll(run_ids, offset, axis) == run_ids)
        )
        return _Scaled(*(jnp.where(is_same_run, jnp.roll(a, offset, axis), one) for a, one in zip(values, (1, 0))))

    def double_distance(step: Array, products: _Scaled) -> _Scaled:
        return _multiply(products, shift(products, 1 << step))

    return lax.fori_loop(0, (length - 1).bit_length(), double_distance, shift(_normalize(factors), 1))


def _multiply_without_division(indexer: Indexer, factors: Array, initial: Array) -> Array:
    axis = indexer.dimensions.first_index_dim
    update_ids, is_last = sort_updates(indexer)
    run_ids = jnp.cumsum(is_last, axis=axis) - is_last
    sorted_factors, sorted_initial = (
        jnp.take_along_axis(indexer.flatten_index_dims(array), update_ids, axis) for array in (factors, initial)
    )
    earlier, later = (_compute_exclusive_products(sorted_factors, run_ids, axis, direction) for direction in (1, -1))
    products = _scale_by_power_of_two(*_multiply(_multiply(earlier, later), _normalize(sorted_initial)))
    return jnp.take_along_axis(products, jnp.argsort(update_ids, axis), axis).reshape(factors.shape)


def _is_normal(values: Array) -> Array:
    magnitudes = jnp.abs(values)
    return (magnitudes >= jnp.finfo(magnitudes.dtype).tiny) & jnp.isfinite(magnitudes)


def multiply_other_factors(indexer: Indexer, factors: Array, products: Array, initial: Array) -> Array:
    """Return, for each factor, `initial` times the other factors with its index.

    All arrays have the gather shape. `products` is the product of all factors with the same index.
    """
    totals = products * initial
    can_divide = (_is_normal(products) & (_is_normal(totals) | (initial == 0))) | ~indexer.compute_in_range_mask()
    # Division is much faster, but wrong once a product is zero, infinite, or outside the dtype's range.
    return lax.cond(
        can_divide.all(),
        lambda: totals / jnp.where(can_divide & (factors != 0), factors, 1),
        lambda: _multiply_without_division(indexer, factors, initial),
    )
