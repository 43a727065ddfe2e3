"""Benchmark cases for message passing on graphs."""

import jax
import jax.numpy as jnp

from ..case import UPDATES_PER_ROW, Case, random_indices, random_values


def generate_cases(shapes):
    edge_count, width = shapes.draw_matrix(48)
    node_count = max(edge_count // UPDATES_PER_ROW, 2)
    yield Case(
        "send_u_recv",
        [random_values(node_count, width), *[random_indices(node_count, edge_count)] * 2],
        lambda api, x, source, target: api.geometric.send_u_recv(x, source, target),
        lambda x, source, target: jax.ops.segment_sum(x[source], target, node_count),
        lambda torch, x, source, target: torch.zeros_like(x).index_add_(0, target, x.index_select(0, source)),
        "checked duplicates",
    )
    yield Case(
        "send_u_recv, max",
        [random_values(node_count, width), *[random_indices(node_count, edge_count)] * 2],
        lambda api, x, source, target: api.geometric.send_u_recv(x, source, target, "max"),
        lambda x, source, target: jnp.zeros_like(x).at[target].max(x[source]),
        lambda torch, x, source, target: torch.zeros_like(x).scatter_reduce(
            0, target[:, None].expand(-1, width), x.index_select(0, source), "amax"
        ),
        "checked duplicates",
    )
    edges = [random_indices(node_count, edge_count)] * 2
    yield Case(
        "send_ue_recv",
        [random_values(node_count, width), random_values(edge_count, 1), *edges],
        lambda api, x, y, source, target: api.geometric.send_ue_recv(x, y, source, target, "mul"),
        lambda x, y, source, target: jax.ops.segment_sum(x[source] * y, target, node_count),
        lambda torch, x, y, source, target: torch.zeros_like(x).index_add_(0, target, x.index_select(0, source) * y),
        "checked duplicates",
    )
    yield Case(
        "send_uv",
        [*[random_values(node_count, width)] * 2, *edges],
        lambda api, x, y, source, target: api.geometric.send_uv(x, y, source, target),
        lambda x, y, source, target: x[source] + y[target],
        lambda torch, x, y, source, target: x.index_select(0, source) + y.index_select(0, target),
        "checked duplicates",
    )
