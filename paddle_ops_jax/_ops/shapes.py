"""Operators that change the shape or the order of the axes."""

import math

import jax.numpy as jnp
from jax import Array

from .._base.shapes import is_static
from .._base.sharding import reshape_array
from .._base.types import OutSharding, Shape
from .._dispatch.arguments import Int, Ints, canonicalize_axes, canonicalize_axis, check_equal_lengths, parse_ints
from .._dispatch.arrays import Data
from .._dispatch.operator import define_operator


def _infer_size(old_shape: Shape, sizes: list[int]) -> int:
    """Return the value of the -1 in `sizes`. For an empty array, Paddle divides the non-zero sizes."""
    if old_shape.count(0) > sizes.count(0):
        return 0
    if old_shape and not any(size != 0 for size in old_shape):
        raise ValueError(f"the -1 in shape {sizes} is ambiguous, because x has shape {old_shape}")
    old_count, new_count = (math.prod(size for size in shape if size not in (0, -1)) for shape in (old_shape, sizes))
    return old_count // new_count


def _resolve_shape(old_shape: Shape, shape: Ints) -> Shape:
    given = parse_ints(shape, "shape")
    if given.count(-1) > 1 or any(is_static(size) and size < -1 for size in given):
        raise ValueError(f"shape must hold non-negative sizes and at most one -1, got {given}")
    sizes = list(given)
    # For an empty array Paddle takes 0 literally. Where that leaves -1 without a value, it fails and this copies.
    if 0 not in old_shape or (-1 in sizes and sizes.count(0) > old_shape.count(0)):
        if 0 in sizes[len(old_shape) :]:
            axis = sizes.index(0, len(old_shape))
            raise ValueError(f"shape[{axis}] is 0, which copies a size, but x of shape {old_shape} has no axis {axis}")
        sizes = [old_shape[axis] if size == 0 else size for axis, size in enumerate(sizes)]
    if -1 in sizes:
        sizes[sizes.index(-1)] = _infer_size(old_shape, sizes)
    if math.prod(sizes) != math.prod(old_shape):
        raise ValueError(f"shape {given} does not match the {math.prod(old_shape)} elements of x of shape {old_shape}")
    return tuple(sizes)


@define_operator
def reshape(x: Data, shape: Ints, name: str | None = None, *, out_sharding: OutSharding | None = None) -> Array:
    """Give `x` another shape, keeping the row-major order of its elements.

    Args:
        x: Input array.
        shape: New sizes. One may be -1, which is inferred. A 0 copies the size of that axis, unless `x` is empty.
        name: Label for profiles.
        out_sharding: Sharding of the result.

    Returns:
        An array with the elements of `x`.

    Raises:
        ValueError: If `shape` has another number of elements than `x`.

    Examples:
        >>> pj.reshape(np.zeros((2, 3, 4)), [0, -1]).shape
        (2, 12)
    """
    return reshape_array(x, _resolve_shape(x.shape, shape))


@define_operator
def flatten(x: Data, start_axis: Int = 0, stop_axis: Int = -1, name: str | None = None) -> Array:
    """Merge consecutive axes into one.

    Args:
        x: Input array. A 0-d array counts as a vector of one element.
        start_axis: First axis to merge.
        stop_axis: Last axis to merge, inclusive.
        name: Label for profiles.

    Returns:
        An array with the elements of `x` in row-major order.

    Raises:
        ValueError: If an axis is invalid, or `start_axis` comes after `stop_axis`.

    Examples:
        >>> pj.flatten(np.zeros((2, 3, 4)), 1).shape
        (2, 12)
    """
    start = canonicalize_axis(start_axis, max(x.ndim, 1), "start_axis")
    stop = canonicalize_axis(stop_axis, max(x.ndim, 1), "stop_axis") + 1
    if start >= stop:
        raise ValueError(f"start_axis must not come after stop_axis, got axes {start} and {stop - 1}")
    return reshape_array(x, (*x.shape[:start], math.prod(x.shape[start:stop]), *x.shape[stop:]))


@define_operator
def unsqueeze(x: Data, axis: Ints, name: str | None = None) -> Array:
    """Insert axes of size 1.

    Args:
        x: Input array.
        axis: Index of the new axis. The entries of a list are inserted one after another, unlike in NumPy.
        name: Label for profiles.

    Returns:
        An array with one more axis for each entry of `axis`.

    Raises:
        ValueError: If an axis is invalid when it is inserted.

    Examples:
        >>> pj.unsqueeze(np.zeros((2, 3)), [1, 0]).shape
        (1, 2, 1, 3)
    """
    is_new = [False] * x.ndim
    for entry in parse_ints(axis, "axis"):
        is_new.insert(canonicalize_axis(entry, len(is_new) + 1), True)
    return jnp.expand_dims(x, [dim for dim, flag in enumerate(is_new) if flag])


@define_operator
def squeeze(x: Data, axis: Ints | None = None, name: str | None = None) -> Array:
    """Remove axes of size 1.

    Args:
        x: Input array.
        axis: Axes to remove; those of another size are kept. None or an empty list selects all axes.
        name: Label for profiles.

    Returns:
        An array with the elements of `x`.

    Raises:
        ValueError: If an axis is invalid.

    Examples:
        >>> pj.squeeze(np.zeros((1, 3, 1)), [0, 1]).shape
        (3, 1)
    """
    axes = {canonicalize_axis(entry, max(x.ndim, 1)) for entry in parse_ints(() if axis is None else axis, "axis")}
    return jnp.squeeze(x, [dim for dim, size in enumerate(x.shape) if size == 1 and (dim in axes or not axes)])


@define_operator
def transpose(x: Data, perm: Ints, name: str | None = None) -> Array:
    """Permute the axes.

    Args:
        x: Input array.
        perm: For each axis of the result, the axis of `x`. A shorter list permutes the leading axes.
        name: Label for profiles.

    Returns:
        An array with the rank of `x`.

    Raises:
        ValueError: If `perm` is not a permutation.

    Examples:
        >>> pj.transpose(np.zeros((2, 3, 4)), [2, 0, 1]).shape
        (4, 2, 3)
    """
    axes = canonicalize_axes(perm, x.ndim, "perm")
    if any(axis >= len(axes) for axis in axes):
        raise ValueError(f"perm must list all {x.ndim} axes of x, got {axes}; to move only some axes, use moveaxis")
    return jnp.transpose(x, [*axes, *range(len(axes), x.ndim)])


@define_operator
def moveaxis(x: Data, source: Ints, destination: Ints, name: str | None = None) -> Array:
    """Move some axes, and keep the order of the others.

    Args:
        x: Input array.
        source: Axes to move.
        destination: Index of each of those axes in the result.
        name: Label for profiles.

    Returns:
        An array with the rank of `x`.

    Raises:
        ValueError: If an axis is invalid or repeated, or the lists differ in length.

    Examples:
        >>> pj.moveaxis(np.zeros((2, 3, 4)), 0, -1).shape
        (3, 4, 2)
    """
    sources = canonicalize_axes(source, x.ndim, "source")
    destinations = canonicalize_axes(destination, x.ndim, "destination")
    check_equal_lengths(source=sources, destination=destinations)
    return jnp.moveaxis(x, sources, destinations)
