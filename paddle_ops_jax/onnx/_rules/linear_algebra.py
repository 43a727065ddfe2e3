"""Matrix products and convolutions."""

import itertools
import math
from collections.abc import Callable, Sequence

from ..._base.shapes import is_static
from ..._base.types import Shape
from .._convert import Equation, register_rule
from .._dtypes import is_floating
from .._errors import ExportError
from .._operations import DimSlice, merge_dims, pad_dims, reshape, reverse_dims, slice_dims, split_dims
from .._subgraphs import add_conditional
from .._tensor import Tensor, add_tensor, make_size


def _get_storage_order(x: Tensor, dims: Sequence[int]) -> list[int]:
    """Return the positions in `dims`, sorted as the dimensions are stored, so that no `Transpose` is needed."""
    return sorted(range(len(dims)), key=lambda k: x.layout.index(dims[k]) if dims[k] in x.layout else -1)


@register_rule("dot_general")
def convert_dot(equation: Equation, lhs: Tensor, rhs: Tensor) -> Tensor:
    contracting, batch = equation.params["dimension_numbers"]
    operands = [x.astype(equation.dtype).widen("MatMul") for x in (lhs, rhs)]
    free = [[d for d in range(x.ndim) if d not in (*contracting[k], *batch[k])] for k, x in enumerate(operands)]
    output_dims = itertools.count(len(batch[0]))
    output_dim_of = [{dim: next(output_dims) for dim in dims} for dims in free]

    # onnxruntime packs a weight once if it is the right operand, and accepts any rank on the left.
    def rank_as_left_operand(k: int) -> tuple[bool, int]:
        producer = operands[k].value.producer()
        return producer is None or producer.op_type != "Constant", len(free[k])

    left, right = (1, 0) if rank_as_left_operand(1) > rank_as_left_operand(0) else (0, 1)
    batch_order, inner_order = (_get_storage_order(operands[left], dims[left]) for dims in (batch, contracting))
    rows, columns = ([free[k][i] for i in _get_storage_order(operands[k], free[k])] for k in (left, right))
    row_groups = [[dim] for dim in rows] if rows and not batch_order else [rows]
    a = merge_dims(
        operands[left],
        [*([batch[left][k]] for k in batch_order), *row_groups, [contracting[left][k] for k in inner_order]],
    )
    b = merge_dims(
        operands[right],
        [*([batch[right][k]] for k in batch_order), [contracting[right][k] for k in inner_order], columns],
    )
    product = add_tensor("MatMul", [a.materialize(), b.materialize()], a, (*a.shape[:-1], b.shape[-1]))
    groups = [batch_order, [output_dim_of[left][d] for d in rows], [output_dim_of[right][d] for d in columns]]
    return split_dims(product, groups, equation.shape).astype(equation.dtype)


def guard_empty_input(x: Tensor, compute: Callable[[], Tensor], on_empty: Callable[[], Tensor]) -> Tensor:
    """Of the sizes of a convolution's or a pool's input, onnxruntime allows only the first to be 0."""
    return add_conditional(make_size(x.builder, math.prod(x.shape[1:])) > 0, lambda: [compute()], lambda: [on_empty()])[
        0
    ]


def _convolve(equation: Equation, x: Tensor, kernel: Tensor, shape: Shape) -> Tensor:
    params = equation.params
    widths = list(params["padding"])
    if not is_static(*itertools.chain(*widths)) or min(itertools.chain(*widths)) < 0:
        x, widths = pad_dims(x, dict(enumerate(widths, 2)), 0), [(0, 0)] * len(widths)
    return add_tensor(
        "Conv",
        [x.materialize(), kernel.materialize()],
        x,
        shape,
        strides=list(map(int, params["window_strides"])),
        dilations=list(map(int, params["rhs_dilation"])),
        pads=[int(pair[side]) for side in (0, 1) for pair in widths],
        group=params["feature_group_count"],
    )


def _convolve_transposed(equation: Equation, x: Tensor, kernel: Tensor, shape: Shape) -> Tensor:
    """Compute the full convolution of the dilated input, then apply the padding and the strides to the result."""
    params, group_count = equation.params, equation.params["feature_group_count"]
    output_features, group_features, *window = kernel.shape
    grouped = reshape(kernel, (group_count, output_features // group_count, group_features, *window))
    spatial_dims = range(2, x.ndim)
    kernel = reverse_dims(merge_dims(grouped, [[0, 2], [1], *([dim + 1] for dim in spatial_dims)]), spatial_dims)
    halos = [(size - 1) * dilation for size, dilation in zip(window, params["rhs_dilation"])]
    sizes = [(size - 1) * step + 1 + halo for size, step, halo in zip(x.shape[2:], params["lhs_dilation"], halos)]
    full = add_tensor(
        "ConvTranspose",
        [x.materialize(), kernel.materialize()],
        x,
        (*shape[:2], *sizes),
        strides=list(map(int, params["lhs_dilation"])),
        dilations=list(map(int, params["rhs_dilation"])),
        group=group_count,
    )
    widths = [(low - halo, high - halo) for (low, high), halo in zip(params["padding"], halos)]
    padded = pad_dims(full, dict(enumerate(widths, 2)), 0)
    strides = {dim: int(step) for dim, step in enumerate(params["window_strides"], 2) if step != 1}
    return slice_dims(padded, {dim: DimSlice(0, padded.shape[dim], shape[dim], step) for dim, step in strides.items()})


@register_rule("conv_general_dilated")
def convert_convolution(equation: Equation, lhs: Tensor, rhs: Tensor) -> Tensor:
    params = equation.params
    lhs_spec, rhs_spec, output_spec = params["dimension_numbers"]
    if params["batch_group_count"] != 1:
        raise ExportError(
            f"ONNX convolutions have no batch groups, got batch_group_count={params['batch_group_count']}"
        )
    if not is_floating(equation.dtype) or lhs.ndim < 3:
        raise ExportError(
            f"ONNX convolutions need floats and a spatial dimension, got {equation.dtype} with shape {lhs.shape}"
        )
    x, kernel = (
        t.astype(equation.dtype).widen("Conv").transpose(spec) for t, spec in ((lhs, lhs_spec), (rhs, rhs_spec))
    )
    shape = tuple(equation.shape[dim] for dim in output_spec)
    convolve = _convolve if set(params["lhs_dilation"]) == {1} else _convolve_transposed
    result = guard_empty_input(
        x, lambda: convolve(equation, x, kernel, shape), lambda: x.make_like(0).broadcast_to(shape)
    )
    return result.view(equation.shape, output_spec).astype(equation.dtype)
