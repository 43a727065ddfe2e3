"""Products of vectors and matrices."""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array

from .._convert import as_tensor, cast_operands, wrap_as
from .._define import define
from .._dtypes import int64
from .._int64 import check_no_overflow
from .._table import accept_inexact, accept_numeric, define_row, find_common_dtype
from .._tensor import Tensor
from .arithmetic import multiply_bounds


def _get_contraction_bound(bounds: Sequence[int], size: int) -> int:
    return bounds[0] * bounds[1] * size + 1


def _check_ranks(name: str, x: Array, y: Array, *valid_ranks: tuple[int, int]) -> None:
    if (x.ndim, y.ndim) not in valid_ranks:
        requirement = " or ".join(map(str, valid_ranks))
        raise ValueError(f"{name}: the ranks must be {requirement}, got shapes {list(x.shape)} and {list(y.shape)}")


@define_row(accept_numeric, _get_contraction_bound)
def matmul(x: Array, y: Array, transpose_x: bool = False, transpose_y: bool = False) -> Array:
    """Return the matrix product, with broadcast batch axes. The options transpose an operand's last two axes."""
    return jnp.matmul(x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y)


@define_row(accept_numeric, _get_contraction_bound)
def mm(input: Array, mat2: Array) -> Array:
    """Return `matmul(input, mat2)`."""
    return jnp.matmul(input, mat2)


@define_row(accept_numeric, _get_contraction_bound)
def bmm(x: Array, y: Array) -> Array:
    """Return the matrix products of two 3-D tensors."""
    _check_ranks("bmm", x, y, (3, 3))
    return jnp.matmul(x, y)


@define_row(accept_numeric, _get_contraction_bound)
def mv(x: Array, vec: Array) -> Array:
    """Return the product of a matrix and a vector."""
    _check_ranks("mv", x, vec, (2, 1))
    return jnp.matmul(x, vec)


@define_row(accept_numeric, _get_contraction_bound)
def dot(x: Array, y: Array) -> Array:
    """Return the inner product of two vectors, or of the corresponding rows of two matrices."""
    _check_ranks("dot", x, y, (1, 1), (2, 2))
    return jnp.einsum("...i,...i->...", x, y)


@define_row(accept_numeric, multiply_bounds)
def outer(x: Array, y: Array) -> Array:
    """Return the outer product of the flattened operands."""
    return jnp.outer(x, y)


@define_row(accept_numeric, _get_contraction_bound)
def cross(x: Array, y: Array, axis: int | None = None) -> Array:
    """Return the cross product along `axis`, by default the first axis of size 3."""
    if 3 not in x.shape:
        raise ValueError(f"cross: x must have an axis of size 3, got shape {list(x.shape)}")
    return jnp.linalg.cross(x, y, axis=x.shape.index(3) if axis is None else axis)


@define_row(accept_inexact)
def inverse(x: Array) -> Array:
    """Return the inverses of square matrices."""
    return jnp.linalg.inv(x)


@define
def einsum(equation: str, *operands: Tensor) -> Tensor:
    """Return the Einstein summation that `equation` describes."""
    tensors = [as_tensor("einsum", operand) for operand in operands]
    dtype = find_common_dtype("einsum", tensors, scalars_promote=False)
    arrays = cast_operands("einsum", tensors, dtype)
    array = jnp.einsum(equation, *arrays)
    if dtype is int64 and array.dtype != int64.dtype:
        array = check_no_overflow("einsum", array, lambda: jnp.einsum(equation, *map(jnp.float32, arrays)))
    result = wrap_as(array, dtype)
    if len(tensors) == 1 and result.size == tensors[0].size:
        result._set_base(tensors[0], None)  # Paddle returns a view for some equations.
    return result
