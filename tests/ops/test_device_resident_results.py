"""Eager results with a data-dependent shape, on the path for large arrays on an accelerator."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from paddle_ops_jax._base import host
from tests.support.assertions import assert_trees_close
from tests.support.parameters import parametrize_named

CALLS = {
    "masked_select": lambda x, mask, ids: pj.masked_select(x, mask, return_count=True),
    "masked_select-integers": lambda x, mask, ids: pj.masked_select(ids, mask[:, 0]),
    "nonzero": lambda x, mask, ids: pj.nonzero(x * mask),
    "nonzero-as_tuple": lambda x, mask, ids: pj.nonzero(mask, as_tuple=True, return_count=True),
    "getitem": lambda x, mask, ids: pj.getitem(x, mask),
    "getitem-slice": lambda x, mask, ids: pj.getitem(x, np.s_[mask[:, 0], 1:]),
    "repeat_interleave": lambda x, mask, ids: pj.repeat_interleave(x, ids % 3, 0),
    "repeat_interleave-integers": lambda x, mask, ids: pj.repeat_interleave(ids, ids % 3),
    "segment_min": lambda x, mask, ids: pj.geometric.segment_min(x, ids),
    "segment_sum-sorted": lambda x, mask, ids: pj.geometric.segment_sum(x, jnp.sort(ids).at[-1].set(pj.PAD)),
    "unique": lambda x, mask, ids: pj.unique(ids, True, True, True),
    "bincount": lambda x, mask, ids: pj.bincount(ids),
}
MIN_DEVICE_RESIDENT_SIZE = 32


@parametrize_named("function", CALLS)
def test_only_scalars_are_read_by_the_host(function, monkeypatch):
    rng = np.random.default_rng(0)
    arrays = jax.device_put(
        [rng.integers(1, 9, (90, 3)).astype(np.float32), rng.random((90, 3)) < 0.6, rng.integers(0, 70, 90)]
    )
    sizes_read = []

    def record_size(convert):
        def convert_and_record(array, *args, **kwargs):
            sizes_read.append(array.size if isinstance(array, jax.Array) else 0)
            return convert(array, *args, **kwargs)

        return convert_and_record

    for name in ("asarray", "flatnonzero"):
        monkeypatch.setattr(np, name, record_size(getattr(np, name)))
    expected = function(*arrays)
    assert max(sizes_read) >= MIN_DEVICE_RESIDENT_SIZE

    sizes_read.clear()
    monkeypatch.setattr(host, "is_on_accelerator", lambda array: True)
    monkeypatch.setattr(host, "_MIN_DEVICE_RESIDENT_SIZE", MIN_DEVICE_RESIDENT_SIZE)
    actual = function(*arrays)
    assert max(sizes_read, default=0) < MIN_DEVICE_RESIDENT_SIZE
    assert_trees_close(actual, expected)


@pytest.mark.parametrize(("ids", "is_sorted"), [([0, 0, 2], True), ([0, 2, 0], False)], ids=["sorted", "unsorted"])
def test_concrete_sorted_segment_ids_are_declared_to_the_gpu(ids, is_sorted):
    traced = jax.jit(lambda x: pj.geometric.segment_min(x, ids)).trace(np.ones((3, 2), np.float32))
    assert ("indices_are_sorted = true" in traced.lower(lowering_platforms=("cuda",)).as_text()) == is_sorted
