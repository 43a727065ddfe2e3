"""The rules by which the shape operators read their arguments."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.checks import make_iota
from tests.support.parameters import parametrize_eager_and_jit, parametrize_named

PADDLE_SHAPE_CASES = {
    "reshape-zero_and_minus_one": ("reshape", (2, 3, 4), [[0, -1]], (2, 12)),
    "reshape-to_0d": ("reshape", (1, 1), [[]], ()),
    "reshape-empty_literal_zero": ("reshape", (2, 0, 3), [[0, 3]], (0, 3)),
    "reshape-empty_batch": ("reshape", (0, 4, 3), [[0, -1]], (0, 12)),
    "reshape-empty_inferred_zero": ("reshape", (0, 4, 3), [[-1, 5]], (0, 5)),
    "reshape-empty_moved_zero": ("reshape", (2, 0, 3), [[-1, 0]], (6, 0)),
    "unsqueeze-repeated_axis": ("unsqueeze", (2, 3), [[0, 0]], (1, 1, 2, 3)),
    "unsqueeze-in_order": ("unsqueeze", (2, 3), [[1, 0]], (1, 2, 1, 3)),
    "unsqueeze-negative_in_order": ("unsqueeze", (2, 3), [[-2, -1]], (2, 1, 3, 1)),
    "squeeze-all": ("squeeze", (1, 3, 1), [], (3,)),
    "squeeze-empty_list": ("squeeze", (1, 3, 1), [[]], (3,)),
    "squeeze-repeated_and_longer_axes": ("squeeze", (1, 3, 1), [[0, -3, 1]], (3, 1)),
    "squeeze-0d": ("squeeze", (), [-1], ()),
    "flatten-0d": ("flatten", (), [], (1,)),
    "flatten-empty": ("flatten", (2, 0, 3), [0, 1], (0, 3)),
    "transpose-leading_axes": ("transpose", (2, 3, 4), [[1, 0]], (3, 2, 4)),
    "moveaxis-integers": ("moveaxis", (2, 3, 4), [0, -1], (3, 4, 2)),
    "expand-empty_shape": ("expand", (2, 3), [[]], (2, 3)),
    "expand-to_zero": ("expand", (1, 3), [[0, -1]], (0, 3)),
    "diag-0d": ("diag", (), [1, 2], (2, 2)),
    "diag-empty": ("diag", (0,), [2, 1], (2, 2)),
    "diag-beyond_matrix": ("diag", (2, 3), [5], (0,)),
}


@parametrize_named("operator, shape, args, expected_shape", PADDLE_SHAPE_CASES)
def test_result_shape(operator, shape, args, expected_shape):
    assert jax.eval_shape(lambda x: getattr(pj, operator)(x, *args), make_iota(shape)).shape == expected_shape


@parametrize_named("operator, shape, args, expected_shape", PADDLE_SHAPE_CASES)
def test_result_matches_paddle(operator, shape, args, expected_shape, paddle):
    x = make_iota(shape)
    expected = getattr(paddle, operator)(paddle.to_tensor(x), *args).numpy()
    np.testing.assert_array_equal(getattr(pj, operator)(x, *args), expected, strict=True)


def test_reshape_copies_sizes_of_an_empty_batch_if_minus_one_needs_them():
    assert pj.reshape(np.zeros((0, 4, 6)), [0, 0, 2, -1]).shape == (0, 4, 2, 3)


def test_reshape_accepts_mixed_integers():
    assert pj.reshape(np.zeros(24), [np.int8(2), jnp.array([3]), -1]).shape == (2, 3, 4)


@parametrize_eager_and_jit
def test_triangles_accept_any_diagonal_and_mask_nan(transform):
    x = np.full((2, 3), np.nan, np.float32)
    assert not np.any(transform(lambda x: pj.triu(x, 2**63 - 1))(x))
    assert not np.any(transform(lambda x: pj.tril(x, -(2**63)))(x))
    assert np.isnan(transform(lambda x: pj.tril(x, 2**31))(x)).all()


def test_diag_keeps_the_precision_of_padding_value(x64):
    assert pj.diag(np.ones(2), padding_value=1.1).tolist() == [[1, 1.1], [1.1, 1]]


def test_meshgrid_keeps_each_dtype():
    rows, columns = pj.meshgrid(np.int32([1, 2]), np.float32(0.5))
    assert (rows.dtype, rows.tolist(), columns.tolist()) == (np.int32, [[1], [2]], [[0.5], [0.5]])


def test_expand_sums_a_bfloat16_gradient_in_float32():
    gradient = jax.grad(lambda x: pj.expand(x, [4096, 2]).astype(np.float32).sum())(jnp.ones(2, jnp.bfloat16))
    assert gradient.tolist() == [4096, 4096]


X = np.zeros((2, 3), np.float32)
ERROR_CASES = {
    "reshape-element_count": (lambda: pj.reshape(X, [4, 2]), r"reshape: shape \[4, 2\].*\(2, 3\)"),
    "reshape-indivisible": (lambda: pj.reshape(X, [4, -1]), r"reshape: shape \[4, -1\].*\(2, 3\)"),
    "reshape-two_inferred": (lambda: pj.reshape(X, [-1, -1]), "reshape: shape .* at most one -1"),
    "reshape-negative": (lambda: pj.reshape(X, [-2, -3]), "reshape: shape .*-2"),
    "reshape-zero_beyond_rank": (lambda: pj.reshape(X, [2, 3, 0]), r"reshape: shape\[2\] is 0"),
    "reshape-ambiguous": (lambda: pj.reshape(np.zeros(0), [0, -1]), "reshape: .*ambiguous"),
    "unsqueeze-axis": (lambda: pj.unsqueeze(X, [3, 0]), "unsqueeze: .*axis is 3"),
    "squeeze-axis": (lambda: pj.squeeze(X, 2), "squeeze: .*axis is 2"),
    "flatten-order": (lambda: pj.flatten(X, 1, 0), "flatten: start_axis .* stop_axis"),
    "transpose-repeated": (lambda: pj.transpose(X, [0, 0]), "transpose: perm must not repeat"),
    "transpose-incomplete": (lambda: pj.transpose(X, [1]), r"transpose: perm .*\[1\]"),
    "moveaxis-lengths": (lambda: pj.moveaxis(X, [0, 1], [0]), "moveaxis: .*source has 2"),
    "expand-mismatch": (lambda: pj.expand(X, [4, 3]), r"expand: x has shape \(2, 3\).*\(4, 3\)"),
    "expand-lower_rank": (lambda: pj.expand(X[:1], [3]), r"expand: x has shape \(1, 3\)"),
    "expand-inferred_new_axis": (lambda: pj.expand(X, [-1, 2, 3]), r"expand: shape\[0\] is -1"),
    "expand-too_large": (lambda: pj.expand(X, [2**30, 2**30, 2, 3]), r"expand: .*limit is 2\*\*40"),
    "expand_as-mismatch": (lambda: pj.expand_as(X, X.T), r"expand_as: x has shape \(2, 3\)"),
    "tril-rank": (lambda: pj.tril(X[0]), "tril: x must have at least 2 dimensions"),
    "diag-rank": (lambda: pj.diag(X[None]), r"diag: x .*\(1, 2, 3\)"),
    "diag-too_large": (lambda: pj.diag(X[0], 2**30), r"diag: .*limit is 2\*\*40"),
    "diag-padding_value": (lambda: pj.diag(np.int8([1]), 1, 300), "diag: padding_value holds 300"),
    "meshgrid-rank": (lambda: pj.meshgrid(X, X), r"meshgrid: .*\(2, 3\)"),
    "meshgrid-indexing": (lambda: pj.meshgrid(X[0], indexing="yx"), "meshgrid: indexing must be one of"),
}


@parametrize_named("function, pattern", ERROR_CASES)
def test_invalid_argument_raises(function, pattern):
    with pytest.raises(ValueError, match=pattern):
        function()
