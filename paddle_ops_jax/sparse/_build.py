"""Sparse arrays from Paddle's layouts."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.core import Tracer

from .._base.dtypes import cast_value, check_integer_dtype
from .._base.host import put_on_device, put_on_devices, to_host
from .._base.shapes import check_rank
from .._base.tracing import get_array_namespace
from .._base.types import AnyArray, Policy, Shape
from .._bounds.checks import BoundsCheck, record_check
from .._dispatch.arguments import Ints, make_missing_capacity_error, parse_shape
from .._dispatch.arrays import Data, Index
from .._dispatch.operator import define_data_dependent_operator
from .._dispatch.registry import DType
from .._indexing.indices import IndexRange, check_indices
from .._plans.indices import PAD
from ._entries import take_entries, widen_indices
from ._formats import BCOO, BCSR


def _convert_indices(index: AnyArray, rank: int, parameter: str) -> AnyArray:
    check_integer_dtype(index, parameter)
    check_rank(index, rank, parameter)
    return widen_indices(to_host(index)).copy()


def _convert_values(values: AnyArray, entry_count: int, dtype: DType | None) -> Array:
    if values.shape[:1] != (entry_count,):
        raise ValueError(f"values must have a row for each of the {entry_count} entries, got shape {values.shape}")
    # JAX may adopt the memory of a NumPy array, which the caller could then modify.
    owned = put_on_device(values.copy() if isinstance(values, np.ndarray) else values)
    return owned if dtype is None else cast_value(owned, dtype)


def _infer_size(index: AnyArray) -> int:
    if isinstance(index, Tracer):
        raise make_missing_capacity_error("an index array", "pass shape=")
    return int(np.where(index == PAD, -1, index).max(initial=-1)) + 1


def _normalize_sparse_indices(index: AnyArray, size: int, axis: int) -> AnyArray:
    """Check `index`, and replace `PAD` and dropped indices by JAX's sparse padding, which is `size`."""
    if size > np.iinfo(index.dtype).max:
        raise ValueError(f"an axis of size {size} needs int64 indices and jax_enable_x64, got {index.dtype}")
    check_indices(index, IndexRange(size, allows_negative=False), "index", f"axis {axis}")
    return get_array_namespace(index).where((index < 0) | (index >= size), size, index)


def _infer_order_flags(columns: Sequence[AnyArray], starts_row: np.ndarray | bool = False) -> dict[str, bool]:
    """Return the constructor's flags for entries with these indices. Traced indices get none."""
    if get_array_namespace(*columns) is jnp or not columns:
        return {}
    increases = np.zeros(max(len(columns[0]) - 1, 0), bool) | starts_row
    is_equal = np.ones_like(increases)
    for column in columns:
        increases |= is_equal & (column[1:] > column[:-1])
        is_equal &= column[1:] == column[:-1]
    return {"indices_sorted": bool((increases | is_equal).all()), "unique_indices": bool(increases.all())}


@define_data_dependent_operator
def sparse_coo_tensor(
    indices: Index,
    values: Data,
    shape: Ints | None = None,
    dtype: DType | None = None,
    place: object = None,
    stop_gradient: bool = True,
    *,
    out_of_range: Policy | None = None,
) -> BCOO:
    """Build a `BCOO` array from coordinates and values. Duplicate entries add up.

    Args:
        indices: Integer matrix with one row for each sparse axis. An entry with `pj.PAD` is padding.
        values: One row for each entry. Further axes are dense.
        shape: Dense shape. By default it is inferred from the indices, which must then be concrete.
        dtype: Dtype to which the values are cast.
        place: Ignored; use `jax.device_put`.
        stop_gradient: Ignored; use `jax.grad`.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        A `BCOO` array, flagged as sorted or unique if its indices are concrete and are so.

    Raises:
        ValueError: If the shapes do not match.
        IndexError: If an index is negative or too large for `shape`.

    Examples:
        >>> pj.sparse.sparse_coo_tensor([[0, 1], [2, 0]], [5, 6]).todense().tolist()
        [[0, 0, 5], [6, 0, 0]]
    """
    indices = _convert_indices(indices, 2, "indices")
    rank, data = len(indices), _convert_values(values, indices.shape[1], dtype)
    sizes = (*map(_infer_size, indices), *data.shape[1:]) if shape is None else parse_shape(shape, "shape")
    if len(sizes) < rank or sizes[rank:] != data.shape[1:]:
        raise ValueError(f"shape must list {rank} sparse sizes and then {data.shape[1:]} for values, got {sizes}")
    columns = [_normalize_sparse_indices(indices[axis], sizes[axis], axis) for axis in range(rank)]
    coordinates = get_array_namespace(*columns).stack(columns, axis=1) if columns else indices.T
    return BCOO((data, put_on_device(coordinates, data)), shape=sizes, **_infer_order_flags(columns))


