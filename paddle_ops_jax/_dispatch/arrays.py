"""Conversion of array arguments without loss of a value. An operator's annotations select the conversion."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from .._base.dtypes import check_integer_fits
from .._base.types import AnyArray, Scalar
from .arguments import abbreviate

# A caller may pass anything that NumPy converts, hence `Any`. A body is still type-checked against the other members.
type Data = AnyArray | Any
"""An operand. The first one determines the result's dtype."""
type Value = AnyArray | Scalar | Any
"""An operand that may be a Python scalar, which stays weakly typed."""
type Index = AnyArray | Any
"""An array of indices, IDs or counts."""
type Mask = AnyArray | Any
type Auxiliary = AnyArray | Any
"""An array that is only compared or measured. It keeps its dtype, and its elements do not reach the result."""
type DataList = Sequence[Data]
type IndexList = Sequence[Index]

_FLOAT32_EXACT_LIMIT = 2**24


def _describe_non_array(value: object) -> str:
    hint = ""
    if isinstance(value, list) and any(isinstance(item, slice) for item in value):
        hint = "; a key for several axes is a tuple, not a list"
    elif hasattr(value, "todense"):
        hint = "; for sparse arrays there is pj.sparse.slice"
    return f"{type(value).__name__} {abbreviate(value)}{hint}"


def _convert_to_array(value: object, parameter: str) -> AnyArray:
    """Return a JAX array as it is, and anything else as a NumPy array, which stays concrete under `jit`."""
    if isinstance(value, Array):
        return value
    if hasattr(value, "__jax_array__"):  # JAX's protocol for array wrappers.
        return jnp.asarray(value)
    try:
        array = np.asarray(value)
    except jax.errors.TracerArrayConversionError:
        return jnp.stack([convert_data(item, parameter) for item in value])  # type: ignore[attr-defined]
    except ValueError as error:
        raise ValueError(f"{parameter} must be rectangular, but its rows differ in length") from error
    if array.dtype.kind not in "biufc" and not jnp.issubdtype(array.dtype, jnp.floating):
        raise TypeError(f"{parameter} must be an array of numbers that fit 64 bits, got {_describe_non_array(value)}")
    if np.ma.is_masked(value):
        raise TypeError(f"{parameter} is a NumPy masked array; give its masked elements a value with .filled()")
    return array


def _narrow_array(array: AnyArray, parameter: str, error_type: type[Exception], may_round: bool = False) -> AnyArray:
    """Cast to the dtype that JAX would use. An integer that does not fit raises, unless `may_round` allows a float."""
    if isinstance(array, Array):
        return array
    dtype = jax.dtypes.canonicalize_dtype(array.dtype.newbyteorder("="))
    narrowed = array.astype(dtype, copy=False)
    if dtype.kind in "iu" and dtype.itemsize < array.itemsize and (is_lost := narrowed != array).any():
        if may_round:
            return array.astype(np.float32)
        raise error_type(f"{parameter} holds {array[is_lost][0]}, which does not fit 32 bits; turn on jax_enable_x64")
    return narrowed


def convert_data(value: object, parameter: str, result_dtype: np.dtype | None = None) -> AnyArray:
    """`result_dtype` is the dtype to which the operator will cast `value`, if that is known."""
    array = _convert_to_array(value, parameter)
    if result_dtype is None:
        return _narrow_array(array, parameter, ValueError)
    is_literal = isinstance(value, int | list | tuple | range) and isinstance(array, np.ndarray)
    if is_literal and array.dtype.kind in "iu" and array.size:
        for extreme in (array.min(), array.max()):
            check_integer_fits(int(extreme), result_dtype, parameter)
        if jnp.issubdtype(result_dtype, jnp.integer):
            return array.astype(result_dtype)
    return _narrow_array(array, parameter, ValueError, may_round=jnp.issubdtype(result_dtype, jnp.inexact))


def convert_value(value: object, parameter: str, result_dtype: np.dtype | None = None) -> AnyArray | Scalar:
    is_integer_result = result_dtype is not None and result_dtype.kind in "iu"
    if type(value) is float and is_integer_result and _FLOAT32_EXACT_LIMIT < abs(value) < 2**31:
        return int(value)  # As a weakly typed float32 it would be rounded.
    if type(value) is int and abs(value) < 2**31:
        if result_dtype is not None and not 0 <= value <= 1:
            check_integer_fits(value, result_dtype, parameter)
        return value
    if type(value) is int and result_dtype is not None and jnp.issubdtype(result_dtype, jnp.inexact):
        check_integer_fits(value, result_dtype, parameter)
        return float(convert_data(value, parameter, result_dtype))  # As an array it would promote bfloat16.
    if type(value) is float or type(value) is complex or type(value) is bool:
        return value
    return convert_data(value, parameter, result_dtype)


def convert_index(value: object, parameter: str, result_dtype: np.dtype | None = None) -> AnyArray:
    index = _narrow_array(_convert_to_array(value, parameter), parameter, IndexError)
    # NumPy infers float64 for an empty list.
    return index.astype(np.int32) if index.size == 0 and index.dtype.kind == "f" else index


def convert_mask(value: object, parameter: str, result_dtype: np.dtype | None = None) -> AnyArray:
    return convert_data(value, parameter)


def _convert_list(
    convert: Callable[[object, str], AnyArray], values: object, parameter: str, result_dtype: np.dtype | None = None
) -> list[AnyArray]:
    if not isinstance(values, list | tuple):
        raise TypeError(f"{parameter} must be a list or tuple of arrays, got {type(values).__name__}")
    return [value if isinstance(value, Array) else convert(value, parameter) for value in values]


def find_narrowed_dtype(value: object, converted: AnyArray) -> np.dtype | None:
    """Return the 64-bit dtype that Paddle would give `value`, if its conversion has 32 bits because x64 is off."""
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype if value.itemsize > converted.itemsize else None
    is_narrowed_literal = isinstance(converted, np.ndarray) and converted.dtype == np.int32
    return np.asarray(value).dtype if is_narrowed_literal and np.asarray(value).itemsize == 8 else None


type Converter = Callable[[object, str, np.dtype | None], object]

CONVERTERS: dict[object, Converter] = {
    Data: convert_data,
    Value: convert_value,
    Index: convert_index,
    Mask: convert_mask,
    Auxiliary: convert_mask,
    DataList: functools.partial(_convert_list, convert_data),
    IndexList: functools.partial(_convert_list, convert_index),
}
