"""The portable lowerings and the GPU overrides as whole operators, against the NumPy reference."""

import jax
import numpy as np
import pytest
from jax import lax

from paddle_ops_jax._lowerings.selection import restrict_platforms
from tests.support.assertions import assert_trees_close
from tests.support.cases import CASES

ASSIGNING_CASES = [case for case in CASES if case.operator in ("scatter", "put_along_axis", "index_put", "setitem")]


def run_cases(cases, platforms):
    """Primitive operations cache their traces, which do not depend on the platform restriction."""
    jax.clear_caches()
    try:
        with restrict_platforms(platforms):
            function = jax.jit(lambda inputs: [case.run(*arrays) for case, arrays in zip(cases, inputs)])
            return function([case.make_arrays() for case in cases])
    finally:
        jax.clear_caches()


@pytest.mark.exhaustive
@pytest.mark.parametrize("platforms", [[], ["gpu"]], ids=["portable", "gpu"])
def test_operators_match_the_reference(platforms):
    cases = [case for case in CASES if case.traceable]
    for case, actual in zip(cases, run_cases(cases, platforms), strict=True):
        assert_trees_close(actual, case.run_reference(*case.make_arrays()), case.id)


@pytest.mark.exhaustive
@pytest.mark.parametrize("platforms", [[], ["gpu"], ["cpu"]], ids=["portable", "gpu", "cpu"])
def test_only_the_cpu_relies_on_the_order_of_a_scatter(platforms, monkeypatch):
    def scatter_in_reverse(x, vectors, updates, numbers, **options):
        dims = [dim for dim in range(updates.ndim) if dim not in numbers.update_window_dims]
        unbatched = [k for k in range(len(dims)) if k not in numbers.scatter_indices_batching_dims]
        reversed_updates = lax.rev(updates, [dims[k] for k in unbatched])
        return lax.scatter(x, lax.rev(vectors, unbatched), reversed_updates, numbers, **options)

    monkeypatch.setattr("paddle_ops_jax._lowerings.portable.scatter.lower_scatter.__defaults__", (scatter_in_reverse,))
    is_correct = all(
        np.allclose(actual, case.run_reference(*case.make_arrays()), atol=1e-5)
        for case, actual in zip(ASSIGNING_CASES, run_cases(ASSIGNING_CASES, platforms))
    )
    assert is_correct == (platforms != ["cpu"]) or jax.default_backend() != "cpu"
