"""Operators that broadcast arrays to a larger shape."""

from typing import Literal

import jax.numpy as jnp
from jax import Array

from .._base.types import AnyArray, Shape
from .._dispatch.arguments import Ints, parse_choice, parse_ints, parse_size
from .._dispatch.arrays import Auxiliary, Data, DataList
from .._dispatch.operator import define_operator
from .._primitives.broadcast import broadcast_op


def _broadcast_checked(x: AnyArray, shape: Shape) -> Array:
    new_rank = len(shape) - x.ndim
    if new_rank < 0 or any(size not in (1, target) for size, target in zip(x.shape, shape[new_rank:])):
        raise ValueError(f"x has shape {x.shape}, which does not broadcast to {shape}")
    return broadcast_op(shape, [jnp.expand_dims(x, range(new_rank))])


@define_operator
def expand(x: Data, shape: Ints, name: str | None = None) -> Array:
    """Broadcast `x` to `shape`.

    Args:
        x: Input array.
        shape: Sizes, aligned with the trailing axes of `x`. -1 keeps a size, and an empty list keeps the shape.
        name: Label for profiles.

    Returns:
        An array with the dtype of `x`.

    Raises:
        ValueError: If `x` does not broadcast to `shape`, or a new axis has size -1.

    Examples:
        >>> pj.expand([1, 2], [2, -1]).tolist()
        [[1, 2], [1, 2]]
    """
    sizes = parse_ints(shape, "shape") or list(x.shape)
    for dim, size in enumerate(sizes):
        axis = dim + x.ndim - len(sizes)
        if size == -1 and axis < 0:
            raise ValueError(f"shape[{dim}] is -1, which keeps a size, but that axis is new to x of shape {x.shape}")
        sizes[dim] = x.shape[axis] if size == -1 else parse_size(size, f"shape[{dim}]")
    return _broadcast_checked(x, tuple(sizes))


@define_operator
def broadcast_to(x: Data, shape: Ints, name: str | None = None) -> Array:
    """Broadcast `x` to `shape`, as `expand` does.

    Args:
        x: Input array.
        shape: Sizes, aligned with the trailing axes of `x`. -1 keeps a size.
        name: Label for profiles.

    Returns:
        An array with the dtype of `x`.

    Raises:
        ValueError: If `x` does not broadcast to `shape`, or a new axis has size -1.

    Examples:
        >>> pj.broadcast_to([[1], [2]], [2, 2]).tolist()
        [[1, 1], [2, 2]]
    """
    return expand(x, shape)


@define_operator
def expand_as(x: Data, y: Auxiliary, name: str | None = None) -> Array:
    """Broadcast `x` to the shape of `y`.

    Args:
        x: Input array.
        y: Array of any dtype. Only its shape is used.
        name: Label for profiles.

    Returns:
        An array with the dtype of `x` and the shape of `y`.

    Raises:
        ValueError: If `x` does not broadcast to that shape.

    Examples:
        >>> pj.expand_as([1, 2], np.zeros((2, 2))).tolist()
        [[1, 2], [1, 2]]
    """
    return _broadcast_checked(x, y.shape)


@define_operator
def meshgrid(*args: DataList, name: str | None = None, indexing: Literal["ij", "xy"] | None = None) -> list[Array]:
    """Return the coordinate arrays of the grid that some vectors span.

    Args:
        args: The vectors, or one list of them. A 0-d array counts as a vector of one element.
        name: Label for profiles.
        indexing: With "ij" or None, axis `k` runs along vector `k`. "xy" swaps the first two axes.

    Returns:
        One array for each vector, with its dtype. All have the shape of the grid.

    Raises:
        ValueError: If an array has more than one dimension.

    Examples:
        >>> [grid.tolist() for grid in pj.meshgrid(np.array([1, 2]), np.array([3, 4]))]
        [[[1, 1], [2, 2]], [[3, 4], [3, 4]]]
    """
    vectors: DataList = args
    dims = list(range(len(vectors)))
    if indexing is not None and parse_choice(indexing, ("ij", "xy"), "indexing") == "xy":
        dims[:2] = dims[1::-1]
    if any(vector.ndim > 1 for vector in vectors):
        raise ValueError(f"each array must have at most 1 dimension, got shapes {[v.shape for v in vectors]}")
    shape = tuple(vectors[dim].size for dim in dims)
    aligned = [jnp.expand_dims(v.reshape(v.size), [d for d in dims if d != dim]) for v, dim in zip(vectors, dims)]
    return [broadcast_op(shape, [vector]) for vector in aligned]
