"""Operators on the triangles and diagonals of matrices."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .._base.dtypes import cast_scalar, get_index_dtype
from .._base.shapes import check_min_rank
from .._base.types import AnyArray
from .._dispatch.arguments import Int, parse_index, parse_int
from .._dispatch.arrays import Data, Value
from .._dispatch.operator import define_operator
from .._plans.indices import saturate_cast_index
from .broadcasting import expand
from .slice_updates import diagonal_scatter
from .slices import diagonal


def _number_diagonals(x: AnyArray, offset: Int) -> tuple[Array, AnyArray]:
    """Return the diagonal number of each matrix element, and `offset` in the same dtype."""
    check_min_rank(x, 2, "x")
    size = x.shape[-1] + x.shape[-2]
    rows, columns = (lax.broadcasted_iota(get_index_dtype(size), x.shape[-2:], dim) for dim in (0, 1))
    return columns - rows, saturate_cast_index(parse_index(offset, "diagonal"), size)


@define_operator
def tril(x: Data, diagonal: Int = 0, name: str | None = None) -> Array:
    """Keep the lower triangle of each matrix, and set the other elements to 0.

    Args:
        x: Array whose last two axes form the matrices.
        diagonal: Highest diagonal to keep. 0 is the main one, and a positive one lies above it. It may be traced.
        name: Label for profiles.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `x` has fewer than 2 dimensions.

    Examples:
        >>> pj.tril([[1, 2], [3, 4]]).tolist()
        [[1, 0], [3, 4]]
    """
    diagonals, limit = _number_diagonals(x, diagonal)
    return jnp.where(diagonals <= limit, x, np.zeros((), x.dtype))


@define_operator
def triu(x: Data, diagonal: Int = 0, name: str | None = None) -> Array:
    """Keep the upper triangle of each matrix, and set the other elements to 0.

    Args:
        x: Array whose last two axes form the matrices.
        diagonal: Lowest diagonal to keep. 0 is the main one, and a positive one lies above it. It may be traced.
        name: Label for profiles.

    Returns:
        An array with the shape and dtype of `x`.

    Raises:
        ValueError: If `x` has fewer than 2 dimensions.

    Examples:
        >>> pj.triu([[1, 2], [3, 4]], 1).tolist()
        [[0, 2], [0, 0]]
    """
    diagonals, limit = _number_diagonals(x, diagonal)
    return jnp.where(diagonals >= limit, x, np.zeros((), x.dtype))


@define_operator
def diag(x: Data, offset: Int = 0, padding_value: Value = 0, name: str | None = None) -> Array:
    """Build a square matrix with a vector on a diagonal, or select a diagonal of a matrix.

    Args:
        x: Vector or matrix. A 0-d array counts as a vector of one element.
        offset: The diagonal. 0 is the main one, and a positive one lies above it.
        padding_value: Value of the other elements, if `x` is a vector.
        name: Label for profiles.

    Returns:
        A matrix for a vector, and a vector for a matrix, with the dtype of `x`.

    Raises:
        ValueError: If `x` has more than 2 dimensions.

    Examples:
        >>> pj.diag([1, 2], padding_value=9).tolist()
        [[1, 9], [9, 2]]
    """
    if x.ndim > 2:
        raise ValueError(f"x must have at most 2 dimensions, got shape {x.shape}; for a batch, use diagonal")
    if x.ndim == 2:
        return diagonal(x, offset)
    size = x.size + abs(parse_int(offset, "offset"))
    padding = expand(cast_scalar(padding_value, x.dtype, "padding_value"), [size, size])
    return diagonal_scatter(padding, x.reshape(x.size), offset)
