"""The definition of a benchmark case, and generators for its shapes and inputs."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

UPDATES_PER_ROW = 10
"""The mean number of updates per row in cases tagged "duplicates"."""

TAGS = {
    "checked": "has a run-time bounds check, so `--variants` applies",
    "copy": "only copies elements, so it is compared with a jitted copy of the same size",
    "duplicates": "has many duplicate indices",
    "write": "returns an updated copy of its operand",
    "eager_only": "has a data-dependent output shape",
    "jit_only": "takes a static capacity, which Paddle and PyTorch do not have",
    "no_grad": "has no gradient to measure",
    "float32_only": "is not measured in other dtypes",
    "bfloat16_grad": "has its gradient measured in bfloat16 too",
    "model": "is a model fragment with a fixed size, also compared with `torch.compile`",
    "frontend": "receives `paddle_ops_jax.frontend` (or `paddle` itself) and tensors",
}


@dataclass(frozen=True)
class Case:
    """One computation, with its inputs and an implementation for each library.

    Attributes:
        name: "<operator>, <details>", or any name for a model fragment.
        inputs: Functions from a NumPy generator to an array or a tuple of arrays. float32 arrays are converted to the
            measured dtype and differentiated.
        paddle_api: `(api, *arrays)`, where `api` has the operators of this library or of Paddle.
        plain_jax: `(*arrays)`, or None.
        torch: `(torch, *tensors)`, or None. It takes the module so that only one process imports PyTorch.
        tags: Space-separated keys of `TAGS`.
        paddle: `(paddle, *tensors)`, if the call to Paddle differs from `paddle_api`.
        variants: The variants of this library that are always measured for the case; see `suite.VARIANTS`.
    """

    name: str
    inputs: list[Callable]
    paddle_api: Callable
    plain_jax: Callable | None
    torch: Callable | None
    tags: str = ""
    paddle: Callable | None = None
    variants: tuple[str, ...] = ()

    def __post_init__(self):
        if unknown_tags := set(self.tags.split()) - set(TAGS):
            raise ValueError(f"case {self.name!r} has unknown tags {sorted(unknown_tags)}; expected {list(TAGS)}")


class ShapeGenerator:
    """Draws shapes of about `element_count` elements, whose drawn dimensions are odd or powers of two."""

    def __init__(self, element_count, seed):
        self.element_count, self.rng = element_count, np.random.default_rng(seed)

    def draw_size(self, approximate_size):
        size = approximate_size * self.rng.uniform(0.75, 1.33)
        return max(int(size) | 1 if self.rng.random() < 0.5 else 2 ** round(np.log2(size)), 4)

    def draw_matrix(self, columns=None):
        columns = columns or self.draw_size(self.element_count**0.5)
        return max(self.element_count // columns, 4), columns

    def draw_cube(self):
        height, width = (self.draw_size(self.element_count ** (1 / 3)) for _ in range(2))
        return max(self.element_count // (height * width), 4), height, width


@functools.cache
def _get_value_pool(log2_size):
    pool = np.random.default_rng(log2_size).random(2**log2_size, np.float32) + np.float32(0.5)
    pool.flags.writeable = False
    return pool


def random_values(*shape):
    """Uniform float32 values in [0.5, 1.5]: a read-only view of a cached pool, at a random offset."""

    def generate_values(rng):
        size = math.prod(shape)
        pool = _get_value_pool((size + 1024).bit_length())
        offset = rng.integers(pool.size - size)
        return pool[offset : offset + size].reshape(shape)

    return generate_values


def random_mask(density, *shape):
    return lambda rng: random_values(*shape)(rng) < 0.5 + density


def random_indices(bound, *shape):
    return lambda rng: np.asarray(rng.integers(0, bound, shape))


def unique_indices(bound, count):
    return lambda rng: rng.choice(bound, count, replace=False)


def indices_with_updates(generate_indices, generate_table, gather):
    """Indices, and the updates `gather(table, indices)`.

    Duplicate indices then have equal updates, so baselines that apply them in any order give our result.
    """

    def generate_pair(rng):
        indices = generate_indices(rng)
        return indices, gather(generate_table(rng), indices)

    return generate_pair


def sorted_segment_ids(segment_count, count):
    """Sorted IDs that include the last segment, so that Paddle infers `segment_count`."""
    return lambda rng: np.sort(np.append(rng.integers(0, segment_count, count - 1), segment_count - 1))


def set_item(tensor, key, value):
    """Return a copy of a Paddle or PyTorch tensor with `tensor[key] = value`."""
    tensor = tensor.clone()
    tensor[key] = value
    return tensor
