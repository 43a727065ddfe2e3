"""Benchmark cases for operators that read a slice."""

import jax.numpy as jnp
import numpy as np
from jax import lax

from ..case import Case, random_indices, random_values


def generate_cases(shapes):
    batch, height, width = shapes.draw_cube()
    yield Case(
        "slice, middle axis",
        [random_values(batch, height, width)],
        lambda api, x: api.slice(x, [1], [1], [height - 2]),
        lambda x: x[:, 1 : height - 2],
        lambda torch, x: x[:, 1 : height - 2],
        "copy",
    )
    rows, columns = shapes.draw_matrix()
    x = [random_values(rows, columns)]
    yield Case(
        "slice, last axis",
        x,
        lambda api, x: api.slice(x, [1], [3], [columns - 1]),
        lambda x: x[:, 3:-1],
        lambda torch, x: x[:, 3:-1],
        "copy",
    )
    yield Case(
        "strided_slice, step 2",
        x,
        lambda api, x: api.strided_slice(x, [1], [1], [columns], [2]),
        lambda x: x[:, 1::2],
        lambda torch, x: x[:, 1::2],
    )
    yield Case(
        "strided_slice, two axes",
        x,
        lambda api, x: api.strided_slice(x, [0, 1], [0, 1], [rows, columns], [2, 3]),
        lambda x: x[::2, 1::3],
        lambda torch, x: x[::2, 1::3],
    )
    yield Case(
        "strided_slice, step -2",
        x,
        lambda api, x: api.strided_slice(x, [0], [rows - 1], [-rows - 1], [-2]),
        lambda x: x[::-2],
        lambda torch, x: x[(rows - 1) % 2 :: 2].flip(0),
    )
    yield Case(
        "crop",
        [random_values(batch, height, width)],
        lambda api, x: api.crop(x, [batch - 1, height - 2, width - 2], [1, 1, 1]),
        lambda x: x[1:, 1:-1, 1:-1],
        lambda torch, x: x[1:, 1:-1, 1:-1],
        "copy",
    )
    yield Case(
        "crop, traced offset",
        [*x, random_indices(3)],
        lambda api, x, start: api.crop(x, [rows - 3, columns - 3], [start, 2]),
        lambda x, start: lax.dynamic_slice(x, (start, 2), (rows - 3, columns - 3)),
        lambda torch, x, start: x[start : start + rows - 3, 2:-1],
        "copy checked",
    )
    yield Case(
        "narrow, traced start",
        [*x, random_indices(rows // 4)],
        lambda api, x, start: api.narrow(x, 0, start, rows - rows // 4),
        lambda x, start: lax.dynamic_slice_in_dim(x, start, rows - rows // 4),
        lambda torch, x, start: x.narrow(0, start, rows - rows // 4),
        "copy checked",
    )
    yield Case(
        "diagonal",
        [random_values(batch, height, width)],
        lambda api, x: api.diagonal(x, 1, 1, 2),
        lambda x: jnp.diagonal(x, 1, 1, 2),
        lambda torch, x: x.diagonal(1, 1, 2),
    )
    yield Case(
        "unfold",
        x,
        lambda api, x: api.unfold(x, 1, 4, 2),
        lambda x: x[:, jnp.arange(0, columns - 3, 2)[:, None] + jnp.arange(4)],
        lambda torch, x: x.unfold(1, 4, 2),
    )
    frame_count = (rows * columns - 16) // 12
    yield Case(
        "as_strided",
        x,
        lambda api, x: api.as_strided(x, [frame_count, 16], [12, 1]),
        lambda x: x.ravel()[12 * jnp.arange(frame_count)[:, None] + jnp.arange(16)],
        lambda torch, x: x.as_strided([frame_count, 16], [12, 1]),
    )
    yield Case(
        "getitem, slices",
        [random_values(batch, height, width)],
        lambda api, x: api.getitem(x, np.s_[1:, None, ::2]),
        lambda x: x[1:, None, ::2],
        lambda torch, x: x[1:, None, ::2],
    )
