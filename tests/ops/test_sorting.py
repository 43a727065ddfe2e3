"""Ties, special values, capacities and errors of the sorting and searching operators."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paddle_ops_jax as pj
from tests.support import reference
from tests.support.assertions import assert_trees_close
from tests.support.parameters import parametrize_eager_and_jit, parametrize_named
from tests.support.sort_inputs import make_sort_input

PAD = pj.PAD


def assert_same_bits(actual, expected):
    for actual_leaf, expected_leaf in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        assert (actual_leaf.shape, actual_leaf.dtype) == (expected_leaf.shape, expected_leaf.dtype)
        assert np.asarray(actual_leaf).tobytes() == expected_leaf.tobytes()


@pytest.mark.parametrize("dtype", ["uint8", "uint64", "bfloat16", "float32", "float64"])
def test_special_values_are_ordered_stably_and_keep_their_bits(dtype, x64):
    def run_operators(api, x):
        ordered = [api.sort(x), api.sort(x, descending=True), api.topk(x, 9), api.topk(x, 9, largest=False)]
        return *ordered, api.kthvalue(x, 20), api.argmax(x, -1), api.argmin(x, -1)

    x = make_sort_input(jnp.dtype(dtype), 45)
    assert_same_bits(jax.jit(lambda x: run_operators(pj, x))(x), run_operators(reference, x))


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_transposed_constant_is_folded_correctly(dtype):
    def run_operators(api, x):
        runs = api.unique_consecutive(x, True, axis=1, size=3, fill_value=0)
        return api.argsort(x, 0), api.topk(x, 3, 0), api.searchsorted(np.arange(2, dtype=dtype), x.T), runs

    x = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 1]], dtype)
    actual = jax.jit(lambda: run_operators(pj, jnp.asarray(x).clip(0, 1).T))()
    assert_trees_close(actual, run_operators(reference, x.T))


def test_topk_has_named_fields_and_accepts_k_zero():
    result = pj.topk([1, 3, 2], 2, sorted=False)
    assert (result.values.tolist(), result.indices.tolist()) == ([3, 2], [1, 2])
    assert pj.topk([1, 3, 2], 0).indices.shape == (0,)


def test_gradient_goes_to_the_returned_index():
    x = jnp.array([2.0, 2, 1, 2])
    assert jax.grad(lambda x: pj.topk(x, 2).values.sum())(x).tolist() == [1, 1, 0, 0]
    assert jax.grad(lambda x: pj.sort(x) @ jnp.arange(4.0))(x).tolist() == [1, 2, 0, 3]
    assert jax.grad(lambda x: pj.kthvalue(x, 3)[0])(x).tolist() == [0, 1, 0, 0]
    assert jax.grad(lambda x: pj.unique(x).sum())(x).tolist() == [1, 0, 1, 0]


def test_indices_beyond_int32_are_lowered_as_int64_with_x64_off():
    def find_indices(x):
        return pj.argmax(x), pj.topk(x, 2).indices, pj.searchsorted(x, x[:2]), pj.unique(x, size=3, fill_value=0)

    lowered = jax.jit(find_indices).lower(jax.ShapeDtypeStruct((2**31 + 8,), np.int8))
    assert [result.dtype for result in lowered.out_info[:3]] == [np.int64] * 3
    assert f"iota dim = 0 : tensor<{2**31 + 8}xi32>" not in lowered.as_text()


def test_0d_input_is_one_element():
    x = np.float32(2)
    results = [*pj.topk(x, 1), *pj.kthvalue(x, 1, keepdim=True), pj.sort(x), pj.argsort(x, 0), pj.argmax(x, -1)]
    assert [result.tolist() for result in results] == [2, 0, 2, 0, 2, 0, 0]


@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "int32", "uint32"])
@pytest.mark.parametrize("length", [12, 100])
def test_searchsorted_orders_special_values_as_sort_does(dtype, length):
    values = make_sort_input(jnp.dtype(dtype), length)
    sequence = reference.sort(values)
    actual = jax.jit(lambda *arrays: [pj.searchsorted(*arrays, right=right) for right in (False, True)])(
        sequence, values
    )
    with np.errstate(invalid="ignore"):
        arrays = sequence.astype(np.float64), values.astype(np.float64)
    assert_trees_close(actual, [reference.searchsorted(*arrays, right=right) for right in (False, True)])


@parametrize_named(
    "sequence, values, expected",
    {
        "unsigned_and_signed": (np.uint32([0, 5, 2**32 - 1]), np.int32([-1, 5]), [0, 2]),
        "signed_and_unsigned": (np.int32([-5, 0, 2**31 - 1]), np.uint32([0, 2**31]), [2, 3]),
        "integers_and_bfloat16": (np.int32([256, 257]), np.array([256], jnp.bfloat16), [1]),
        "integers_and_fractions": (np.int32([1, 2]), np.float32([1.5]), [1]),
        "narrow_and_python_integer": (np.int8([1, 2]), 300, 2),
        "empty_sequence": (np.zeros(0), [1.0], [0]),
    },
)
def test_searchsorted_compares_mixed_dtypes_by_value(sequence, values, expected):
    assert pj.searchsorted(sequence, values, side="right").tolist() == expected


@given(st.lists(st.sampled_from([-np.inf, -1.0, -0.0, 0.0, 1e-40, 2e-40, 2.5]), min_size=12, max_size=12), st.data())
def test_unique_matches_numpy(elements, data):
    x, axis = np.float32(elements).reshape(6, 2), data.draw(st.sampled_from([None, 0]))
    values, index, inverse, counts = np.unique(x, True, True, True, axis)
    assert_trees_close(pj.unique(x, True, True, True, axis), (values, index, inverse.ravel(), counts))


@pytest.mark.parametrize("operator", ["unique", "unique_consecutive"])
def test_unique_keeps_every_nan_as_paddle_does(operator):
    values, counts = getattr(pj, operator)([1.0, 1.0, np.nan, np.nan], return_counts=True)
    np.testing.assert_array_equal(values, [1, np.nan, np.nan])
    assert counts.tolist() == [2, 1, 1]


@parametrize_named(
    "shape, axis, expected_shape, expected_counts",
    {"flat": ((0, 3), None, (0,), []), "no_rows": ((0, 3), 0, (0, 3), []), "empty_rows": ((3, 0), 0, (1, 0), [3])},
)
def test_unique_of_an_empty_array(shape, axis, expected_shape, expected_counts):
    values, counts = pj.unique(np.zeros(shape), return_counts=True, axis=axis)
    assert (values.shape, counts.tolist()) == (expected_shape, expected_counts)


@parametrize_eager_and_jit
def test_unique_pads_and_truncates_to_size(transform):
    def run_unique(size):
        function = transform(lambda x: pj.unique(x, True, True, True, size=size, fill_value=PAD, out_of_range="drop"))
        return [result.tolist() for result in function(np.array([5, 3, 5, 7]))]

    assert run_unique(4) == [[3, 5, 7, PAD], [1, 0, 3, PAD], [1, 0, 1, 2], [1, 2, 1, 0]]
    assert run_unique(2) == [[3, 5], [1, 0], [1, 0, 1, PAD], [1, 2]]


def test_eager_unique_does_not_compile_for_each_count(compilations):
    pj.unique(np.arange(100) % 70, return_counts=True)
    compilations.clear()
    assert [len(pj.unique(np.arange(100) % count, return_counts=True)[0]) for count in (71, 72)] == [71, 72]
    assert not compilations


def test_bincount_skips_padding_and_sums_bfloat16_in_float32():
    assert pj.bincount([2, PAD], minlength=2).tolist() == [0, 0, 1]
    assert pj.bincount(np.zeros(1024, int), jnp.ones(1024, jnp.bfloat16)).tolist() == [1024]


X = np.zeros((2, 3), np.float32)
ERROR_CASES = {
    "topk-k_too_large": (lambda: pj.topk(X, 4), "topk: k is 4.* 3"),
    "topk-negative_k": (lambda: pj.topk(X, -1), "topk: k "),
    "topk-traced_k": (lambda: jax.jit(pj.topk)(X, 1), "topk: k .*traced"),
    "kthvalue-k_zero": (lambda: pj.kthvalue(X, 0), "kthvalue: k must be at least 1"),
    "sort-complex": (lambda: pj.sort([1j]), "sort: x .*complex"),
    "argmax-empty_axis": (lambda: pj.argmax(X[:0], 0), r"argmax: x .*\(0, 3\)"),
    "argmin-dtype": (lambda: pj.argmin(X, dtype="int16"), "argmin: dtype .*int16"),
    "unique-traced": (lambda: jax.jit(pj.unique)(X), "unique: .*size="),
    "unique-integer_padding": (lambda: pj.unique([1], size=2), "unique: .*fill_value="),
    "searchsorted-rows": (lambda: pj.searchsorted(X, X.T), r"searchsorted: values .*\(3, 2\)"),
    "searchsorted-side": (lambda: pj.searchsorted(X, X, side="up"), "searchsorted: side must be one of"),
    "searchsorted-sorter": (lambda: pj.searchsorted(X, X, sorter=[0]), "searchsorted: sorter must have shape"),
    "bucketize-rank": (lambda: pj.bucketize(X, X), "bucketize: sorted_sequence must have 1 dimension"),
    "bincount-traced": (lambda: jax.jit(pj.bincount)(np.array([0])), "bincount: .*size="),
    "bincount-minlength": (lambda: pj.bincount([0], minlength=3, size=2), "bincount: minlength is 3.*size"),
    "bincount-weights": (lambda: pj.bincount([0], [1.0, 2.0]), "bincount: weights must have shape"),
}


@parametrize_named("function, pattern", ERROR_CASES)
def test_invalid_argument_raises(function, pattern):
    with pytest.raises((ValueError, TypeError), match=pattern):
        function()
