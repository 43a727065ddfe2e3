"""What a bounds error says about the call."""

import inspect

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import paddle_ops_jax as pj
from tests.support.parameters import parametrize_named

X = jnp.array([1.0, 2, 3])
ERRORS = (IndexError, ValueError, jax.errors.JaxRuntimeError)

MODES = {
    "eager": lambda function: function,
    "grad": lambda function: jax.grad(lambda *args: function(*args).sum()),
    "jit": jax.jit,
    "checkify": lambda function: lambda *args: jax.jit(pj.checkify(function))(*args)[0].throw(),
}


def get_error_message(function, *args):
    with pytest.raises(ERRORS) as error:
        jax.block_until_ready(function(*args))
    return str(error.value)


def gather_twice(x, first, second):
    rows = pj.gather(x, first)
    return rows + pj.gather(x, second)


@parametrize_named("transform", MODES)
def test_two_calls_report_their_own_lines(transform):
    function, valid, invalid = transform(gather_twice), jnp.array([0]), jnp.array([7])
    line = inspect.getsourcelines(gather_twice)[1]
    assert f"(called at test_messages.py:{line + 1})" in get_error_message(function, X, invalid, valid)
    assert f"(called at test_messages.py:{line + 2})" in get_error_message(function, X, valid, invalid)


@parametrize_named("transform", MODES)
def test_name_is_reported_as_text(transform):
    name = "{0} {} }{ \0 '名'"
    message = get_error_message(transform(lambda x, i: pj.gather(x, i, name=name)), X, jnp.array([7]))
    assert "gather: index 7 is out of range for axis 0, which has size 3; the valid range is -3 to 2" in message
    assert f"(name={name!r}, called at " in message


def test_operator_that_is_jitted_directly_reports_where_it_was_traced():
    assert "(traced at test_messages.py:" in get_error_message(jax.jit(pj.gather), X, jnp.array([7, 7, 7, 7, 7]))


def test_program_does_not_contain_the_directory():
    text = jax.jit(gather_twice).lower(X, np.array([0]), np.array([0])).as_text()
    assert "test_messages.py:" in text
    assert "/test_messages.py" not in text


def test_batched_check_names_checkify():
    def sum_from(start):
        return lax.fori_loop(start, 3, lambda i, total: total + pj.gather(X, i), 0.0)

    message = get_error_message(jax.jit(jax.vmap(jax.vmap(sum_from))), jnp.array([[0, 2]]))
    assert message.count("jax.vmap(pj.checkify(function))") == 1
    assert "checkify" not in get_error_message(jax.jit(sum_from), -9)
