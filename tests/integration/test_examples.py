"""The example models, against the same computations in Paddle, which has dynamic shapes and so needs no padding."""

import re
import runpy

import decoding
import graph_attention
import jax
import jax.numpy as jnp
import mixture_of_experts
import numpy as np
import pointpillars
import pytest

import paddle_ops_jax as pj
from tests.support.subprocesses import REPOSITORY, run_python

EXAMPLES_DIRECTORY = REPOSITORY / "examples"


def assert_model_matches_paddle(paddle, model, paddle_model, make_inputs, float_input_count):
    """Compare results and the gradients of the leading float inputs, on three samples, under `jit` and `vmap`."""

    def run_with_gradients(*arrays):
        primals, indices = arrays[:float_input_count], arrays[float_input_count:]
        result, vjp_function = jax.vjp(lambda *primals: model(*primals, *indices), *primals)
        return result, *vjp_function(jnp.cos(result))

    samples = [make_inputs(np.random.default_rng(seed)) for seed in range(3)]
    batched_results = jax.jit(jax.vmap(run_with_gradients))(*map(np.stack, zip(*samples)))
    for sample_index, arrays in enumerate(samples):
        tensors = [paddle.to_tensor(array, "float32", stop_gradient=False) for array in arrays[:float_input_count]]
        paddle_result = paddle_model(*tensors, *arrays[float_input_count:])
        paddle_results = [paddle_result, *paddle.grad(paddle_result, tensors, paddle.cos(paddle_result).detach())]
        results = jax.jit(run_with_gradients)(*arrays)
        for actual, batched, expected in zip(results, batched_results, paddle_results, strict=True):
            assert np.abs(expected.numpy()).max() > 0
            np.testing.assert_allclose(actual, expected.numpy(), 1e-3, 1e-4, equal_nan=False)
            np.testing.assert_allclose(batched[sample_index], expected.numpy(), 1e-3, 1e-4, equal_nan=False)


def test_pointpillars_matches_paddle(paddle):
    def make_inputs(rng):
        flat_indices = [0, 19, *rng.permutation(np.arange(1, 19))[:6]]  # The first and last element are always updated.
        coordinates = np.stack(np.divmod(flat_indices, 5), 1)
        coordinates[rng.integers(3, 7) :] = pj.PAD
        return rng.normal(size=(8, 3)), coordinates

    def run_paddle_model(features, coordinates):
        flat_indices = paddle.to_tensor(coordinates[coordinates[:, 0] != pj.PAD] @ [5, 1])
        canvas = paddle.scatter(paddle.zeros([20, 3]), flat_indices, features[: len(flat_indices)])
        return canvas.T.reshape([3, 4, 5])

    def run_model(features, coordinates):
        return pointpillars.scatter_to_canvas(features, coordinates, 4, 5)

    assert_model_matches_paddle(paddle, run_model, run_paddle_model, make_inputs, float_input_count=1)


def test_mixture_of_experts_matches_paddle(paddle):
    capacity, token_counts = 5, []

    def make_inputs(rng):
        return [rng.normal(size=shape) for shape in ((10, 3), (3, 4), (4, 3, 3))]

    def run_paddle_model(tokens, router, experts):
        scores, result = paddle.nn.functional.softmax(tokens @ router), paddle.zeros_like(tokens)
        _, top_experts = paddle.topk(scores, 2)
        for expert in range(4):
            token_indices = paddle.nonzero((top_experts == expert).any(1)).flatten()
            token_counts.append(len(token_indices))
            token_indices = token_indices[:capacity]
            activations = paddle.tanh(paddle.gather(tokens, token_indices) @ experts[expert] + 1)
            gates = paddle.gather(scores[:, expert], token_indices)
            result = paddle.index_add(result, token_indices, 0, activations * gates[:, None])
        return result

    def run_model(*arrays):
        return mixture_of_experts.apply_experts(*arrays, capacity)

    assert_model_matches_paddle(paddle, run_model, run_paddle_model, make_inputs, float_input_count=3)
    assert min(token_counts) < capacity < max(token_counts)  # Both padding and overflow occurred.


