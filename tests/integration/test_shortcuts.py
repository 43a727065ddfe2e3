"""Repeated eager calls, which skip the operator's body."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from paddle_ops_jax._dispatch import shortcuts
from paddle_ops_jax._dispatch.binding import ArgumentBinder
from tests.support.assertions import assert_trees_close
from tests.support.cases import parametrize_cases
from tests.support.parameters import parametrize_named

RECORDING_CALL_COUNT = 2
"""A Python scalar becomes a constant on the device in its second call."""


def repeat_call(function, *args, **kwargs):
    for _ in range(RECORDING_CALL_COUNT):
        function(*args, **kwargs)


def make_inputs(seed):
    rng = np.random.default_rng(seed)
    return rng.random((4, 3), np.float32), rng.random((4, 3), np.float32), rng.permutation(4).astype(np.int32)


REPEATED_CALLS = {
    "flip": lambda x, y, index: pj.flip(x, [0]),
    "scatter": lambda x, y, index: pj.scatter(updates=y, index=index, x=x),
    "slice": lambda x, y, index: pj.slice(x, [0], [1], [3]),
    "concat": lambda x, y, index: pj.concat([y, x], 1),
    "split": lambda x, y, index: pj.split(x, 2),
    "one_hot": lambda x, y, index: pj.one_hot(index, 4),
    "segment_sum": lambda x, y, index: pj.geometric.segment_sum(x, index, num_segments=4),
    "repeat_interleave": lambda x, y, index: pj.repeat_interleave(x, 2, 0),
    "meshgrid": lambda x, y, index: pj.meshgrid([index]),
    "getitem": lambda x, y, index: pj.getitem(x, np.s_[index, 1:]),
    "setitem": lambda x, y, index: pj.setitem(x, np.s_[index, :2], 0.5),
}


@parametrize_named("function", REPEATED_CALLS)
def test_repeated_call_is_not_parsed_and_reads_its_own_arrays(function, monkeypatch, compilations):
    arrays = jax.device_put(make_inputs(1))
    expected = jax.jit(function)(*arrays)
    repeat_call(function, *jax.device_put(make_inputs(0)))
    monkeypatch.delattr(ArgumentBinder, "bind")
    compilations.clear()
    assert_trees_close(function(*arrays), expected)
    assert not compilations


@parametrize_cases(sample_offset=0)
def test_repeated_call_matches_numpy(case):
    repeat_call(case.run, *jax.device_put(case.make_arrays(seed=1)))
    arrays = case.make_arrays()
    assert_trees_close(case.run(*jax.device_put(arrays)), case.run_reference(*arrays))


def test_program_can_be_traced_again():
    x, index = jnp.arange(3.0), jnp.array([1])
    repeat_call(pj.gather, x, index)
    with jax.default_matmul_precision("highest"):  # It is part of `jit`'s cache key.
        assert pj.gather(x, index).tolist() == [1]


DATA_DEPENDENT_CALLS = {
    "slice": lambda x, ids: pj.slice(x, [0], ids[:1] // 2, [4]),
    "narrow": lambda x, ids: pj.narrow(x, 0, ids[0] // 2, 2),
    "roll": lambda x, ids: pj.roll(x, ids[0]),
    "getitem-mask": lambda x, ids: pj.getitem(x[None], (0, ids > 2)),
    "where": lambda x, ids: pj.where(ids > 2),
    "masked_select": lambda x, ids: pj.masked_select(x, ids > 2),
    "one_hot": lambda x, ids: pj.one_hot(ids),
    "sequence_mask": lambda x, ids: pj.sequence_mask(ids),
    "bincount": lambda x, ids: pj.bincount(ids),
    "unique": lambda x, ids: pj.unique(ids),
    "segment_sum": lambda x, ids: pj.geometric.segment_sum(x, ids),
    "repeat_interleave": lambda x, ids: pj.repeat_interleave(x, ids),
}


@pytest.mark.parametrize("device_count", [1, 2])
@parametrize_named("function", DATA_DEPENDENT_CALLS)
def test_plan_that_depends_on_values_is_not_reused(function, device_count):
    """On several devices, a program's result is returned without being trimmed."""
    sharding = jax.NamedSharding(jax.sharding.Mesh(jax.devices("cpu")[:device_count], "devices"), jax.P())
    x, ids = np.arange(4, dtype=np.float32), np.array([0, 1, 1, 5], np.int32)
    repeat_call(function, *jax.device_put((x, np.full_like(ids, 3)), sharding))
    assert_trees_close(function(*jax.device_put((x, ids), sharding)), function(x, ids))


def test_array_given_twice_does_not_replace_another():
    x, y = jnp.zeros(13), jnp.ones(13)
    repeat_call(pj.concat, [x, x])
    assert pj.concat([x, y]).tolist() == [0] * 13 + [1] * 13
    assert pj.concat([y, x]).tolist() == [1] * 13 + [0] * 13


def test_equal_literals_of_other_types_or_signs_differ():
    mask, x = jnp.array([True]), jnp.ones(1)
    repeat_call(pj.masked_fill, x, mask, 0.0)
    assert np.signbit(pj.masked_fill(x, mask, -0.0)).all()
    repeat_call(pj.getitem, jnp.ones(2), 1)
    assert pj.getitem(jnp.ones(2), True).shape == (1, 2)
    repeat_call(pj.getitem, jnp.ones((2, 2)), (0, 1))
    assert pj.getitem(jnp.ones((2, 2)), [0, 1]).shape == (2, 2)


def test_policy_and_x64_are_part_of_the_key():
    x, index = jnp.arange(3.0), jnp.array([7])
    with pj.out_of_range("drop"):
        repeat_call(pj.gather, x, index)
    with pytest.raises(IndexError):
        pj.gather(x, index)
    repeat_call(pj.argmax, x)
    with jax.enable_x64(True):
        assert pj.argmax(x).dtype == np.int64


def test_failed_check_names_the_operator_and_the_call_site():
    x = jnp.arange(3.0)
    repeat_call(pj.gather, x, jnp.array([1]))
    with pytest.raises(IndexError, match=r"^gather: index 7 .*test_shortcuts\.py"):
        pj.gather(x, jnp.array([7]))


def test_deleted_constant_is_replaced():
    x, mask = jnp.ones(1), jnp.array([True])
    repeat_call(pj.masked_fill, x, mask, 123.25)
    for array in jax.live_arrays():
        if array.shape == () and array.dtype == np.float32 and array == 123.25:
            array.delete()
    assert pj.masked_fill(x, mask, 123.25).tolist() == [123.25]


def test_shortcut_count_is_bounded(monkeypatch):
    monkeypatch.setattr(shortcuts, "_MAX_SHORTCUT_COUNT", 5)
    x = jnp.arange(30.0)
    for start in range(20):
        repeat_call(pj.narrow, x, 0, start, 3)
    assert 0 < len(shortcuts._shortcuts) <= 5
