"""Reductions and cumulative reductions."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from jax.extend.core import Jaxpr

from ..._base.shapes import replace_axis
from ..._base.types import Size
from .._convert import Equation, register_rule
from .._dtypes import is_floating
from .._errors import ExportError
from .._operations import (
    DimSlice,
    apply_reduction,
    concatenate,
    contains_nan,
    is_nan,
    maximum,
    merge_dims,
    minimum,
    pad_dims,
    reduce_any,
    reshape,
    reverse_dims,
    select,
    slice_dim,
    slice_dims,
)
from .._subgraphs import add_conditional, add_loop
from .._tensor import Tensor, add_tensor, apply_elementwise, make_size
from .bitwise import apply_bitwise
from .transcendental import compute_log1p

type Combiner = Callable[[Tensor, Tensor], Tensor]


def _compute_logaddexp(a: Tensor, b: Tensor) -> Tensor:
    return select(is_nan(a - b), a + b, maximum(a, b) + compute_log1p(apply_elementwise("Exp", -abs(a - b))))


COMBINERS: dict[str, Combiner] = {
    "add": Tensor.__add__,
    "mul": Tensor.__mul__,
    "max": maximum,
    "min": minimum,
    "logaddexp": _compute_logaddexp,
    **{name: functools.partial(apply_bitwise, name) for name in ("and", "or", "xor")},
}
_COMBINER_ALIASES = {"sum": "add", "prod": "mul", "logsumexp": "logaddexp"}


def get_identity(combiner: str, dtype: np.dtype) -> np.generic:
    if combiner in ("max", "min", "logaddexp") and dtype != bool:
        lowest, highest = (-np.inf, np.inf) if is_floating(dtype) else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        return dtype.type(highest if combiner == "min" else lowest)
    return np.array({"mul": 1, "min": 1, "and": -1}.get(combiner, 0)).astype(dtype)[()]


def _accumulate(combiner: str, x: Tensor, dim: int) -> Tensor:
    """Compute the inclusive scan along `dim` in a loop that doubles the distance between combined elements."""
    size: Size = x.shape[dim]
    length = make_size(x.builder, size)
    identities = x.make_like(get_identity(combiner, x.dtype)).broadcast_to(x.shape)

    def combine_at_distance(iteration: Tensor, carry: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        distance, partial = carry
        start = length - distance
        bounds = DimSlice(start.materialize(), (start + length).materialize(), size)
        shifted = slice_dims(concatenate([identities, partial], dim), {dim: bounds})
        return distance * 2 < length, [distance * 2, COMBINERS[combiner](shifted, partial)]

    return add_loop(x.builder, combine_at_distance, [length.make_like(1), x], start=length > 1)[1]


def reduce_extremum(combiner: str, x: Tensor, dims: Sequence[int]) -> Tensor:
    if x.dtype == np.uint64:
        return reduce_extremum(combiner, to_signed_order(x), dims).astype(np.uint64) + 2**63
    result = apply_reduction(f"Reduce{combiner.title()}", x, dims)
    if is_floating(x.dtype):
        return select(contains_nan(x, dims), np.nan, result)
    if x.dtype != x.widen("ReduceMax").dtype:  # An empty reduction gives the identity of the wider dtype.
        wide = reduce_extremum(combiner, x.widen("ReduceMax"), dims)
        return COMBINERS[combiner](wide, wide.make_like(get_identity(combiner, x.dtype))).astype(x.dtype)
    return result


def reduce_dims(combiner: str, x: Tensor, dims: Sequence[int]) -> Tensor:
    """Reduce `x` with one of `COMBINERS`. The result keeps `dims`, with size 1."""
    shape = tuple(1 if dim in dims else size for dim, size in enumerate(x.shape))
    if shape == x.shape:
        return x
    if 0 in x.shape:
        return x.make_like(get_identity(combiner, x.dtype)).broadcast_to(shape)
    if x.dtype == bool and combiner != "xor":
        return reduce_any(x, dims) if combiner in ("or", "max", "add") else ~reduce_any(~x, dims)
    if combiner in ("max", "min"):
        return reduce_extremum(combiner, x, dims)
    if is_floating(x.dtype):
        return apply_reduction("ReduceSum" if combiner == "add" else "ReduceProd", x, dims)
    if combiner == "add" and any(source.dtype == bool for source in x.get_operands("Cast")):
        return apply_reduction("ReduceSum", x.astype(np.int64), dims).astype(x.dtype)
    # onnxruntime accumulates integer reductions in float64 and saturates them, where XLA wraps.
    rows = merge_dims(x, [*([dim] for dim in range(x.ndim) if dim not in dims), dims])
    last = rows.ndim - 1
    padded = pad_dims(rows, {last: (1, 0)}, get_identity(combiner, x.dtype))
    return reshape(slice_dim(accumulate_dim(combiner, padded, last), last, rows.shape[last], 1), shape)


def accumulate_dim(combiner: str, x: Tensor, dim: int) -> Tensor:
    if x.shape[dim] == 1:
        return x
    if combiner != "add":
        return _accumulate(combiner, x.widen("Mul") if is_floating(x.dtype) else x, dim).astype(x.dtype)
    wide = x.widen("CumSum")
    layout = wide.choose_layout([dim])
    inputs = [wide.materialize(layout), x.builder.add_constant(layout.index(dim))]
    return add_tensor("CumSum", inputs, wide, x.shape, layout).astype(x.dtype)


@register_rule("reduce_sum", "reduce_prod", "reduce_max", "reduce_min", "reduce_and", "reduce_or", "reduce_xor")
def convert_reduction(equation: Equation, x: Tensor) -> Tensor:
    name = equation.name.removeprefix("reduce_")
    dims = list(map(int, equation.params["axes"]))
    return reshape(reduce_dims(_COMBINER_ALIASES.get(name, name), x, dims), equation.shape)


def get_combiners(primitive_name: str, jaxpr: Jaxpr) -> list[str]:
    """Return the combiner of each operand of a variadic reduction whose operands are independent."""
    count, combiners = len(jaxpr.outvars), []
    producers = {id(equation.outvars[0]): equation for equation in jaxpr.eqns}
    for result, *operands in zip(jaxpr.outvars, jaxpr.invars[:count], jaxpr.invars[count:]):
        producer = producers.get(id(result))
        if (
            not producer
            or producer.primitive.name not in COMBINERS
            or {*map(id, producer.invars)} != {*map(id, operands)}
        ):
            raise ExportError(
                f"the computation of {primitive_name!r} must apply one of add, mul, max, min, and, or and xor to each "
                "pair of operands"
            )
        combiners.append(producer.primitive.name)
    return combiners


@register_rule("reduce")
def convert_variadic_reduction(equation: Equation, *inputs: Tensor) -> list[Tensor]:
    combiners, dims = get_combiners("reduce", equation.params["jaxpr"]), list(equation.params["dimensions"])
    return [
        COMBINERS[combiner](reshape(reduce_dims(combiner, x, dims), equation.shape), initial)
        for combiner, x, initial in zip(combiners, inputs, inputs[len(combiners) :])
    ]


@register_rule("cumsum", "cumprod", "cummax", "cummin", "cumlogsumexp")
def convert_cumulative_reduction(equation: Equation, x: Tensor) -> Tensor:
    name, dim = equation.name.removeprefix("cum"), equation.params["axis"]
    reversed_dims = [dim] if equation.params["reverse"] else []
    result = accumulate_dim(_COMBINER_ALIASES.get(name, name), reverse_dims(x, reversed_dims), dim)
    return reverse_dims(result, reversed_dims)


def _find_extremum(op_type: str, x: Tensor, dim: int) -> Tensor:
    wide = to_signed_order(x).widen(op_type)
    layout = wide.choose_layout([dim])
    like = make_size(x.builder, 0)
    return add_tensor(
        op_type, [wide.materialize(layout)], like, replace_axis(x.shape, dim, 1), layout, axis=layout.index(dim)
    )


def to_signed_order(x: Tensor) -> Tensor:
    """Map uint64, for which onnxruntime has no ordering kernels, monotonically to int64."""
    return (x + 2**63).astype(np.int64) if x.dtype == np.uint64 else x


@register_rule("argmax", "argmin")
def convert_extremum_index(equation: Equation, x: Tensor) -> Tensor:
    (dim,) = equation.params["axes"]
    index = _find_extremum("ArgMax" if equation.name == "argmax" else "ArgMin", x, dim)
    if is_floating(x.dtype):  # The first NaN is both the maximum and the minimum.
        (index,) = add_conditional(
            contains_nan(x, range(x.ndim)),
            lambda: [select(contains_nan(x, [dim]), _find_extremum("ArgMax", is_nan(x), dim), index)],
            lambda: [index],
        )
    return reshape(index, equation.shape).astype(equation.dtype)
