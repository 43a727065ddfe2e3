"""Benchmark cases for sparse slicing: bands and blocks of a matrix with 100 entries per row."""

import functools
import importlib
import math

import jax
import numpy as np

ENTRY_COUNTS = {"20k": 20_000, "2M": 2_000_000, "20M": 20_000_000}
SLICE_FRACTIONS = {"1% of rows": (0.01, 1), "25% of rows": (0.25, 1), "25% of columns": (1, 0.25), "block": (0.5, 0.5)}
CASE_NAMES = [f"{layout}, {slice_name}" for layout in ("COO", "CSR") for slice_name in SLICE_FRACTIONS]


@functools.lru_cache(1)
def _generate_matrix(size, seed):
    rng = np.random.default_rng(seed)
    shape = ENTRY_COUNTS[size] // 100, 20_000
    flat_indices = np.cumsum(rng.integers(1, 400, ENTRY_COUNTS[size]))
    rows, columns = np.divmod(flat_indices[flat_indices < math.prod(shape)], shape[1])
    row_pointers = np.searchsorted(rows, np.arange(shape[0] + 1))
    return shape, rows, row_pointers, columns, rng.random(len(rows), np.float32)


@functools.lru_cache(1)
def _build_operand(implementation, layout, size, seed):
    shape, rows, row_pointers, columns, values = _generate_matrix(size, seed)
    if implementation == "scipy":
        import scipy.sparse

        matrix = scipy.sparse.csr_array((values, columns.astype(np.int32), row_pointers.astype(np.int32)), shape)
        return matrix.tocoo() if layout == "COO" else matrix
    module = _import_sparse_module(implementation)
    if layout == "COO":
        return module.sparse_coo_tensor(np.stack([rows, columns]), values, shape)
    return module.sparse_csr_tensor(row_pointers, columns, values, shape)


def _import_sparse_module(implementation):
    return importlib.import_module("paddle.sparse" if implementation == "paddle" else "paddle_ops_jax.sparse")


def prepare_call(implementation, configuration, seed):
    """Return the call to time, and a function from its result to a list that holds the stored values."""
    layout, slice_name = configuration.case.split(", ")
    x, fractions = _build_operand(implementation, layout, configuration.size, seed), SLICE_FRACTIONS[slice_name]
    starts = [int(size * (1 - fraction) / 3) for size, fraction in zip(x.shape, fractions)]
    ends = [start + max(int(size * fraction), 1) for start, size, fraction in zip(starts, x.shape, fractions)]
    if implementation == "scipy":
        return lambda: x[starts[0] : ends[0], starts[1] : ends[1]], lambda result: [result.data]
    module = _import_sparse_module(implementation)
    if implementation == "paddle":
        return lambda: module.slice(x, [0, 1], starts, ends), lambda result: [result.values().numpy()]
    if implementation == "jax":
        from jax.experimental.sparse import bcoo_slice

        function = functools.partial(bcoo_slice, start_indices=starts, limit_indices=ends)
    else:
        function = functools.partial(module.slice, axes=[0, 1], starts=starts, ends=ends)
    function = jax.jit(function) if configuration.mode == "jit" else function

    def get_stored_values(result):
        indexed_shape = result.shape if layout == "COO" else result.shape[1:]
        is_valid = (np.asarray(result.indices).reshape(result.nse, -1) < indexed_shape).all(1)
        return [np.asarray(result.data)[is_valid]]

    return lambda: jax.block_until_ready(function(x)), get_stored_values
