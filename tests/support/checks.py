"""Checks that the tests of every operator family apply to their own calls."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj

from . import reference
from .assertions import assert_trees_close
from .case import get_attribute


def make_iota(shape):
    """Return a float32 array that holds 1, 2, 3, ... in row-major order."""
    return np.arange(1, 1 + np.prod(shape, dtype=int), dtype=np.float32).reshape(shape)


def convert_to_lists(result):
    return [array.tolist() for array in result] if isinstance(result, list | tuple) else result.tolist()


def assert_matches_reference(operator, x, *args, **kwargs):
    """Compare with NumPy eagerly and with `x` traced, which can select different lowerings. Return NumPy's result."""
    function = get_attribute(pj, operator)
    expected = get_attribute(reference, operator)(x, *args, **kwargs)
    assert_trees_close(function(x, *args, **kwargs), expected)
    assert_trees_close(jax.jit(lambda x: function(x, *args, **kwargs))(x), expected)
    return expected


def assert_vjp_is_transpose(linear_function, *primals):
    """Assert that `<vjp(cotangent), primals>` equals `<cotangent, linear_function(*primals)>`."""

    @jax.jit
    def compute_inner_products(*primals):
        result, vjp_function = jax.vjp(linear_function, *primals)
        cotangent = make_iota(result.shape) % 5
        products = [(gradient * primal).sum() for gradient, primal in zip(vjp_function(cotangent), primals)]
        return sum(products), (result * cotangent).sum()

    np.testing.assert_allclose(*compute_inner_products(*primals), 1e-5)


def assert_gradient_equals(function, primal, expected):
    """Assert the exact gradient for the cotangent 1, 2, 3, ..."""
    result, vjp_function = jax.vjp(function, jnp.array(primal, float))
    assert vjp_function(make_iota(result.shape))[0].tolist() == expected


def assert_overwrites_only_element_1(update_function):
    """Assert that `update_function(x, [5.0])` replaces a NaN at index 1 and preserves the other elements bitwise."""
    x = np.array([0x80000000, 0x7FC00000, 0x00000001], np.uint32).view(np.float32)  # -0.0, NaN and a subnormal.
    result, vjp_function = jax.vjp(update_function, x, jnp.array([5.0]))
    assert np.asarray(result).view(np.uint32).tolist() == [0x80000000, 0x40A00000, 1]
    assert convert_to_lists(vjp_function(jnp.array([1.0, 2, 3]))) == [[1, 0, 3], [2]]


def parametrize_error_cases(error_cases):
    """Parametrize over a dict from `"<operator>-<label>"` to `(args, error_type, pattern)`."""
    parameters = [pytest.param(name.partition("-")[0], *case, id=name) for name, case in error_cases.items()]
    return pytest.mark.parametrize(("operator", "args", "error_type", "pattern"), parameters)


def assert_operator_raises(operator, args, error_type, pattern):
    """Assert that the call raises an error whose message starts with the operator's name."""
    with pytest.raises(error_type, match=f"^{operator.rpartition('.')[2]}: .*{pattern}"):
        get_attribute(pj, operator)(*args)
