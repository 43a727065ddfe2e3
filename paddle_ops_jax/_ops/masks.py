"""Operators that work on the true elements of a mask."""

import functools
from typing import Literal, NamedTuple, overload

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from .._base.dtypes import (
    allow_int64_indices,
    cast_fill_value,
    cast_same_kind,
    check_integer_fits,
    check_mask_dtype,
    requires_int64_indices,
)
from .._base.host import put_on_device, should_stay_on_device, to_host, to_host_if_cheap
from .._base.shapes import broadcast_named_shapes, check_min_rank
from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Policy, Size
from .._bounds.checks import BoundsCheck, record_check
from .._bounds.messages import format_range_error
from .._dispatch.arguments import Int, parse_bool, parse_capacity
from .._dispatch.arrays import Data, Mask, Value
from .._dispatch.cache import dispatch_cached
from .._dispatch.operator import define_data_dependent_operator, define_operator, define_planning_operator
from .._indexing.exact import compute_trimmed, take_exact
from .._indexing.masks import (
    count_and_check,
    count_true,
    count_true_concretely,
    find_true_coordinates,
    find_true_indices,
    require_fill_value,
)
from .._plans.indices import size_to_index
from .._primitives.gather import gather_flat
from .._primitives.masks import prefix_counts_op

type Coordinates = Array | tuple[Array, ...]


class _NonzeroPlan(NamedTuple):
    capacity: Size | None
    as_tuple: bool
    return_count: bool
    dtype: np.dtype


def _put_count(count: AnyArray | int, template: AnyArray) -> Array:
    """A count has the default integer dtype, as in Paddle, unless that is too small."""
    dtype = np.int64 if requires_int64_indices(template.size) else jax.dtypes.canonicalize_dtype(np.int64)
    return put_on_device(get_array_namespace(count).asarray(count, dtype), template)


def _find_nonzero(plan: _NonzeroPlan, x: AnyArray) -> Coordinates | tuple[Coordinates, Array]:
    mask = to_host(x) if x.dtype == bool else to_host(x) != 0
    columns = [column.astype(plan.dtype, copy=False) for column in find_true_coordinates(mask, plan.capacity)]
    count = len(columns[0]) if plan.capacity is None else count_and_check(mask, plan.capacity)
    coordinates: Coordinates
    if plan.as_tuple:
        coordinates = tuple(put_on_device(column, x) for column in columns)
    else:
        coordinates = put_on_device(get_array_namespace(*columns).stack(columns, axis=1), x)
    return (coordinates, _put_count(count, x)) if plan.return_count else coordinates


def _find_nonzero_on_device(plan: _NonzeroPlan, x: AnyArray) -> Coordinates | tuple[Coordinates, Array]:
    def find_padded(capacity: int) -> Array:
        return dispatch_cached(_find_nonzero, _NonzeroPlan(capacity, False, False, plan.dtype), x)  # type: ignore[return-value]

    count = count_true_concretely(x.astype(bool))
    rows = compute_trimmed(find_padded, count, 0, x)
    coordinates = jnp.unstack(rows, axis=1) if plan.as_tuple else rows
    return (coordinates, _put_count(count, x)) if plan.return_count else coordinates


@overload
def nonzero(
    x: Data,
    as_tuple: Literal[False] = False,
    *,
    size: Int | None = None,
    return_count: Literal[False] = False,
    out_of_range: Policy | None = None,
    name: str | None = None,
) -> Array: ...
@overload
def nonzero(
    x: Data,
    as_tuple: Literal[True],
    *,
    size: Int | None = None,
    return_count: Literal[False] = False,
    out_of_range: Policy | None = None,
    name: str | None = None,
) -> tuple[Array, ...]: ...
@overload
def nonzero(
    x: Data,
    as_tuple: Literal[False] = False,
    *,
    size: Int | None = None,
    return_count: Literal[True],
    out_of_range: Policy | None = None,
    name: str | None = None,
) -> tuple[Array, Array]: ...
@overload
def nonzero(
    x: Data,
    as_tuple: Literal[True],
    *,
    size: Int | None = None,
    return_count: Literal[True],
    out_of_range: Policy | None = None,
    name: str | None = None,
) -> tuple[tuple[Array, ...], Array]: ...
@define_data_dependent_operator
def nonzero(
    x: Data,
    as_tuple: bool = False,
    *,
    size: Int | None = None,
    return_count: bool = False,
    out_of_range: Policy | None = None,
    name: str | None = None,
) -> Coordinates | tuple[Coordinates, Array]:
    """Return the coordinates of the non-zero elements, in row-major order.

    Args:
        x: Input array.
        as_tuple: Whether to return one vector for each axis, instead of a matrix with one row for each element.
        size: Static length of the result. Required if `x` is traced. The padding holds `pj.PAD`.
        return_count: Whether to also return the number of entries that are not padding.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.
        name: Label for profiles and bounds errors.

    Returns:
        The coordinates, or `(coordinates, count)` with `return_count`.

    Raises:
        TypeError: If `x` is traced and `size` is missing.
        IndexError: If there are more than `size` non-zero elements.

    Examples:
        >>> pj.nonzero([[0, 7], [8, 0]]).tolist()
        [[0, 1], [1, 0]]
        >>> coordinates, count = pj.nonzero([0, 7, 0], size=2, return_count=True)
        >>> coordinates.tolist() == [[1], [pj.PAD]], count.item()
        (True, 1)
    """
    check_min_rank(x, 1, "x")
    dtype = np.dtype(np.int64) if any(map(requires_int64_indices, x.shape)) else jax.dtypes.canonicalize_dtype(np.int64)
    capacity = None if size is None else parse_capacity(size, "size")
    plan = _NonzeroPlan(capacity, parse_bool(as_tuple, "as_tuple"), parse_bool(return_count, "return_count"), dtype)
    if capacity is not None:
        return dispatch_cached(_find_nonzero, plan, x)
    with allow_int64_indices([x]):
        return _find_nonzero_on_device(plan, x) if should_stay_on_device(x) else _find_nonzero(plan, x)