def test_graph_attention_matches_paddle(paddle):
    def make_inputs(rng):
        edges = rng.choice([0, 1, 2, 4], (2, 14))  # Node 3 is isolated.
        edges[:, rng.integers(8, 12) :] = pj.PAD
        return rng.normal(size=(5, 3)), rng.normal(size=(3, 2)), *edges

    def run_paddle_model(nodes, attention, sources, targets):
        node_scores, rows = nodes @ attention, []
        for node in range(5):
            neighbors = paddle.to_tensor(sources[targets == node])
            if not len(neighbors):
                rows.append(paddle.zeros([3]))
                continue
            edge_scores = paddle.gather(node_scores[:, 0], neighbors) + node_scores[node, 1]
            weights = paddle.nn.functional.softmax(paddle.nn.functional.leaky_relu(edge_scores, 0.2))
            rows.append(weights @ paddle.gather(nodes, neighbors))
        return paddle.stack(rows)

    model = graph_attention.apply_attention
    assert_model_matches_paddle(paddle, model, run_paddle_model, make_inputs, float_input_count=2)


def test_beam_search_matches_paddle(paddle):
    beam_count, vocabulary_size, step_count = 3, 7, 4

    def make_inputs(rng):
        embedding, projection = rng.normal(size=(vocabulary_size, 4)), rng.normal(size=(4, 12)) / 2
        return embedding, projection, rng.permutation(vocabulary_size)[:beam_count].astype(np.int32)

    def run_paddle_model(embedding, projection, first_tokens):
        tokens, scores = paddle.to_tensor(first_tokens), paddle.zeros([beam_count])
        cache, history = [], paddle.zeros([beam_count, 0], "int64")
        for _ in range(step_count):
            query, *key_and_value = paddle.split(paddle.gather(embedding, tokens) @ projection, 3, axis=1)
            cache.append(key_and_value)
            keys, values = (paddle.stack(list(tensors), 1) for tensors in zip(*cache))
            context = (paddle.nn.functional.softmax((query[:, None] * keys).sum(2))[:, :, None] * values).sum(1)
            candidate_scores = scores[:, None] + paddle.nn.functional.log_softmax(context @ embedding.T)
            scores, top_candidates = paddle.topk(candidate_scores.flatten(), beam_count)
            parents, tokens = top_candidates // vocabulary_size, top_candidates % vocabulary_size
            cache = [[paddle.gather(tensor, parents) for tensor in entry] for entry in cache]
            history = paddle.concat([history[parents] if history.size else history, tokens[:, None]], 1)
        arrays = map(jnp.asarray, (embedding.numpy(), projection.numpy(), first_tokens))
        actual_history, _ = decoding.run_beam_search(*arrays, step_count)
        assert actual_history.tolist() == history.tolist()
        return scores

    def compute_scores(*arrays):
        return decoding.run_beam_search(*arrays, step_count)[1]

    assert_model_matches_paddle(paddle, compute_scores, run_paddle_model, make_inputs, float_input_count=2)


@pytest.mark.parametrize(
    "name", ["quickstart", "pointpillars", "mixture_of_experts", "graph_attention", "decoding", "sampling"]
)
def test_script_prints_a_matrix_without_nan(name, capsys):
    runpy.run_path(str(EXAMPLES_DIRECTORY / f"{name}.py"), run_name="__main__")
    output = capsys.readouterr().out
    assert "[[" in output
    assert "nan" not in output


def test_sharded_embedding_converges_and_divides_memory_among_devices():
    output = run_python(EXAMPLES_DIRECTORY / "sharded_embedding.py")
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", output)]
    assert losses[-1] < losses[0] / 100
    table_mib, device_counts, device_mib = np.array(
        re.findall(r"of (\d+) MiB on (\d+) devices: (\S+) MiB", output), float
    ).T
    assert device_counts.tolist() == [1, 4, 16, 16]
    np.testing.assert_allclose(device_mib, table_mib / device_counts, 0.05)
