"""`paddle.sparse.slice`."""

import builtins
import functools
import math
from collections.abc import Callable, Mapping, Sequence

import jax
import jax.numpy as jnp
import numpy as np

from .._base.host import put_on_devices, to_host
from .._base.shapes import is_static
from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Policy, Shape
from .._bounds.checks import collect_checks, record_check
from .._dispatch.arguments import Int, Ints, parse_capacity
from .._dispatch.operator import define_data_dependent_operator
from .._indexing.slices import read_slice, resolve_slice
from .._plans.indices import PAD
from .._plans.slices import AxisSlice, ResolvedSlice
from ._entries import (
    Entries,
    Interval,
    compute_selection_mask,
    is_on_host,
    make_interval,
    select_coo_entries,
    select_csr_entries,
    shift_indices,
    take_buffers,
    to_entry_ids,
    widen_indices,
)
from ._formats import BCOO, BCSR

type _Selection = tuple[Entries, *tuple[AnyArray, ...]]


def _slice_dense_axes(array: AnyArray, batch_shape: Shape, axis_slices: Mapping[int, AxisSlice]) -> AnyArray:
    """Slice the batch and dense axes of one of a sparse array's buffers."""
    array = to_host(array)
    if batch_shape:
        array = get_array_namespace(array).broadcast_to(array, batch_shape + array.shape[len(batch_shape) :])
    if not axis_slices:
        return array
    if isinstance(array, np.ndarray) and all(is_static(part.start) for part in axis_slices.values()):
        key = {axis: builtins.slice(part.start, part.start + part.size) for axis, part in axis_slices.items()}
        return array[tuple(key.get(axis, builtins.slice(None)) for axis in range(array.ndim))]
    return read_slice(array, ResolvedSlice(array.shape, axis_slices))


def _select_per_batch(
    select: Callable[..., _Selection], buffers: Sequence[AnyArray], batch_rank: int, is_concrete: bool
) -> _Selection:
    """Apply `select` to each batch, and pad the entries to the largest count."""
    if batch_rank == 0:
        return select(*buffers)
    if not is_concrete:
        batched: Callable[..., tuple[_Selection, list]] = functools.partial(collect_checks, select)
        for _ in range(batch_rank):
            batched = jax.vmap(batched)
        selection, checks = batched(*buffers)
        for check in checks:
            record_check(check)
        return selection
    batch_shape = buffers[0].shape[:batch_rank]
    entries, *others = zip(*(select(*(buffer[k] for buffer in buffers)) for k in np.ndindex(batch_shape)))
    id_lists = list(map(to_entry_ids, entries))
    entry_ids = np.full((len(id_lists), max(map(len, id_lists))), PAD)
    for row, ids in zip(entry_ids, id_lists):
        row[: len(ids)] = ids
    first, *rest = (part.reshape(batch_shape + part.shape[1:]) for part in (entry_ids, *map(np.stack, others)))
    return first, *rest


def _slice_coo(
    x: BCOO, data: AnyArray, indices: AnyArray, intervals: list[Interval], capacity: int | None, is_concrete: bool
) -> tuple[list[AnyArray], bool]:
    """Return the new buffers, and whether they are sorted."""
    if 0 in indices.shape[:-2]:  # Without a batch there are no entries.
        data, indices = (_slice_dense_axes(array, (), {x.n_batch: AxisSlice(0, 0)}) for array in (data, indices))
    is_row_range = x.indices_sorted and all(interval.is_whole for interval in intervals[1:])
    if not is_concrete and capacity == indices.shape[-2] and not is_row_range:
        # With capacity for every entry, those outside the slice become padding in place.
        is_selected = compute_selection_mask(jnp.asarray(indices), intervals)
        data = jnp.where(is_selected.reshape(is_selected.shape + (1,) * x.n_dense), data, jnp.zeros((), data.dtype))
        return [data, shift_indices(indices, is_selected[..., None], intervals)], False
    select = functools.partial(select_coo_entries, intervals=intervals, is_sorted=x.indices_sorted, capacity=capacity)
    entries = _select_per_batch(select, [indices], x.n_batch, is_concrete)[0]
    return take_buffers(entries, data, indices, intervals), x.indices_sorted


