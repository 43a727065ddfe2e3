"""Results with a static capacity: their fill value, their count, and arithmetic on padded indices."""

import jax
import numpy as np
import pytest
from jax.numpy import zeros

import paddle_ops_jax as pj
from tests.support.assertions import raises_at_run_time
from tests.support.checks import (
    convert_to_lists,
    make_iota,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)

MASK = np.array([False, True, False])

# Each selects element 1 of `x` into a result of length 2.
PADDED_CALLS = {
    "masked_select": lambda x, mask, **options: pj.masked_select(x, mask, size=2, **options),
    "getitem": lambda x, mask, **options: pj.getitem(x, mask, size=2, **options),
    "getitem-with_slice": lambda x, mask, **options: pj.getitem(x[None], np.s_[:, mask], size=2, **options)[0],
    "repeat_interleave": lambda x, mask, **options: pj.repeat_interleave(x, mask * 1, output_size=2, **options),
}
REMEDY = r"fill_value=.*0.*pj\.PAD"


@pytest.mark.parametrize("dtype", ["int32", "uint8"])
@parametrize_named("function", PADDED_CALLS)
def test_integer_result_requires_fill_value(function, dtype):
    x = np.array([4, 5, 6], dtype)
    for call in (function, jax.jit(function)):
        # A traced `repeat_interleave` can only find out at run time that `output_size` is not exact.
        with pytest.raises((ValueError, TypeError, IndexError, jax.errors.JaxRuntimeError), match=REMEDY):
            call(x, MASK).block_until_ready()


@parametrize_eager_and_jit
@parametrize_named("function", PADDED_CALLS)
def test_fill_value_is_explicit_for_integers_and_zero_otherwise(function, transform):
    @transform
    def compute_results(x, mask):
        integer_results = [function(x, mask, fill_value=fill_value) for fill_value in (0, pj.PAD)]
        return *integer_results, function(x.astype(np.float32), mask), function(x > 0, mask)

    results = compute_results(np.array([4, 5, 6], np.int32), MASK)
    assert convert_to_lists(results) == [[5, 0], [5, pj.PAD], [5, 0], [True, False]]


@parametrize_eager_and_jit
def test_exact_output_size_requires_no_fill_value(transform):
    repeat = transform(lambda repeats: pj.repeat_interleave([4, 5, 6], repeats, output_size=3))
    assert repeat(np.array([2, 0, 1])).tolist() == [4, 4, 6]


@parametrize_eager_and_jit
def test_output_size_minus_1_is_the_default(transform):
    repeat = transform(lambda x: [pj.repeat_interleave(x, repeats, output_size=-1) for repeats in (2, [2, 0, 1])])
    assert convert_to_lists(repeat(np.array([1, 2, 3]))) == [[1, 1, 2, 2, 3, 3], [1, 1, 3]]


@parametrize_eager_and_jit
def test_selected_coordinates_update_only_their_own_elements(transform):
    @transform
    def update_selected(mask):
        coordinates = pj.getitem([[0, 0], [1, 1]], mask, size=2, fill_value=pj.PAD)
        return pj.scatter(zeros(4), pj.ravel_multi_index(tuple(coordinates.T), (2, 2)), [5.0, 0.0])

    assert update_selected(np.array([True, False])).tolist() == [5, 0, 0, 0]


@parametrize_eager_and_jit
def test_return_count(transform):
    @transform
    def compute_results(mask):
        return (
            pj.masked_select(make_iota((2, 2)), mask, size=3, return_count=True),
            pj.masked_select(make_iota((2, 2)), mask[0], size=3, return_count=True),
            pj.nonzero(mask, size=3, return_count=True),
            pj.nonzero(mask, as_tuple=True, size=3, return_count=True),
            pj.nonzero(mask, size=1, return_count=True, out_of_range="drop"),
        )

    results = compute_results(np.array([[False, True], [True, False]]))
    assert [(convert_to_lists(values), count.tolist()) for values, count in results] == [
        ([2, 3, 0], 2),
        ([2, 4, 0], 2),
        ([[0, 1], [1, 0], [pj.PAD, pj.PAD]], 2),
        ([[0, 1, pj.PAD], [1, 0, pj.PAD]], 2),
        ([[0, 1]], 1),
    ]


def test_return_count_without_size():
    assert convert_to_lists(pj.masked_select([4, 5, 6], MASK, return_count=True)) == [[5], 1]
    assert convert_to_lists(pj.nonzero(MASK, return_count=True)) == [[[1]], 1]


def test_return_count_under_vmap():
    _, counts = jax.vmap(lambda mask: pj.nonzero(mask, size=3, return_count=True))(np.tri(3, k=-1, dtype=bool))
    assert counts.tolist() == [0, 1, 2]


@parametrize_eager_and_jit
def test_ravel_multi_index_preserves_padding(transform):
    """With this row length, `PAD * 1596 + PAD` wraps to the valid index 1345275."""
    mask = np.zeros((1596, 1596), bool)
    mask[2, 3] = True
    find_flat_indices = transform(
        lambda mask: pj.ravel_multi_index(pj.nonzero(mask, as_tuple=True, size=2), mask.shape)
    )
    assert find_flat_indices(mask).tolist() == [2 * 1596 + 3, pj.PAD]


RAVEL_CASES = {
    "padding_on_one_axis": (([1, pj.PAD, 1], [pj.PAD, 1, 1]), (2, 3), [pj.PAD, pj.PAD, 4]),
    "negative_indices": (([-1, 0], [-1, -3]), (2, 3), [5, 0]),
    "broadcast": (([[0], [1]], [0, 2]), (2, 3), [[0, 2], [3, 5]]),
    "int8_indices": ((np.int8([99]), np.int8([99])), (100, 100), [9999]),
    "three_axes": (([1], [2], [3]), (2, 3, 4), [23]),
}


@parametrize_eager_and_jit
@parametrize_named("indices, shape, expected", RAVEL_CASES)
def test_ravel_multi_index_value(indices, shape, expected, transform):
    ravel = transform(lambda *indices: pj.ravel_multi_index(indices, shape))
    assert ravel(*map(np.asarray, indices)).tolist() == expected


def test_ravel_multi_index_checks_each_axis():
    """The flat index of (0, 3) would be in range."""

    def ravel(columns):
        return pj.ravel_multi_index(([0, 0], columns), (2, 3))

    columns, pattern = np.array([2, 3]), "ravel_multi_index: index 3 is out of range.*axis 1"
    with pytest.raises(IndexError, match=pattern):
        ravel(columns)
    with raises_at_run_time(pattern):
        jax.jit(ravel)(columns).block_until_ready()
    with pj.out_of_range("drop"):
        assert ravel(columns).tolist() == jax.jit(ravel)(columns).tolist() == [2, pj.PAD]


def test_ravel_multi_index_rejects_a_shape_in_which_pad_is_a_valid_index():
    assert pj.ravel_multi_index(([-1], [0]), (pj.PAD, 1)).tolist() == [pj.PAD - 1]
    for shape in ((pj.PAD + 1, 1), (65536, 65536)):
        with pytest.raises(ValueError, match=f"at most {pj.PAD} elements"):
            pj.ravel_multi_index(([0], [0]), shape)
