"""Slice bounds and start indices on one axis, checked and resolved."""

import jax
import jax.numpy as jnp
from jax import Array

from .._base.dtypes import INT32_MAX
from .._base.shapes import is_static
from .._base.types import Shape, Size
from .._bounds.checks import BoundsCheck, record_check, record_static_failure
from .._bounds.messages import format_range_error
from .._bounds.policy import requires_drop_semantics
from .._dispatch.arguments import make_missing_capacity_error
from .._plans.indices import saturate_cast_index, size_to_index
from .._plans.slices import AxisSlice

type Bound = int | Array


def _wrap_negative[T: Bound](bound: T, length: Bound) -> T:
    if isinstance(bound, Array):
        return jnp.where(bound < 0, bound + length, bound)  # type: ignore[return-value]
    return bound + length if bound < 0 else bound  # type: ignore[return-value]


def _clip_bounds(length: Bound, start: Bound, end: Bound, step: int) -> AxisSlice:
    """Apply Python's rule for a slice. With traced bounds, the size is traced too."""
    is_traced = isinstance(start, Array)
    minimum, maximum = (jnp.minimum, jnp.maximum) if is_traced else (jax.core.min_dim, jax.core.max_dim)
    low, high = (0, length) if step > 0 else (-1, length - 1)

    def clip(bound: Bound) -> Bound:
        if not is_static(length) and isinstance(bound, int) and abs(bound) >= INT32_MAX:
            return high if bound > 0 else low
        return maximum(low, minimum(_wrap_negative(bound, length), high))

    first, stop = clip(start), clip(end)
    size = (maximum(stop - first if step > 0 else first - stop, 0) - 1) // abs(step) + 1
    return AxisSlice(first, size, step)  # type: ignore[arg-type]


def _describe_axis(axis: int, length: Size) -> str:
    return f"axis {axis}, which has size {length}"


def resolve_slice_bounds(
    length: Size, start: Bound, end: Bound, step: int, axis: int, size: Size | None = None
) -> AxisSlice:
    """Resolve `start:end:step`. If `size` is given, bounds that select another length are out of range."""
    if step == 0:
        raise ValueError(f"the stride on axis {axis} must not be 0")
    max_step = max(length, INT32_MAX) if is_static(length) else INT32_MAX
    step = max(-max_step, min(step, max_step))
    if not isinstance(start, Array) and not isinstance(end, Array):
        clipped = _clip_bounds(length, start, end, step)
        if size is None or size == clipped.size:
            return clipped
    elif size is None:
        remedy = f"write pj.slice(x, [{axis}], [t], [t + 4], sizes=[4]), or index with t + jnp.arange(4)"
        raise make_missing_capacity_error(f"a bound on axis {axis}", remedy)
    target = f"{_describe_axis(axis, length)}: its length is {{}}, not {size}"
    message = format_range_error("the slice {}:{}", target, -length, length)
    if is_static(start, end, length):
        record_static_failure(message.format(start, end, clipped.size))
        first, stop = (saturate_cast_index(_wrap_negative(bound, length), length) for bound in (start, end))
        return AxisSlice(first, size, step, stop)
    if size == 1:
        message += ". To broadcast a value over a longer traced slice, pass sizes= to slice_scatter"
    if is_static(size, length) and (size - 1) * abs(step) >= length:
        record_static_failure(f"a slice of {size} elements is out of range for {_describe_axis(axis, length)}")
    low, high = (jnp.asarray(saturate_cast_index(bound, length)) for bound in (start, end))
    axis_size = size_to_index(length)
    clipped = _clip_bounds(axis_size, low, high, step)
    has_wrong_size = jnp.not_equal(clipped.size, size_to_index(size))
    record_check(BoundsCheck(has_wrong_size, message, [low, high, clipped.size]))
    if not requires_drop_semantics():
        return AxisSlice(clipped.start, size, step)
    first = jnp.where(has_wrong_size, _wrap_negative(low, axis_size), clipped.start)
    return AxisSlice(first, size, step, _wrap_negative(high, axis_size))


def resolve_slice_start(
    length: Size, start: Bound, size: Size, axis: int, parameter: str, allows_negative: bool = True
) -> AxisSlice:
    """Resolve `size` elements from `start`, all of which must exist."""
    target = _describe_axis(axis, length)
    if is_static(length, size) and size > length:
        location = "" if isinstance(start, Array) else f" at {parameter} {start}"
        record_static_failure(f"a slice of {size} elements{location} is out of range for {target}")
    if size != 1:
        target += f", with a slice of {size} elements"
    if allows_negative and size not in (0, 1):
        message = format_range_error(f"{parameter} {{}}", target, 0, f"{length - size}, or {-length} to {-size}")
    else:
        message = format_range_error(f"{parameter} {{}}", target, -length if allows_negative else 0, length - size)
    if is_static(start, size, length):
        first = _wrap_negative(start, length) if allows_negative else start
        if 0 <= first <= length - size:
            return AxisSlice(first, size)
        record_static_failure(message.format(start))
        return AxisSlice(saturate_cast_index(first, length), size, 1, length)
    if is_static(start) and start >= 0 and start + size == length:
        return AxisSlice(start, size)
    given, axis_size = jnp.asarray(saturate_cast_index(start, length)), size_to_index(length)
    first = _wrap_negative(given, axis_size) if allows_negative else given
    record_check(BoundsCheck((first < 0) | (first > axis_size - size_to_index(size)), message, [given]))
    return AxisSlice(first, size, 1, axis_size if requires_drop_semantics() else None)


def get_update_size(start: Bound, end: Bound, step: int, value_shape: Shape, dims_from_end: int) -> Size | None:
    """Return the size that a slice must have to hold an update, or None if the bounds may be clipped.

    Traced bounds take their size from the update. Concrete ones do if the update has the axis, with the length that
    they state, since clipping would discard it.
    """
    has_axis = dims_from_end <= len(value_shape)
    length = value_shape[-dims_from_end] if has_axis else 1
    if isinstance(start, Array) or isinstance(end, Array):
        return length
    if not has_axis or not is_static(start, end, length) or step == 0:
        return None
    return length if length > 0 and -((start - end) // step) == length else None
