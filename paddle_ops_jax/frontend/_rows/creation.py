"""Functions that create, convert and copy tensors."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.core import Tracer

from .._convert import SCALAR_TYPES, as_tensor, cast_scalar, cast_tensor, get_bound, unwrap, wrap_as, wrap_numpy
from .._define import define
from .._dtypes import (
    FLOATING,
    INTEGER,
    DType,
    DTypeLike,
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
from .._int64 import MAX_BOUND
from .._storage import ViewStep
from .._tensor import IntLike, IntsLike, Number, Operand, Tensor, TensorLike
from .._traces import stop_gradient


def _parse_number(name: str, parameter: str, value: object) -> Number:
    """Return a Python number or a symbolic size. The value determines a shape, so it cannot be traced."""
    value = unwrap(value)
    if isinstance(value, Array):
        value = stop_gradient(value)
    if isinstance(value, Tracer):
        hint = "; for a traced start write start + paddle.arange(length)" if name == "arange" else ""
        raise TypeError(f"{name}: {parameter} determines the result's shape, so it cannot be traced{hint}")
    return value.item() if isinstance(value, Array | np.ndarray | np.generic) else value


def _parse_shape(name: str, shape: IntsLike) -> tuple[int, ...]:
    items: Any = shape if isinstance(shape, Sequence) or getattr(shape, "ndim", 0) > 0 else [shape]
    sizes = [size if type(size) is int else _parse_number(name, "shape", size) for size in items]
    if not all(jax.export.is_symbolic_dim(size) or (isinstance(size, int) and size >= 0) for size in sizes):
        raise ValueError(f"{name}: shape must hold non-negative integers, got {sizes}")
    return tuple(sizes)


def _infer_list_dtype(data: object, dtype: np.dtype) -> DType:
    """Return Paddle's dtype for numbers and nested lists whose NumPy dtype is `dtype`."""
    has_tensors = isinstance(data, list | tuple) and any(isinstance(item, Tensor) for item in data)
    if has_tensors:
        items = [item.dtype.dtype if isinstance(item, Tensor) else np.result_type(type(item)) for item in data]  # type: ignore[attr-defined]
        dtype = np.result_type(*items)
        if dtype != float64.dtype or get_storage_dtype(int64) == int64.dtype:
            return parse_dtype(dtype)
    return {"f": float32, "c": complex64}.get(dtype.kind) or (int64 if dtype == int32.dtype else parse_dtype(dtype))


@define
def to_tensor(
    data: TensorLike, dtype: DTypeLike | None = None, place: object = None, stop_gradient: bool | None = None
) -> Tensor:
    """Return a new tensor with the values of `data`.

    Args:
        data: A number, an array, a tensor, or nested lists of them. Python floats become float32 and ints int64.
        dtype: The result's dtype. With x64 off, a NumPy float64 array defaults to float32, as in JAX.
        place: Ignored.
        stop_gradient: True detaches the result. By default gradients flow to a JAX array; as in Paddle, they never
            flow to a `Tensor`.

    Returns:
        A tensor that shares no storage with `data`.

    Raises:
        TypeError: If the dtype is not one of Paddle's, or is float64 or complex128 with x64 off.
        ValueError: If a value is out of range for the array that stores it.

    >>> import paddle_ops_jax.frontend as paddle
    >>> paddle.to_tensor([1, 2])
    Tensor(shape=[2], dtype=int64, [1, 2])
    """
    result_dtype = None if dtype is None else parse_dtype(dtype)
    if isinstance(data, np.ndarray | np.generic):
        return wrap_numpy(np.asarray(data), result_dtype)
    if isinstance(data, Tensor | Array):
        source = as_tensor("to_tensor", data)
        result = cast(source, result_dtype or source.dtype)
    else:
        values = unwrap(data)
        if not any(isinstance(leaf, Tracer) or jax.export.is_symbolic_dim(leaf) for leaf in jax.tree.leaves(values)):
            array = np.array(values)
            return wrap_numpy(array, result_dtype or _infer_list_dtype(data, array.dtype))
        source = as_tensor("to_tensor", jnp.array(values))
        result = cast(source, result_dtype or _infer_list_dtype(data, source.array.dtype))
    return result._detach() if stop_gradient or not isinstance(data, Array) else result


@define
def cast(x: Tensor, dtype: DTypeLike) -> Tensor:
    """Return a copy of `x` converted to `dtype`."""
    x, dtype = as_tensor("cast", x), parse_dtype(dtype)
    array = cast_tensor(x, dtype)
    return wrap_as(array, dtype, get_bound(x) if dtype is int64 else MAX_BOUND)


@define
def clone(x: Tensor) -> Tensor:
    """Return a copy of `x` that shares no storage with it. Gradients flow through."""
    return cast(x, as_tensor("clone", x).dtype)


@define
def detach(x: Tensor) -> Tensor:
    """Return a view of `x` through which no gradient flows."""
    result = clone(x)
    result._set_base(x, ViewStep(lambda array: array))
    x._get_storage().has_shared_shape = True
    return result._detach()


def assign(x: TensorLike, output: Tensor | None = None) -> Tensor:
    """Return a copy of `x`, or write it into `output`."""
    result = (
        clone(as_tensor("assign", x))
        if isinstance(x, Tensor | Array)
        else to_tensor(np.array([x] if np.isscalar(x) else unwrap(x)))
    )
    return result if output is None else output._update(result)


def is_tensor(x: object) -> bool:
    """Return whether `x` is a `Tensor`."""
    return isinstance(x, Tensor)


