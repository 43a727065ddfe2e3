"""IDs, padding and gradient options of the lookup and message-passing operators."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close, raises_at_run_time
from tests.support.parameters import parametrize_eager_and_jit, parametrize_named
from tests.support.reference import geometric as reference

TABLE = np.arange(1.0, 7.0, dtype=np.float32).reshape(3, 2)
ID_CALLS = {
    "embedding": lambda ids: pj.embedding(ids, TABLE),
    "one_hot": lambda ids: pj.one_hot(ids, 3),
    "bincount": lambda ids: pj.bincount(ids, size=3),
    "gather_tree": lambda ids: pj.gather_tree(np.ones((2, 2, 3)), jnp.broadcast_to(ids[:, None], (2, 2, 3))),
    "send_uv": lambda ids: pj.geometric.send_uv(TABLE, TABLE, [0, 0], ids),
    "send_ue_recv": lambda ids: pj.geometric.send_ue_recv(TABLE, [1.0, 1.0], ids, [0, 0]),
}


@pytest.mark.parametrize("operator", ID_CALLS)
def test_negative_id_raises(operator):
    ids = np.array([0, -1])
    with pytest.raises(IndexError, match=f"{operator}: .*-1 is out of range"):
        ID_CALLS[operator](ids)
    with raises_at_run_time(f"{operator}: .*-1 is out of range"):
        jax.jit(ID_CALLS[operator])(ids).block_until_ready()


@parametrize_eager_and_jit
def test_embedding_padding_idx_gives_zeros_and_no_gradient(transform):
    weight = TABLE.copy()
    weight[2] = np.nan

    def compute_loss(weight, ids):
        return (pj.embedding(ids, weight, padding_idx=-1) ** 2).sum()

    loss, gradient = transform(jax.value_and_grad(compute_loss))(weight, np.array([0, 2, pj.PAD]))
    assert (loss, gradient.tolist()) == (5, [[2, 4], [0, 0], [0, 0]])


def test_embedding_padding_idx_does_not_wrap_to_the_dtype_of_ids():
    assert pj.embedding(np.uint8([0]), np.ones((300, 1)), padding_idx=256).tolist() == [[1]]


def compute_scaled_gradient(ids, cotangent):
    _, vjp_function = jax.vjp(lambda weight: pj.embedding(ids, weight, 2, scale_grad_by_freq=True), TABLE)
    return vjp_function(cotangent)[0]


@parametrize_eager_and_jit
def test_embedding_scale_grad_by_freq_averages_the_cotangents_of_each_row(transform):
    cotangent = np.arange(10, dtype=np.float32).reshape(5, 2)
    gradient = transform(compute_scaled_gradient)(np.array([0, 1, 0, 2, pj.PAD]), cotangent)
    assert gradient.tolist() == [[2, 3], [2, 3], [0, 0]]


def test_embedding_scale_grad_by_freq_matches_paddle(paddle):
    rng = np.random.default_rng(0)
    ids, cotangent = rng.integers(0, 3, (4, 5)), rng.standard_normal((4, 5, 2), np.float32)
    weight = paddle.to_tensor(TABLE, stop_gradient=False)
    rows = paddle.nn.functional.embedding(paddle.to_tensor(ids), weight, 2, scale_grad_by_freq=True)
    rows.backward(paddle.to_tensor(cotangent))
    assert_trees_close(compute_scaled_gradient(ids, cotangent), weight.grad.numpy())


def test_one_hot_infers_num_classes_without_padding():
    assert pj.one_hot([1, pj.PAD]).tolist() == [[0, 1], [0, 0]]
    assert pj.one_hot(np.uint8([255])).shape == (1, 256)


@parametrize_named(
    "lengths, maxlen, expected_counts",
    {
        "negative": (np.array([-1, 2]), 3, [0, 2]),
        "fractions": (np.float32([1.5, -0.5, np.nan]), 3, [2, 0, 0]),
        "narrow_integers": (np.int8([127]), 300, [127]),
        "bfloat16": (np.array([512], jnp.bfloat16), 600, [512]),
        "zero_maxlen": (np.array([0]), 0, [0]),
    },
)
def test_sequence_mask_counts(lengths, maxlen, expected_counts):
    assert pj.sequence_mask(lengths, maxlen).sum(-1).tolist() == expected_counts


def test_sequence_mask_truncates_the_inferred_maxlen():
    assert pj.sequence_mask([1.5, 2.5], dtype=bool).tolist() == [[True, True], [True, True]]
    assert pj.sequence_mask([-1, -2]).shape == (2, 0)


@parametrize_eager_and_jit
def test_gather_tree_checks_only_the_parents_that_it_follows(transform):
    ids, parents = np.arange(1, 7).reshape(3, 1, 2), np.array([[[-1, 7]], [[1, 9]], [[0, 0]]])
    assert transform(pj.gather_tree)(ids, parents).tolist() == [[[2, 2]], [[3, 3]], [[5, 6]]]


@pytest.mark.parametrize("message_op", ["add", "sub", "mul", "div"])
def test_send_ue_recv_matches_paddle_for_every_reduction(message_op, paddle):
    rng = np.random.default_rng(0)
    arrays = [rng.uniform(1, 2, shape).astype(np.float32) for shape in ((5, 2, 3), (9, 3))]
    arrays += list(rng.integers(0, 4, (2, 9)))
    for reduce_op in ("sum", "mean", "max", "min"):
        expected = paddle.geometric.send_ue_recv(*map(paddle.to_tensor, arrays), message_op, reduce_op).numpy()
        assert_trees_close(pj.geometric.send_ue_recv(*arrays, message_op, reduce_op), expected)
        assert_trees_close(reference.send_ue_recv(*arrays, message_op, reduce_op), expected)


@pytest.mark.parametrize("operator", ["send_ue_recv", "send_uv"])
def test_padded_edges_reach_neither_result_nor_gradient(operator):
    def compute_loss(x, y, sources, targets):
        y = y[: len(sources)] if operator == "send_ue_recv" else y
        return getattr(pj.geometric, operator)(x, y, sources, targets, "div").sum()

    x, y = np.float16([[2], [np.inf], [1]]), np.float16([[4], [0], [np.nan]])
    actual = jax.jit(jax.value_and_grad(compute_loss, (0, 1)))(x, y, np.array([0, 1, pj.PAD]), np.array([0, pj.PAD, 2]))
    assert_trees_close(actual, (np.float16(0.5), np.float16([[0.25], [0], [0]]), np.float16([[-0.125], [0], [0]])))


def test_division_by_zero_is_finite_as_in_paddle():
    np.testing.assert_allclose(pj.geometric.send_uv([1.0], [0.0], [0], [0], "div"), [[1e12]], 1e-6)


ERROR_CASES = {
    "embedding-max_norm": (lambda: pj.embedding([0], TABLE, max_norm=1.0), "embedding: max_norm.*immutable"),
    "embedding-padding_idx": (lambda: pj.embedding([0], TABLE, 3), "embedding: padding_idx is 3"),
    "embedding-rank": (lambda: pj.embedding([0], TABLE[0]), "embedding: weight must have 2 dimensions"),
    "embedding-float_ids": (lambda: pj.embedding([0.0], TABLE), "embedding: x must hold integers"),
    "one_hot-traced": (lambda: jax.jit(pj.one_hot)(np.array([0])), "one_hot: .*num_classes="),
    "one_hot-negative_count": (lambda: pj.one_hot([0], -2), "one_hot: num_classes must be at least"),
    "one_hot-too_large": (lambda: pj.one_hot([0] * 2048, 2**30), r"one_hot: .*limit is 2\*\*40"),
    "sequence_mask-traced": (lambda: jax.jit(pj.sequence_mask)(np.array([0])), "sequence_mask: .*maxlen="),
    "sequence_mask-infinite": (lambda: pj.sequence_mask([np.inf]), "sequence_mask: .*inf"),
    "sequence_mask-dtype": (lambda: pj.sequence_mask([1], dtype="long int"), "sequence_mask: dtype"),
    "gather_tree-shape": (lambda: pj.gather_tree([[[1]]], [[[0, 0]]]), "gather_tree: parents must have shape"),
    "send_uv-message_op": (lambda: pj.geometric.send_uv(TABLE, TABLE, [0], [0], "pow"), "send_uv: message_op"),
    "send_uv-integer_division": (lambda: pj.geometric.send_uv([1], [1], [0], [0], "div"), "send_uv: .*floating"),
    "send_uv-features": (lambda: pj.geometric.send_uv(TABLE, TABLE.T, [0], [0]), "send_uv: .*broadcast"),
    "send_ue_recv-edge_count": (lambda: pj.geometric.send_ue_recv(TABLE, TABLE, [0], [0]), "send_ue_recv: y .*edge"),
}


@parametrize_named("function, pattern", ERROR_CASES)
def test_invalid_argument_raises(function, pattern):
    with pytest.raises((ValueError, TypeError), match=pattern):
        function()