def _select(plan: None, condition: AnyArray, x: ArrayLike, y: ArrayLike) -> Array:
    check_mask_dtype(condition, "condition")
    broadcast_named_shapes(condition=np.shape(condition), x=np.shape(x), y=np.shape(y))
    if not jax.typeof(x).weak_type and not jnp.issubdtype(jax.typeof(x).dtype, jnp.inexact):
        cast_same_kind(y, jax.typeof(x).dtype, "y")
    return jnp.where(condition, x, y)


@overload
def where(
    condition: Mask,
    x: None = None,
    y: None = None,
    name: str | None = None,
    *,
    size: Int | None = None,
    out_of_range: Policy | None = None,
) -> tuple[Array, ...]: ...  # type: ignore[overload-overlap]
@overload
def where(condition: Mask, x: Value, y: Value, name: str | None = None) -> Array: ...
@define_planning_operator
def where(
    condition: Mask,
    x: Value | None = None,
    y: Value | None = None,
    name: str | None = None,
    *,
    size: Int | None = None,
    out_of_range: Policy | None = None,
) -> Coordinates:
    """Select `x` where `condition` is true, and `y` elsewhere.

    With `condition` alone, this is `nonzero(condition, as_tuple=True, size=size)`.

    Args:
        condition: Boolean array.
        x: Values for the true elements. It broadcasts with `condition` and `y`.
        y: Values for the false elements.
        name: Label for profiles and bounds errors.
        size: Static length of the coordinates, if `condition` is given alone and is traced.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        An array with the promoted dtype of `x` and `y`, or a tuple of coordinates.

    Raises:
        ValueError: If the shapes do not broadcast, or a Python integer does not fit the other array's dtype.
        TypeError: If `condition` is not boolean, or, as in Paddle, `x` is an integer array and `y` is a float.
        IndexError: If `condition` has more than `size` true elements.

    Examples:
        >>> pj.where([True, False, True], [1, 2, 3], 0).tolist()
        [1, 0, 3]
    """
    if x is None and y is None:
        check_min_rank(condition, 1, "condition")
        return nonzero(condition, True, size=size)
    if x is None or y is None or size is not None:
        raise ValueError("give both x and y, or neither; size= goes with neither")
    for parameter, value, other in (("x", x, y), ("y", y, x)):
        if type(value) is int and not 0 <= value <= 1 and isinstance(other, Array | np.ndarray):
            check_integer_fits(value, other.dtype, parameter)
    return dispatch_cached(_select, None, condition, x, y)


@define_operator
def masked_fill(x: Data, mask: Mask, value: Value, name: str | None = None) -> Array:
    """Return `x` with `value` where `mask` is true.

    Args:
        x: Input array.
        mask: Boolean array that broadcasts with `x`.
        value: Fill value, which broadcasts with `x` and is cast to its dtype.
        name: Label for profiles and bounds errors.

    Returns:
        An array with the broadcast shape and the dtype of `x`.

    Raises:
        ValueError: If the shapes do not broadcast, or a Python integer does not fit the dtype of `x`.

    Examples:
        >>> pj.masked_fill([[1, 2], [3, 4]], [True, False], 0).tolist()
        [[0, 2], [0, 4]]
    """
    broadcast_named_shapes(x=x.shape, mask=mask.shape, value=np.shape(value))
    return jnp.where(mask, cast_fill_value(value, x.dtype, "value"), x)


