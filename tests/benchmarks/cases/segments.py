"""Benchmark cases for segment reductions."""

import jax
import jax.numpy as jnp

from ..case import UPDATES_PER_ROW, Case, random_values, sorted_segment_ids


def make_segment_case(shapes, reduce):
    rows, columns = shapes.draw_matrix(48)
    segment_count = max(rows // UPDATES_PER_ROW, 2)

    def run_jax(x, ids):
        counts = jax.ops.segment_sum(jnp.ones((rows, 1), x.dtype), ids, segment_count)
        total = getattr(jax.ops, f"segment_{reduce.replace('mean', 'sum')}")(x, ids, segment_count)
        if reduce == "mean":
            return (total / jnp.maximum(counts, 1)).astype(x.dtype)
        return total if reduce == "sum" else jnp.where(counts > 0, total, 0)

    def run_torch(torch, x, ids):
        if reduce == "sum":
            return x.new_zeros(segment_count, columns).index_add_(0, ids, x)
        return x.new_zeros(segment_count, columns).scatter_reduce_(
            0,
            ids[:, None].expand(rows, columns),
            x,
            {"min": "amin", "max": "amax"}.get(reduce, reduce),
            include_self=False,
        )

    return Case(
        f"segment_{reduce}",
        [random_values(rows, columns), sorted_segment_ids(segment_count, rows)],
        lambda api, x, ids: getattr(api.geometric, f"segment_{reduce}")(x, ids, num_segments=segment_count),
        run_jax,
        run_torch,
        "checked duplicates",
        paddle=lambda paddle, x, ids: getattr(paddle.geometric, f"segment_{reduce}")(x, ids),
    )


def generate_cases(shapes):
    yield from (make_segment_case(shapes, reduce) for reduce in ("sum", "mean", "min", "max"))