@define_data_dependent_operator
def slice[Sparse: BCOO | BCSR](
    x: Sparse,
    axes: Ints,
    starts: Ints,
    ends: Ints,
    name: str | None = None,
    *,
    sizes: Ints | None = None,
    nse: Int | None = None,
    out_of_range: Policy | None = None,
) -> Sparse:
    """Select `starts[k]:ends[k]` on each of `axes` of a sparse array, as the dense `slice` does.

    Args:
        x: `BCOO` or `BCSR` array.
        axes: Axes to slice.
        starts: Start bound for each of `axes`. They may be traced.
        ends: Exclusive end bound for each of `axes`. They may be traced.
        name: Label for profiles and bounds errors.
        sizes: Static length of the result on each of `axes`. Required if a bound is traced.
        nse: Number of stored entries in each batch of the result. By default it is exact for concrete indices and
            bounds, and otherwise the maximum that the slice can hold.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        An array of the same format, whose entries keep their order.

    Raises:
        TypeError: If `x` is not sparse, or a bound is traced and `sizes` is missing.
        IndexError: If the slice holds more than `nse` entries, or the bounds select a length other than `sizes`.

    Examples:
        >>> x = pj.sparse.sparse_coo_tensor([[0, 1, 2], [1, 2, 0]], [1, 2, 3], shape=[3, 3])
        >>> pj.sparse.slice(x, axes=[0], starts=[1], ends=[3]).todense().tolist()
        [[0, 0, 2], [3, 0, 0]]
    """
    if not isinstance(x, BCOO | BCSR):
        raise TypeError(
            f"x must be a BCOO or BCSR array, got {type(x).__name__}; use pj.slice for dense arrays, "
            "and BCOO.from_scipy_sparse for SciPy's"
        )
    resolved = resolve_slice(x.shape, axes, starts, ends, None, sizes, None)
    axis_slices, shape, first_dense_axis = resolved.axis_slices, resolved.sizes, x.n_batch + x.n_sparse
    batch_slices = {axis: part for axis, part in axis_slices.items() if axis < x.n_batch}
    dense_slices = {axis - x.n_sparse + 1: part for axis, part in axis_slices.items() if axis >= first_dense_axis}
    batch_shape = x.shape[: x.n_batch]
    data = _slice_dense_axes(x.data, batch_shape, batch_slices | dense_slices)
    index_buffers = [x.indices] if isinstance(x, BCOO) else [x.indices, x.indptr]
    buffers = [widen_indices(_slice_dense_axes(buffer, batch_shape, batch_slices)) for buffer in index_buffers]
    intervals = [make_interval(axis_slices.get(axis), x.shape[axis]) for axis in range(x.n_batch, first_dense_axis)]
    is_concrete = is_on_host(intervals, *buffers) and 0 not in shape[: x.n_batch]

    capacity = None if nse is None else parse_capacity(nse, "nse")
    if capacity is None and not is_concrete:
        max_nse = 0 if 0 in shape[:first_dense_axis] else math.prod(shape[x.n_batch : first_dense_axis])
        capacity = min(x.nse, max_nse) if x.unique_indices or max_nse == 0 else x.nse
    if isinstance(x, BCOO):
        results, is_sorted = _slice_coo(x, data, buffers[0], intervals, capacity, is_concrete)
    else:
        select = functools.partial(select_csr_entries, intervals=intervals, capacity=capacity)
        entries, *pointers = _select_per_batch(select, buffers, x.n_batch, is_concrete)
        results, is_sorted = [*take_buffers(entries, data, buffers[0], intervals[1:]), *pointers], x.indices_sorted
    # Under "drop", a batch beyond the array reads explicit zeros, all with the same index.
    is_unique = x.unique_indices and all(part.stop is None for part in batch_slices.values())
    arrays = put_on_devices(results, [x.data, *index_buffers])
    # The constructor would convert and check the buffers again, which takes longer than slicing a range of rows.
    return x.tree_unflatten({"shape": shape, "indices_sorted": is_sorted, "unique_indices": is_unique}, arrays)
