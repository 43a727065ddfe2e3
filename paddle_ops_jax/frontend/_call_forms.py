"""The other argument orders and options that Paddle accepts. Each form calls the function's main form."""

from collections.abc import Callable
from typing import Any, Literal

from ._convert import SCALAR_TYPES, as_tensor
from ._define import CALL_FORMS, Arguments, CallForm, Function, Keywords, get_function
from ._dtypes import SCALAR_DTYPES, DType, DTypeLike, float32, promote_dtypes
from ._rows.creation import cast, to_tensor
from ._table import find_common_dtype
from ._tensor import IntLike, IntsLike, Operand, Tensor, TensorLike


def define_form[F: Function](path: str, matches: Callable[[Arguments, Keywords], bool]) -> Callable[[F], F]:
    """Decorator: call the function instead of `paddle.<path>` when `matches(args, kwargs)` holds."""

    def register(function: F) -> F:
        function.__name__ = function.__qualname__ = path
        CALL_FORMS[path].append(CallForm(matches, function))
        return function

    return register


def _has_dim_first(args: Arguments, kwargs: Keywords) -> bool:
    return isinstance(args[1], int) if len(args) > 1 else "dim" in kwargs


def _has_positional_dim(args: Arguments, kwargs: Keywords) -> bool:
    return len(args) > 1 and isinstance(args[1], int)


def _has_separate_sizes(args: Arguments, kwargs: Keywords) -> bool:
    return (
        len(args) > 1 and type(args[1]) is not list and (isinstance(args[1], int) or getattr(args[1], "ndim", 1) == 0)
    )


@define_form("gather", _has_dim_first)
def _gather_along_dim(input: Tensor, dim: int, index: TensorLike) -> Tensor:
    return get_function("take_along_axis")(input, index, dim, broadcast=False)


@define_form("scatter", _has_dim_first)
def _scatter_along_dim(
    input: Tensor,
    dim: int,
    index: TensorLike,
    src: Operand | None = None,
    reduce: str | None = None,
    *,
    value: Operand | None = None,
) -> Tensor:
    if (src is None) == (value is None):
        raise TypeError("scatter: with dim, pass exactly one of src and value")
    updates = value if src is None else src
    return get_function("put_along_axis")(input, index, updates, dim, reduce or "assign", broadcast=False)


@define_form("index_select", _has_positional_dim)
def _index_select_along_dim(input: Tensor, dim: int, index: TensorLike) -> Tensor:
    return get_function("index_select")(input, index=index, axis=dim)


@define_form("index_add", _has_positional_dim)
def _index_add_along_dim(input: Tensor, dim: int, index: TensorLike, source: TensorLike, *, alpha: float = 1) -> Tensor:
    return get_function("index_add")(input, index=index, axis=dim, value=source, alpha=alpha)


@define_form("transpose", lambda args, kwargs: "axis1" in kwargs)
def _swap_axes(x: Tensor, axis0: int, axis1: int) -> Tensor:
    permutation = list(range(x.ndim))
    try:
        permutation[axis0], permutation[axis1] = permutation[axis1], permutation[axis0]
    except IndexError:
        raise ValueError(f"transpose: axis {axis0} or {axis1} is out of range for shape {x.shape}") from None
    return get_function("transpose")(x, permutation)


@define_form("transpose", lambda args, kwargs: "dim1" in kwargs or (len(args) == 3 and isinstance(args[2], int)))
def _swap_dims(input: Tensor, dim0: int, dim1: int) -> Tensor:
    return _swap_axes(input, dim0, dim1)


def _define_separate_sizes_form(path: str) -> None:
    @define_form(path, _has_separate_sizes)
    def call(x: Tensor, *sizes: IntLike) -> Tensor:
        return get_function(path)(x, list(sizes))


def _define_creation_form(path: str) -> None:
    @define_form(path, lambda args, kwargs: len(args) > 1 and isinstance(args[0], int) and isinstance(args[1], int))
    def call(*sizes: int, dtype: DTypeLike | None = None, device: object = None) -> Tensor:
        return get_function(path)(list(sizes), dtype)


