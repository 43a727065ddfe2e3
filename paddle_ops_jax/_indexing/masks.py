"""From a mask to the indices of its true elements, padded to a capacity."""

import jax.numpy as jnp
import numpy as np
from jax.core import Tracer
from jax.typing import ArrayLike

from .._base.dtypes import get_index_dtype
from .._base.host import to_host_if_cheap
from .._base.shapes import is_static
from .._base.sharding import flatten_array
from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Integers, Size
from .._bounds.checks import BoundsCheck, record_check
from .._dispatch.arguments import make_missing_capacity_error
from .._plans.indices import PAD, can_hold_padding, get_flat_padding, size_to_index, unravel_indices
from .._primitives.masks import compact_op, count_true_op

FILL_VALUE_CHOICES = "pass fill_value=0, or fill_value=pj.PAD if the values are used as indices"


def count_true(mask: AnyArray) -> AnyArray:
    mask = to_host_if_cheap(mask)
    if isinstance(mask, np.ndarray):
        return np.asarray(np.count_nonzero(mask), get_index_dtype(mask.size))
    return count_true_op(None, (), [mask])


def count_true_concretely(mask: AnyArray) -> int:
    if isinstance(mask, Tracer):
        remedy = "pass size= with the maximum count. The padding then holds pj.PAD (indices) or fill_value (values)"
        raise make_missing_capacity_error("the mask", remedy)
    return int(count_true(mask))


def check_capacity(count: Integers, capacity: Size, max_count: Size | None, parameter: str) -> None:
    """Record a check that `count` entries fit `capacity`, unless even `max_count` entries would."""
    if max_count is not None and (capacity == max_count or (is_static(capacity, max_count) and capacity > max_count)):
        return
    message = (
        f"the result length {{}} is out of range for {parameter}={capacity}; the valid range is 0 to {capacity}. "
        f'Increase {parameter}, or pass out_of_range="drop" to truncate'
    )
    record_check(BoundsCheck(count > size_to_index(capacity), message, [count]))


def require_fill_value(dtype: np.dtype, fill_value: ArrayLike | None) -> None:
    """Reject implicit padding of integers: if they are used as indices, a padding 0 would overwrite element 0."""
    if fill_value is None and jnp.issubdtype(dtype, jnp.integer):
        raise TypeError(f"a padded {dtype} result needs an explicit fill value; {FILL_VALUE_CHOICES}")


def find_true_indices(mask: AnyArray, capacity: Size | None) -> AnyArray:
    """Return the flat indices of the true elements: all of them, or the first `capacity` with padding."""
    mask = to_host_if_cheap(mask)
    if isinstance(mask, np.ndarray) and capacity is None:
        return np.flatnonzero(mask)
    if isinstance(mask, np.ndarray) and type(capacity) is int:
        indices = np.flatnonzero(mask)[:capacity].astype(get_index_dtype(mask.size))
        return np.pad(indices, (0, capacity - indices.size), constant_values=get_flat_padding(mask.size))
    return compact_op(count_true_concretely(mask) if capacity is None else capacity, (), [flatten_array(mask)])


def count_and_check(mask: AnyArray, capacity: Size, parameter: str = "size") -> AnyArray:
    """Record a check that the true elements fit `capacity`. Return how many of them a padded result holds."""
    count = count_true(mask)
    check_capacity(count, capacity, mask.size, parameter)
    limit = size_to_index(capacity)
    return get_array_namespace(count, limit).minimum(count, limit)


def find_true_coordinates(mask: AnyArray, capacity: Size | None) -> list[AnyArray]:
    """Like `find_true_indices`, with one array per axis. A padding entry holds `PAD` in all of them."""
    if capacity is not None and not all(map(can_hold_padding, mask.shape)):
        raise ValueError(f"padding needs axes of at most {PAD} elements (pj.PAD), got shape {mask.shape}; reshape it")
    flat = find_true_indices(mask, capacity)
    coordinates = [flat] if mask.ndim == 1 else unravel_indices(flat, mask.shape, PAD)
    return [index.astype(get_index_dtype(size), copy=False) for index, size in zip(coordinates, mask.shape)]
