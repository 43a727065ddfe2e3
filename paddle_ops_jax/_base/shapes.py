"""Shape arithmetic and shape validation."""

import jax
import jax.numpy as jnp
from jax import Array

from .dtypes import get_accumulation_dtype
from .types import AnyArray, Shape, Size


def is_static(*sizes: object) -> bool:
    """Return whether all `sizes` are Python integers: neither traced nor symbolic."""
    return all(type(size) is int for size in sizes)


def is_symbolic(size: object) -> bool:
    return jax.export.is_symbolic_dim(size)  # type: ignore[arg-type]


def replace_axis[T](shape: tuple[T, ...], axis: int, *sizes: T) -> tuple[T, ...]:
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def broadcast_named_shapes(**shapes: Shape) -> Shape:
    try:
        return jnp.broadcast_shapes(*shapes.values())
    except (ValueError, TypeError):
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ValueError(f"these shapes must broadcast together: {listed}") from None


def align_rank(value: Array, shape: Shape, parameter: str) -> Array:
    """Give `value` the rank of `shape`, to which it must broadcast, without expanding it."""
    if value.size == 0 and 0 in shape:
        return jnp.zeros(shape, value.dtype)
    excess_rank = max(value.ndim - len(shape), 0)
    sizes = (1,) * (len(shape) - value.ndim) + value.shape[excess_rank:]
    if any(size != 1 for size in value.shape[:excess_rank]) or any(a not in (1, b) for a, b in zip(sizes, shape)):
        raise ValueError(f"{parameter} has shape {value.shape}, which does not broadcast to {tuple(shape)}")
    return value.reshape(sizes)


def check_shape(array: AnyArray, shape: Shape, parameter: str) -> None:
    if array.shape != tuple(shape):
        raise ValueError(f"{parameter} must have shape {tuple(shape)}, got {array.shape}")


def check_min_rank(array: AnyArray, min_rank: int, parameter: str) -> None:
    if array.ndim < min_rank:
        raise ValueError(f"{parameter} must have at least {format_rank(min_rank)}, got shape {array.shape}")


def check_rank(array: AnyArray, rank: int, parameter: str) -> None:
    if array.ndim != rank:
        raise ValueError(f"{parameter} must have {format_rank(rank)}, got shape {array.shape}")


def format_rank(rank: Size) -> str:
    return "1 dimension" if rank == 1 else f"{rank} dimensions"


def sum_to_shape(cotangent: Array, shape: Shape) -> Array:
    """Transpose a broadcast from `shape`, which has the rank of `cotangent`."""
    axes = [axis for axis, size in enumerate(shape) if size != cotangent.shape[axis]]
    if not axes:
        return cotangent
    return cotangent.astype(get_accumulation_dtype(cotangent.dtype)).sum(axes, keepdims=True).astype(cotangent.dtype)
