"""Benchmark cases for the shape operators."""

import jax.numpy as jnp

from ..case import Case, random_values


def make_case(name, shapes, args, plain_jax, torch, tags="copy"):
    operator = name.partition(",")[0]
    inputs = [random_values(*shape) for shape in shapes]
    return Case(name, inputs, lambda api, *arrays: getattr(api, operator)(*arrays, *args), plain_jax, torch, tags)


def generate_cases(shapes):
    depth, height, width = cube = shapes.draw_cube()
    rows, columns = matrix = shapes.draw_matrix()
    yield make_case("reshape", [cube], [[0, -1]], lambda x: x.reshape(depth, -1), lambda _, x: x.view(depth, -1))
    yield make_case("flatten", [cube], [0, 1], lambda x: x.reshape(-1, width), lambda _, x: x.flatten(0, 1))
    yield make_case("unsqueeze", [matrix], [1], lambda x: x[:, None], lambda _, x: x.unsqueeze(1))
    yield make_case("squeeze", [(rows, 1, columns)], [1], lambda x: x.squeeze(1), lambda _, x: x.squeeze(1))
    yield make_case("transpose", [cube], [[1, 0, 2]], lambda x: x.swapaxes(0, 1), lambda _, x: x.permute(1, 0, 2))
    yield make_case("moveaxis", [cube], [-1, 0], lambda x: jnp.moveaxis(x, -1, 0), lambda _, x: x.movedim(-1, 0))
    for name, shape in (("expand", (depth, 1, width)), ("broadcast_to", (height, 1))):
        yield make_case(name, [shape], [list(cube)], lambda x: jnp.broadcast_to(x, cube), lambda _, x: x.expand(cube))
    yield make_case(
        "expand_as",
        [(1, columns), matrix],
        [],
        lambda x, y: jnp.broadcast_to(x, y.shape),
        lambda _, x, y: x.expand_as(y),
        "copy no_grad",
    )
    yield make_case("tril", [cube], [], jnp.tril, lambda _, x: x.tril())
    yield make_case("triu", [matrix], [1], lambda x: jnp.triu(x, 1), lambda _, x: x.triu(1))
    yield make_case("diag", [(int(shapes.element_count**0.5),)], [], jnp.diag, lambda _, x: x.diag())
    yield make_case(
        "meshgrid",
        [(rows // 2,), (columns,)],
        [],
        lambda x, y: jnp.meshgrid(x, y, indexing="ij"),
        lambda torch, x, y: torch.meshgrid(x, y, indexing="ij"),
    )
