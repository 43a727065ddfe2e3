"""Forward values of every case, against NumPy and against Paddle."""

import inspect

import jax
import jax.numpy as jnp
import pytest

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close
from tests.support.case import DTYPES, B, get_attribute
from tests.support.cases import parametrize_cases
from tests.support.operators import OPERATOR_NAMES
from tests.support.paddle_adapters import get_paddle_function, run_in_paddle
from tests.support.parameters import (
    mark_exhaustive,
)

OPERATORS_WITHOUT_PADDLE_FUNCTION = {"getitem", "setitem", "ravel_multi_index"}
COMMON_DTYPES = [jnp.dtype(name) for name in ("bool", "int8", "bfloat16", "complex64")]


@parametrize_cases()
def test_eager_result_matches_numpy(case):
    arrays = case.make_arrays()
    actual = case.run(*arrays)
    assert all(isinstance(result, jax.Array) for result in actual)
    assert_trees_close(actual, case.run_reference(*arrays))


@parametrize_cases(lambda case: case.matches_paddle)
def test_result_matches_paddle(case, paddle):
    arrays = case.make_arrays(seed=1)
    assert_trees_close(case.run(*map(jnp.asarray, arrays)), run_in_paddle(paddle, case, arrays))


@parametrize_cases(lambda case: case.traceable, sample_offset=0)
@pytest.mark.parametrize(
    "dtypes",
    [
        pytest.param(COMMON_DTYPES, id="one_of_each_kind"),
        mark_exhaustive([dtype for dtype in DTYPES if dtype not in COMMON_DTYPES], id="other_dtypes"),
    ],
)
def test_dtypes_match_numpy(case, dtypes, x64):
    inputs = [case.make_arrays(dtype=dtype) for dtype in dtypes if case.supports_dtype(dtype)]
    actual = jax.jit(lambda inputs: [case.run(*arrays) for arrays in inputs])(inputs)
    assert_trees_close(actual, [case.run_reference(*arrays) for arrays in inputs])


@parametrize_cases(lambda case: case.has_axis(B))
def test_empty_batch_matches_numpy(case):
    arrays = case.make_arrays(size=0)
    assert_trees_close(case.run(*arrays), case.run_reference(*arrays))


def list_parameters(function):
    parameters = inspect.signature(function).parameters.values()
    return [(parameter.name, parameter.kind, parameter.default) for parameter in parameters]


@pytest.mark.parametrize("operator", [name for name in OPERATOR_NAMES if name not in OPERATORS_WITHOUT_PADDLE_FUNCTION])
def test_signature_matches_paddle(operator, paddle):
    function = paddle.Tensor.fill_diagonal_ if operator == "fill_diagonal" else get_paddle_function(paddle, operator)
    expected = [parameter for parameter in list_parameters(function) if parameter[0] not in ("out", "kwargs")]
    actual = list_parameters(get_attribute(pj, operator))
    assert actual[: len(expected)] == expected
    assert all(kind is inspect.Parameter.KEYWORD_ONLY for _, kind, _ in actual[len(expected) :])