@define_operator
def masked_scatter(
    x: Data, mask: Mask, value: Data, name: str | None = None, *, out_of_range: Policy | None = None
) -> Array:
    """Return `x` with consecutive elements of the flattened `value` where `mask` is true.

    Args:
        x: Input array.
        mask: Boolean array that broadcasts with `x`.
        value: Updates. Elements beyond the true count of `mask` are ignored.
        name: Label for profiles and bounds errors.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If the shapes do not broadcast.
        IndexError: If `mask` has more true elements than `value` has elements.

    Examples:
        >>> pj.masked_scatter([0, 0, 0], [True, False, True], [7, 8, 9]).tolist()
        [7, 0, 8]
    """
    check_mask_dtype(mask, "mask")
    shape = broadcast_named_shapes(x=x.shape, mask=mask.shape)
    mask = get_array_namespace(mask, *shape).broadcast_to(mask.astype(bool), shape)
    true_count, value_count = count_true(mask), size_to_index(value.size)
    message = format_range_error("the mask's true count {}", "value", 0, value.size)
    record_check(BoundsCheck(true_count > value_count, message, [true_count]))
    value_ids = prefix_counts_op(None, (), [mask])
    # A false element reads its neighbour's value. Skipping it would cost a branch for each element.
    values = gather_flat(cast_same_kind(value, x.dtype, "value"), jnp.clip(value_ids, 0, value_count - 1), False)
    return jnp.where(mask & (value_ids < value_count), values, x)


def _broadcast_selection(x: AnyArray, mask: AnyArray) -> tuple[AnyArray, AnyArray]:
    shape, mask = broadcast_named_shapes(x=x.shape, mask=mask.shape), to_host_if_cheap(mask)
    return x if x.shape == shape else jnp.broadcast_to(x, shape), get_array_namespace(mask).broadcast_to(mask, shape)


def _select_padded(
    plan: tuple[Size, bool], x: AnyArray, mask: AnyArray, fill_value: ArrayLike | None
) -> Array | tuple[Array, Array]:
    (capacity, return_count), (x, mask) = plan, _broadcast_selection(x, mask)
    indices, count = find_true_indices(mask, capacity), count_and_check(mask, capacity)
    values = gather_flat(x, indices, may_be_out_of_range=True, is_unique=True, fill_value=fill_value)
    return (values, _put_count(count, x)) if return_count else values


@overload
def masked_select(
    x: Data,
    mask: Mask,
    name: str | None = None,
    *,
    size: Int | None = None,
    fill_value: Value | None = None,
    return_count: Literal[False] = False,
    out_of_range: Policy | None = None,
) -> Array: ...
@overload
def masked_select(
    x: Data,
    mask: Mask,
    name: str | None = None,
    *,
    size: Int | None = None,
    fill_value: Value | None = None,
    return_count: Literal[True],
    out_of_range: Policy | None = None,
) -> tuple[Array, Array]: ...
@define_data_dependent_operator
def masked_select(
    x: Data,
    mask: Mask,
    name: str | None = None,
    *,
    size: Int | None = None,
    fill_value: Value | None = None,
    return_count: bool = False,
    out_of_range: Policy | None = None,
) -> Array | tuple[Array, Array]:
    """Return the elements of `x` where `mask` is true, as a 1-D array in row-major order.

    Args:
        x: Input array.
        mask: Boolean array that broadcasts with `x`.
        name: Label for profiles and bounds errors.
        size: Static length of the result. Required if `mask` is traced.
        fill_value: Value of the padding, 0 by default. Required with `size` if `x` holds integers.
        return_count: Whether to also return the number of entries that are not padding.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        The elements, or `(elements, count)` with `return_count`.

    Raises:
        ValueError: If the shapes do not broadcast.
        TypeError: If `mask` is not boolean, or a required `size` or `fill_value` is missing.
        IndexError: If `mask` has more than `size` true elements.

    Examples:
        >>> pj.masked_select([[1, 2], [3, 4]], [[True, False], [True, True]]).tolist()
        [1, 3, 4]
    """
    check_mask_dtype(mask, "mask")
    return_count = parse_bool(return_count, "return_count")
    if size is not None:
        require_fill_value(x.dtype, fill_value)
        return dispatch_cached(_select_padded, (parse_capacity(size, "size"), return_count), x, mask, fill_value)
    x, mask = _broadcast_selection(x, mask)
    if should_stay_on_device(x, mask):
        select = functools.partial(dispatch_cached, _select_padded)
        values = compute_trimmed(lambda n: select((n, False), x, mask, None), count_true_concretely(mask), 0, x, mask)  # type: ignore[arg-type, return-value]
    else:
        values = take_exact(x, find_true_indices(mask, None), None, is_unique=True)
    return (values, _put_count(values.size, x)) if return_count else values
