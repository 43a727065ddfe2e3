"""Selection between a portable lowering and its overrides for a platform."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Literal, NamedTuple

import jax
from jax import lax

from .._base.sharding import unify_varying_axes

type Platform = Literal["cpu", "gpu"]

_JAX_PLATFORMS: dict[Platform, tuple[str, ...]] = {"cpu": ("cpu",), "gpu": ("cuda",)}
_candidates: ContextVar[frozenset[str]] = ContextVar("platforms", default=frozenset({"cpu", "gpu", "other"}))


class Override[**P, R](NamedTuple):
    platform: Platform
    applies: Callable[P, bool]
    function: Callable[P, R]


@contextlib.contextmanager
def restrict_platforms(platforms: Iterable[str]) -> Iterator[None]:
    """Consider only the overrides of `platforms`. With none, every lowering is the portable one."""
    token = _candidates.set(frozenset(platforms))
    try:
        yield
    finally:
        _candidates.reset(token)


class Lowering[**P, R]:
    """A portable function. On each platform, the first registered override that applies replaces it.

    Lowerings call each other, so an override takes effect in every operation that uses it.
    """

    def __init__(self, portable: Callable[P, R]) -> None:
        self.portable = portable
        self.overrides: list[Override[P, R]] = []
        LOWERINGS[portable.__name__] = self  # type: ignore[assignment]

    def override(self, platform: Platform, applies: Callable[P, bool]) -> Callable[[Callable[P, R]], Callable[P, R]]:
        def register(function: Callable[P, R]) -> Callable[P, R]:
            self.overrides.append(Override(platform, applies, function))
            return function

        return register

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        candidates = _candidates.get()
        selected: dict[Platform, Callable[P, R]] = {}
        for platform, applies, function in self.overrides:
            if platform in candidates and platform not in selected and applies(*args, **kwargs):
                selected[platform] = function
        if not selected:
            return self.portable(*args, **kwargs)
        if len(candidates) == 1:
            return selected.popitem()[1](*args, **kwargs)

        def trace_branch(function: Callable[P, R], platforms: Iterable[str]) -> R:
            with restrict_platforms(platforms):
                results = function(*args, **kwargs)
            if not jax.sharding.get_abstract_mesh().manual_axes:
                return results
            # Inside `shard_map`, the branches must agree on the axes over which their results vary.
            inputs = [leaf for leaf in jax.tree.leaves(args) if isinstance(leaf, jax.Array)]
            return jax.tree.map(lambda result: unify_varying_axes([*inputs, result])[-1], results)

        branches: dict[str, Callable[[], R]] = {}
        for platform, function in selected.items():
            branches |= dict.fromkeys(_JAX_PLATFORMS[platform], functools.partial(trace_branch, function, [platform]))
        default = functools.partial(trace_branch, self.portable, candidates - selected.keys())
        return lax.platform_dependent(default=default, **branches)


LOWERINGS: dict[str, Lowering[..., object]] = {}
