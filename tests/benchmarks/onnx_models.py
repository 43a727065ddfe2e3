"""Latency in onnxruntime of three models, exported by `pj.onnx.export` and by `torch.onnx.export`.

Run `python -m tests.benchmarks.onnx_models DIRECTORY`. It needs the `bench` and `test` extras, and onnxscript. The
models are exported to DIRECTORY unless they are there, so that a second run only measures.
"""

import argparse
import statistics
import time
from pathlib import Path

import jax
import numpy as np
import onnxruntime
import torch
from torch.nn import functional

import paddle_ops_jax as pj
from tests.onnx.models import Detector, GraphNetwork, Transformer

ROUND_COUNT = 11
ROUND_SECONDS = 0.05
IMPLEMENTATIONS = ("torch", "unchecked", "raise")


def to_torch(array):
    return torch.from_numpy(np.array(array))


def apply_linear(layer, x):
    return functional.linear(x, layer.weight, layer.bias)


def apply_norm(layer, x):
    return functional.layer_norm(x, layer.shape, layer.weight, layer.bias, layer.eps)


def apply_convolution(layer, x):
    padding = [low for low, _ in layer.padding]
    return functional.conv2d(x, layer.weight, layer.bias.flatten(), layer.stride, padding, layer.dilation, layer.groups)


def run_transformer_in_torch(model, tokens, *state):
    *caches, start = state
    positions = start + torch.arange(tokens.shape[1])
    x = functional.embedding(tokens, model.token_table) + functional.embedding(positions, model.position_table)
    new_caches = []
    for block, *cache in zip(model.blocks, caches[::2], caches[1::2]):
        depth = x.shape[2] // block.head_count
        sections = apply_linear(block.query_key_value, apply_norm(block.attention_norm, x)).chunk(3, 2)
        query, *entries = (section.unflatten(2, (block.head_count, depth)).transpose(1, 2) for section in sections)
        keys, values = (old.scatter(2, positions[:, None].expand_as(new), new) for old, new in zip(cache, entries))
        is_future = torch.arange(keys.shape[2]) > positions[:, None]
        weights = (query @ keys.mT * depth**-0.5).masked_fill(is_future, -torch.inf).softmax(-1)
        x = x + apply_linear(block.projection, (weights @ values).transpose(1, 2).flatten(2))
        hidden = functional.gelu(apply_linear(block.expansion, apply_norm(block.mlp_norm, x)))
        x = x + apply_linear(block.contraction, hidden)
        new_caches += [keys, values]
    return apply_linear(model.head, apply_norm(model.norm, x)), *new_caches


def run_detector_in_torch(model, images):
    fine = functional.max_pool2d(apply_convolution(model.stem, images).relu(), 3, 2, 1)
    for layer in model.fine_stage:
        fine = apply_convolution(layer, fine).relu()
    coarse = fine
    for layer in model.coarse_stage:
        coarse = apply_convolution(layer, coarse).relu()
    kernel, bias = model.upsampling.weight.flip(2, 3).transpose(0, 1), model.upsampling.bias.flatten()
    features = (fine + functional.conv_transpose2d(coarse, kernel, bias, stride=2)).relu()
    boxes = apply_convolution(model.box_head, features).flatten(2).mT
    logits, ids = apply_convolution(model.class_head, features).flatten(1).topk(model.detection_count)
    anchor_ids = (ids % boxes.shape[1])[..., None].expand(-1, -1, 4)
    return logits.sigmoid(), ids // boxes.shape[1], boxes.gather(1, anchor_ids)


def run_graph_network_in_torch(model, nodes, sources, targets, graph_ids):
    for layer in model.layers:
        messages = nodes.index_select(0, sources)
        index = targets[:, None].expand_as(messages)
        sums = torch.zeros_like(nodes).scatter_add(0, index, messages)
        maxima = torch.zeros_like(nodes).scatter_reduce(0, index, messages, "amax", include_self=False)
        nodes = apply_linear(layer, torch.cat([nodes, sums, maxima], 1)).relu()
    sums = nodes.new_zeros(model.graph_count, nodes.shape[1]).scatter_add(0, graph_ids[:, None].expand_as(nodes), nodes)
    counts = nodes.new_zeros(model.graph_count).scatter_add(0, graph_ids, torch.ones_like(nodes[:, 0]))
    return nodes, sums / counts.clamp(min=1)[:, None]


class TorchModel(torch.nn.Module):
    """Runs `function` on the weights of an Equinox model."""

    def __init__(self, function, model):
        super().__init__()
        leaves, self.structure = jax.tree.flatten(model)
        self.function, self.weights = function, torch.nn.ParameterList(map(to_torch, leaves))

    def forward(self, inputs):
        return self.function(self.structure.unflatten(list(self.weights)), *inputs)