for _path in ("reshape", "expand", "permute", "view"):
    _define_separate_sizes_form(_path)
for _path in ("zeros", "ones"):
    _define_creation_form(_path)


@define_form("sum", lambda args, kwargs: len(args) > 2 and isinstance(args[2], bool))
def _sum_with_keepdim_first(x: Tensor, dim: IntsLike | None, keepdim: bool, dtype: DTypeLike | None = None) -> Tensor:
    return get_function("sum")(x, dim, dtype, keepdim)


def _define_alpha_form(path: str) -> None:
    @define_form(path, lambda args, kwargs: "alpha" in kwargs)
    def call(input: Tensor, other: Operand, *, alpha: float) -> Tensor:
        return get_function(path)(input, get_function("multiply")(other, alpha))


for _path in ("add", "subtract"):
    _define_alpha_form(_path)


@define_form("divide", lambda args, kwargs: "rounding_mode" in kwargs)
def _divide_with_rounding(input: Tensor, other: Operand, *, rounding_mode: Literal["floor"] | None) -> Tensor:
    if rounding_mode not in (None, "floor"):
        raise ValueError(f"divide: rounding_mode must be None or 'floor', got {rounding_mode!r}; use trunc(x / y)")
    return get_function("floor_divide" if rounding_mode else "divide")(input, other)


def _get_scalar_promotion(x: object, y: object) -> DType | None:
    """Return the dtype to which `floor_divide`, unlike `//`, widens `x` for the Python number `y`."""
    if type(y) in SCALAR_DTYPES and isinstance(x, Tensor):
        dtype = promote_dtypes(x.dtype, SCALAR_DTYPES[type(y)], True, True)
        return None if dtype is x.dtype else dtype
    return None


@define_form("floor_divide", lambda args, kwargs: len(args) == 2 and _get_scalar_promotion(*args) is not None)
def _floor_divide_by_number(x: Tensor, y: float) -> Tensor:
    return get_function("floor_divide")(cast(x, _get_scalar_promotion(x, y) or x.dtype), y)


def _needs_promotion(args: Arguments, kwargs: Keywords) -> bool:
    if len(args) < 3:
        return not kwargs.keys().isdisjoint(("y", "other"))
    x, y = args[1:3]
    return y is not None and not (type(x) is type(y) is Tensor and x.dtype is y.dtype)


@define_form("where", _needs_promotion)
def _where_with_promotion(
    condition: TensorLike,
    x: Operand | None = None,
    y: Operand | None = None,
    name: str | None = None,
    *,
    input: Operand | None = None,
    other: Operand | None = None,
) -> Tensor:
    branches: list[Any] = [input if x is None else x, other if y is None else y]
    if any(branch is None for branch in branches):
        raise ValueError("where: pass both x and y, or neither")
    branches = [branch if isinstance(branch, SCALAR_TYPES) else as_tensor("where", branch) for branch in branches]
    # Paddle converts a number to a tensor, and broadcasts before it promotes. It rejects an int beside another
    # dtype than int64; here that int takes the other branch's dtype.
    has_tensor = any(isinstance(branch, Tensor) for branch in branches)
    dtypes = [
        branch.dtype if isinstance(branch, Tensor) else SCALAR_DTYPES.get(type(branch)) or to_tensor(branch).dtype
        for branch in branches
    ]
    if has_tensor and any(type(branch) is int for branch in branches):
        dtype = find_common_dtype("where", branches, scalars_promote=False)
    else:
        is_0d = all(getattr(operand, "ndim", 0) == 0 for operand in (condition, *branches))
        dtype = promote_dtypes(dtypes[0], dtypes[1], is_0d, is_0d)
    branches = [float(float32.dtype.type(branch)) if type(branch) is float else branch for branch in branches]
    tensors = [
        cast(branch, dtype) if isinstance(branch, Tensor) else get_function("full")([], branch, dtype)
        for branch in branches
    ]
    return get_function("where")(condition, *tensors, name=name)
