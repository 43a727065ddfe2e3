"""Common expressions export to the nodes that one would write by hand."""

import jax
import jax.numpy as jnp
import numpy as np

import paddle_ops_jax as pj
from tests.support.onnx_runtime import assert_outputs_match, list_op_types, load_model
from tests.support.parameters import parametrize_named

X = np.random.default_rng(0).normal(size=(4, 5)).astype(np.float32)
INDEX = np.random.default_rng(0).integers(-4, 4, X.shape, np.int32)


@parametrize_named(
    "function, op_types",
    {
        "relu": (lambda x, i: jax.nn.relu(x), "Relu"),
        "leaky_relu": (lambda x, i: jax.nn.leaky_relu(x, 0.2), "LeakyRelu"),
        "silu": (lambda x, i: jax.nn.silu(x), "Sigmoid Mul"),
        "gelu": (lambda x, i: jax.nn.gelu(x, approximate=False), "Div Erf Add Mul Mul"),
        "softmax": (lambda x, i: jax.nn.softmax(x), "Softmax"),
        "mean": (lambda x, i: x.mean(1, keepdims=True), "ReduceMean"),
        "cancelling_transposes": (lambda x, i: jnp.exp(x.T[None])[0].T, "Exp"),
        "broadcast_scalar": (lambda x, i: x + jnp.ones(x.shape), "Add"),
        "common_subexpression": (lambda x, i: jnp.exp(x) * jnp.exp(x), "Exp Mul"),
        "vmap_of_linear_layer": (lambda x, i: jax.vmap(jnp.dot, (None, 0))(X, x), "MatMul"),
        "vmap_of_gather": (lambda x, i: jax.vmap(pj.gather)(x, i), "GatherElements"),
        "vmap_of_embedding": (lambda x, i: jax.vmap(pj.gather, (None, 0))(x, i), "Gather"),
    },
)
def test_nodes(function, op_types):
    with pj.out_of_range("unchecked"):
        model = pj.onnx.export(function, X, INDEX)
    assert " ".join(list_op_types(model.graph)) == op_types
    assert_outputs_match(load_model(model)(X, INDEX), jax.jit(function)(X, INDEX))


def test_index_arrays_are_not_stacked_and_split_again():
    model = pj.onnx.export(lambda x, i: x[i, -i], X, INDEX)
    assert not {"Concat", "Slice"} & set(list_op_types(model.graph))


@parametrize_named(
    "function",
    {
        "softmax_with_another_shift": lambda x: (e := jnp.exp(x - 200 * x.max(1, keepdims=True))) / e.sum(1)[:, None],
        "softmax_of_another_sum": lambda x: jnp.exp(x - x.max(1, keepdims=True)) / x.sum(1, keepdims=True),
        "sum_over_another_count": lambda x: x.sum(1) / 4,
        "silu_of_another_argument": lambda x: x * jax.nn.sigmoid(2 * x),
        "gelu_with_another_scale": lambda x: 0.5 * x * jax.lax.erfc(-x * 0.6),
        "leaky_relu_with_another_threshold": lambda x: jnp.where(x >= 1, x, 0.2 * x),
        "relu_of_mean_cube": lambda x: jnp.maximum((x**3).mean(1), 0),
    },
)
def test_similar_expressions_are_not_fused(function):
    assert_outputs_match(load_model(pj.onnx.export(function, X))(X), jax.jit(function)(X))
