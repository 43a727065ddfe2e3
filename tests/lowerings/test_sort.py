"""The sort and search lowerings of each platform, called directly and compared with the portable ones and NumPy."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from paddle_ops_jax._lowerings.cpu import search as cpu_search
from paddle_ops_jax._lowerings.cpu import sort as cpu_sort
from paddle_ops_jax._lowerings.gpu import sort as gpu_sort
from paddle_ops_jax._lowerings.portable.search import lower_run_starts, lower_search_sorted
from paddle_ops_jax._lowerings.portable.sort import encode_keys, lower_sort_indices
from paddle_ops_jax._lowerings.selection import restrict_platforms
from paddle_ops_jax._plans.specs import SortSpec
from tests.support import reference
from tests.support.case import DTYPES
from tests.support.parameters import mark_exhaustive, parametrize_named
from tests.support.sort_inputs import make_sort_input

REAL_DTYPES = [dtype for dtype in DTYPES if dtype.kind != "c"]
REAL_DTYPES += [jnp.dtype(name) for name in ("uint16", "uint32", "uint64", "float8_e4m3fn", "float8_e5m2", "int4")]

# The platform, the override, the row length, k, and the dtype. No block size divides the long rows.
SORT_CASES = {
    "cpu-minima-one_slice": ("cpu", cpu_sort.select_by_minima, 7, 7, "int32"),
    "cpu-minima-overlapping_slices": ("cpu", cpu_sort.select_by_minima, 77, 20, "float32"),
    "cpu-minima-unrolled": ("cpu", cpu_sort.select_by_minima, 59, 2, "float32"),
    "cpu-minima-32_bit_keys": ("cpu", cpu_sort.select_by_minima, 64, 8, "bfloat16"),
    "cpu-blocks": ("cpu", cpu_sort.select_by_balanced_blocks, 1031, 40, "float32"),
    "cpu-blocks-nested": ("cpu", cpu_sort.select_by_balanced_blocks, 20_011, 3, "bfloat16"),
    "cpu-blocks-64_bits": ("cpu", cpu_sort.select_by_balanced_blocks, 101, 5, "uint64"),
    "cpu-packed": ("cpu", cpu_sort.select_by_packed_sort, 131, 100, "uint32"),
    "cpu-packed-32_bit_limit": ("cpu", cpu_sort.select_by_packed_sort, 2**16, 2**16, "float16"),
    "cpu-packed-above_32_bit_limit": ("cpu", cpu_sort.select_by_packed_sort, 2**16 + 1, 2**16 + 1, "bfloat16"),
    "gpu-argmax": ("gpu", gpu_sort.select_by_argmax, 9, 8, "float32"),
    "gpu-argmax-64_bits": ("gpu", gpu_sort.select_by_argmax, 256, 2, "float64"),
    "gpu-blocks_of_24": ("gpu", gpu_sort.select_by_measured_blocks, 8209, 13, "float32"),
    "gpu-blocks_of_64": ("gpu", gpu_sort.select_by_measured_blocks, 32_771, 50, "uint8"),
    "gpu-blocks_of_32": ("gpu", gpu_sort.select_by_measured_blocks, 66_067, 129, "bfloat16"),
}


def find_selected_function(lowering, platform, *arguments):
    overrides = [item for item in lowering.overrides if item.platform == platform and item.applies(*arguments)]
    return overrides[0].function if overrides else lowering.portable


def assert_sorts_like_numpy(platform, function, x, k):
    """Select the largest elements along the last axis, and the smallest along the first."""

    def select_both(function, x):
        return function(SortSpec(1, k, True), x), function(SortSpec(0, k, False), x.T).T

    expected = [reference.argsort(x, descending=descending)[:, :k] for descending in (True, False)]
    with restrict_platforms([platform]), jax.enable_x64(x.itemsize == 8):
        results = jax.jit(lambda x: [select_both(f, x) for f in (function, lower_sort_indices.portable)])(x)
    for result in results:
        np.testing.assert_array_equal(result, np.int32(expected), strict=True)


@parametrize_named("platform, function, length, k, dtype", SORT_CASES)
def test_sort_override_equals_portable_lowering(platform, function, length, k, dtype):
    x = make_sort_input(jnp.dtype(dtype), length)
    assert find_selected_function(lower_sort_indices, platform, SortSpec(1, k, True), x) is function
    assert_sorts_like_numpy(platform, function, x, k)


@pytest.mark.parametrize("k", [1, 3])
def test_portable_lowering_with_int64_indices(k, x64, monkeypatch):
    monkeypatch.setattr("paddle_ops_jax._lowerings.portable.sort.get_index_dtype", lambda size: np.dtype(np.int64))
    x = make_sort_input(np.float32, 20)
    actual = jax.jit(lambda x: lower_sort_indices.portable(SortSpec(1, k, True), x))(x)
    np.testing.assert_array_equal(actual, reference.topk(x, k)[1], strict=True)


def test_selection_in_row_blocks(monkeypatch):
    monkeypatch.setattr(cpu_sort, "_ROW_BLOCK_SIZE", 3 * 20)
    x = np.concatenate([make_sort_input(np.float32, 20)] * 25)[:25]
    assert find_selected_function(lower_sort_indices, "cpu", SortSpec(1, 5, True), x) is cpu_sort.select_in_row_blocks
    assert_sorts_like_numpy("cpu", cpu_sort.select_in_row_blocks, x, 5)


def test_every_sort_override_has_a_case():
    assert {cpu_sort.select_in_row_blocks, *(case[1] for case in SORT_CASES.values())} == {
        item.function for item in lower_sort_indices.overrides
    }


@pytest.mark.exhaustive
@pytest.mark.parametrize("platform", ["cpu", "gpu"])
@pytest.mark.parametrize("dtype", REAL_DTYPES, ids=str)
def test_selected_sort_lowering_for_every_dtype(platform, dtype):
    for length, k in [(1, 1), (33, 8), (600, 1), (601, 601), (8209, 13)]:
        assert_sorts_like_numpy(platform, lower_sort_indices, make_sort_input(dtype, length, seed=length), k)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "int16", "float8_e4m3fn", mark_exhaustive("float8_e5m2")])
def test_keys_order_every_bit_pattern(dtype):
    dtype = jnp.dtype(dtype)
    x = np.arange(2 ** (8 * dtype.itemsize)).astype(f"uint{8 * dtype.itemsize}").view(dtype)
    np.testing.assert_array_equal(np.argsort(np.asarray(jax.jit(encode_keys)(x)), stable=True), reference.argsort(x))


def make_search_input(dtype, length):
    """Return rows without subnormal numbers, which the portable lowerings compare as 0 on CPU."""
    x = make_sort_input(np.dtype(dtype), length)
    return np.where((x != 0) & (np.abs(x) < 1e-30), x.dtype.type(3), x)


SEARCH_CASES = {
    "keys": (cpu_search.search_keys, 45, "float32"),
    "linear": (cpu_search.search_linearly, 32, "uint32"),
    "loop": (cpu_search.search_in_loop, 64, "int32"),
}


@parametrize_named("function, length, dtype", SEARCH_CASES)
def test_search_override_equals_portable_lowering(function, length, dtype):
    def search_all(function, sequence, values):
        return [function(right, rows, values) for right in (False, True) for rows in (sequence, sequence[0])]

    values = make_search_input(dtype, length)
    sequence = reference.sort(values)
    assert find_selected_function(lower_search_sorted, "cpu", False, sequence, values) is function
    expected = search_all(lambda right, *arrays: reference.searchsorted(*arrays, right=right), sequence, values)
    for lowering in (function, lower_search_sorted.portable):
        with restrict_platforms(["cpu"]):
            np.testing.assert_array_equal(jax.jit(functools.partial(search_all, lowering))(sequence, values), expected)


def test_every_search_override_has_a_case():
    assert {case[0] for case in SEARCH_CASES.values()} == {item.function for item in lower_search_sorted.overrides}


def test_run_starts_override_equals_portable_lowering():
    rows = reference.sort(make_search_input("float32", 60)[0]).reshape(30, 2)
    expected = [True, *(rows[1:] != rows[:-1]).any(1)]
    assert [item.function for item in lower_run_starts.overrides] == [cpu_search.find_key_run_starts]
    for lowering in (cpu_search.find_key_run_starts, lower_run_starts.portable):
        assert jax.jit(lowering)(rows).tolist() == expected
