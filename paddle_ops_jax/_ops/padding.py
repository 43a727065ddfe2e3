"""The `pad` operator."""

from collections.abc import Sequence
from typing import Literal

from jax import Array

from .._base.dtypes import cast_scalar
from .._base.types import AnyArray, Shape
from .._dispatch.arguments import Ints, parse_bool, parse_choice, parse_ints
from .._dispatch.arrays import Data, Value
from .._dispatch.operator import define_operator
from .._indexing.bounds import resolve_slice_bounds
from .._indexing.slices import read_slice
from .._plans.slices import MAX_BOUND, ResolvedSlice
from .._plans.specs import PadSpec, PadWidth
from .._primitives.rearrange import pad_constant_op, pad_edges_op

type PadMode = Literal["constant", "reflect", "replicate", "circular"]
type DataFormat = Literal["NCL", "NLC", "NCHW", "NHWC", "NCDHW", "NDHWC"]

_MODES: tuple[PadMode, ...] = ("constant", "reflect", "replicate", "circular")
_DATA_FORMATS = {3: ("NCL", "NLC"), 4: ("NCHW", "NHWC"), 5: ("NCDHW", "NDHWC")}


def _get_padded_axes(ndim: int, pair_count: int, mode: PadMode, data_format: str | None, starts_at_left: bool) -> range:
    """Return the axis of each pair of widths."""
    if pair_count == ndim - 2 and ndim in _DATA_FORMATS:
        channels_first, channels_last = _DATA_FORMATS[ndim]
        given = data_format.upper() if isinstance(data_format, str) else data_format or channels_first
        is_channels_last = parse_choice(given, _DATA_FORMATS[ndim], "data_format") == channels_last
        last_axis = ndim - 2 if is_channels_last else ndim - 1
        return range(last_axis, last_axis - pair_count, -1)
    if mode != "constant":
        raise ValueError(
            f"mode {mode!r} needs x with 3, 4 or 5 axes and a pair in pad for each but the batch and the channels, "
            f"got {ndim} axes and {pair_count} pairs"
        )
    return range(ndim) if pair_count == ndim and starts_at_left else range(ndim - 1, ndim - 1 - pair_count, -1)


def _check_widths(shape: Shape, widths: Sequence[PadWidth], mode: PadMode) -> None:
    for axis, before, after in widths:
        length, width = shape[axis], max(before, after)
        if length + before + after < 0:
            raise ValueError(f"pad may remove at most {length} elements from axis {axis}, got widths {before, after}")
        if mode != "constant" and width > 0 and (length == 0 or (mode == "reflect" and width >= length)):
            minimum = width + 1 if mode == "reflect" else 1
            raise ValueError(
                f"{mode} padding of {width} needs axis {axis} to have at least {minimum} elements, got {length}"
            )


def _crop_negative_widths(x: AnyArray, widths: Sequence[PadWidth]) -> AnyArray:
    axis_slices = {
        axis: resolve_slice_bounds(x.shape[axis], max(-before, 0), after if after < 0 else MAX_BOUND, 1, axis)
        for axis, before, after in widths
        if min(before, after) < 0
    }
    return read_slice(x, ResolvedSlice(x.shape, axis_slices)) if axis_slices else x


@define_operator
def pad(
    x: Data,
    pad: Ints,
    mode: PadMode = "constant",
    value: Value = 0.0,
    data_format: DataFormat | None = None,
    pad_from_left_axis: bool = True,
    name: str | None = None,
) -> Array:
    """Add elements at both ends of axes. This is Paddle's `nn.functional.pad`.

    Args:
        x: Input array.
        pad: A width before and a width after, for each padded axis. A negative width removes elements. With a pair for
            every spatial axis, the last spatial axis comes first. With a pair for every axis, `pad_from_left_axis`
            gives the order. Any other list starts from the last axis.
        mode: `"constant"` pads with `value`. The other modes copy elements of `x`, and pad the spatial axes only.
        value: Scalar for `"constant"`, which is cast to the dtype of `x`.
        data_format: Layout that defines the spatial axes. The default has the channels first.
        pad_from_left_axis: Whether a list with a pair for every axis starts from the first axis.
        name: Label for profiles and bounds errors.

    Returns:
        The padded array.

    Raises:
        ValueError: If `pad` does not suit the rank of `x`, or an axis is too short for `mode`.

    Examples:
        >>> pj.pad([[[1, 2, 3]]], [2, 1], mode="reflect").tolist()
        [[[3, 2, 1, 2, 3, 2]]]
    """
    numbers, mode = parse_ints(pad, "pad"), parse_choice(mode, _MODES, "mode")
    if len(numbers) % 2 or len(numbers) > 2 * x.ndim:
        raise ValueError(f"pad must hold two widths for each of at most {x.ndim} axes, got {numbers}")
    starts_at_left = parse_bool(pad_from_left_axis, "pad_from_left_axis")
    axes = _get_padded_axes(x.ndim, len(numbers) // 2, mode, data_format, starts_at_left)
    widths = list(map(PadWidth, axes, numbers[::2], numbers[1::2]))
    _check_widths(x.shape, widths, mode)
    spec = PadSpec(tuple(PadWidth(axis, max(before, 0), max(after, 0)) for axis, before, after in widths), mode)
    padded = (
        pad_constant_op(spec, [x, cast_scalar(value, x.dtype, "value")])
        if mode == "constant"
        else pad_edges_op(spec, [x])
    )
    return _crop_negative_widths(padded, widths)  # type: ignore[return-value]
