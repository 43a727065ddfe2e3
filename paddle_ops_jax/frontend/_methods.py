"""The methods, in-place forms and Python operators of `Tensor`, all derived from `FUNCTIONS`."""

import functools
from typing import NoReturn

import numpy as np

from ._convert import cast_tensor
from ._define import FUNCTIONS, Function, get_function, make_entry_point
from ._dtypes import DTYPES, DType, DTypeLike, int64, parse_dtype
from ._rows.arithmetic import floor_divide_as_operator
from ._rows.creation import assign, cast, full, full_like, numel
from ._table import ROWS, make_tensor_function
from ._tensor import IntsLike, Operand, Tensor, TensorLike
from ._traces import no_grad

# Every other function at the top level is also a method.
FUNCTIONS_WITHOUT_METHOD = {
    *("crop", "meshgrid", "searchsorted", "fill_diagonal", "getitem", "setitem", "ravel_multi_index", "einsum"),
    *("to_tensor", "full", "zeros", "ones", "empty", "full_like", "zeros_like", "ones_like", "empty_like"),
    *("arange", "linspace", "eye", "cat", "concatenate"),
}
IN_PLACE_RESHAPES = ["reshape", "squeeze", "unsqueeze", "flatten", "transpose", "t"]
IN_PLACE_UPDATES = [
    *("scatter", "scatter_add", "put_along_axis", "index_add", "index_put", "index_fill", "masked_fill"),
    *("masked_scatter", "fill_diagonal", "fill_diagonal_tensor", "tril", "triu", "where"),
    *("add", "subtract", "sub", "multiply", "mul", "divide", "div", "floor_divide", "remainder", "mod", "floor_mod"),
    *("pow", "lerp", "scale", "clip", "clamp", "abs", "neg", "square", "floor", "ceil", "round", "trunc", "frac"),
    *("exp", "log", "log2", "log10", "log1p", "sqrt", "rsqrt", "reciprocal", "sigmoid", "logit", "nan_to_num"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("logical_and", "logical_or", "logical_xor", "logical_not", "cumsum", "cumprod"),
    *("bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not"),
    *("nn.functional.relu", "nn.functional.leaky_relu", "nn.functional.elu", "nn.functional.hardtanh"),
    *("nn.functional.softmax", "nn.functional.tanh"),
]
# As in Paddle there is no `__iadd__`: `x += y` rebinds the name and leaves other references unchanged.
REFLECTED_OPERATORS = {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "floordiv": "floor_divide"},
    **{"mod": "remainder", "pow": "pow", "matmul": "matmul", "and": "bitwise_and", "or": "bitwise_or"},
    **{"xor": "bitwise_xor", "lshift": "bitwise_left_shift", "rshift": "bitwise_right_shift"},
}
COMPARISON_OPERATORS = {
    **{"eq": "equal", "ne": "not_equal", "lt": "less_than"},
    **{"le": "less_equal", "gt": "greater_than", "ge": "greater_equal"},
}
UNARY_OPERATORS = {"neg": "neg", "abs": "abs", "invert": "bitwise_not"}
CAST_METHODS = {
    **{dtype.name: dtype.name for dtype in DTYPES},
    **{"byte": "uint8", "char": "int8", "short": "int16", "int": "int32", "long": "int64"},
    **{"half": "float16", "float": "float32", "double": "float64"},
}

METHODS: dict[str, Function] = {}
"""The public methods that this module adds to `Tensor`."""


def define_method[F: Function](method: F) -> F:
    METHODS[method.__name__] = method
    return method


@define_method
def astype(x: Tensor, dtype: DTypeLike) -> Tensor:
    """Return `x` converted to `dtype`. As in Paddle, this is `x` itself if it has that dtype."""
    return x if parse_dtype(dtype) is x.dtype else cast(x, dtype)


@define_method
def type_as(x: Tensor, other: Tensor) -> Tensor:
    """Return `x.astype(other.dtype)`."""
    return astype(x, other.dtype)


@define_method
def to(x: Tensor, dtype: DTypeLike | Tensor) -> Tensor:
    """Return a copy with the given dtype, or with that of the given tensor. For a device, use `jax.device_put`."""
    return cast(x, dtype.dtype if isinstance(dtype, Tensor) else dtype)


@define_method
def contiguous(x: Tensor) -> Tensor:
    """Return `x`. Paddle also makes `x` itself contiguous, so a strided view may stop sharing memory with its base."""
    if not x._is_contiguous():
        copy = cast(x, x.dtype)
        copy._set_base(x, None)
        x._rebind(copy)
    return x


@define_method
def cpu(x: Tensor) -> Tensor:
    """Return `x`, which stays on the device that JAX chose."""
    return x


@define_method
def repeat(x: Tensor, *repeats: IntsLike) -> Tensor:
    """Return `tile(x, repeats)`. JAX's method of this name is `repeat_interleave`."""
    return get_function("tile")(x, repeats[0] if len(repeats) == 1 else repeats)


@define_method
def new_full(x: Tensor, size: IntsLike, fill_value: Operand, *, dtype: DTypeLike | None = None) -> Tensor:
    """Return `full(size, fill_value)`, by default with the dtype of `x`."""
    return full(size, fill_value, x.dtype if dtype is None else dtype)


@define_method
def new_zeros(x: Tensor, *size: IntsLike, dtype: DTypeLike | None = None) -> Tensor:
    """Return `zeros(size)`, by default with the dtype of `x`."""
    return get_function("zeros")(*size, dtype=x.dtype if dtype is None else dtype)


@define_method
def new_ones(x: Tensor, *size: IntsLike, dtype: DTypeLike | None = None) -> Tensor:
    """Return `ones(size)`, by default with the dtype of `x`."""
    return get_function("ones")(*size, dtype=x.dtype if dtype is None else dtype)


