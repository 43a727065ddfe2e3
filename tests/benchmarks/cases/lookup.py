"""Benchmark cases for the lookup operators."""

import jax
import jax.numpy as jnp

from ..case import Case, random_indices, random_values


def trace_beams(ids, parents):
    def read_step(beams, step):
        return jnp.take_along_axis(step[1], beams, 1), jnp.take_along_axis(step[0], beams, 1)

    last_beams = jnp.broadcast_to(jnp.arange(ids.shape[2], dtype=parents.dtype), ids.shape[1:])
    return jax.lax.scan(read_step, last_beams, (ids, parents), reverse=True)[1]


def generate_cases(shapes):
    rows, width = shapes.draw_matrix(256)
    yield Case(
        "embedding",
        [random_indices(rows, rows // 4, 4), random_values(rows, width)],
        lambda api, x, weight: api.embedding(x, weight),
        lambda x, weight: weight[x],
        lambda torch, x, weight: torch.nn.functional.embedding(x, weight),
        "checked copy",
    )
    yield Case(
        "one_hot",
        [random_indices(width, rows)],
        lambda api, x: api.one_hot(x, width),
        lambda x: jax.nn.one_hot(x, width),
        lambda torch, x: torch.zeros(rows, width, device=x.device).scatter_(1, x[:, None], 1),
        "checked no_grad float32_only",
    )
    yield Case(
        "sequence_mask",
        [random_indices(width, rows)],
        lambda api, x: api.sequence_mask(x, width, "float32"),
        lambda x: (jnp.arange(width) < x[:, None]).astype(jnp.float32),
        lambda torch, x: (torch.arange(width, device=x.device) < x[:, None]).float(),
        "checked no_grad float32_only",
    )
    step_count, beam_count = shapes.draw_size(64), 4
    shape = step_count, max(shapes.element_count // (2 * step_count * beam_count), 1), beam_count
    yield Case(
        "gather_tree",
        [random_indices(50_000, *shape), random_indices(beam_count, *shape)],
        lambda api, ids, parents: api.gather_tree(ids, parents),
        trace_beams,
        None,
        "checked no_grad float32_only",
    )
