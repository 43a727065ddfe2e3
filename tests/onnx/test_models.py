"""Whole models and the examples, exported once with symbolic sizes and run at several, including 0."""

import functools
import re

import decoding
import equinox as eqx
import graph_attention
import jax
import mixture_of_experts
import numpy as np
import pointpillars
import pytest
import quickstart

import paddle_ops_jax as pj
from tests.onnx.models import Detector, GraphNetwork, Transformer
from tests.support.onnx_runtime import (
    RUNTIME_ERRORS,
    assert_outputs_match,
    list_op_types,
    load_model,
    make_symbolic_inputs,
    onnx,
    onnxruntime,
)

KEY = jax.random.key(0)


def make_floats(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def make_ids(limit, *shape):
    return np.random.default_rng([limit, *shape]).integers(0, limit, shape, np.int32)


def assert_model_matches(function, inputs, argument_lists):
    run_model = load_model(pj.onnx.export(function, *inputs))
    for arguments in argument_lists:
        assert_outputs_match(run_model(*arguments), jax.jit(lambda *arrays: function(*arrays))(*arguments), 1e-4, 1e-4)
    return run_model


@pytest.fixture(scope="module")
def transformer():
    return Transformer(vocabulary_size=23, width=8, head_count=2, block_count=1, capacity=12, key=KEY)


def make_transformer_inputs():
    tokens, cache, start = make_symbolic_inputs("int32[batch, sequence]", "float32[batch, 2, 12, 4]", "int32[]")
    return tokens, [[cache] * 2], start


@pytest.mark.parametrize("policy", ["raise", "unchecked"])
def test_transformer_step(transformer, policy):
    def make_arguments(batch, sequence):
        cache = make_floats(*transformer.get_cache_shape(batch))
        return make_ids(23, batch, sequence), [[cache, -cache]], np.int32(3)

    with pj.out_of_range(policy):
        sizes = [(3, 5), (0, 2), (2, 0)]
        assert_model_matches(transformer, make_transformer_inputs(), [make_arguments(*pair) for pair in sizes])


def test_transformer_decode_loop(transformer):
    inputs = make_symbolic_inputs("int32[batch, sequence]", "int32[batch]", "int32[]")
    calls = [(3, 4, 8), (3, 4, 0), (0, 2, 3), (2, 0, 5)]
    argument_lists = [(make_ids(23, b, s), make_ids(23, b), np.int32(steps)) for b, s, steps in calls]
    run_model = assert_model_matches(transformer.generate, inputs, argument_lists)
    with pytest.raises(RUNTIME_ERRORS, match=r"index is out of range for axis \d, which has size 12"):
        run_model(*argument_lists[0][:2], 9)


def test_onnxruntime_fuses_the_transformer_layers(transformer, tmp_path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(tmp_path / "optimized.onnx")
    onnxruntime.InferenceSession(pj.onnx.export(transformer, *make_transformer_inputs()).SerializeToString(), options)
    op_types = " ".join(list_op_types(onnx.load(tmp_path / "optimized.onnx").graph))
    assert [len(re.findall(name, op_types)) for name in ("LayerNormalization", "Softmax", "Gelu")] == [3, 1, 1]


def test_detector():
    detector = Detector(width=4, class_count=3, detection_count=5, key=KEY)
    argument_lists = [[make_floats(batch, 3, 16, 24)] for batch in (3, 0)]
    assert_model_matches(detector, make_symbolic_inputs("float32[batch, 3, 16, 24]"), argument_lists)


def test_graph_network():
    def make_graph(node_count, edge_count):
        sources, targets = make_ids(max(node_count, 1), 2, edge_count)
        sources[::5] = targets[::5] = pj.PAD
        return make_floats(node_count, 4), sources, targets, np.sort(make_ids(3, node_count))

    inputs = make_symbolic_inputs("float32[nodes, 4]", "int32[edges]", "int32[edges]", "int32[nodes]")
    graphs = [make_graph(*sizes) for sizes in [(9, 30), (4, 0), (0, 0), (0, 1)]]
    assert_model_matches(GraphNetwork(width=4, layer_count=2, graph_count=3, key=KEY), inputs, graphs)


def test_equinox_library_layers():
    keys = jax.random.split(KEY, 4)
    embedding, gru = eqx.nn.Embedding(11, 8, key=keys[0]), eqx.nn.GRUCell(8, 8, key=keys[1])
    attention, mlp = eqx.nn.MultiheadAttention(2, 8, key=keys[2]), eqx.nn.MLP(8, 3, 16, 2, key=keys[3])

    def classify(tokens):
        x = jax.vmap(eqx.nn.RMSNorm(8))(jax.vmap(embedding)(tokens))
        x = attention(x, x, x, mask=jax.numpy.tri(x.shape[0], dtype=bool))
        return mlp(jax.lax.scan(lambda state, item: (gru(item, state), None), np.zeros(8, np.float32), x)[0])

    argument_lists = [[make_ids(11, *shape)] for shape in [(2, 5), (0, 3)]]
    assert_model_matches(jax.vmap(classify), make_symbolic_inputs("int32[batch, sequence]"), argument_lists)


def test_beam_search_example():
    search = functools.partial(decoding.run_beam_search, step_count=4)
    inputs = make_symbolic_inputs("float32[9, 4]", "float32[4, 12]", "int32[3]")
    assert_model_matches(search, inputs, [(make_floats(9, 4), make_floats(4, 12), np.int32([0, 1, 2]))])


def test_graph_attention_example():
    inputs = make_symbolic_inputs("float32[nodes, 2]", "float32[2, 2]", "int32[edges]", "int32[edges]")
    edges = np.int32([[0, 1, 2, pj.PAD], [2, 2, 0, pj.PAD]])
    argument_lists = [
        (make_floats(n, 2), make_floats(2, 2), *edges[:, :count]) for n, count in [(4, 4), (3, 0), (0, 0)]
    ]
    assert_model_matches(graph_attention.apply_attention, inputs, argument_lists)


def test_mixture_of_experts_example():
    inputs = make_symbolic_inputs("float32[tokens, 3]", "float32[3, 4]", "float32[4, 3, 3]")
    argument_lists = [(make_floats(count, 3), make_floats(3, 4), make_floats(4, 3, 3)) for count in (9, 0)]
    assert_model_matches(functools.partial(mixture_of_experts.apply_experts, capacity=3), inputs, argument_lists)


def test_pointpillars_example():
    coordinates = np.int32([[0, 0], [1, 2], [pj.PAD, pj.PAD], [1, 2]])
    assert_model_matches(
        functools.partial(pointpillars.scatter_to_canvas, height=2, width=3),
        make_symbolic_inputs("float32[pillars, 5]", "int32[pillars, 2]"),
        [(make_floats(count, 5), coordinates[:count]) for count in (4, 0)],
    )


def test_quickstart_example():
    argument_lists = [(make_floats(3, width), np.int32(1)) for width in (4, 0)]
    assert_model_matches(quickstart.clear_row, make_symbolic_inputs("float32[3, width]", "int32[]"), argument_lists)