def make_models():
    """Return each model, its PyTorch function, its symbolic input shapes, and the inputs of its cases."""
    key, rng = jax.random.key(0), np.random.default_rng(0)

    def make_floats(*shape):
        return rng.normal(size=shape).astype(np.float32)

    def make_step(batch, sequence, start):
        caches = [make_floats(batch, 4, 256, 64) for _ in range(8)]
        return [rng.integers(0, 8000, (batch, sequence), np.int32), *caches, np.array(start, np.int32)]

    sources, targets = rng.integers(0, 2000, (2, 10_000), np.int32)
    targets[:2000] = np.arange(2000)  # PyTorch's export gives a node without an incoming edge another maximum.
    graph = [make_floats(2000, 64), sources, targets, np.sort(rng.integers(0, 32, 2000, np.int32))]
    return {
        "transformer": (
            Transformer(8000, width=256, head_count=4, block_count=4, capacity=256, key=key),
            run_transformer_in_torch,
            ["batch, sequence", *["batch, 4, 256, 64"] * 8, ""],
            {"prefill of 4 x 64 tokens": make_step(4, 64, 0), "decode step of 4 x 1": make_step(4, 1, 100)},
        ),
        "detector": (
            Detector(width=32, class_count=20, detection_count=100, key=key),
            run_detector_in_torch,
            ["batch, 3, 256, 256"],
            {"2 images of 256 x 256": [make_floats(2, 3, 256, 256)]},
        ),
        "GNN": (
            GraphNetwork(width=64, layer_count=3, graph_count=32, key=key),
            run_graph_network_in_torch,
            ["nodes, 64", "edges", "edges", "nodes"],
            {"2,000 nodes, 10,000 edges": graph},
        ),
    }


def export_model(implementation, model, torch_function, shapes, arrays, path):
    if implementation == "torch":
        tensors = [to_torch(x.astype(np.int64) if x.dtype == np.int32 else x) for x in arrays]
        axes = [{k: size for k, size in enumerate(shape.split(", ")) if size.isalpha()} for shape in shapes]
        module = TorchModel(torch_function, model).eval()
        torch.onnx.export(module, (tensors,), path, dynamic_shapes=(axes,), external_data=False, verbose=False)
        return
    scope = jax.export.SymbolicScope()
    inputs = [jax.ShapeDtypeStruct(jax.export.symbolic_shape(s, scope=scope), x.dtype) for s, x in zip(shapes, arrays)]
    if isinstance(model, Transformer):
        inputs = inputs[0], list(zip(inputs[1:-1:2], inputs[2:-1:2])), inputs[-1]
    with pj.out_of_range(implementation):
        pj.onnx.save(pj.onnx.export(model, *inputs), path)


def make_runner(path, arrays):
    options = onnxruntime.SessionOptions()
    # An idle session's threads would otherwise spin while the next session is timed.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    inputs = {
        value.name: x.astype(np.int64) if value.type == "tensor(int64)" else x
        for value, x in zip(session.get_inputs(), arrays, strict=True)
    }
    return lambda: session.run(None, inputs)


def measure_latencies(runners):
    """Return each runner's median over rounds of its median latency in a round. The rounds alternate."""
    medians = [[] for _ in runners]
    for _ in range(ROUND_COUNT):
        for run, results in zip(runners, medians):
            latencies = []
            while len(latencies) < 3 or sum(latencies) < ROUND_SECONDS:
                start = time.perf_counter()
                run()
                latencies.append(time.perf_counter() - start)
            results.append(statistics.median(latencies))
    return list(map(statistics.median, medians))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--export-only", action="store_true")
    arguments = parser.parse_args()
    arguments.directory.mkdir(exist_ok=True)
    print("| Model | PyTorch (ms) | Unchecked (ms) | Checked (ms) | Unchecked / PyTorch | Checked / unchecked |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (model, torch_function, shapes, cases) in make_models().items():
        paths = [arguments.directory / f"{name}-{implementation}.onnx" for implementation in IMPLEMENTATIONS]
        for implementation, path in zip(IMPLEMENTATIONS, paths):
            if not path.exists():
                export_model(implementation, model, torch_function, shapes, next(iter(cases.values())), path)
        for case, arrays in cases.items():
            runners = [make_runner(path, arrays) for path in paths]
            expected, *results = (run() for run in runners)
            for outputs in results:
                for actual_output, expected_output in zip(outputs, expected, strict=True):
                    np.testing.assert_allclose(actual_output, expected_output, rtol=1e-3, atol=1e-3)
            if not arguments.export_only:
                baseline, unchecked, checked = (1000 * seconds for seconds in measure_latencies(runners))
                ratios = f"{unchecked / baseline:.2f} | {checked / unchecked:.2f}"
                print(f"| {name}, {case} | {baseline:.2f} | {unchecked:.2f} | {checked:.2f} | {ratios} |")


if __name__ == "__main__":
    main()
