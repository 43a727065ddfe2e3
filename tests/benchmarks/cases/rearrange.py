"""Benchmark cases for flips, rolls, repeats and padding."""

import jax.numpy as jnp

from ..case import Case, random_indices, random_values


def generate_cases(shapes):
    (rows, columns), (batch, height, width) = shapes.draw_matrix(), shapes.draw_cube()
    x, images = [random_values(rows, columns)], [random_values(1, batch, height, width)]
    yield Case("flip", x, lambda api, x: api.flip(x, [1]), lambda x: jnp.flip(x, 1), lambda torch, x: x.flip(1))
    yield Case(
        "roll, last axis",
        x,
        lambda api, x: api.roll(x, 3, 1),
        lambda x: jnp.roll(x, 3, 1),
        lambda torch, x: x.roll(3, 1),
    )
    yield Case(
        "roll, two leading axes",
        [random_values(batch, height, width)],
        lambda api, x: api.roll(x, [-3, 2], [0, 1]),
        lambda x: jnp.roll(x, (-3, 2), (0, 1)),
        lambda torch, x: x.roll([-3, 2], [0, 1]),
    )
    yield Case(
        "roll, traced shift",
        [*x, random_indices(columns)],
        lambda api, x, shift: api.roll(x, shift, 1),
        lambda x, shift: jnp.roll(x, shift, 1),
        lambda torch, x, shift: x.roll(shift, 1),
    )
    yield Case(
        "tile",
        [random_values(rows // 2, columns // 3)],
        lambda api, x: api.tile(x, [2, 3]),
        lambda x: jnp.tile(x, (2, 3)),
        lambda torch, x: x.repeat(2, 3),
    )
    yield Case(
        "repeat_interleave, 2",
        [random_values(rows, columns // 2)],
        lambda api, x: api.repeat_interleave(x, 2, 1),
        lambda x: jnp.repeat(x, 2, 1),
        lambda torch, x: x.repeat_interleave(2, 1),
    )
    counts = [*x, random_indices(3, rows)]
    yield Case(
        "repeat_interleave, counts",
        counts,
        lambda api, x, repeats: api.repeat_interleave(x, repeats, 0),
        lambda x, repeats: jnp.repeat(x, repeats, 0),
        lambda torch, x, repeats: x.repeat_interleave(repeats, 0),
        "eager_only",
    )
    yield Case(
        "repeat_interleave, output_size",
        counts,
        lambda api, x, repeats: api.repeat_interleave(x, repeats, 0, output_size=2 * rows, fill_value=0),
        lambda x, repeats: jnp.where(
            jnp.arange(2 * rows)[:, None] < repeats.sum(), jnp.repeat(x, repeats, 0, total_repeat_length=2 * rows), 0
        ),
        None,
        "jit_only checked",
    )
    for mode, numpy_mode in (("constant", "constant"), ("reflect", "reflect"), ("replicate", "edge")):
        yield Case(
            f"pad, {mode}",
            images,
            lambda api, x, mode=mode: api.pad(x, [1, 2, 2, 1], mode),
            lambda x, mode=numpy_mode: jnp.pad(x, [(0, 0), (0, 0), (2, 1), (1, 2)], mode),
            lambda torch, x, mode=mode: torch.nn.functional.pad(x, [1, 2, 2, 1], mode),
        )
