"""How a row of the table, a function of JAX arrays, becomes a function of tensors with Paddle's dtypes.

The leading parameters of a row that are annotated `Array` are its operands. They are promoted to one dtype, which
the row's `DTypeRule` may change or reject, and which a `dtype` parameter overrides.
"""

import functools
import inspect
import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from .._dispatch.cache import UncacheableError, make_cache_key
from ._convert import SCALAR_TYPES, as_tensor, cast_operands, get_bound, unwrap, wrap_as
from ._define import Function, Keywords, define_function
from ._dtypes import (
    BOOL,
    COMPLEX,
    DTYPES,
    FLOATING,
    INTEGER,
    DType,
    float32,
    int32,
    int64,
    parse_dtype,
    promote_dtypes,
    promote_with_scalar,
)
from ._int64 import MAX_BOUND, check_no_overflow
from ._tensor import Tensor, wrap_array

type DTypeRule = Callable[[DType], DType | None]
"""From the operands' common dtype to the dtype of the computation, or to None if Paddle has no such function."""

type BoundRule = Callable[[Sequence[int], int], int]
"""From the operands' bounds and the first operand's size to the result's bound. Above `MAX_BOUND`, it is checked."""


class Row(NamedTuple):
    function: Function
    dtype_rule: DTypeRule
    bound_rule: BoundRule
    is_compiled: bool
    """Whether it runs as one cached program. A row that inspects Python numbers or raises on values does not."""


ROWS: dict[str, Row] = {}
"""The table, by dotted path under `paddle`. Python's operators are built from its rows too."""


def accept_any(dtype: DType) -> DType | None:
    return dtype


def accept_numeric(dtype: DType) -> DType | None:
    return None if dtype.category == BOOL else dtype


def accept_real(dtype: DType) -> DType | None:
    return dtype if BOOL < dtype.category < COMPLEX else None


def accept_integral(dtype: DType) -> DType | None:
    return dtype if dtype.category <= INTEGER else None


def accept_floating(dtype: DType) -> DType | None:
    return dtype if dtype.category == FLOATING else None


def accept_inexact(dtype: DType) -> DType | None:
    return dtype if dtype.category >= FLOATING else None


def convert_to_inexact(dtype: DType) -> DType | None:
    return float32 if dtype.category == INTEGER else accept_inexact(dtype)


def keep_bound(bounds: Sequence[int], size: int) -> int:
    return max(bounds)


def drop_bound(bounds: Sequence[int], size: int) -> int:
    return MAX_BOUND


def require_check(bounds: Sequence[int], size: int) -> int:
    return MAX_BOUND + 1


def find_common_dtype(name: str, operands: Sequence[Any], scalars_promote: bool) -> DType:
    """Return Paddle's common dtype of tensors and scalars.

    A scalar changes the dtype only in a Python operator: `x < 1.5` compares floats, `less_than(x, 1.5)` truncates.
    """
    tensors = [operand for operand in operands if type(operand) is Tensor]
    if not tensors:
        raise TypeError(f"{name}: expected a Tensor, got {type(operands[0]).__name__}; convert it with to_tensor")
    first = tensors[0]
    dtype = first.dtype
    try:
        for operand in operands:
            if type(operand) is not Tensor:
                promoted_dtype = promote_with_scalar(dtype, operand)
                if promoted_dtype is not dtype and not scalars_promote:
                    raise TypeError(f"Paddle would convert {operand!r} to {dtype.dtype}; use astype on the tensor")
                dtype = promoted_dtype
            elif operand is not first and operand.dtype is not dtype:
                dtype = promote_dtypes(dtype, operand.dtype, first.ndim == 0, operand.ndim == 0)
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None
    return dtype


