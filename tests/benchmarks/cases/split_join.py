"""Benchmark cases for splits and joins."""

import jax.numpy as jnp

from ..case import Case, random_values


def generate_cases(shapes):
    (rows, columns), (batch, height, width) = shapes.draw_matrix(), shapes.draw_cube()
    yield Case(
        "split, 2 on the last axis",
        [random_values(rows, columns // 2 * 2)],
        lambda api, x: api.split(x, 2, 1),
        lambda x: jnp.split(x, 2, 1),
        lambda torch, x: x.chunk(2, 1),
        "copy",
    )
    yield Case(
        "split, 3 on a middle axis",
        [random_values(batch, height, width)],
        lambda api, x: api.split(x, [height // 4, -1, height // 3], 1),
        lambda x: jnp.split(x, [height // 4, height - height // 3], 1),
        lambda torch, x: x.tensor_split([height // 4, height - height // 3], 1),
        "copy",
    )
    section_rows = max(rows // 64, 1)
    yield Case(
        "split, 64 on the first axis",
        [random_values(64 * section_rows, columns)],
        lambda api, x: api.split(x, 64),
        lambda x: jnp.split(x, 64),
        lambda torch, x: x.chunk(64),
        "copy",
    )
    yield Case(
        "chunk",
        [random_values(rows, columns // 3 * 3)],
        lambda api, x: api.chunk(x, 3, 1),
        lambda x: jnp.split(x, 3, 1),
        lambda torch, x: x.chunk(3, 1),
        "copy",
    )
    for name, axis in (("tensor_split", 0), ("vsplit", 0), ("hsplit", 1), ("dsplit", 2)):
        sections = 3 if name == "tensor_split" else [(batch, height, width)[axis] // 2]
        yield Case(
            name,
            [random_values(batch, height, width)],
            lambda api, x, name=name, sections=sections: getattr(api, name)(x, sections),
            lambda x, axis=axis, sections=sections: jnp.array_split(x, sections, axis),
            lambda torch, x, axis=axis, sections=sections: x.tensor_split(sections, axis),
            "copy",
        )
    yield Case(
        "unbind",
        [random_values(rows // 3, 3, columns)],
        lambda api, x: api.unbind(x, 1),
        lambda x: jnp.unstack(x, axis=1),
        lambda torch, x: x.unbind(1),
        "copy",
    )
    yield Case(
        "unstack, last axis",
        [random_values(rows // 2, columns, 2)],
        lambda api, x: api.unstack(x, 2),
        lambda x: jnp.unstack(x, axis=2),
        lambda torch, x: x.unbind(2),
    )
    for name, count, shape, axis in (
        ("2 on the last axis", 2, (rows, columns // 2), 1),
        ("3 on a middle axis", 3, (batch, height // 3, width), 1),
        ("64 on the first axis", 64, (section_rows, columns), 0),
    ):
        yield Case(
            f"concat, {name}",
            [random_values(*shape)] * count,
            lambda api, *x, axis=axis: api.concat(list(x), axis),
            lambda *x, axis=axis: jnp.concatenate(x, axis),
            lambda torch, *x, axis=axis: torch.cat(x, axis),
            "copy",
        )
    for name, count, axis in (("first axis", 3, 0), ("last axis", 2, 2)):
        yield Case(
            f"stack, {name}",
            [random_values(rows // count, columns)] * count,
            lambda api, *x, axis=axis: api.stack(list(x), axis),
            lambda *x, axis=axis: jnp.stack(x, axis),
            lambda torch, *x, axis=axis: torch.stack(x, axis),
        )
