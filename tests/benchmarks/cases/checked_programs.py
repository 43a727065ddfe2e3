"""Whole programs with many bounds checks, each compared with itself under "drop" and `pj.checkify`."""

import jax
import jax.numpy as jnp
from jax import lax

from ..case import Case, random_indices, random_values

VARIANTS = ("drop", "checkify")


def make_transformer_decode_case(shapes):
    """Each step has an embedding lookup, a position lookup, and two cache updates per layer."""
    layer_count, batch_size, length, width, step_count = 4, 8, shapes.draw_size(256), 256, 16

    def decode(lookup, update_cache, table, positions, weights, tokens):
        def run_step(state, step):
            tokens, caches = state
            x, new_caches = lookup(table, tokens) + lookup(positions, step), []
            for layer_weights, cache in zip(weights, caches):
                query, key, value = jnp.split(jnp.sin(x @ layer_weights), 3, axis=1)
                keys, values = (update_cache(part, new[:, None], step) for part, new in zip(cache, (key, value)))
                scores = jax.nn.softmax(jnp.einsum("bw,btw->bt", query, keys) / width)
                x = (x + jnp.einsum("bt,btw->bw", scores, values)) / width
                new_caches.append((keys, values))
            return ((tokens * 7 + step) % len(table), new_caches), x

        cache = jnp.zeros((batch_size, length, width))
        return lax.scan(run_step, (tokens, [(cache, cache)] * layer_count), jnp.arange(step_count))[1]

    def run_paddle_api(api, *arrays):
        return decode(api.gather, lambda cache, new, t: api.slice_scatter(cache, new, [1], [t], [t + 1], [1]), *arrays)

    def run_jax(*arrays):
        return decode(
            lambda x, i: x[i], lambda cache, new, t: lax.dynamic_update_slice_in_dim(cache, new, t, 1), *arrays
        )

    inputs = [
        random_values(4096, width),
        random_values(length, width),
        random_values(layer_count, width, 3 * width),
        random_indices(4096, batch_size),
    ]
    return Case(
        "transformer decode loop", inputs, run_paddle_api, run_jax, None, "model no_grad jit_only", variants=VARIANTS
    )


def make_gnn_case(shapes):
    node_count, width = shapes.draw_size(10_000), 64

    def propagate(send, x, weights):
        for layer_weights in weights:
            x = jnp.tanh(send(x) @ layer_weights / (12 * width))
        return x

    return Case(
        "GNN step",
        [
            random_values(node_count, width),
            random_values(2, width, width),
            *[random_indices(node_count, 12 * node_count)] * 2,
        ],
        lambda api, x, weights, source, target: propagate(
            lambda x: api.geometric.send_u_recv(x, source, target), x, weights
        ),
        lambda x, weights, source, target: propagate(
            lambda x: jax.ops.segment_sum(x[source], target, node_count), x, weights
        ),
        None,
        "model jit_only",
        variants=VARIANTS,
    )


def generate_cases(shapes):
    yield make_transformer_decode_case(shapes)
    yield make_gnn_case(shapes)