def make_tensor_function(name: str, row: Row, scalars_promote: bool = False) -> Function:
    """Return the function of `row` as a function of tensors."""
    function, dtype_rule, bound_rule, is_compiled = row
    signature = inspect.signature(function)
    parameters = list(signature.parameters.values())
    operand_count = len(list(itertools.takewhile(lambda parameter: parameter.annotation is Array, parameters)))
    dtype_index = list(signature.parameters).index("dtype") if "dtype" in signature.parameters else None

    unchanged_dtypes = {key for key, dtype in DTYPES.items() if dtype_rule(dtype) is dtype}
    inexact_dtypes = {key for key, dtype in DTYPES.items() if dtype.category >= FLOATING}
    max_plain_count = len(parameters) if dtype_index is None else dtype_index

    option_names = list(signature.parameters)[operand_count:]
    compiled = jax.jit(function, static_argnames=option_names, inline=True) if is_compiled else function
    parse_option = _parse_static_option if is_compiled else unwrap

    @functools.wraps(function)
    def call(*args: object, **kwargs: object) -> Tensor:
        # The common case, in which promotion changes nothing, has a short path to keep the eager overhead low.
        if operand_count <= len(args) <= max_plain_count and "dtype" not in kwargs and type(x := args[0]) is Tensor:
            dtype = x._array.dtype
            if x._bound is None and dtype in unchanged_dtypes:
                arrays: list[object] = [x.array]
                for y in args[1:operand_count]:
                    if type(y) is Tensor and y._bound is None and y._array.dtype is dtype:
                        arrays.append(y.array)
                    elif (type(y) is float or type(y) is int) and dtype in inexact_dtypes:
                        arrays.append(float(y))
                    else:
                        return call_with_promotion(args, kwargs)
                if len(args) > operand_count:
                    arrays += map(parse_option, args[operand_count:])
                if kwargs:
                    kwargs = {keyword: parse_option(value) for keyword, value in kwargs.items()}
                return wrap_array(compiled(*arrays, **kwargs))
        return call_with_promotion(args, kwargs)

    def call_with_promotion(args: Sequence[Any], kwargs: Keywords) -> Tensor:
        if len(args) < operand_count:
            bound_arguments = _bind_arguments(name, signature, args, kwargs)
            args, kwargs = bound_arguments.args, bound_arguments.kwargs
        operands = [
            operand if type(operand) is Tensor or isinstance(operand, SCALAR_TYPES) else as_tensor(name, operand)
            for operand in args[:operand_count]
        ]
        options = [*map(parse_option, args[operand_count:])]
        keywords = {keyword: parse_option(value) for keyword, value in kwargs.items()}
        common_dtype = find_common_dtype(name, operands, scalars_promote)
        requested_dtype: Any = None
        if dtype_index is not None:
            requested_dtype = args[dtype_index] if len(args) > dtype_index else kwargs.get("dtype")
        dtype = dtype_rule(common_dtype) if requested_dtype is None else parse_dtype(requested_dtype)
        if dtype is None:
            raise TypeError(f"{name}: {common_dtype.dtype} is not supported; convert the tensor with astype")
        arrays = cast_operands(name, operands, dtype)
        result = compiled(*arrays, *options, **keywords)
        if dtype is not int64 or result.dtype != int32.dtype:
            return wrap_array(result)
        bound = bound_rule([get_bound(operand) for operand in operands], getattr(arrays[0], "size", 1))
        if not isinstance(bound, int) or bound > MAX_BOUND:
            result = check_no_overflow(name, result, lambda: _call_in_float32(compiled, arrays, options, keywords))
        return wrap_as(result, dtype, bound)

    return call


def _parse_static_option(value: object) -> Hashable:
    if type(value) is int or type(value) is bool:
        return value
    try:
        return make_cache_key(unwrap(value))
    except UncacheableError:
        raise TypeError(f"an axis or another option must be a Python value that is not traced, got {value!r}") from None


def _bind_arguments(
    name: str, signature: inspect.Signature, args: Sequence[object], kwargs: Keywords
) -> inspect.BoundArguments:
    try:
        return signature.bind(*args, **kwargs)
    except TypeError as error:
        raise TypeError(f"{name}: {error}; the parameters are {', '.join(signature.parameters)}") from None


def _call_in_float32(function: Function, arrays: list[Array], options: Sequence[object], keywords: Keywords) -> Array:
    return function(*(jnp.asarray(array, jnp.float32) for array in arrays), *options, **keywords)


def add_row(
    path: str,
    function: Function,
    dtype_rule: DTypeRule,
    bound_rule: BoundRule = require_check,
    is_compiled: bool = True,
) -> None:
    """Define `paddle.<path>` as `function`."""
    ROWS[path] = Row(function, dtype_rule, bound_rule, is_compiled)
    define_function(path, make_tensor_function(path.rpartition(".")[2], ROWS[path]))


def define_row[F: Function](
    dtype_rule: DTypeRule, bound_rule: BoundRule = require_check, namespace: str = "", is_compiled: bool = True
) -> Callable[[F], F]:
    """Decorator: add a row with the function's name, and return the function of arrays unchanged."""

    def register(function: F) -> F:
        add_row(namespace + function.__name__, function, dtype_rule, bound_rule, is_compiled)
        return function

    return register


def add_unary_rows(
    dtype_rule: DTypeRule, bound_rule: BoundRule = require_check, namespace: str = "", /, **functions: Function
) -> None:
    """Add elementwise rows with the signature `(x)`."""

    def add_unary_row(name: str, function: Function) -> None:
        def apply(x: Array) -> Array:
            return function(x)

        add_row(namespace + name, _rename(apply, name, "x"), dtype_rule, bound_rule)

    for item in functions.items():
        add_unary_row(*item)


def add_binary_rows(
    dtype_rule: DTypeRule, bound_rule: BoundRule = require_check, is_compiled: bool = True, /, **functions: Function
) -> None:
    """Add elementwise rows with the signature `(x, y)`."""

    def add_binary_row(name: str, function: Function) -> None:
        def apply(x: Array, y: Array) -> Array:
            return function(x, y)

        add_row(name, _rename(apply, name, "x, y"), dtype_rule, bound_rule, is_compiled)

    for item in functions.items():
        add_binary_row(*item)


def _rename(function: Function, name: str, parameters: str) -> Function:
    function.__name__ = function.__qualname__ = name  # Python's own TypeError for a wrong argument shows this name.
    function.__doc__ = f"Return `{name}({parameters})`, elementwise."
    return function
