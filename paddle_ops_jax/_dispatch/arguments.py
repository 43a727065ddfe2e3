"""Parsing of static arguments: axes, sizes, bounds and options."""

import operator
from collections.abc import Collection, Sequence, Sized

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.core import Tracer

from .._base.dtypes import check_indexable, check_integer_dtype, get_result_index_dtype, requires_int64_indices
from .._base.shapes import is_static, is_symbolic
from .._base.types import Shape, Size

type Int = int | np.integer | np.ndarray | Array
type Ints = Sequence[Int] | Int

MAX_SECTION_COUNT = 65_536
MAX_LIST_LENGTH = 2 * MAX_SECTION_COUNT


def abbreviate(value: object) -> str:
    return repr(value)[:60]


def _suggest_integer(value: object, parameter: str) -> str:
    if isinstance(value, float):
        return "; use // to divide"
    if isinstance(value, list | tuple):
        return "; write one flat list"
    return "; for the end of an axis, write 2**63 - 1" if value is None and parameter == "ends" else ""


def parse_index(value: object, parameter: str) -> int | Array:
    """Parse one integer, which may be traced."""
    if type(value) is int or is_symbolic(value):
        return value  # type: ignore[return-value]
    if isinstance(value, list | tuple) and len(value) == 1:
        return parse_index(value[0], parameter)
    if isinstance(value, np.ndarray | Array):
        if value.size != 1:
            raise TypeError(f"{parameter} must be one integer, got an array of shape {value.shape}")
        if isinstance(value, Tracer):
            check_integer_dtype(value, parameter)
            return value.reshape(())
        value = value.item()
    try:
        return int(operator.index(value))  # type: ignore[arg-type]
    except TypeError:
        hint = _suggest_integer(value, parameter)
        raise TypeError(f"{parameter} must be an integer, got {abbreviate(value)}{hint}") from None


def is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple | range) or np.ndim(value) != 0  # type: ignore[arg-type]


def parse_indices(values: object, parameter: str) -> list[int | Array]:
    """Parse a list of integers, which may be traced. One integer stands for a list of one."""
    items: Collection[object] = values if is_sequence(values) else [values]  # type: ignore[assignment]
    if len(items) > MAX_LIST_LENGTH:
        raise ValueError(f"{parameter} has {len(items)} entries; the limit is {MAX_LIST_LENGTH}")
    return [parse_index(item, parameter) for item in items]


def _require_static(value: int | Array, parameter: str) -> int:
    if isinstance(value, Array):
        raise TypeError(
            f"{parameter} determines the result's shape, so it cannot be traced; "
            "pass a Python int, or list the parameter in jit's static_argnames"
        )
    return value


def parse_int(value: object, parameter: str) -> int:
    return _require_static(parse_index(value, parameter), parameter)


def parse_ints(values: object, parameter: str) -> list[int]:
    return [_require_static(value, parameter) for value in parse_indices(values, parameter)]


def parse_size(value: object, parameter: str, minimum: int = 0) -> Size:
    size = parse_int(value, parameter)
    if is_static(size) and size < minimum:
        raise ValueError(f"{parameter} must be at least {minimum}, got {size}")
    return size


def parse_shape(values: object, parameter: str) -> Shape:
    return tuple(parse_size(value, parameter) for value in parse_indices(values, parameter))


def parse_capacity(value: object, parameter: str) -> Size:
    """Parse the static length of a result whose length depends on data."""
    capacity = parse_size(value, parameter)
    check_indexable(capacity, parameter)
    return capacity


def make_missing_capacity_error(traced_parameter: str, remedy: str) -> TypeError:
    return TypeError(f"{traced_parameter} is traced, so the result's shape is unknown; {remedy}")


def canonicalize_axis(axis: object, ndim: int, parameter: str = "axis") -> int:
    number = parse_int(axis, parameter)
    if not -ndim <= number < ndim:
        requirement = f"it must be from {-ndim} to {ndim - 1}" if ndim else "a 0-d array has no axis"
        raise ValueError(f"{parameter} is {number}, but {requirement}")
    return number % ndim


def canonicalize_axes(axes: object, ndim: int, parameter: str = "axes") -> list[int]:
    numbers = parse_ints(axes, parameter)
    canonical = [canonicalize_axis(axis, ndim, f"an entry of {parameter}") for axis in numbers]
    if len(set(canonical)) < len(canonical):
        raise ValueError(f"{parameter} must not repeat an axis, got {numbers}")
    return canonical


def check_equal_lengths(**lists: Sized) -> None:
    if len({len(values) for values in lists.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(values)}" for name, values in lists.items())
        raise ValueError(f"list lengths must be equal, but {lengths}")


def parse_bool(value: object, parameter: str) -> bool:
    if isinstance(value, Tracer) or is_sequence(value) or value not in (True, False):
        raise TypeError(f"{parameter} must be True or False, and not traced; got {abbreviate(value)}")
    return bool(value)


def parse_choice[T: str](value: object, choices: Collection[T], parameter: str) -> T:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{parameter} must be one of {', '.join(map(repr, choices))}, got {abbreviate(value)}")
    return value  # type: ignore[return-value]


def parse_dtype(value: object) -> np.dtype:
    try:
        dtype = np.dtype(value)  # type: ignore[call-overload]
    except TypeError:
        dtype = None
    if value is None or dtype is None or not (jnp.issubdtype(dtype, jnp.number) or dtype == bool):
        raise TypeError(f"dtype must be a numeric or bool dtype, or its name; got {abbreviate(value)}")
    return dtype


def parse_index_dtype(value: object, size: Size) -> np.dtype:
    """Parse the dtype of indices into an axis of this size."""
    dtype = parse_dtype(value)
    if dtype not in (np.int32, np.int64):
        raise ValueError(f"dtype must be int32 or int64, got {dtype}")
    if dtype == np.int32 and requires_int64_indices(size):
        raise ValueError(f"int32 cannot hold the indices of {size} elements; request int64")
    return dtype if dtype == np.int32 else get_result_index_dtype(size)
