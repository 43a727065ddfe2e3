"""Benchmark cases for operators that take a boolean mask."""

import jax.numpy as jnp

from paddle_ops_jax import PAD

from ..case import Case, random_mask, random_values


def generate_compaction_cases(shapes, density):
    rows, columns = shapes.draw_matrix()
    inputs = [random_values(rows, columns), random_mask(density, rows, columns)]
    size, label = int(rows * columns * min(1, density + 0.02)) + 64, f"{density:.0%} selected"
    yield Case(
        f"masked_select, {label}",
        inputs,
        lambda api, x, mask: api.masked_select(x, mask),
        lambda x, mask: x[mask],
        lambda torch, x, mask: x.masked_select(mask),
        "eager_only",
    )
    yield Case(
        f"masked_select, size, {label}",
        inputs,
        lambda api, x, mask: api.masked_select(x, mask, size=size, fill_value=0),
        lambda x, mask: jnp.extract(mask, x, size=size),
        None,
        "jit_only checked",
    )
    if density == 0.25:
        yield Case(
            "nonzero",
            inputs[1:],
            lambda api, mask: api.nonzero(mask),
            jnp.argwhere,
            lambda torch, mask: mask.nonzero(),
            "eager_only float32_only",
        )
        yield Case(
            "nonzero, size",
            inputs[1:],
            lambda api, mask: api.nonzero(mask, size=size),
            lambda mask: jnp.argwhere(mask, size=size, fill_value=PAD),
            None,
            "jit_only checked no_grad float32_only",
        )


def generate_cases(shapes):
    for density in (0.01, 0.25, 0.9):
        yield from generate_compaction_cases(shapes, density)
    rows, columns = shapes.draw_matrix()
    x, quarter_mask = random_values(rows, columns), random_mask(0.25, rows, columns)
    yield Case(
        "where",
        [quarter_mask, x, x],
        lambda api, mask, x, y: api.where(mask, x, y),
        jnp.where,
        lambda torch, mask, x, y: torch.where(mask, x, y),
    )
    yield Case(
        "masked_fill",
        [x, quarter_mask],
        lambda api, x, mask: api.masked_fill(x, mask, 2),
        lambda x, mask: jnp.where(mask, 2, x),
        lambda torch, x, mask: x.masked_fill(mask, 2),
    )
    yield Case(
        "masked_scatter",
        [x, quarter_mask, random_values(rows * columns // 2)],
        lambda api, x, mask, values: api.masked_scatter(x, mask, values),
        lambda x, mask, values: jnp.where(mask, values[jnp.cumsum(mask).reshape(rows, columns) - 1], x),
        lambda torch, x, mask, values: x.masked_scatter(mask, values),
        "write checked",
    )
