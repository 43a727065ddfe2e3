"""Functions that Paddle defines through other functions, and second names of functions."""

from ._define import FUNCTIONS, define, get_function
from ._rows.creation import clone
from ._tensor import IntsLike, Tensor

SECOND_NAMES = {
    "swapaxes": "transpose",
    "swapdims": "transpose",
    "cat": "concat",
    "concatenate": "concat",
    "clamp": "clip",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "true_divide": "divide",
    "mod": "remainder",
    "floor_mod": "remainder",
    "negative": "neg",
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less_than",
    "less": "less_than",
    "le": "less_equal",
    "gt": "greater_than",
    "greater": "greater_than",
    "ge": "greater_equal",
    "bitwise_invert": "bitwise_not",
    "empty": "zeros",
    "empty_like": "zeros_like",
    "linalg.norm": "norm",
    "linalg.inv": "inverse",
    "linalg.matmul": "matmul",
    "linalg.cross": "cross",
}


@define
def permute(input: Tensor, dims: IntsLike) -> Tensor:
    """Return a view with the axes in the order `dims`."""
    return get_function("transpose")(input, dims)


@define
def t(input: Tensor) -> Tensor:
    """Return the transposed view of a tensor that has at most two axes."""
    if input.ndim > 2:
        raise ValueError(f"t: input must have at most 2 axes, got shape {input.shape}; use transpose")
    return permute(input, [1, 0]) if input.ndim == 2 else input


@define
def view(x: Tensor, shape: IntsLike) -> Tensor:
    """Return `reshape(x, shape)`. A view as another dtype is not supported."""
    if not isinstance(shape, list | tuple):
        raise TypeError(
            f"view: shape must be a list of sizes, got {shape!r}; use jax.lax.bitcast_convert_type for a dtype"
        )
    return get_function("reshape")(x, shape)


@define
def view_as(x: Tensor, other: Tensor) -> Tensor:
    """Return `x` reshaped to the shape of `other`."""
    return view(x, other.shape)


@define
def ravel(input: Tensor) -> Tensor:
    """Return `input` reshaped to one axis."""
    return get_function("flatten")(input)


@define
def unflatten(x: Tensor, axis: int, shape: IntsLike) -> Tensor:
    """Return `x` with `axis` split into axes of the sizes `shape`."""
    if not -x.ndim <= axis < x.ndim:
        raise ValueError(f"unflatten: axis {axis} is out of range for shape {x.shape}")
    axis %= x.ndim
    return view(x, [*x.shape[:axis], *shape, *x.shape[axis + 1 :]])  # type: ignore[misc]


@define
def add_n(inputs: Tensor | list[Tensor]) -> Tensor:
    """Return the elementwise sum of the tensors in `inputs`."""
    first, *others = inputs if isinstance(inputs, list | tuple) else [inputs]
    total = clone(first)
    for other in others:
        total = total + other
    return total


def define_second_names() -> None:
    FUNCTIONS.update({name: FUNCTIONS[path] for name, path in SECOND_NAMES.items() if path in FUNCTIONS})
