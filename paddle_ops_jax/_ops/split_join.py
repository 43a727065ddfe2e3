"""Operators that split an array into sections, or join arrays."""

from collections.abc import Sequence

from jax import Array

from .._base.shapes import check_min_rank, is_static, replace_axis
from .._base.types import AnyArray, Shape
from .._dispatch.arguments import (
    Int,
    Ints,
    abbreviate,
    canonicalize_axis,
    is_sequence,
    parse_int,
    parse_ints,
    parse_size,
)
from .._dispatch.arrays import Data, DataList
from .._dispatch.cache import cache_plan
from .._dispatch.operator import define_planning_operator
from .._indexing.bounds import resolve_slice_bounds
from .._indexing.sections import check_section_count, concatenate_sections, split_sections
from .._indexing.slices import read_slice
from .._plans.slices import MAX_BOUND, ResolvedSlice
from .._plans.specs import SplitSpec


def _parse_section_count(value: Ints, parameter: str) -> int:
    count = parse_size(value, parameter, minimum=1)
    check_section_count(count)
    return count


@cache_plan
def _plan_equal_split(shape: Shape, count: Ints, axis: Int, parameter: str) -> SplitSpec:
    axis, count = canonicalize_axis(axis, len(shape)), _parse_section_count(count, parameter)
    if shape[axis] % count != 0:
        raise ValueError(
            f"{parameter} must divide {shape[axis]}, the size of axis {axis}, got {count}; "
            "tensor_split allows unequal sections"
        )
    return SplitSpec(axis, (shape[axis] // count,) * count)


@cache_plan
def _plan_sized_split(shape: Shape, sections: Ints, axis: Int) -> SplitSpec:
    axis, sizes = canonicalize_axis(axis, len(shape)), parse_ints(sections, "num_or_sections")
    check_section_count(len(sizes))
    if sizes.count(-1) > 1 or any(is_static(size) and size < -1 for size in sizes):
        raise ValueError(f"num_or_sections must hold sizes, and -1 at most once, got {abbreviate(sizes)}")
    remainder = shape[axis] - sum(size for size in sizes if size != -1)
    if (remainder < 0) if -1 in sizes else (remainder != 0):
        raise ValueError(
            f"num_or_sections must add up to {shape[axis]}, the size of axis {axis}, got {abbreviate(sizes)}; "
            "it holds sizes, and tensor_split takes split indices"
        )
    return SplitSpec(axis, tuple(remainder if size == -1 else size for size in sizes))


@define_planning_operator
def split(x: Data, num_or_sections: Ints, axis: Int = 0, name: str | None = None) -> list[Array]:
    """Split one axis into equal sections, or into sections of the listed sizes.

    Args:
        x: Input array.
        num_or_sections: Number of sections, or their sizes. One size may be -1, for the remainder.
        axis: Axis to split.
        name: Label for profiles and bounds errors.

    Returns:
        The sections, in order.

    Raises:
        ValueError: If the number does not divide the axis, or the sizes do not add up to it.

    Examples:
        >>> [section.tolist() for section in pj.split([0, 1, 2, 3, 4, 5], [1, -1, 2])]
        [[0], [1, 2, 3], [4, 5]]
    """
    if type(num_or_sections) is int or not is_sequence(num_or_sections):
        return split_sections(x, _plan_equal_split(x.shape, num_or_sections, axis, "num_or_sections"))
    return split_sections(x, _plan_sized_split(x.shape, num_or_sections, axis))


@define_planning_operator
def chunk(x: Data, chunks: Int, axis: Int = 0, name: str | None = None) -> list[Array]:
    """Split one axis into equal sections.

    Args:
        x: Input array.
        chunks: Number of sections.
        axis: Axis to split.
        name: Label for profiles and bounds errors.

    Returns:
        The sections, in order.

    Raises:
        ValueError: If `chunks` does not divide the size of the axis.

    Examples:
        >>> [section.tolist() for section in pj.chunk([0, 1, 2, 3], 2)]
        [[0, 1], [2, 3]]
    """
    return split_sections(x, _plan_equal_split(x.shape, chunks, axis, "chunks"))


@cache_plan
def _plan_tensor_split(shape: Shape, num_or_indices: Ints, axis: Int) -> SplitSpec | list[ResolvedSlice]:
    axis = canonicalize_axis(axis, len(shape))
    length = shape[axis]
    if not is_sequence(num_or_indices):
        count = _parse_section_count(num_or_indices, "num_or_indices")
        return SplitSpec(axis, tuple((length + count - 1 - k) // count for k in range(count)))
    indices = parse_ints(num_or_indices, "num_or_indices")
    check_section_count(len(indices) + 1)
    parts = [
        resolve_slice_bounds(length, start, end, 1, axis) for start, end in zip([0, *indices], [*indices, MAX_BOUND])
    ]
    if sum(part.size for part in parts) == length:
        return SplitSpec(axis, tuple(part.size for part in parts))
    return [ResolvedSlice(shape, {axis: part}) for part in parts]  # Decreasing indices give overlapping sections.


@define_planning_operator
def tensor_split(x: Data, num_or_indices: Ints, axis: Int = 0, name: str | None = None) -> list[Array]:
    """Split one axis into nearly equal sections, the longer ones first, or at the listed indices.

    Args:
        x: Input array.
        num_or_indices: Number of sections, or the indices at which to split.
        axis: Axis to split.
        name: Label for profiles and bounds errors.

    Returns:
        The sections, in order.

    Raises:
        ValueError: If `axis` is invalid or the number of sections is not positive.

    Examples:
        >>> [section.tolist() for section in pj.tensor_split([0, 1, 2, 3, 4], 3)]
        [[0, 1], [2, 3], [4]]
    """
    check_min_rank(x, 1, "x")
    plan = _plan_tensor_split(x.shape, num_or_indices, axis)
    return split_sections(x, plan) if isinstance(plan, SplitSpec) else [read_slice(x, part) for part in plan]


@define_planning_operator
def hsplit(x: Data, num_or_indices: Ints, name: str | None = None) -> list[Array]:
    """Apply `tensor_split` to axis 1, or to the only axis of a vector.

    Args:
        x: Input array.
        num_or_indices: Number of sections, or the indices at which to split.
        name: Label for profiles and bounds errors.

    Returns:
        The sections, in order.

    Raises:
        ValueError: If `x` is 0-d or the number of sections is not positive.

    Examples:
        >>> [section.tolist() for section in pj.hsplit([[1, 2, 3], [4, 5, 6]], [1])]
        [[[1], [4]], [[2, 3], [5, 6]]]
    """
    return tensor_split(x, num_or_indices, int(x.ndim > 1))


@define_planning_operator
def vsplit(x: Data, num_or_indices: Ints, name: str | None = None) -> list[Array]:
    """Apply `tensor_split` to axis 0.

    Args:
        x: Input array.
        num_or_indices: Number of sections, or the indices at which to split.
        name: Label for profiles and bounds errors.

    Returns:
        The sections, in order.

    Raises:
        ValueError: If `x` has fewer than two axes or the number of sections is not positive.

    Examples:
        >>> [section.tolist() for section in pj.vsplit([[1, 2], [3, 4]], 2)]
        [[[1, 2]], [[3, 4]]]
    """
    check_min_rank(x, 2, "x")
    return tensor_split(x, num_or_indices, 0)


@define_planning_operator
def dsplit(x: Data, num_or_indices: Ints, name: str | None = None) -> list[Array]:
    """Apply `tensor_split` to axis 2.

    Args:
        x: Input array.
        num_or_indices: Number of sections, or the indices at which to split.
        name: Label for profiles and bounds errors.

    Returns:
        The sections, in order.

    Raises:
        ValueError: If `x` has fewer than three axes or the number of sections is not positive.

    Examples:
        >>> [section.tolist() for section in pj.dsplit([[[1, 2, 3]]], [2])]
        [[[[1, 2]]], [[[3]]]]
    """
    check_min_rank(x, 3, "x")
    return tensor_split(x, num_or_indices, 2)


@cache_plan
def _plan_unstack(shape: Shape, axis: Int, num: Int | None) -> SplitSpec:
    axis = canonicalize_axis(axis, len(shape))
    if num is not None and parse_int(num, "num") != shape[axis]:
        raise ValueError(f"num must be {shape[axis]}, the size of axis {axis}, got {num}")
    check_section_count(shape[axis])
    return SplitSpec(axis, (1,) * shape[axis])


@define_planning_operator
def unbind(input: Data, axis: Int = 0, *, name: str | None = None) -> list[Array]:
    """Split one axis into its slices, and remove that axis from each.

    Args:
        input: Input array.
        axis: Axis to remove.
        name: Label for profiles and bounds errors.

    Returns:
        One array for each index along `axis`.

    Raises:
        ValueError: If `axis` is invalid.

    Examples:
        >>> [column.tolist() for column in pj.unbind([[1, 2], [3, 4]], axis=1)]
        [[1, 3], [2, 4]]
    """
    return split_sections(input, _plan_unstack(input.shape, axis, None), squeeze=True)


@define_planning_operator
def unstack(x: Data, axis: Int = 0, num: Int | None = None, *, name: str | None = None) -> list[Array]:
    """Split one axis into its slices, as `unbind` does.

    Args:
        x: Input array.
        axis: Axis to remove.
        num: Expected size of that axis.
        name: Label for profiles and bounds errors.

    Returns:
        One array for each index along `axis`.

    Raises:
        ValueError: If `axis` is invalid or its size is not `num`.

    Examples:
        >>> [row.tolist() for row in pj.unstack([[1, 2], [3, 4]], num=2)]
        [[1, 2], [3, 4]]
    """
    return split_sections(x, _plan_unstack(x.shape, axis, num), squeeze=True)


def _get_common_rank(arrays: Sequence[AnyArray]) -> int:
    if not arrays:
        raise ValueError("x must hold at least one array, got none")
    return arrays[0].ndim


def _check_joinable(arrays: Sequence[AnyArray], free_axis: int | None) -> None:
    shape, dtype = arrays[0].shape, arrays[0].dtype
    for k, array in enumerate(arrays):
        if array.dtype != dtype:
            raise TypeError(f"x[{k}] must be {dtype} like x[0], got {array.dtype}; cast it with astype")
        if array.shape == shape:
            continue
        if (
            free_axis is None
            or array.ndim != len(shape)
            or replace_axis(array.shape, free_axis, shape[free_axis]) != shape
        ):
            exception = "" if free_axis is None else f" apart from axis {free_axis}"
            raise ValueError(f"x[{k}] must have the shape of x[0], {shape}{exception}, got {array.shape}")


@define_planning_operator
def concat(x: DataList, axis: Int = 0, name: str | None = None) -> Array:
    """Join arrays along an existing axis.

    Args:
        x: List or tuple of arrays with one dtype, whose shapes differ only on `axis`.
        axis: Axis to join along.
        name: Label for profiles and bounds errors.

    Returns:
        The joined array.

    Raises:
        ValueError: If `x` is empty or the shapes do not match.
        TypeError: If the dtypes differ.

    Examples:
        >>> pj.concat([[[1], [2]], [[3, 4], [5, 6]]], axis=1).tolist()
        [[1, 3, 4], [2, 5, 6]]
    """
    axis = canonicalize_axis(axis, _get_common_rank(x))
    _check_joinable(x, axis)
    return concatenate_sections(x, axis)


@define_planning_operator
def stack(x: DataList, axis: Int = 0, name: str | None = None) -> Array:
    """Join arrays along a new axis.

    Args:
        x: List or tuple of arrays with one shape and dtype.
        axis: Position of the new axis in the result.
        name: Label for profiles and bounds errors.

    Returns:
        The joined array.

    Raises:
        ValueError: If `x` is empty or the shapes differ.
        TypeError: If the dtypes differ.

    Examples:
        >>> pj.stack([[1, 2], [3, 4]], axis=-1).tolist()
        [[1, 3], [2, 4]]
    """
    axis = canonicalize_axis(0 if axis is None else axis, _get_common_rank(x) + 1)
    _check_joinable(x, None)
    return concatenate_sections(x, axis, is_new_axis=True)
