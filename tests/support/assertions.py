"""Assertions on results and on run-time errors."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest


def assert_trees_close(actual, expected, message=""):
    """Assert that the leaves have equal shapes and dtypes, and values that are equal or, if inexact, within 16 ulp."""
    actual_leaves, expected_leaves = jax.tree.leaves(actual), jax.tree.leaves(expected)
    assert len(actual_leaves) == len(expected_leaves), message
    for actual_leaf, expected_leaf in zip(map(np.asarray, actual_leaves), map(np.asarray, expected_leaves)):
        expected_dtype = jax.dtypes.canonicalize_dtype(expected_leaf.dtype)
        assert (actual_leaf.shape, actual_leaf.dtype) == (expected_leaf.shape, expected_dtype), message
        if actual_leaf.dtype.kind in "biu":
            np.testing.assert_array_equal(actual_leaf, expected_leaf, err_msg=message)
        else:
            tolerance = 16 * float(jnp.finfo(actual_leaf.dtype).eps)
            np.testing.assert_allclose(
                actual_leaf.astype(complex), expected_leaf.astype(complex), tolerance, tolerance, err_msg=message
            )


def raises_at_run_time(pattern):
    """Return a context manager that expects a failed bounds check in a compiled program.

    JAX wraps the error in `JaxRuntimeError`, or in `ValueError` once the program has run before.
    """
    return pytest.raises((jax.errors.JaxRuntimeError, ValueError), match=f"(?s){pattern}")