@define
def full(shape: IntsLike, fill_value: Operand, dtype: DTypeLike | None = None) -> Tensor:
    """Return a tensor filled with `fill_value`, which gets no gradient. The default dtype is float32, even for ints."""
    default_dtype = {bool: bool_, complex: complex128}.get(type(fill_value), float32)
    dtype = default_dtype if dtype is None else parse_dtype(dtype)
    if isinstance(fill_value, SCALAR_TYPES):
        value = source = cast_scalar("full", fill_value, dtype)
    else:
        source = to_tensor(fill_value)
        if source.size != 1:
            raise ValueError(f"full: fill_value must have one element, got shape {source.shape}")
        value = stop_gradient(cast_tensor(source, dtype)).reshape(())
    with np.errstate(over="ignore"):  # As in Paddle, -1e9 becomes -inf in float16.
        array = jnp.full(_parse_shape("full", shape), value, get_storage_dtype(dtype))
    return wrap_as(array, dtype, get_bound(source) if dtype is int64 else MAX_BOUND)


@define
def zeros(shape: IntsLike, dtype: DTypeLike | None = None) -> Tensor:
    """Return a tensor of zeros."""
    return full(shape, 0, dtype)


@define
def ones(shape: IntsLike, dtype: DTypeLike | None = None) -> Tensor:
    """Return a tensor of ones."""
    return full(shape, 1, dtype)


@define
def full_like(x: Tensor, fill_value: Operand, dtype: DTypeLike | None = None) -> Tensor:
    """Return `full` with the shape of `x` and, by default, its dtype."""
    x = as_tensor("full_like", x)
    return full(x.shape, fill_value, x.dtype if dtype is None else dtype)


@define
def zeros_like(x: Tensor, dtype: DTypeLike | None = None) -> Tensor:
    """Return zeros with the shape of `x` and, by default, its dtype."""
    return full_like(x, 0, dtype)


@define
def ones_like(x: Tensor, dtype: DTypeLike | None = None) -> Tensor:
    """Return ones with the shape of `x` and, by default, its dtype."""
    return full_like(x, 1, dtype)


@define
def arange(start: Operand = 0, end: Operand | None = None, step: Operand = 1, dtype: DTypeLike | None = None) -> Tensor:
    """Return the values from `start` up to `end`, which is excluded. The default dtype is int64 or float32."""
    start, end = (0, start) if end is None else (start, end)
    numbers = [_parse_number("arange", *item) for item in (("start", start), ("end", end), ("step", step))]
    default_dtype = float32 if any(isinstance(number, float) for number in numbers) else int64
    dtype = default_dtype if dtype is None else parse_dtype(dtype)
    storage_dtype = get_storage_dtype(dtype)
    if any(map(jax.export.is_symbolic_dim, numbers)):
        return wrap_as(jnp.arange(*numbers).astype(storage_dtype), dtype)
    first, limit, increment = (cast_scalar("arange", number, dtype) for number in numbers)
    if increment == 0:
        raise ValueError(f"arange: step must not be 0 in {dtype.dtype}, got {numbers[2]}")
    if dtype.category == INTEGER:
        length = len(range(first, limit, increment))
        compute_dtype = storage_dtype
    else:
        compute_dtype = (float64 if dtype is float64 else float32).dtype
        first, limit, increment = map(compute_dtype.type, (first, limit, increment))  # Paddle's length rounds so.
        length = max(0, math.ceil((limit - first) / increment))
    array = jnp.arange(length, dtype=compute_dtype)
    if (first, increment) != (0, 1):
        array = first + increment * array
    return wrap_as(array.astype(storage_dtype), dtype, max(abs(first), abs(limit)))


@define
def linspace(start: Operand, stop: Operand, num: IntLike, dtype: DTypeLike | None = None) -> Tensor:
    """Return `num` evenly spaced values from `start` to `stop`, both included."""
    dtype = float32 if dtype is None else parse_dtype(dtype)
    count = int(_parse_number("linspace", "num", num))
    if count < 0:
        raise ValueError(f"linspace: num must not be negative, got {count}")
    with jax.ensure_compile_time_eval():
        first, last = (full([], endpoint, dtype).array for endpoint in (start, stop))
    is_traced = isinstance(first, Tracer) or isinstance(last, Tracer)
    if is_traced and dtype.category != FLOATING:
        raise TypeError(f"linspace: traced endpoints need a floating-point dtype, got {dtype.dtype}")
    # Paddle computes in float64, from the nearer endpoint.
    xp: Any = jnp if is_traced else np
    first, last = (xp.asarray(endpoint, float) for endpoint in (first, last))
    indices, increment = xp.arange(count), (last - first) / max(count - 1, 1)
    values = xp.where(indices < max(count // 2, 1), first + increment * indices, last - increment * indices[::-1])
    return to_tensor(values, dtype)


@define
def eye(num_rows: IntLike, num_columns: IntLike | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Return a matrix with ones on the diagonal and zeros elsewhere."""
    dtype = float32 if dtype is None else parse_dtype(dtype)
    row_count, column_count = _parse_shape("eye", [num_rows, num_rows if num_columns is None else num_columns])
    return wrap_as(jnp.eye(row_count, column_count, dtype=get_storage_dtype(dtype)), dtype, 1)


def shape(input: Tensor) -> Tensor:
    """Return the shape as an int64 tensor. It is concrete under `jit`, so its elements can be used as sizes."""
    return to_tensor(list(as_tensor("shape", input).shape), int64)


def numel(x: Tensor) -> Tensor:
    """Return the number of elements as a 0-d int64 tensor, which is concrete under `jit`."""
    return to_tensor(math.prod(as_tensor("numel", x).shape), int64)
