"""Random nestings of transformations raise exactly when plain eager execution does."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jax import lax

import paddle_ops_jax as pj
from tests.support.bounds_cases import INDEX_CASES, OPERAND, parametrize_bounds_cases

MAX_DEPTH = 4


class Nesting(NamedTuple):
    """Each function maps (operand, valid argument, tested argument, iteration count) to a scalar."""

    traced: Callable
    eager: Callable
    """The same calls of the operator, with Python control flow and no transformation."""


def make_zero(x, valid, tested, count):
    """Return 0, with the type that a loop carry needs inside `shard_map`."""
    return 0 * (x.sum() + tested.sum() + valid.sum())


def wrap_in_vmap(function):
    return lambda x, valid, tested, count: jax.vmap(lambda i: function(x, valid, i, count))(
        jnp.stack([valid, tested])
    ).sum()


def wrap_in_grad(function):
    return lambda x, *args: jax.grad(lambda x: function(x, *args) * x.sum())(x).sum()


def wrap_in_jvp(function):
    return lambda x, *args: jax.jvp(lambda x: function(x, *args) * x.sum(), [x], [x])[1]


def wrap_in_scan(function):
    return lambda x, valid, tested, count: lax.map(
        lambda i: function(x, valid, i, count), jnp.stack([valid, tested])
    ).sum()


def wrap_in_cond(function):
    return lambda *args: lax.cond(args[-1] > 0, lambda *args: function(*args) + make_zero(*args), make_zero, *args)


def wrap_in_while_loop(function):
    return lambda *args: lax.fori_loop(0, args[-1], lambda k, total: total + function(*args), make_zero(*args))


def wrap_in_shard_map(function):
    """Only the last device gets the tested argument."""
    mesh = jax.make_mesh((jax.device_count(),), ("d",), (jax.sharding.AxisType.Auto,))
    mapped = jax.shard_map(
        lambda x, valid, own, count: lax.psum(function(x, valid, own[0], count), "d"),
        mesh=mesh,
        in_specs=(jax.P(), jax.P(), jax.P("d"), jax.P()),
        out_specs=jax.P(),
    )
    return lambda x, valid, tested, count: mapped(x, valid, jnp.stack([valid] * (mesh.size - 1) + [tested]), count)


WRAPPERS = {
    "jit": jax.jit,
    "vmap": wrap_in_vmap,
    "grad": wrap_in_grad,
    "checkpoint": jax.checkpoint,
    "scan": wrap_in_scan,
    "cond": wrap_in_cond,
    "while_loop": wrap_in_while_loop,
    "shard_map": wrap_in_shard_map,
}


def nest(case, names):
    """`names` lists the transformations from the innermost."""

    def call_operator(x, valid, tested, count):
        return case.function(x, tested).astype(np.float32).sum()

    def call_eagerly(x, valid, tested, count):
        for _ in range(count if {"cond", "while_loop"} & set(names) else 1):
            call_operator(x, valid, tested, count)

    traced = call_operator
    for k, name in enumerate(names):
        # JAX differentiates a `while_loop` in forward mode only.
        traced = (wrap_in_jvp if name == "grad" and "while_loop" in names[:k] else WRAPPERS[name])(traced)
    return Nesting(jax.jit(traced), call_eagerly)


def raises_bounds_error(function, *args):
    try:
        jax.block_until_ready(function(*args))
    except (IndexError, ValueError, jax.errors.JaxRuntimeError) as error:
        if "is out of range" not in str(error):
            raise
        return True
    return False


def assert_raises_like_eager(case, names):
    nesting = nest(case, names)
    for tested, count in ((case.valid, 1), (case.invalid, 0), (case.invalid, 1)):
        args = OPERAND, np.asarray(case.valid), np.asarray(tested), count
        assert raises_bounds_error(nesting.traced, *args) == raises_bounds_error(nesting.eager, *args), (
            names,
            tested,
            count,
        )


def generate_nestings(min_size):
    names = st.lists(st.sampled_from(list(WRAPPERS)), min_size=min_size, max_size=MAX_DEPTH)
    return names.filter(lambda names: names.count("shard_map") <= 1)


@parametrize_bounds_cases()
def test_seeded_nesting_raises_like_eager_execution(case):
    rng = np.random.default_rng(list(f"{case.operator}{case.kind}".encode()))
    assert_raises_like_eager(case, rng.permutation(list(WRAPPERS))[:3].tolist())


@pytest.mark.exhaustive
@parametrize_bounds_cases()
@settings(max_examples=8)
@given(names=generate_nestings(min_size=2))
def test_random_nestings_raise_like_eager_execution(case, names):
    assert_raises_like_eager(case, names)


@settings(max_examples=8)
@given(names=generate_nestings(min_size=1).filter(lambda names: "shard_map" not in names))
def test_checkify_reports_what_eager_execution_raises(names):
    """JAX's `checkify` does not support `shard_map` together with control flow in general."""
    case = INDEX_CASES[0]
    nesting = nest(case, names)
    function = jax.jit(pj.checkify(nesting.traced))
    for tested, count in ((case.valid, 1), (case.invalid, 0), (case.invalid, 1)):
        args = OPERAND, case.valid, tested, count
        assert (function(*args)[0].get() is not None) == raises_bounds_error(nesting.eager, *args)
