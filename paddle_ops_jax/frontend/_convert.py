"""Conversion between `Tensor` and the values that JAX and the operators take."""

from collections.abc import Sequence
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ._dtypes import (
    BOOL,
    COMPLEX,
    DTYPES,
    FLOATING,
    INTEGER,
    DType,
    bool_,
    complex64,
    complex128,
    float32,
    float64,
    get_storage_dtype,
    int32,
    int64,
    parse_dtype,
)
from ._int64 import MAX_BOUND, cast_float_to_int64, check_integer_fits, limit_bound
from ._tensor import Operand, Scalar, Tensor, wrap_array

SCALAR_TYPES = (int, float, complex, np.generic)
SEQUENCE_TYPES = (list, tuple)  # `list | tuple` would be rebuilt by each `isinstance` on the eager path.
_STATIC_TYPES = frozenset({int, float, bool, str, type(None), type(...)})


def unwrap(value: object) -> Any:  # noqa: ANN401 (any argument of any function)
    """Return `value` with every `Tensor` in it replaced by its array. Lists are copied."""
    if type(value) is Tensor:
        return value.array
    if type(value) in _STATIC_TYPES:
        return value
    if type(value) is slice:
        if type(value.start) is Tensor or type(value.stop) is Tensor or type(value.step) is Tensor:
            return slice(*unwrap([value.start, value.stop, value.step]))
        return value
    if isinstance(value, SEQUENCE_TYPES):
        items = [item if type(item) in _STATIC_TYPES else unwrap(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value.dtype.name if isinstance(value, DType) else value


def unwrap_keywords(kwargs: dict[str, object]) -> dict[str, object]:
    return {keyword: value if type(value) in _STATIC_TYPES else unwrap(value) for keyword, value in kwargs.items()}


def wrap_as(array: Array, dtype: DType, bound: object = MAX_BOUND) -> Tensor:
    """Wrap `array`, which holds either `dtype` or the dtype that it reports."""
    return wrap_array(array, limit_bound(bound) if dtype is int64 and array.dtype == int32.dtype else None)


def wrap_numpy(array: np.ndarray, dtype: DType | None = None) -> Tensor:
    """Return a tensor with a copy of `array`, cast to `dtype`."""
    overflow_mode: Literal["raise", "ignore"] = "raise" if dtype is None else "ignore"  # Paddle's cast gives inf.
    if dtype is None:
        dtype = parse_dtype(array.dtype.newbyteorder("="))
        if dtype.requires_x64 and dtype is not int64 and get_storage_dtype(int64) != int64.dtype:
            dtype = {float64: float32, complex128: complex64}[dtype]  # As for a NumPy argument of `jit`.
    storage_dtype, bound = get_storage_dtype(dtype), 0
    if dtype is int64 and storage_dtype != dtype.dtype and array.size:
        for extreme in (array.min(), array.max()):
            check_integer_fits("to_tensor", np.real(extreme).item())
            bound = max(bound, abs(int(extreme)))
    try:
        with np.errstate(over=overflow_mode, invalid="raise"):
            copy = array.astype(storage_dtype)
    except FloatingPointError:
        raise ValueError(f"to_tensor: a {array.dtype} value is out of range for {storage_dtype}") from None
    return wrap_as(jnp.asarray(copy), dtype, bound)


def as_tensor(name: str, value: object) -> Tensor:
    """Return `value`, a tensor or an array, as a tensor."""
    if type(value) is Tensor:
        return value
    if isinstance(value, Array):
        parse_dtype(value.dtype)
        return wrap_array(value)
    if isinstance(value, np.ndarray):
        return wrap_numpy(value)
    raise TypeError(f"{name}: expected a Tensor, got {type(value).__name__}; convert it with to_tensor")


def get_bound(operand: Operand) -> int:
    """Return an upper bound of the absolute values of an integer or bool operand."""
    if not isinstance(operand, Tensor):
        return abs(int(operand))  # type: ignore[arg-type]
    if operand._bound is not None:
        return operand._bound
    dtype = operand.dtype
    if dtype.category == INTEGER:
        return min(2 ** (8 * dtype.dtype.itemsize), MAX_BOUND)
    return 1 if dtype is bool_ else MAX_BOUND


def cast_tensor(tensor: Tensor, dtype: DType) -> Array:
    """Return the storage of `tensor.astype(dtype)`."""
    array, storage_dtype = tensor.array, get_storage_dtype(dtype)
    if array.dtype == storage_dtype:
        return array
    if storage_dtype != dtype.dtype and DTYPES[array.dtype].category >= FLOATING:
        return cast_float_to_int64(array)
    return _cast_array(array, DTYPES[storage_dtype])


@jax.jit(static_argnums=1, inline=True)
def _cast_array(array: Array, dtype: DType) -> Array:
    source_category = DTYPES[array.dtype].category
    if source_category == COMPLEX and BOOL < dtype.category < COMPLEX:
        array = array.real
    if source_category >= FLOATING and dtype.category == INTEGER and dtype.dtype.itemsize < 4:
        array = array.astype(jnp.int32)  # Paddle wraps -1.0 to uint8 255, where XLA would saturate.
    return array.astype(dtype.dtype)


def cast_scalar(name: str, scalar: Scalar, dtype: DType) -> Any:  # noqa: ANN401 (its type depends on `dtype`)
    """Return `scalar` as a Python number of the category of `dtype`, and raise if it is out of range."""
    value: Any = scalar.item() if isinstance(scalar, np.generic) else scalar
    if dtype.category != INTEGER:
        return (bool, int, float, complex)[dtype.category](value)
    storage_dtype = get_storage_dtype(dtype)
    minimum, maximum = _INTEGER_LIMITS[storage_dtype]
    if not minimum <= value <= maximum:
        if storage_dtype != dtype.dtype and abs(value) < 2**63:
            check_integer_fits(name, value)
        raise ValueError(f"{name}: {value} is out of range for {dtype.dtype}")
    return int(value)


_INTEGER_LIMITS = {dtype: (np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in DTYPES if dtype.kind in "iu"}


def cast_operands(name: str, operands: Sequence[Any], dtype: DType) -> list[Any]:
    """Return tensors as arrays of `dtype`, and scalars as Python numbers, which JAX does not promote."""
    return [
        cast_tensor(operand, dtype) if type(operand) is Tensor else cast_scalar(name, operand, dtype)
        for operand in operands
    ]
