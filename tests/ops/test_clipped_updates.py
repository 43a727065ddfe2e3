"""An update with the length that its slice bounds state is out of range if clipping the bounds would discard it."""

import jax
import numpy as np
import pytest
from numpy import s_

import paddle_ops_jax as pj
from tests.support import reference
from tests.support.assertions import assert_trees_close, raises_at_run_time
from tests.support.checks import (
    assert_vjp_is_transpose,
    make_iota,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)

VECTOR = np.array([1.0, 2, 3], np.float32)
MATRIX = make_iota((3, 2))


def make_value(*shape):
    return np.full(shape, 7.0, np.float32)


def call_slice_scatter(x, key, value, **options):
    """Call `slice_scatter` with the bounds of a key that holds only slices."""
    slices = dict(enumerate(np.index_exp[key]))
    starts = [item.start or 0 for item in slices.values()]
    ends = [2**63 - 1 if item.stop is None else item.stop for item in slices.values()]
    strides = [item.step or 1 for item in slices.values()]
    return pj.slice_scatter(x, value, list(slices), starts, ends, strides, **options)


parametrize_operators = parametrize_named("update", {"slice_scatter": call_slice_scatter, "setitem": pj.setitem})

DISCARDED_UPDATES = {
    "at_the_end": (VECTOR, s_[3:4], make_value(1)),
    "past_the_end": (VECTOR, s_[8:9], make_value(1)),
    "before_the_start": (VECTOR, s_[-5:-4], make_value(1)),
    "strided": (VECTOR, s_[3:5:2], make_value(1)),
    "negative_stride": (VECTOR, s_[4:3:-1], make_value(1)),
    "two_elements": (VECTOR, s_[3:5], make_value(2)),
    "row": (MATRIX, s_[3:4], make_value(1, 2)),
    "broadcast_row": (MATRIX, s_[3:4], make_value(1, 1)),
    "column": (MATRIX, s_[:, 2:3], make_value(3, 1)),
}


@parametrize_eager_and_jit
@parametrize_operators
@parametrize_named("x, key, value", DISCARDED_UPDATES)
def test_discarded_update_is_out_of_range(x, key, value, update, transform):
    with pytest.raises(IndexError, match="out of range"):
        transform(lambda x, value: update(x, key, value))(x, value)


@parametrize_operators
@parametrize_named("x, key, value", DISCARDED_UPDATES)
def test_drop_policy_skips_a_discarded_update(x, key, value, update):
    assert_trees_close(update(x, key, value, out_of_range="drop"), x)


DISCARDED_SETITEM_UPDATES = {
    "list_value": (s_[3:4], [[7.0, 7.0]]),
    "with_integer": (s_[3:4, 0], make_value(1)),
    "with_ellipsis": (s_[..., 2:3], make_value(3, 1)),
    "with_new_axis": (s_[None, 3:4], make_value(1, 1, 2)),
    "before_index_array": (s_[3:4, [1, 0]], make_value(1, 2)),
    "after_index_array": (s_[[1, 0], 2:3], make_value(2, 1)),
    "after_mask": (s_[[True, False, True], 2:3], make_value(2, 1)),
}


@parametrize_eager_and_jit
@parametrize_named("key, value", DISCARDED_SETITEM_UPDATES)
def test_discarded_update_is_out_of_range_in_any_key(key, value, transform):
    with pytest.raises(IndexError, match=r"^setitem: .*out of range"):
        transform(lambda x: pj.setitem(x, key, value))(MATRIX)


VALID_UPDATES = {
    "scalar_from_the_end": (VECTOR, s_[3:], 0.0),
    "scalar_past_the_end": (VECTOR, s_[3:4], 0.0),
    "no_end": (VECTOR, s_[3:], make_value(1)),
    "equal_bounds": (VECTOR, s_[3:3], make_value(1)),
    "broadcast_to_a_clipped_slice": (VECTOR, s_[1:100], make_value(1)),
    "clipped_length": (VECTOR, s_[1:100], make_value(2)),
    "last_element": (VECTOR, s_[2:3], make_value(1)),
    "stride_passes_the_end": (VECTOR, s_[2:4:2], make_value(1)),
    "value_without_the_sliced_axis": (MATRIX, s_[3:4], make_value(2)),
}


@parametrize_operators
@parametrize_named("x, key, value", VALID_UPDATES)
def test_other_clipped_bounds_match_numpy(x, key, value, update):
    assert_trees_close(update(x, key, value), reference.setitem(x, key, value))


TRACED_KEYS = {
    "before_index_array": lambda start, index: s_[start : start + 2, :, index],
    "after_index_array": lambda start, index: s_[index, start : start + 2],
    "between_index_arrays": lambda start, index: s_[index, start : start + 2, index],
    "negative_stride": lambda start, index: s_[start + 1 : start - 1 : -1, index],
}


@parametrize_named("make_key", TRACED_KEYS)
def test_traced_bounds_combine_with_index_arrays(make_key):
    x, index = make_iota((4, 4, 4)), np.array([3, 0, -1])
    value = -make_iota(x[make_key(1, index)].shape)

    def update(x, value, start, index):
        return pj.setitem(x, make_key(start, index), value)

    jitted = jax.jit(update)
    for start in (1, 2):
        assert_trees_close(jitted(x, value, start, index), reference.setitem(x, make_key(start, index), value))
    assert_vjp_is_transpose(lambda x, value: jitted(x, value, 1, index), x, value)
    with raises_at_run_time("out of range"):
        jitted(x, value, 3, index).block_until_ready()