@define_method
def fill_(x: Tensor, value: Operand) -> Tensor:
    """Set every element to `value`, in place."""
    return x._update(full_like(x, value))


@define_method
def zero_(x: Tensor) -> Tensor:
    """Set every element to 0, in place."""
    return fill_(x, 0)


@define_method
def copy_(x: Tensor, source: Tensor, blocking: bool = True) -> Tensor:
    """Write `source`, which has the shape and dtype of `x`, in place."""
    return assign(source, x)


@define_method
def set_value(x: Tensor, value: Tensor | np.ndarray) -> None:
    """Write `value`, which has the shape and dtype of `x`, in place. No gradient flows to it."""
    with no_grad():
        assign(value, x)


METHODS["numel"] = numel


def _make_cast_method(name: str, dtype: DType) -> Function:
    def cast_method(x: Tensor) -> Tensor:
        return astype(x, dtype)

    cast_method.__doc__ = f'Return `x.astype("{dtype.dtype}")`.'
    return cast_method


def _reshape_in_place(x: Tensor, view: Tensor) -> Tensor:
    if view is not x and x._get_storage().has_shared_shape:
        raise ValueError(
            "this Tensor may share its shape with another, as x[:] and x.detach() do with x, so it cannot change "
            "shape in place; assign the result of the out-of-place form"
        )
    return x._rebind(view)


def _make_in_place_function(path: str) -> Function:
    function = get_function(path)
    target_position = 1 if path == "where" else 0
    target_parameter = list(FUNCTIONS[path].signature.parameters)[target_position]
    apply_result = _reshape_in_place if path in IN_PLACE_RESHAPES else Tensor._update

    @functools.wraps(function)
    def call_in_place(*args: Tensor, **kwargs: Tensor) -> Tensor:
        result = function(*args, **kwargs)
        target = (
            args[target_position] if len(args) > target_position else kwargs.get(target_parameter, kwargs.get("input"))
        )
        if type(target) is not Tensor:
            raise TypeError(f"{path}_: {target_parameter} must be a Tensor, got {type(target).__name__}")
        return apply_result(target, result)

    call_in_place.__name__ = call_in_place.__qualname__ = f"{function.__name__}_"
    call_in_place.__doc__ = f"Apply `{path}` in place to `{target_parameter}`, and return that tensor."
    return call_in_place


def _define_python_operator(operator_name: str, path: str) -> None:
    row = ROWS[path]._replace(function=floor_divide_as_operator) if operator_name == "floordiv" else ROWS[path]
    function = make_entry_point(make_tensor_function(path, row, scalars_promote=True))
    if operator_name in ("eq", "ne"):
        setattr(Tensor, f"__{operator_name}__", lambda x, y: NotImplemented if y is None else function(x, y))
    else:
        setattr(Tensor, f"__{operator_name}__", function)
    if operator_name in REFLECTED_OPERATORS:
        setattr(Tensor, f"__r{operator_name}__", lambda y, x: function(x, y))


def _define_indexing() -> None:
    getitem, setitem = get_function("getitem"), get_function("setitem")

    def read_item(x: Tensor, key: object) -> Tensor:
        try:
            return getitem(x, key)
        except (TypeError, ValueError) as error:
            if "size=" in str(error):
                error.args = (
                    f"{error}. For x[mask] write paddle.getitem(x, mask, size=capacity), "
                    "or keep the shape with paddle.where(mask, x, 0)",
                )
            raise

    def write_item(x: Tensor, key: object, value: TensorLike) -> None:
        if type(value) is Tensor and x._bound is not None:
            value = cast_tensor(value, int64)  # Checks that floats fit.
        x._update(setitem(x, key, value))

    Tensor.__getitem__, Tensor.__setitem__ = read_item, write_item  # type: ignore[assignment, method-assign]


def _raise_missing_attribute(x: Tensor, name: str) -> NoReturn:
    hint = "docs/porting.md lists the methods, and x.array is the JAX array"
    if name in ("backward", "grad", "clear_grad", "clear_gradient", "register_hook"):
        hint = "Paddle's autograd is not included, so use jax.grad"
    elif name.endswith("_") and name[:-1] in METHODS:
        hint = f"write x = x.{name[:-1]}(...)"
    raise AttributeError(f"'Tensor' has no attribute {name!r}; {hint}")


def define_methods() -> None:
    """Add the in-place functions to `FUNCTIONS`, and all methods and operators to `Tensor`."""
    for path in (*IN_PLACE_RESHAPES, *IN_PLACE_UPDATES):
        if path in FUNCTIONS:
            FUNCTIONS[f"{path}_"] = FUNCTIONS[path]._replace(function=_make_in_place_function(path))
    METHODS.update({name: _make_cast_method(name, parse_dtype(dtype)) for name, dtype in CAST_METHODS.items()})
    for path, spec in FUNCTIONS.items():
        if "." not in path and path not in FUNCTIONS_WITHOUT_METHOD:
            METHODS[path] = spec.function
    for name, method in METHODS.items():
        setattr(Tensor, name, method)
    for operator_name, path in (REFLECTED_OPERATORS | COMPARISON_OPERATORS | UNARY_OPERATORS).items():
        _define_python_operator(operator_name, path)
    _define_indexing()
    attributes = {
        "__pos__": lambda x: x,
        "__getattr__": _raise_missing_attribute,
        "T": property(
            lambda x: x if x.ndim == 1 else x.transpose(list(range(x.ndim))[::-1]), doc="A view with the axes reversed."
        ),
        "mT": property(lambda x: x.transpose(-2, -1), doc="A view with the last two axes swapped."),
    }
    for name, attribute in attributes.items():
        setattr(Tensor, name, attribute)
