"""`getitem` and `setitem`."""

import jax
import jax.numpy as jnp
import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from jax.numpy import arange, array, zeros

import paddle_ops_jax as pj
from tests.support import strategies
from tests.support.assertions import assert_trees_close
from tests.support.checks import (
    assert_matches_reference,
    assert_operator_raises,
    assert_overwrites_only_element_1,
    convert_to_lists,
    make_iota,
    parametrize_error_cases,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)

MATRIX = np.zeros((2, 3), np.float32)
VECTOR = np.arange(5, dtype=np.int32)

VALUE_CASES = {
    "getitem-integer_is_not_an_advanced_index": (
        lambda: pj.getitem(arange(24).reshape(2, 3, 4), np.s_[0, :, [0, 1]]),
        [[0, 1], [4, 5], [8, 9]],
    ),
    "getitem-masks_broadcast_to_empty": (lambda: pj.getitem(zeros((2, 1)), ([False, False], [True])), []),
    "setitem-float_cast_directly_to_int32": (lambda: pj.setitem([0, 0], 0, 16777217.0), [16777217, 0]),
    "setitem-scalar": (lambda: pj.setitem(5, (), 6), 6),
}


@parametrize_eager_and_jit
@parametrize_named("function, expected", VALUE_CASES)
def test_value(function, expected, transform):
    assert convert_to_lists(transform(function)()) == expected


def test_setitem_overwrites_nan_and_preserves_other_bits():
    assert_overwrites_only_element_1(lambda x, value: pj.setitem(x, array([False, True, False]), value))


ERROR_CASES = {
    "getitem-too_many_indices": ((MATRIX, (0, 0, 0)), IndexError, "3 axes"),
    "getitem-index_too_large": ((MATRIX, 2), IndexError, "index 2"),
    "getitem-two_ellipses": ((MATRIX, (..., ...)), IndexError, "one ellipsis"),
    "getitem-mask_shape": ((MATRIX, [True] * 3), IndexError, r"must have shape \(2,\)"),
    "getitem-list_for_tuple": ((MATRIX, [slice(None), 0]), TypeError, "a tuple, not a list"),
    "getitem-float_index": ((MATRIX, 1.0), TypeError, "integers"),
    "setitem-too_few_values": ((VECTOR, VECTOR > 1, [1, 2]), IndexError, "true count 3.*must be 2"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)


@st.composite
def keys(draw, shape):
    """Keys on which Paddle and NumPy agree: none holds both an array and a single integer."""
    if draw(st.booleans()):
        return draw(hnp.basic_indices(shape, allow_newaxis=True))
    key, axis, index_count = [], 0, draw(st.integers(0, 3))
    while axis < len(shape):
        match draw(st.sampled_from(["slice", "new_axis", "index", "mask"])):
            case "slice":
                key.append(draw(st.slices(shape[axis])))
                axis += 1
            case "new_axis":
                key.append(None)
            case "index":
                index_shape = draw(st.sampled_from([(index_count,), (2, 1), (1,)]))
                key.append(draw(strategies.index_arrays(shape[axis], index_shape)))
                axis += 1
            case "mask":
                mask_shape = shape[axis : axis + draw(st.integers(1, 2))]
                permutation = np.array(draw(st.permutations(range(np.prod(mask_shape)))))
                key.append(permutation.reshape(mask_shape) < draw(st.sampled_from([index_count, index_count, 1])))
                axis += len(mask_shape)
    return tuple(key)


@given(hnp.array_shapes(max_dims=4, max_side=4), st.data())
def test_getitem_and_setitem_match_numpy(x64_if_exhaustive, shape, data):
    x, key = make_iota(shape), data.draw(keys(shape))
    try:
        x[key]
    except IndexError:  # A mask has too few true elements to broadcast with the other arrays.
        assume(False)
    gathered = assert_matches_reference("getitem", x, key)
    value = -make_iota([data.draw(st.sampled_from([size, size, 1])) for size in gathered.shape])
    expected = assert_matches_reference("setitem", x, key, value)

    @jax.jit
    def update_with_traced_key(x):
        items = key if isinstance(key, tuple) else (key,)
        return pj.setitem(
            x, tuple(jnp.asarray(item) if isinstance(item, np.ndarray) else item for item in items), value
        )

    assert_trees_close(update_with_traced_key(x), expected)
