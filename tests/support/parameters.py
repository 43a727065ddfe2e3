"""Parametrization with named IDs, and skip conditions."""

import jax
import pytest

requires_cpu = pytest.mark.skipif(jax.default_backend() != "cpu", reason="tests a property of the CPU backend")
requires_four_devices = pytest.mark.skipif(jax.device_count() < 4, reason="requires four devices")

parametrize_eager_and_jit = pytest.mark.parametrize(
    "transform", [lambda function: function, jax.jit], ids=["eager", "jit"]
)


def parametrize_named(argnames, values_by_id):
    """Return `pytest.mark.parametrize` over the values of a dict, with its keys as test IDs."""
    return pytest.mark.parametrize(argnames, list(values_by_id.values()), ids=list(values_by_id))


def mark_exhaustive(*values, id=None):
    """Return a parameter set that is deselected by default."""
    return pytest.param(*values, id=id, marks=pytest.mark.exhaustive)
