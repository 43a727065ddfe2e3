"""Paddle's dtypes, their storage in JAX, and Paddle's type promotion."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

BOOL, INTEGER, FLOATING, COMPLEX = range(4)
X64_HINT = 'call jax.config.update("jax_enable_x64", True)'


class DType:
    """The type of `paddle.float32` and the other dtype constants. As in Paddle, it does not equal its name."""

    def __init__(self, name: str, category: int) -> None:
        self.dtype: np.dtype = jnp.dtype(name)  # NumPy and JAX accept any object with this attribute as a dtype.
        self.name = name.upper()
        self.category = category
        self.requires_x64 = name in ("int64", "float64", "complex128")

    def __repr__(self) -> str:
        return f"paddle.{self.dtype.name}"

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return parse_dtype, (self.dtype.name,)


type DTypeLike = DType | str | np.dtype | type

bool_ = DType("bool", BOOL)
uint8, int8, int16, int32, int64 = (DType(name, INTEGER) for name in ("uint8", "int8", "int16", "int32", "int64"))
float16, bfloat16, float32, float64 = (DType(name, FLOATING) for name in ("float16", "bfloat16", "float32", "float64"))
complex64, complex128 = DType("complex64", COMPLEX), DType("complex128", COMPLEX)

DTYPES = {
    dtype.dtype: dtype
    for dtype in (bool_, uint8, int8, int16, int32, int64, float16, bfloat16, float32, float64, complex64, complex128)
}
SCALAR_DTYPES: dict[type, DType] = {bool: bool_, int: int64, float: float32, np.float64: float32, complex: complex64}


def parse_dtype(dtype: DTypeLike) -> DType:
    """Return the `DType` for a name, a Python type, or a NumPy or JAX dtype."""
    if isinstance(dtype, DType):
        return dtype
    try:
        return DTYPES[jnp.dtype(dtype)]
    except (KeyError, TypeError):
        names = ", ".join(supported.name for supported in DTYPES)
        raise TypeError(f"dtype must be one of {names}; got {dtype!r}") from None


def get_storage_dtype(dtype: DType) -> np.dtype:
    """Return the dtype of the array that holds a tensor of `dtype`. With x64 off, int64 is stored as int32."""
    if not dtype.requires_x64 or jax.enable_x64.value:
        return dtype.dtype
    if dtype is int64:
        return int32.dtype
    narrow_dtype = "float32" if dtype is float64 else "complex64"
    raise TypeError(f"{dtype.dtype} is unavailable with x64 off; {X64_HINT}, or use {narrow_dtype}")


@functools.cache
def promote_dtypes(first: DType, second: DType, first_is_0d: bool = False, second_is_0d: bool = False) -> DType:
    """Return the common dtype of two tensors, or raise where Paddle does."""
    if first is second:
        return first
    if COMPLEX not in (first.category, second.category):
        if first_is_0d != second_is_0d:
            scalar_dtype, array_dtype = (first, second) if first_is_0d else (second, first)
            return scalar_dtype if scalar_dtype.category > array_dtype.category else array_dtype
        # With x64 off JAX converts the int64 arguments of `jit` to int32, so these two must be compatible.
        if not (first_is_0d or first.category == second.category == FLOATING or {first, second} == {int32, int64}):
            raise TypeError(
                f"Paddle does not promote between {first.dtype} and {second.dtype}; convert one operand with astype"
            )
    with jax.numpy_dtype_promotion("standard"):
        return DTYPES[jnp.promote_types(first.dtype, second.dtype)]


def promote_with_scalar(dtype: DType, scalar: complex | np.generic) -> DType:
    """Return the common dtype of a tensor and a Python or NumPy scalar."""
    scalar_dtype = SCALAR_DTYPES.get(type(scalar))
    if scalar_dtype is not None:
        return dtype if scalar_dtype.category <= dtype.category else promote_dtypes(dtype, scalar_dtype, True, True)
    assert isinstance(scalar, np.generic)
    if SCALAR_DTYPES[type(scalar.item())].category > dtype.category:
        raise TypeError(
            f"Paddle would truncate the NumPy scalar {scalar!r} to {dtype.dtype}; "
            "pass a Python number, or convert the tensor with astype"
        )
    return dtype


class FloatInfo(NamedTuple):
    min: float
    max: float
    eps: float
    resolution: float
    smallest_normal: float
    tiny: float
    bits: int
    dtype: str


class IntegerInfo(NamedTuple):
    min: int
    max: int
    bits: int
    dtype: str


def finfo(dtype: DTypeLike) -> FloatInfo:
    """Return the limits of a floating-point dtype, as Python numbers."""
    info = jnp.finfo(parse_dtype(dtype).dtype)
    minimum, maximum, epsilon, tiny = map(float, (info.min, info.max, info.eps, info.tiny))
    return FloatInfo(minimum, maximum, epsilon, 10.0**-info.precision, tiny, tiny, info.bits, info.dtype.name)


def iinfo(dtype: DTypeLike) -> IntegerInfo:
    """Return the limits of an integer dtype."""
    info = np.iinfo(parse_dtype(dtype).dtype)
    return IntegerInfo(info.min, info.max, info.bits, info.dtype.name)


def get_default_dtype() -> str:
    """Return "float32", whether x64 is on or off."""
    return "float32"
