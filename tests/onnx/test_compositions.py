"""Random compositions. The exporter and onnxruntime rewrite adjacent nodes, so rules must be right together too."""

import contextlib
import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.extend.core import InconclusiveDimensionOperation

import paddle_ops_jax as pj
from tests.support.onnx_runtime import MAX_OPSET, assert_outputs_match, load_model, make_symbolic_inputs
from tests.support.parameters import mark_exhaustive


def derive_indices(x):
    """Return indices from -3 to 3 with the shape of `x`."""
    return x.astype(np.int32) % 7 - 3


def draw_step(rng):
    """Return a function from a matrix of whole numbers with at least 4 rows and columns to another."""
    axis, k, end, step = (int(rng.choice(values)) for values in ([0, 1], range(-3, 4), range(-3, 4), [1, -1, 2, -2]))
    mode, reduction = str(rng.choice(["clip", "fill"])), str(rng.choice(["assign", "add", "amax", "amin"]))
    steps = [
        lambda x: x.T,
        lambda x: pj.roll(x, k, axis),
        lambda x: pj.flip(x, axis),
        lambda x: pj.slice_scatter(x, 0, [axis], [k], [end], [step]),
        lambda x: pj.concat([x, pj.strided_slice(x, [axis], [k], [end], [step])], axis),
        lambda x: pj.repeat_interleave(x, abs(step), axis),
        lambda x: pj.index_fill(x, [0, -1], axis, k),
        lambda x: pj.fill_diagonal(x, 9, k),
        lambda x: pj.pad(x, [abs(k), abs(end)], value=1),
        lambda x: pj.take_along_axis(x, derive_indices(x), axis),
        lambda x: pj.put_along_axis(x, derive_indices(x), -x, axis, reduction),
        lambda x: pj.gather(x, derive_indices(x[0]), axis),
        lambda x: pj.masked_scatter(x, x > k, x.T),
        lambda x: jax.vmap(pj.scatter, axis)(x, derive_indices(x), x + 1),
        lambda x: jax.vmap(lambda row: pj.select_scatter(row, 5, 0, derive_indices(row[0])), axis)(x),
        lambda x: x.reshape(x.shape[::-1]),
        lambda x: jnp.broadcast_to(x.max(axis, keepdims=True), x.shape),
        lambda x: x - x.sum(axis, keepdims=True) % 5,
        lambda x: jnp.where(x != k, x, lax.broadcasted_iota(x.dtype, x.shape, axis)),
        lambda x: jnp.maximum(x, 0) * step + (x > 0),
        lambda x: (x @ x.T) % 11,
        lambda x: jnp.sort(x, axis) + jnp.argsort(x, axis),
        lambda x: jnp.concatenate([x, lax.top_k(x, 2, axis=axis)[1]], axis, dtype=x.dtype),
        lambda x: lax.cummax(x, axis) + x.cumsum(1 - axis) % 3,
        lambda x: x.at[3 * derive_indices(x[:, 0])].get(mode=mode, fill_value=k),
        lambda x: x.at[:, 3 * derive_indices(x[0])].add(x, mode=mode),
        lambda x: lax.dynamic_update_slice(x, -x[:2, :3], list(derive_indices(x[0, :2]))),
        lambda x: lax.reduce_window(x, np.zeros((), x.dtype), lax.add, (2, 2), (1, 1), "SAME") % 9,
        lambda x: lax.pad(x, np.ones((), x.dtype), [(1, -1, axis), (0, abs(k), 0)]),
    ]
    inner = steps[rng.integers(len(steps))]
    wrappers = [
        lambda x: lax.cond(x[0, 0] > 0, inner, lambda y: inner(-y), x),
        lambda x: lax.map(inner, jnp.stack([x, -x])).sum(0),
        lambda x: jax.vmap(inner, 2, 1)(jnp.stack([x, 1 - x], 2)).min(1),
    ]
    return wrappers[rng.integers(len(wrappers))] if rng.random() < 0.25 else inner


@pytest.mark.parametrize("seed", [*range(10), *map(mark_exhaustive, range(10, 200))])
def test_composition_matches_jax(seed):
    rng = np.random.default_rng(seed)
    steps, dtype = [draw_step(rng) for _ in range(4)], rng.choice(["int32", "float32"])

    def apply_steps(x):
        return functools.reduce(lambda y, step: step(y), steps, x)

    x = rng.integers(-9, 10, rng.integers(4, 8, 2)).astype(dtype)
    expected = jax.jit(apply_steps)(x)
    (symbolic,) = make_symbolic_inputs(f"{dtype}[n, m]", constraints=["n >= 4", "m >= 4"])
    # JAX cannot prove the bounds of some nested strided slices, and then does not trace the function at all.
    examples = [x]
    with contextlib.suppress(InconclusiveDimensionOperation):
        jax.eval_shape(apply_steps, symbolic)
        examples.append(symbolic)
    for example in examples:
        model = pj.onnx.export(apply_steps, example, opset=rng.choice([None, MAX_OPSET]))
        assert_outputs_match(load_model(model)(x), expected)
