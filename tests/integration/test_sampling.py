"""The sampling example, against the same functions on Paddle, and against their definitions."""

import itertools
import types

import jax
import numpy as np
import pytest
import sampling

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close


def make_probabilities(*shape):
    weights = np.exp(2 * np.random.default_rng(0).standard_normal(shape, np.float32))
    return weights / weights.sum(-1, keepdims=True)


def decode_with_all_methods(api, probabilities, transitions, gumbel_noise, exponential_noise, first_tokens):
    return [
        sampling.sample_top_k(api, transitions, gumbel_noise, 20),
        sampling.sample_top_p(api, probabilities, exponential_noise, 0.8),
        *sampling.search_beams(api, transitions, first_tokens, 4, 6),
    ]


def test_jitted_decoding_matches_paddle(paddle):
    rng, probabilities = np.random.default_rng(1), make_probabilities(701, 701)
    noise = np.float32(rng.gumbel(size=(701, 20))), np.float32(rng.exponential(size=(701, 701)))
    arrays = probabilities, np.log(probabilities), *noise, np.array([3, 500, 77])
    paddle_api = types.SimpleNamespace(**vars(paddle.nn.functional) | vars(paddle))
    expected = decode_with_all_methods(paddle_api, *map(paddle.to_tensor, arrays))
    actual = jax.jit(lambda *arrays: decode_with_all_methods(pj, *arrays))(*arrays)
    assert_trees_close(actual, [tensor.numpy() for tensor in expected])


@pytest.mark.parametrize("method", ["top_k", "top_p"])
def test_samples_follow_the_truncated_distribution(method):
    rng, probabilities = np.random.default_rng(0), np.tile(np.float32([0.1, 0.5, 0.1, 0.3]), (4000, 1))
    if method == "top_k":
        tokens = sampling.sample_top_k(pj, np.log(probabilities), rng.gumbel(size=(4000, 2)), 2)
    else:
        tokens = sampling.sample_top_p(pj, probabilities, rng.exponential(size=(4000, 4)), 0.7)
    np.testing.assert_allclose(np.bincount(tokens.ravel(), minlength=4) / 4000, [0, 0.625, 0, 0.375], rtol=0.06)


def test_beam_search_with_a_beam_per_token_finds_the_best_pairs():
    transitions = np.log(make_probabilities(5, 5))
    tokens, scores = sampling.search_beams(pj, transitions, np.array([2]), beam_count=5, step_count=2)
    pair_scores = {(a, b): transitions[2, a] + transitions[a, b] for a, b in itertools.product(range(5), repeat=2)}
    best_pairs = sorted(pair_scores, key=pair_scores.get, reverse=True)[:5]
    assert list(map(tuple, tokens[0].tolist())) == best_pairs
    np.testing.assert_allclose(scores[0], [pair_scores[pair] for pair in best_pairs], 1e-6)
