"""Benchmark cases for operators that update a slice."""

import jax.numpy as jnp
import numpy as np
from jax import lax

from ..case import Case, random_indices, random_values, set_item


def make_slice_scatter_case(name, shape, key, value_shape=None, tags=""):
    bounds = [list(part) for part in zip(*(item.indices(size) for item, size in zip(key, shape)))]
    value = random_values(*(value_shape or np.broadcast_to(0, shape)[key].shape))
    row_range = range(*key[0].indices(shape[0]))

    def run_torch(torch, x, values):
        return (
            set_item(x, key, values)
            if row_range.step > 0
            else set_item(x, np.s_[row_range[-1] :: -row_range.step], values.flip(0))
        )

    return Case(
        f"slice_scatter, {name}",
        [random_values(*shape), value],
        lambda api, x, values: api.slice_scatter(x, values, list(range(len(key))), *bounds),
        lambda x, values: x.at[key].set(values),
        run_torch,
        f"write {tags}",
    )


def generate_cases(shapes):
    (rows, columns), (batch, height, width) = shapes.draw_matrix(), shapes.draw_cube()
    yield make_slice_scatter_case("block", (rows, columns), np.s_[rows // 4 : -2, 1 : columns // 2], tags="copy")
    yield make_slice_scatter_case("step 2", shapes.draw_matrix(), np.s_[:, ::2])
    yield make_slice_scatter_case("step 4, middle axis", (batch, height, width), np.s_[:, 1::4, :])
    yield make_slice_scatter_case("two strided axes", shapes.draw_matrix(), np.s_[::2, 1::3])
    yield make_slice_scatter_case("step -2", (rows, columns), np.s_[rows - 1 : 0 : -2,])
    yield make_slice_scatter_case("broadcast value", (rows, columns), np.s_[:, ::2], (rows, 1))
    yield Case(
        "slice_scatter, traced start",
        [random_values(batch, height, width), random_values(batch, 2, width), random_indices(height - 2)],
        lambda api, x, values, start: api.slice_scatter(x, values, [1], [start], [start + 2], [1]),
        lambda x, values, start: lax.dynamic_update_slice_in_dim(x, values, start, 1),
        lambda torch, x, values, start: x.slice_scatter(values, 1, start, start + 2),
        "write copy checked",
    )
    yield Case(
        "select_scatter",
        [random_values(batch, height, width), random_values(batch, width), random_indices(height)],
        lambda api, x, values, start: api.select_scatter(x, values, 1, start),
        lambda x, values, start: x.at[:, start].set(values),
        lambda torch, x, values, start: x.select_scatter(values, 1, start),
        "write copy checked",
    )
    length, diagonal_index = min(height, width), np.arange(min(height, width))
    diagonal = [random_values(batch, height, width), random_values(batch, length)]
    yield Case(
        "diagonal_scatter",
        diagonal,
        lambda api, x, y: api.diagonal_scatter(x, y, 0, 1, 2),
        lambda x, y: x.at[:, diagonal_index, diagonal_index].set(y),
        lambda torch, x, y: x.diagonal_scatter(y, 0, 1, 2),
        "write",
    )
    yield Case(
        "fill_diagonal_tensor",
        [random_values(rows, columns), random_values(min(rows, columns))],
        lambda api, x, y: api.fill_diagonal_tensor(x, y),
        lambda x, y: jnp.fill_diagonal(x, y, inplace=False),
        lambda torch, x, y: x.diagonal_scatter(y),
        "write",
    )
    yield Case(
        "fill_diagonal",
        [random_values(rows, columns)],
        lambda api, x: api.fill_diagonal(x, 2),
        lambda x: jnp.fill_diagonal(x, 2, inplace=False),
        lambda torch, x: x.clone().fill_diagonal_(2),
        "write",
    )
    key = np.s_[..., 1::2]
    yield Case(
        "setitem, slices",
        [random_values(batch, height, width), random_values(batch, height, width // 2)],
        lambda api, x, values: api.setitem(x, key, values),
        lambda x, values: x.at[key].set(values),
        lambda torch, x, values: set_item(x, key, values),
        "write",
    )
