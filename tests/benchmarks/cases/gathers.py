"""Benchmark cases for gathers."""

import jax.numpy as jnp
import numpy as np

from ..case import Case, random_indices, random_values


def make_gather_case(shapes, width):
    rows, columns = shapes.draw_matrix(width)
    return Case(
        f"gather, rows of {columns}",
        [random_values(rows, columns), random_indices(rows, rows)],
        lambda api, x, index: api.gather(x, index),
        lambda x, index: x[index],
        lambda torch, x, index: x.index_select(0, index),
        "checked",
        variants=("unchecked",) if columns == 1 else (),
    )


def generate_cases(shapes):
    yield from (make_gather_case(shapes, width) for width in (1, 48, 512))
    (rows, columns), (batch, height, width) = shapes.draw_matrix(), shapes.draw_cube()
    yield Case(
        "index_select, last axis",
        [random_values(rows, columns), random_indices(columns, columns)],
        lambda api, x, index: api.index_select(x, index, 1),
        lambda x, index: x[:, index],
        lambda torch, x, index: x.index_select(1, index),
        "checked",
        variants=("unchecked",),
    )
    yield Case(
        "index_select, middle axis",
        [random_values(batch, height, width), random_indices(height, height)],
        lambda api, x, index: api.index_select(x, index, 1),
        lambda x, index: x[:, index],
        lambda torch, x, index: x.index_select(1, index),
        "checked",
    )
    yield Case(
        "gather_nd",
        [random_values(batch, height, width), random_indices(min(batch, height), batch * height, 2)],
        lambda api, x, index: api.gather_nd(x, index),
        lambda x, index: x[index[:, 0], index[:, 1]],
        lambda torch, x, index: x[index[:, 0], index[:, 1]],
        "checked",
    )
    yield Case(
        "index_sample",
        [random_values(rows, columns), random_indices(columns, rows, columns // 4)],
        lambda api, x, index: api.index_sample(x, index),
        lambda x, index: jnp.take_along_axis(x, index, 1),
        lambda torch, x, index: x.gather(1, index),
        "checked",
        variants=("unchecked",),
    )
    yield Case(
        "take",
        [random_values(rows, columns), random_indices(rows * columns, rows, columns // 2)],
        lambda api, x, index: api.take(x, index),
        lambda x, index: x.ravel()[index],
        lambda torch, x, index: x.take(index),
        "checked",
        variants=("unchecked",),
    )
    yield Case(
        "take_along_axis, last axis",
        [random_values(rows, columns), random_indices(columns, rows, columns)],
        lambda api, x, index: api.take_along_axis(x, index, 1),
        lambda x, index: jnp.take_along_axis(x, index, 1),
        lambda torch, x, index: x.gather(1, index),
        "checked",
        variants=("unchecked",),
    )
    yield Case(
        "take_along_axis, broadcast",
        [random_values(batch, height, width), random_indices(height, batch, height, 1)],
        lambda api, x, index: api.take_along_axis(x, index, 1),
        lambda x, index: jnp.take_along_axis(x, index, 1),
        lambda torch, x, index: x.take_along_dim(index, 1),
        "checked",
    )
    yield Case(
        "ravel_multi_index",
        [random_indices(rows, rows * columns // 2), random_indices(columns, rows * columns // 2)],
        lambda api, *indices: api.ravel_multi_index(indices, [rows, columns]),
        lambda row_index, column_index: row_index * columns + column_index,
        lambda torch, row_index, column_index: row_index * columns + column_index,
        "checked no_grad float32_only",
        paddle=lambda paddle, row_index, column_index: row_index * columns + column_index,
    )
    yield Case(
        "getitem, array",
        [random_values(batch, height, width), random_indices(height, height)],
        lambda api, x, index: api.getitem(x, np.s_[1:, index]),
        lambda x, index: x[1:, index],
        lambda torch, x, index: x[1:, index],
        "checked",
    )
