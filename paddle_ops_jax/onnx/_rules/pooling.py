"""Reductions over sliding windows."""

import math
from typing import NamedTuple

import numpy as np

from ..._base.shapes import is_static
from ..._base.types import Shape, Size
from .._convert import Equation, register_rule
from .._dtypes import is_floating
from .._operations import apply_reduction, dilate_dim, merge_dims, pad_dims, reshape, split_dims
from .._subgraphs import add_conditional
from .._tensor import Tensor, add_tensor, make_iota, make_size
from .gather import gather_along_axis
from .reductions import COMBINERS, get_combiners, get_identity, reduce_dims

_MAX_POOL_RANK = 3


class _Window(NamedTuple):
    size: Size
    stride: int
    padding: tuple[Size, Size]
    base_dilation: int
    dilation: int


_UNIT_WINDOW = _Window(1, 1, (0, 0), 1, 1)


def _reduce_gathered_windows(combiner: str, x: Tensor, windows: dict[int, _Window], shape: Shape) -> Tensor:
    """Reduce one dimension at a time. This is exact for every dtype and window."""
    identity = get_identity(combiner, x.dtype)
    for dim, window in windows.items():
        x = pad_dims(dilate_dim(x, dim, window.base_dilation - 1, identity), {dim: window.padding}, identity)
        starts, offsets = (make_iota(x.builder, (shape[dim], window.size), k) for k in (0, 1))
        gathered = gather_along_axis(x, starts * window.stride + offsets * window.dilation, dim)
        x = reshape(reduce_dims(combiner, gathered, [dim + 1]), (*x.shape[:dim], shape[dim], *x.shape[dim + 1 :]))
    return x


def _has_pool_kernel(combiner: str, x: Tensor, windows: dict[int, _Window]) -> bool:
    """Return whether `MaxPool` or `AveragePool` applies."""
    return (
        x.dtype == np.float32
        and combiner in ("add", "max")
        and 1 <= len(windows) <= _MAX_POOL_RANK
        and 0 not in x.shape
        and all(
            is_static(window.size, *window.padding)
            and window.base_dilation == window.dilation == 1
            and all(0 <= width < window.size for width in window.padding)
            for window in windows.values()
        )
    )


def _apply_pool(combiner: str, x: Tensor, windows: dict[int, _Window], shape: Shape) -> Tensor:
    other_dims = [dim for dim in range(x.ndim) if dim not in windows]
    channel_dims = [dim for dim in other_dims[1:] if is_static(x.shape[dim])][-1:]
    groups = [[dim for dim in other_dims if dim not in channel_dims], channel_dims, *([dim] for dim in windows)]
    merged, sizes = merge_dims(x, groups), [int(window.size) for window in windows.values()]
    pooled = add_tensor(
        "MaxPool" if combiner == "max" else "AveragePool",
        [merged.materialize()],
        x,
        (*merged.shape[:2], *(shape[dim] for dim in windows)),
        kernel_shape=sizes,
        strides=[int(window.stride) for window in windows.values()],
        pads=[int(window.padding[side]) for side in (0, 1) for window in windows.values()],
        **({} if combiner == "max" else {"count_include_pad": 1}),
    )
    return split_dims(pooled if combiner == "max" else pooled * math.prod(sizes), groups, shape)


def _reduce_windows(equation: Equation, combiner: str, x: Tensor) -> Tensor:
    params, shape = equation.params, equation.shape
    names = "window_dimensions", "window_strides", "padding", "base_dilation", "window_dilation"
    windows = dict(enumerate(map(_Window, *(params[name] for name in names))))
    windows = {dim: window for dim, window in windows.items() if window != _UNIT_WINDOW}
    if not _has_pool_kernel(combiner, x, windows):
        return _reduce_gathered_windows(combiner, x, windows, shape)
    is_supported = make_size(x.builder, math.prod(x.shape[dim] for dim in windows)) > 0
    if combiner == "max":  # onnxruntime's `MaxPool` skips NaN, and turns -inf into the lowest finite value.
        is_supported &= reshape(abs(apply_reduction("ReduceSum", x, range(x.ndim))) < np.inf, ())
    if is_static(*(x.shape[dim] for dim in windows)):
        # The branch reuses this node. Outside it, the pool keeps the blocked layout of the convolution before it.
        _apply_pool(combiner, x, windows, shape)
    return add_conditional(
        is_supported,
        lambda: [_apply_pool(combiner, x, windows, shape)],
        lambda: [_reduce_gathered_windows(combiner, x, windows, shape)],
    )[0]


@register_rule("reduce_window_sum", "reduce_window_max", "reduce_window_min")
def convert_pool(equation: Equation, x: Tensor) -> Tensor:
    combiner = equation.name.removeprefix("reduce_window_").replace("sum", "add")
    return _reduce_windows(equation, combiner, x.widen("Add") if is_floating(x.dtype) else x).astype(x.dtype)


@register_rule("reduce_window")
def convert_variadic_pool(equation: Equation, *inputs: Tensor) -> list[Tensor]:
    combiners = get_combiners("reduce_window", equation.params["jaxpr"])
    return [
        COMBINERS[combiner](_reduce_windows(equation, combiner, x), initial)
        for combiner, x, initial in zip(combiners, inputs, inputs[len(combiners) :])
    ]
