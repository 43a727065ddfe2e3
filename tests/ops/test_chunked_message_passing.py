"""Message passing on graphs large enough to be processed in chunks, against plain JAX."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.parameters import parametrize_named, requires_cpu
from tests.support.programs import measure_temporary_bytes

NODE_COUNT, EDGE_COUNT, ROW_SHAPE = 50, 4500, (4, 8)
MESSAGES = {
    "send_u_recv": (None, "sum", (1, 1)),
    "mul-per_head": ("mul", "sum", (4, 1)),
    "mul-mean": ("mul", "mean", ROW_SHAPE),
    "sub": ("sub", "sum", (1, 8)),
    "div": ("div", "mean", (4, 1)),
    "max": (None, "max", (1, 1)),
    "mul-min": ("mul", "min", (4, 1)),
}


def send(message_op, reduce_op, x, y, sources, targets):
    if message_op is None:
        return pj.geometric.send_u_recv(x, sources, targets, reduce_op)
    return pj.geometric.send_ue_recv(x, y, sources, targets, message_op, reduce_op)


@parametrize_named("message_op, reduce_op, weight_shape", MESSAGES)
def test_values_and_derivatives_equal_plain_jax(message_op, reduce_op, weight_shape, x64):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(NODE_COUNT, *ROW_SHAPE)), rng.normal(size=(EDGE_COUNT, *weight_shape))
    sources, targets = rng.integers(0, NODE_COUNT - 1, (2, EDGE_COUNT))
    sources[::7], targets[::11] = pj.PAD, pj.PAD
    edge_ids = np.flatnonzero((sources != pj.PAD) & (targets != pj.PAD))
    y_with_nan = np.where(np.isin(np.arange(EDGE_COUNT), edge_ids)[:, None, None], y, np.nan)

    def send_in_jax(x, y):
        rows, weights = x[sources[edge_ids]], y[edge_ids]
        messages = {None: rows, "mul": rows * weights, "sub": rows - weights, "div": rows / (weights + 1e-12)}[
            message_op
        ]
        if reduce_op in ("max", "min"):  # Parallel edges are tied, and JAX too shares their derivative evenly.
            extremes = getattr(jax.ops, f"segment_{reduce_op}")(messages, targets[edge_ids], NODE_COUNT)
            return jnp.where(jnp.isinf(extremes), 0, extremes)
        counts = np.maximum(np.bincount(targets[edge_ids], minlength=NODE_COUNT), 1) if reduce_op == "mean" else 1
        return (jax.ops.segment_sum(messages, targets[edge_ids], NODE_COUNT).T / counts).T

    def differentiate(function, x, weights):
        gradient = jax.grad(lambda x, y: (function(x, y) ** 2).sum(), (0, 1))
        batched = jax.vmap(function, (0, None))(jnp.stack([x, -x]), weights)
        return batched, jax.jvp(function, (x, weights), (x, y)), jax.jvp(gradient, (x, weights), (x, y))

    actual = jax.jit(lambda *a: differentiate(lambda x, y: send(message_op, reduce_op, x, y, *a[2:]), *a[:2]))(
        x, y_with_nan, sources, targets
    )
    expected = jax.jit(lambda x, y: differentiate(send_in_jax, x, y))(x, y)
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, 1e-9, 1e-9), actual, expected)


def test_gradient_without_jit_compiles_once(compilations):
    x, ids = jnp.ones((NODE_COUNT, 32)), jnp.arange(EDGE_COUNT) % NODE_COUNT
    gradient = jax.grad(lambda x: pj.geometric.send_ue_recv(x, jnp.ones(EDGE_COUNT), ids, ids, "div", "max").sum())
    gradient(x)
    compilations.clear()
    np.testing.assert_allclose(gradient(x), np.ones(x.shape), 1e-5)
    assert not compilations


@requires_cpu
@pytest.mark.parametrize(("reduce_op", "dtype"), [("sum", "bfloat16"), ("mean", "float32"), ("max", "float32")])
@pytest.mark.parametrize("message_op", [None, "add", "mul", "div"])
def test_messages_are_not_stored(message_op, reduce_op, dtype):
    x, y = jax.ShapeDtypeStruct((1000, 128), dtype), jax.ShapeDtypeStruct((200_000, 1), dtype)
    ids = jax.ShapeDtypeStruct((200_000,), np.int32)
    function = jax.value_and_grad(lambda *arrays: (send(message_op, reduce_op, *arrays) ** 2).sum(), (0, 1))
    assert measure_temporary_bytes(function, x, y, ids, ids) < 200_000 * 128 * 4 / 10