def _infer_csr_shape(crows: AnyArray, cols: AnyArray) -> Shape:
    width, _ = _infer_size(cols), _infer_size(crows)
    batch_count = 1 + int(((crows[1:] == 0) & (crows[:-1] > 0)).sum())
    return (len(crows) - 1, width) if batch_count == 1 else (batch_count, len(crows) // batch_count - 1, width)


def _split_row_pointers(crows: AnyArray, shape: Shape, entry_count: int) -> AnyArray:
    """Check the row pointers, and return them with one row for each batch."""
    batch_count, row_count = shape[0] if len(shape) == 3 else 1, shape[-2]
    if len(crows) != (expected := batch_count * (row_count + 1)):
        raise ValueError(f"crows must hold {expected} row pointers for shape {shape}, got {len(crows)}")
    pointers = crows.reshape(batch_count, row_count + 1)
    first, total = pointers[:, 0], pointers[:, -1].sum()
    for failed, message, value in (
        (first != 0, "crows must start at 0 in each batch, got {}", first),
        (pointers[:, 1:] < pointers[:, :-1], "crows must not decrease, but falls to {}", pointers[:, 1:]),
        (total != entry_count, f"crows must account for all {entry_count} entries, but ends at {{}}", total),
    ):
        record_check(BoundsCheck(failed, message, [value], is_invalid_input=True))
    return pointers


@define_data_dependent_operator
def sparse_csr_tensor(
    crows: Index,
    cols: Index,
    values: Data,
    shape: Ints | None = None,
    dtype: DType | None = None,
    place: object = None,
    stop_gradient: bool = True,
    *,
    out_of_range: Policy | None = None,
) -> BCSR:
    """Build a `BCSR` matrix, or a batch of them. Each array lists the matrices of a batch consecutively.

    Args:
        crows: Row pointers. They restart from 0 for each matrix.
        cols: Column of each entry.
        values: Value of each entry.
        shape: Dense shape. By default it is inferred from the indices, which must then be concrete.
        dtype: Dtype to which the values are cast.
        place: Ignored; use `jax.device_put`.
        stop_gradient: Ignored; use `jax.grad`.
        out_of_range: Effect of an out-of-range index. The default is the `pj.out_of_range` setting.

    Returns:
        A `BCSR` array. A batch is padded to the entry count of its largest matrix.

    Raises:
        ValueError: If the row pointers are inconsistent or the shapes do not match.
        IndexError: If a column is negative or too large for `shape`.

    Examples:
        >>> pj.sparse.sparse_csr_tensor([0, 1, 2], [2, 0], [5, 6], shape=[2, 3]).todense().tolist()
        [[0, 0, 5], [6, 0, 0]]
    """
    crows, cols = _convert_indices(crows, 1, "crows"), _convert_indices(cols, 1, "cols")
    values = _convert_values(values, len(cols), dtype)
    sizes = _infer_csr_shape(crows, cols) if shape is None else parse_shape(shape, "shape")
    if len(sizes) not in (2, 3) or values.ndim != 1:
        raise ValueError(f"shape must have 2 or 3 sizes and values one axis, got {sizes} and shape {values.shape}")
    pointers = _split_row_pointers(crows, sizes, len(cols)).astype(jax.dtypes.canonicalize_dtype(cols.dtype))
    cols, xp = _normalize_sparse_indices(cols, sizes[-1], len(sizes) - 1), get_array_namespace(pointers)
    entry_counts = pointers[:, -1:]
    batch_starts = xp.cumsum(entry_counts, axis=0) - entry_counts
    flags = {}
    if xp is np:
        starts_row = np.zeros(len(cols) + 1, bool)
        starts_row[pointers + batch_starts] = True
        flags = _infer_order_flags([cols], starts_row[1:-1])
    buffers = [values, cols, pointers[0]]
    if len(sizes) == 3:
        offsets = xp.arange(entry_counts.max(initial=0) if xp is np else len(cols))
        entry_ids = xp.where(offsets < entry_counts, batch_starts + offsets, PAD)
        flat_ids = entry_ids.reshape(1, -1)
        batched_values = take_entries(to_host(values)[None], flat_ids).reshape(entry_ids.shape)
        batched_cols = take_entries(cols[None], flat_ids, cols.dtype.type(sizes[-1])).reshape(entry_ids.shape)
        buffers = [batched_values, batched_cols, pointers]
    return BCSR(tuple(put_on_devices(buffers, [values] * 3)), shape=sizes, **flags)  # type: ignore[arg-type]
