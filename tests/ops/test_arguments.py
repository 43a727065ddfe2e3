"""Argument types, calling conventions and their errors, which all operators share."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.numpy import arange, array

import paddle_ops_jax as pj
from tests.support.checks import (
    convert_to_lists,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)

MATRIX = np.zeros((2, 3), np.float32)
VECTOR = np.arange(5, dtype=np.int32)
DEVICE_SCALAR = array(3)

VALUE_CASES = {
    "range_and_scalar_types": (lambda: pj.slice(arange(6), range(1), (np.int8(1),), [DEVICE_SCALAR]), [1, 2]),
    "arrays_for_lists": (lambda: pj.slice(arange(6), np.array([0]), np.array([1]), [np.array([3])]), [1, 2]),
    "mixed_index_types": (lambda: pj.gather(range(5), (np.uint8(1), array(2), 3)), [1, 2, 3]),
    "reversed_big_endian_array": (lambda: pj.gather(np.arange(4, dtype=">i4")[::-1], range(2)), [3, 2]),
    "empty_list_as_index": (lambda: pj.gather([1, 2], []), []),
    "numpy_scalar_as_count": (lambda: pj.split(arange(4), np.int64(2)), [[0, 1], [2, 3]]),
    "numpy_array_as_sections": (lambda: pj.split(arange(4), np.array([1, 3])), [[0], [1, 2, 3]]),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


TRACED_SHAPE_CASES = {
    "slice": (lambda t: pj.slice(VECTOR, [0], [t], [t + 2]), r"sizes=\["),
    "getitem-slice": (lambda t: pj.getitem(VECTOR, slice(t, t + 2)), r"sizes=\["),
    "crop": (lambda t: pj.crop(VECTOR, [-1], [t]), "not -1"),
    "split": (lambda t: pj.split(VECTOR, t), "static_argnames"),
    "nonzero": (lambda t: pj.nonzero(VECTOR * t), "size="),
    "where": (lambda t: pj.where(t < VECTOR), "size="),
    "masked_select": (lambda t: pj.masked_select(VECTOR, t < VECTOR), "size="),
    "getitem-mask": (lambda t: pj.getitem(VECTOR, t < VECTOR), "size="),
    "repeat_interleave": (lambda t: pj.repeat_interleave(VECTOR, t), "output_size="),
    "segment_sum": (lambda t: pj.geometric.segment_sum(VECTOR, VECTOR * t), "num_segments="),
}


@parametrize_named("function, pattern", TRACED_SHAPE_CASES)
def test_error_for_a_traced_shape_names_the_remedy(function, pattern):
    with pytest.raises(TypeError, match=pattern):
        jax.jit(function)(1)


SIGNATURE_ERROR_CASES = {
    "dim_keyword": (lambda: pj.concat([MATRIX], dim=1), "write axis="),
    "out_keyword": (lambda: pj.concat([MATRIX], out=MATRIX), "assign the result"),
    "missing_argument": (lambda: pj.gather(MATRIX), "missing a required argument: 'index'"),
    "too_many_arguments": (lambda: pj.flip(MATRIX, 0, None, 1), "too many"),
}


@parametrize_named("function, pattern", SIGNATURE_ERROR_CASES)
def test_call_that_does_not_match_the_signature(function, pattern):
    with pytest.raises(TypeError, match=pattern):
        function()


def test_error_for_an_in_place_name_shows_the_pure_call():
    with pytest.raises(AttributeError, match=r"write x = pj.scatter\(x"):
        pj.scatter_(MATRIX, [0], MATRIX)


def test_error_for_an_unknown_policy_lists_the_policies():
    with pytest.raises(ValueError, match="'raise', 'drop' or 'unchecked'"):
        pj.gather(jnp.ones(2), [0], out_of_range="clip")


def test_name_appears_in_the_lowered_program():
    lowered = jax.jit(lambda x: pj.gather(x, [0], name="lookup")).lower(jnp.ones(3))
    assert "lookup/" in lowered.as_text(debug_info=True)


def test_recurring_scalars_keep_their_value_and_weak_type():
    """From its second use on, an eager call's scalar is kept on the device."""
    x, mask = np.ones(1, np.float16), [True]
    for _ in range(3):
        assert np.signbit([pj.masked_fill(x, mask, value)[0] for value in (0.0, -0.0, 0)]).tolist() == [
            False,
            True,
            False,
        ]
        assert pj.where(mask, 2.0, x).dtype == np.float16
        assert [pj.narrow(np.arange(3), 0, start, 1).item() for start in (0, 2)] == [0, 2]
