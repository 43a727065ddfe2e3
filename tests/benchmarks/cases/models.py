"""Benchmark cases that are fragments of models, with sizes close to those of real layers."""

import functools

import jax
import jax.numpy as jnp
from jax import lax

from ..case import Case, random_indices, random_values, unique_indices


def make_rotary_case(shapes):
    batch, length, heads, width = 4, shapes.draw_size(512), 16, 64

    def rotate_pairs(stack, even, odd, cos, sin):
        return stack([even * cos - odd * sin, even * sin + odd * cos], -1).reshape([batch, length, heads, width])

    def run_paddle_api(api, x, *angles):
        return rotate_pairs(api.stack, *(api.strided_slice(x, [3], [start], [width], [2]) for start in (0, 1)), *angles)

    return Case(
        "rotary embedding",
        [random_values(batch, length, heads, width), *[random_values(length, 1, width // 2)] * 2],
        run_paddle_api,
        lambda x, *angles: rotate_pairs(jnp.stack, x[..., ::2], x[..., 1::2], *angles),
        lambda torch, x, *angles: rotate_pairs(torch.stack, x[..., ::2], x[..., 1::2], *angles),
        "model",
    )


def make_swin_case(shapes):
    size, offsets = 2 * shapes.draw_size(28), [[0, 0], [1, 0], [0, 1], [1, 1]]

    def run_paddle_api(api, x):
        x = api.roll(x, [-3, -3], [1, 2])
        return api.concat([api.strided_slice(x, [1, 2], starts, [size, size], [2, 2]) for starts in offsets], -1)

    def run_baseline(roll, concat, x):
        x = roll(x, (-3, -3), (1, 2))
        return concat([x[:, row::2, column::2] for row, column in offsets], -1)

    return Case(
        "Swin shift and patch merging",
        [random_values(8, size, size, 96)],
        run_paddle_api,
        lambda x: run_baseline(jnp.roll, jnp.concatenate, x),
        lambda torch, x: run_baseline(torch.roll, torch.cat, x),
        "model",
    )


def make_gated_unit_case(shapes):
    def apply_gate(sigmoid, gate, value):
        return gate * sigmoid(gate) * value

    return Case(
        "gated unit",
        [random_values(shapes.draw_size(1024), 2048)],
        lambda api, x: apply_gate(api.sigmoid, *api.split(x, 2, -1)),
        lambda x: apply_gate(jax.nn.sigmoid, *jnp.split(x, 2, -1)),
        lambda torch, x: apply_gate(torch.sigmoid, *x.chunk(2, -1)),
        "model",
    )


def make_message_passing_case(shapes):
    node_count = shapes.draw_size(7000)
    edge_count = 12 * node_count
    return Case(
        "graph message passing",
        [random_values(node_count, 48), random_values(edge_count, 1), *[random_indices(node_count, edge_count)] * 2],
        lambda api, x, weights, source, target: api.scatter(
            x, target, api.gather(x, source) * weights, overwrite=False
        ),
        lambda x, weights, source, target: x.at[target].set(0).at[target].add(x[source] * weights),
        lambda torch, x, weights, source, target: x.index_fill(0, target, 0).index_add_(
            0, target, x.index_select(0, source) * weights
        ),
        "model",
    )


def make_pillars_case(shapes):
    pixel_count = 214_272
    return Case(
        "pillars to canvas",
        [random_values(16_000, 64), unique_indices(pixel_count, 16_000)],
        lambda api, x, index: api.scatter(api.zeros([pixel_count, 64]), index, x).T,
        lambda x, index: jnp.zeros((pixel_count, 64)).at[index].set(x).T,
        lambda torch, x, index: x.new_zeros(pixel_count, 64).index_copy_(0, index, x).T,
        "model",
    )


def make_expert_dispatch_case(shapes):
    token_count, width = shapes.draw_size(2048), 512
    capacity = 2 * token_count + 256

    def run_paddle_api(api, x, gates, token_index, buffer_index):
        routed = api.scatter(api.zeros([capacity, width]), buffer_index, api.gather(x, token_index))
        return api.index_add(x, token_index, 0, api.gather(routed * routed, buffer_index) * gates)

    def run_jax(x, gates, token_index, buffer_index):
        routed = jnp.zeros((capacity, width)).at[buffer_index].set(x[token_index])
        return x.at[token_index].add((routed * routed)[buffer_index] * gates)

    def run_torch(torch, x, gates, token_index, buffer_index):
        routed = x.new_zeros(capacity, width).index_copy_(0, buffer_index, x.index_select(0, token_index))
        return x.index_add(0, token_index, (routed * routed).index_select(0, buffer_index) * gates)

    inputs = [
        random_values(token_count, width),
        random_values(2 * token_count, 1),
        lambda rng: rng.permutation(2 * token_count) // 2,
        unique_indices(capacity, 2 * token_count),
    ]
    return Case("expert dispatch", inputs, run_paddle_api, run_jax, run_torch, "model")


def make_decode_loop_case(shapes):
    """Each step updates one entry of the cache and reads the last 16. Paddle and PyTorch update in place."""
    step_count, length = 32, shapes.draw_size(512)

    def scan_steps(run_step, cache, keys):
        return lax.scan(lambda cache, inputs: run_step(cache, *inputs), cache, (16 + jnp.arange(step_count), keys))[1]

    def run_in_place(library, cache, keys):
        cache, results = cache.clone(), []
        for step in range(step_count):
            cache[:, :, 16 + step : 17 + step] = keys[step]
            results.append((cache[:, :, 1 + step : 17 + step] * keys[step]).sum(2))
        return library.stack(results)

    def run_paddle_api_step(api, cache, step, key):
        cache = api.slice_scatter(cache, key, [2], [step], [step + 1], [1])
        return cache, (api.narrow(cache, 2, step - 15, 16) * key).sum(2)

    def run_jax_step(cache, step, key):
        cache = lax.dynamic_update_slice_in_dim(cache, key, step, 2)
        return cache, (lax.dynamic_slice_in_dim(cache, step - 15, 16, 2) * key).sum(2)

    return Case(
        "decode loop",
        [random_values(4, 8, length, 64), random_values(step_count, 4, 8, 1, 64)],
        lambda api, cache, keys: scan_steps(functools.partial(run_paddle_api_step, api), cache, keys),
        functools.partial(scan_steps, run_jax_step),
        run_in_place,
        "model no_grad",
        paddle=run_in_place,
    )


def generate_cases(shapes):
    yield make_rotary_case(shapes)
    yield make_swin_case(shapes)
    yield make_gated_unit_case(shapes)
    yield make_message_passing_case(shapes)
    yield make_pillars_case(shapes)
    yield make_expert_dispatch_case(shapes)
    yield make_decode_loop_case(shapes)
