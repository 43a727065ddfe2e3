"""`x[key]` and `x[key] = value`."""

import math

from jax import Array
from jax.typing import ArrayLike

from .._base.host import should_stay_on_device
from .._base.types import AnyArray, OutSharding, Policy
from .._dispatch.arguments import Int, parse_capacity
from .._dispatch.arrays import Data, Value
from .._dispatch.operator import define_planning_operator
from .._dispatch.registry import Key
from .._dispatch.shortcuts import disable_shortcut
from .._indexing.advanced import read_advanced, update_advanced
from .._indexing.exact import compute_trimmed, take_exact
from .._indexing.keys import MASK, ParsedKey, ResolvedKey, parse_key, resolve_advanced_key, resolve_basic_key
from .._indexing.masks import count_true_concretely, find_true_indices, require_fill_value
from .._indexing.slices import read_slice, update_slice


def _read_exact(x: AnyArray, key: ParsedKey, resolved: ResolvedKey, fill_value: ArrayLike | None) -> Array:
    """Read with masks whose values determine the result's shape."""
    disable_shortcut()
    if key.items == (MASK,) and (mask := key.arrays[0]).ndim and not should_stay_on_device(x, mask):
        rows = x if mask.ndim == 1 else x.reshape(math.prod(mask.shape), *x.shape[mask.ndim :])
        return take_exact(rows, find_true_indices(mask, None), 0, is_unique=True)
    counts = {count_true_concretely(array) for array in key.arrays if array.dtype == bool}
    return compute_trimmed(
        lambda capacity: read_advanced(x, resolved, key.arrays, capacity, fill_value),
        max(counts - {1}, default=1),
        resolved.layout.index_dims[-1],
        x,
        *key.arrays,
    )


@define_planning_operator
def getitem(
    x: Data,
    key: Key,
    *,
    size: Int | None = None,
    fill_value: Value | None = None,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
    name: str | None = None,
) -> Array:
    """Return `x[key]`, with a bounds check.

    Args:
        x: Input array.
        key: Integers, slices, `None`, `...`, lists, integer arrays and masks, written as `np.s_[1:, ..., index]`.
        size: Static number of true elements that the masks may have. Required if a mask is traced.
        fill_value: Value of padding and of dropped reads, 0 by default. Required with `size` if `x` holds integers.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.
        name: Label for profiles and bounds errors.

    Returns:
        The selected elements.

    Raises:
        TypeError: If a slice bound is traced, or a required `size` or `fill_value` is missing.
        IndexError: If an index is out of range, or the key does not match the shape of `x`.

    Examples:
        >>> pj.getitem([[1, 2, 3], [4, 5, 6]], np.s_[::-1, [2, 0]]).tolist()
        [[6, 4], [3, 1]]
    """
    parsed = parse_key(key)
    if size is not None and MASK not in parsed.items:
        raise ValueError("size= is the capacity for a mask, and this key has none")
    if not parsed.arrays:
        return read_slice(x, resolve_basic_key(x.shape, parsed.items, None))
    resolved = resolve_advanced_key(x.shape, parsed)
    if not resolved.layout.has_data_dependent_shape:
        return read_advanced(x, resolved, parsed.arrays, None, fill_value)
    if size is None:
        return _read_exact(x, parsed, resolved, fill_value)
    require_fill_value(x.dtype, fill_value)
    return read_advanced(x, resolved, parsed.arrays, parse_capacity(size, "size"), fill_value)


@define_planning_operator
def setitem(
    x: Data,
    key: Key,
    value: Value,
    *,
    out_of_range: Policy | None = None,
    out_sharding: OutSharding | None = None,
    name: str | None = None,
) -> Array:
    """Return `x` as it would be after `x[key] = value`. Of duplicate indices, the last update is applied.

    Masks and slice bounds may be traced. A slice with traced bounds must have the length of `value` on that axis.

    Args:
        x: Input array.
        key: Integers, slices, `None`, `...`, lists, integer arrays and masks, written as `np.s_[1:, ..., index]`.
        value: Update, which is broadcast and cast to the dtype of `x`.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        out_sharding: Sharding of the result.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `value` does not broadcast to `x[key]`.
        IndexError: If an index is out of range, or clipping would discard an update of the stated length.

    Examples:
        >>> x = jnp.array([3, -1, 4, -5])
        >>> jax.jit(lambda x: pj.setitem(x, x < 0, 0))(x).tolist()
        [3, 0, 4, 0]
    """
    parsed, value_shape = parse_key(key), getattr(value, "shape", ())
    if parsed.arrays:
        return update_advanced(x, resolve_advanced_key(x.shape, parsed, value_shape), parsed.arrays, value)
    return update_slice(x, value, resolve_basic_key(x.shape, parsed.items, value_shape))
