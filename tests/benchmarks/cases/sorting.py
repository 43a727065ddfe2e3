"""Benchmark cases for the sorting and searching operators."""

import jax
import jax.numpy as jnp
import numpy as np

from ..case import UPDATES_PER_ROW, Case, random_indices

TOPK_SHAPES = {
    "routing to 2 experts": (48, 2),
    "routing to 8 experts": (200, 8),
    "sampling 50 tokens": (100_000, 50),
    "beam search of 4": (150_000, 4),
    "assigning 13 anchors": (8_400, 13),
    "selecting 300 boxes": (200_000, 300),
}
"""The approximate row length, and k."""
SORT_LENGTHS = {"expert scores": 100, "vocabulary": 60_000, "box scores": 8_400}


def random_scores(*shape):
    return lambda rng: rng.standard_normal(shape, np.float32)


def draw_rows(shapes, approximate_length):
    length = min(shapes.draw_size(approximate_length), shapes.element_count)
    return shapes.element_count // length, length


def make_topk_case(label, shape, k):
    # Every implementation also computes the indices, but Paddle and PyTorch order those of equal values differently.
    return Case(
        f"topk, {label}",
        [random_scores(*shape)],
        lambda api, x: api.topk(x, k)[0],
        lambda x: jax.lax.top_k(x, k)[0],
        lambda _, x: x.topk(k)[0],
        "bfloat16_grad",
    )


def generate_sort_cases(label, shape):
    yield Case(
        f"sort, {label}",
        [random_scores(*shape)],
        lambda api, x: api.sort(x, descending=True),
        lambda x: jnp.sort(x, descending=True),
        lambda _, x: x.sort(descending=True)[0],
        "bfloat16_grad",
    )
    yield Case(
        f"argsort, {label}",
        [random_scores(*shape)],
        lambda api, x: api.argsort(x, descending=True, stable=True),
        lambda x: jnp.argsort(x, descending=True),
        lambda _, x: x.argsort(descending=True, stable=True),
        "no_grad",
    )


def generate_reduction_cases(shapes):
    yield Case(
        "kthvalue",
        [random_scores(*draw_rows(shapes, 1000))],
        lambda api, x: api.kthvalue(x, 100)[0],
        lambda x: -jax.lax.top_k(-x, 100)[0][:, -1],
        lambda _, x: x.kthvalue(100)[0],
    )
    yield Case(
        "argmax, last axis",
        [random_scores(*draw_rows(shapes, 50_000))],
        lambda api, x: api.argmax(x, -1),
        lambda x: x.argmax(-1),
        lambda _, x: x.argmax(-1),
        "no_grad",
    )
    yield Case(
        "argmin, middle axis",
        [random_scores(*shapes.draw_cube())],
        lambda api, x: api.argmin(x, 1),
        lambda x: x.argmin(1),
        lambda _, x: x.argmin(1),
        "no_grad",
    )


def generate_search_cases(shapes):
    count = shapes.element_count // 4
    id_count = count // UPDATES_PER_ROW
    yield Case(
        "unique",
        [random_indices(id_count, count)],
        lambda api, x: api.unique(x, return_inverse=True),
        lambda x: jnp.unique(x, return_inverse=True),
        lambda torch, x: torch.unique(x, return_inverse=True),
        "eager_only no_grad float32_only",
    )
    yield Case(
        "unique_consecutive",
        [random_indices(2, count)],
        lambda api, x: api.unique_consecutive(x, return_counts=True),
        None,
        lambda torch, x: torch.unique_consecutive(x, return_counts=True),
        "eager_only no_grad float32_only",
    )
    yield Case(
        "bincount",
        [random_indices(id_count, count), random_scores(count)],
        lambda api, x, weights: api.bincount(x, weights, size=id_count),
        lambda x, weights: jnp.bincount(x, weights, length=id_count),
        lambda torch, x, weights: torch.bincount(x, weights, id_count),
        "checked duplicates no_grad float32_only",
        paddle=lambda paddle, x, weights: paddle.bincount(x, weights, id_count),
    )
    sequence_length = shapes.draw_size(5000)
    yield Case(
        "searchsorted",
        [lambda rng: np.sort(random_scores(sequence_length)(rng)), random_scores(count)],
        lambda api, sequence, values: api.searchsorted(sequence, values),
        jnp.searchsorted,
        lambda torch, sequence, values: torch.searchsorted(sequence, values),
        "no_grad",
    )
    yield Case(
        "bucketize",
        [random_scores(count), lambda rng: np.sort(random_scores(15)(rng))],
        lambda api, x, boundaries: api.bucketize(x, boundaries),
        lambda x, boundaries: jnp.searchsorted(boundaries, x),
        lambda torch, x, boundaries: torch.bucketize(x, boundaries),
        "no_grad",
    )


def generate_cases(shapes):
    for label, (length, k) in TOPK_SHAPES.items():
        yield make_topk_case(label, draw_rows(shapes, length), k)
    for label, length in SORT_LENGTHS.items():
        yield from generate_sort_cases(label, draw_rows(shapes, length))
    yield from generate_reduction_cases(shapes)
    yield from generate_search_cases(shapes)
