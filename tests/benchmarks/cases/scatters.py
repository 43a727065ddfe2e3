"""Benchmark cases for scatters."""

import jax.numpy as jnp
import numpy as np

from ..case import UPDATES_PER_ROW, Case, indices_with_updates, random_indices, random_values, set_item, unique_indices


def generate_scatter_cases(shapes, width, has_duplicates):
    rows, columns = shapes.draw_matrix(width)
    if has_duplicates:
        name, tags = f"rows of {columns}, {UPDATES_PER_ROW} updates per row", "write checked duplicates"
        rows, update_count, make_indices = max(rows // UPDATES_PER_ROW, 2), rows, random_indices
    else:
        name, tags = f"rows of {columns}, 5% updated", "write checked"
        update_count, make_indices = max(rows // 20, 1), unique_indices
    x = random_values(rows, columns)
    inputs = [x, indices_with_updates(make_indices(rows, update_count), x, lambda table, index: table.take(index, 0))]
    yield Case(
        f"scatter, {name}",
        inputs,
        lambda api, x, index, updates: api.scatter(x, index, updates),
        lambda x, index, updates: x.at[index].set(updates),
        lambda torch, x, index, updates: x.index_copy(0, index, updates),
        tags,
    )
    yield Case(
        f"scatter, sum, {name}",
        inputs,
        lambda api, x, index, updates: api.scatter(x, index, updates, overwrite=False),
        lambda x, index, updates: x.at[index].set(0).at[index].add(updates),
        lambda torch, x, index, updates: x.index_fill(0, index, 0).index_add_(0, index, updates),
        tags,
    )


def make_put_along_axis_case(shapes, reduce):
    rows, columns = shapes.draw_matrix()
    method, torch_reduction = {
        "assign": ("set", None),
        "add": ("add", "sum"),
        "mul": ("mul", "prod"),
        "mean": ("add", "mean"),
    }.get(reduce, (reduce[1:], reduce))

    def run_jax(x, index, values):
        row_ids = jnp.arange(rows)[:, None]
        total = getattr(x.at[row_ids, index], method)(values)
        counts = jnp.ones_like(x).at[row_ids, index].add(1) if reduce == "mean" else None
        return total if counts is None else total // counts if x.dtype.kind == "i" else total / counts

    x, index = random_values(rows, columns), random_indices(columns, rows, columns // 2)
    if reduce == "assign":
        inputs = [x, indices_with_updates(index, x, lambda table, index: np.take_along_axis(table, index, 1))]
    else:
        inputs = [x, index, random_values(rows, columns // 2)]
    return Case(
        f"put_along_axis, {reduce}",
        inputs,
        lambda api, x, index, values: api.put_along_axis(x, index, values, 1, reduce),
        run_jax,
        lambda torch, x, index, values: (
            x.scatter_reduce(1, index, values, torch_reduction) if torch_reduction else x.scatter(1, index, values)
        ),
        "write checked",
    )


def generate_cases(shapes):
    for width, has_duplicates in ((1, True), (48, False), (48, True), (512, False), (512, True)):
        yield from generate_scatter_cases(shapes, width, has_duplicates)
    yield from (make_put_along_axis_case(shapes, reduce) for reduce in ("assign", "add", "mul", "mean", "amax"))
    (rows, columns), (batch, height, width), tags = shapes.draw_matrix(), shapes.draw_cube(), "write checked"
    nd_inputs = [random_indices(min(batch, height), batch * height // 2, 2), random_values(batch * height // 2, width)]
    yield Case(
        "scatter_nd",
        nd_inputs,
        lambda api, index, updates: api.scatter_nd(index, updates, [batch, height, width]),
        lambda index, updates: (
            jnp.zeros((batch, height, width), updates.dtype).at[index[:, 0], index[:, 1]].add(updates)
        ),
        lambda torch, index, updates: updates.new_zeros(batch, height, width).index_put_(
            (index[:, 0], index[:, 1]), updates, True
        ),
        tags,
    )
    yield Case(
        "scatter_nd_add",
        [random_values(batch, height, width), *nd_inputs],
        lambda api, x, index, updates: api.scatter_nd_add(x, index, updates),
        lambda x, index, updates: x.at[index[:, 0], index[:, 1]].add(updates),
        lambda torch, x, index, updates: x.index_put((index[:, 0], index[:, 1]), updates, True),
        tags,
    )
    target_rows = max(rows // UPDATES_PER_ROW, 2)
    first_axis_inputs = [
        random_values(target_rows, columns),
        random_indices(target_rows, rows, columns),
        random_values(rows, columns),
    ]
    yield Case(
        "scatter_add, first axis",
        first_axis_inputs,
        lambda api, x, index, values: api.scatter_add(x, 0, index, values),
        lambda x, index, values: x.at[index, jnp.arange(columns)].add(values),
        lambda torch, x, index, values: x.scatter_add(0, index, values),
        f"{tags} duplicates",
    )
    yield Case(
        "scatter_reduce, amin",
        first_axis_inputs,
        lambda api, x, index, values: api.scatter_reduce(x, 0, index, values, "amin"),
        lambda x, index, values: x.at[index, jnp.arange(columns)].min(values),
        lambda torch, x, index, values: x.scatter_reduce(0, index, values, "amin"),
        f"{tags} duplicates",
    )
    yield Case(
        "index_add, first axis",
        [random_values(rows, columns), random_indices(rows, rows), random_values(rows, columns)],
        lambda api, x, index, values: api.index_add(x, index, 0, values),
        lambda x, index, values: x.at[index].add(values),
        lambda torch, x, index, values: x.index_add(0, index, values),
        tags,
    )
    yield Case(
        "index_add, last axis",
        [random_values(rows, columns), random_indices(columns, columns), random_values(rows, columns)],
        lambda api, x, index, values: api.index_add(x, index, 1, values),
        lambda x, index, values: x.at[:, index].add(values),
        lambda torch, x, index, values: x.index_add(1, index, values),
        tags,
    )
    yield Case(
        "index_fill",
        [random_values(rows, columns), random_indices(columns, columns // 3)],
        lambda api, x, index: api.index_fill(x, index, 1, 2),
        lambda x, index: x.at[:, index].set(2),
        lambda torch, x, index: x.index_fill(1, index, 2),
        tags,
    )
    update_count = rows * columns // 8
    yield Case(
        "index_put, accumulate",
        [
            random_values(rows, columns),
            random_indices(rows, update_count),
            random_indices(columns, update_count),
            random_values(update_count),
        ],
        lambda api, x, row_index, column_index, values: api.index_put(x, (row_index, column_index), values, True),
        lambda x, row_index, column_index, values: x.at[row_index, column_index].add(values),
        lambda torch, x, row_index, column_index, values: x.index_put((row_index, column_index), values, True),
        tags,
    )
    yield Case(
        "setitem, array",
        [
            random_values(batch, height, width),
            unique_indices(height, height // 2),
            random_values(batch, height // 2, width),
        ],
        lambda api, x, index, values: api.setitem(x, np.s_[:, index], values),
        lambda x, index, values: x.at[:, index].set(values),
        lambda torch, x, index, values: set_item(x, np.s_[:, index], values),
        tags,
    )
