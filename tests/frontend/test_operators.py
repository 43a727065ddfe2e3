"""The registry's operators as functions and methods, with the aliases and argument orders that Paddle accepts."""

import contextlib
import inspect

import jax
import numpy as np
import pytest

import paddle_ops_jax as pj
import paddle_ops_jax.frontend as frontend
from paddle_ops_jax._dispatch.registry import OPERATORS
from paddle_ops_jax.frontend._define import FUNCTIONS
from paddle_ops_jax.frontend._methods import IN_PLACE_RESHAPES, IN_PLACE_UPDATES, METHODS
from paddle_ops_jax.frontend._operators import SORTS
from tests.support.case import get_attribute
from tests.support.cases import CASES
from tests.support.frontend_cases import CLEAR_ERRORS, assert_tensors_match, make_namespace
from tests.support.paddle_adapters import FUNCTIONAL_OPERATORS, get_paddle_function

# Each other form of a call, and its main form. `x` has shape (2, 3).
CALL_FORMS = {
    "x.gather(1, column)": "x.take_along_axis(column, 1)",
    "paddle.gather(input=x, dim=1, index=column)": "x.take_along_axis(column, 1)",
    "x.scatter(1, column, x)": "x.put_along_axis(column, x[:, :1], 1)",
    "x.scatter(1, column, value=5.0, reduce='add')": "x.put_along_axis(column, 5.0, 1, 'add')",
    "x.clone().scatter_(1, column, 5.0)": "x.put_along_axis(column, 5.0, 1)",
    "x.index_select(1, ids)": "x.index_select(ids, 1)",
    "x.index_select(dim=1, index=ids)": "x.index_select(ids, 1)",
    "x.index_add(1, ids, x[:, 1:], alpha=2)": "x.index_add(ids, 1, x[:, 1:] * 2)",
    "x.index_add(dim=1, index=ids, source=x[:, 1:])": "x.index_add(ids, 1, x[:, 1:])",
    "x.reshape(3, -1)": "x.reshape([3, 2])",
    "x.reshape(-1)": "x.reshape([6])",
    "x.reshape(paddle.shape(x)[1], 2)": "x.reshape([3, 2])",
    "x.expand(2, -1, -1)": "x.expand([2, 2, 3])",
    "x.expand(size=[2, 2, 3])": "x.expand([2, 2, 3])",
    "x.repeat(2, 1)": "x.tile([2, 1])",
    "x.tile(2, 1)": "x.tile([2])",  # The second number is `name`.
    "x[None].transpose(0, -1)": "x[None].transpose([2, 1, 0])",
    "x.swapaxes(axis0=0, axis1=1)": "x.transpose([1, 0])",
    "paddle.transpose(input=x, dim0=0, dim1=1)": "x.transpose([1, 0])",
    "paddle.cat(tensors=[x, x], dim=1)": "paddle.concat([x, x], 1)",
    "paddle.where(x > 1, input=x, other=-x)": "paddle.where(x > 1, x, -x)",
    "(x > 1).where(x, 0.5)": "x.masked_fill(x <= 1, 0.5)",
    "x[None].flatten(start_dim=0, end_dim=1)": "x",
    "x.topk(1, dim=0).indices": "x.topk(1, 0)[1]",
    "x.roll(1, dims=0)": "x.roll(1, 0)",
    "x.tensor_split(indices=[1], dim=1)[1]": "x[:, 1:]",
    "paddle.searchsorted(x[0], input=x[1])": "paddle.searchsorted(x[0], x[1])",
}


def get_frontend_path(operator):
    return f"nn.functional.{operator}" if operator in FUNCTIONAL_OPERATORS else operator


def evaluate(expression, module):
    arrays = {"x": np.arange(6, dtype=np.float32).reshape(2, 3), "column": [[0], [2]], "ids": [2, 0]}
    return eval(expression, make_namespace(module, **{name: module.to_tensor(array) for name, array in arrays.items()}))


def convert_arrays(module, arrays):
    return [module.to_tensor(array) for array in arrays]


def test_every_operator_is_a_function_with_its_signature():
    pj.sparse  # noqa: B018 (registers its operator)
    for name, spec in OPERATORS.items():
        assert inspect.signature(get_attribute(frontend, get_frontend_path(name))) == spec.signature, name


def test_every_operator_traces_to_the_plain_operator():
    for case in {case.operator: case for case in CASES if case.traceable and case.operator != "where"}.values():
        arrays, function = case.make_arrays(), get_attribute(frontend, get_frontend_path(case.operator))
        actual = jax.make_jaxpr(lambda *tensors, c=case, f=function: c.call(f, tensors))(
            *convert_arrays(frontend, arrays)
        )
        assert str(actual) == str(jax.make_jaxpr(case.run)(*arrays)), case.id


def test_call_forms_equal_main_forms():
    for expression, main_form in CALL_FORMS.items():
        assert evaluate(expression, frontend).tolist() == evaluate(main_form, frontend).tolist(), expression


def test_call_forms_match_paddle(paddle):
    for expression in CALL_FORMS:
        assert_tensors_match(evaluate(expression, frontend), evaluate(expression, paddle), expression)


def test_every_name_exists_in_paddle(paddle):
    assert [name for name in METHODS if not hasattr(paddle.Tensor, name)] == []
    additions = {"getitem", "setitem", "ravel_multi_index", "fill_diagonal"}
    for path in FUNCTIONS.keys() - additions - METHODS.keys():
        assert get_attribute(paddle, path), path


def test_every_method_of_paddle_exists_for_the_operators(paddle):
    names = [name + suffix for name in OPERATORS if name not in FUNCTIONAL_OPERATORS for suffix in ("", "_")]
    assert [name for name in names if hasattr(paddle.Tensor, name) and name not in METHODS] == []
    assert set(IN_PLACE_RESHAPES + IN_PLACE_UPDATES) <= FUNCTIONS.keys()


@pytest.mark.parametrize("dtype", ["int64", "int32"])
def test_operator_dtypes_match_paddle_with_x64_off(paddle, dtype):
    compared_operators = set()
    for case in CASES:
        if not case.matches_paddle or case.operator in compared_operators:
            continue
        arrays, expected = case.make_arrays(dtype=dtype), None
        if case.operator in SORTS:  # Paddle orders ties arbitrarily.
            arrays = [(array * 1000).astype(dtype) for array in case.make_arrays()]
        with contextlib.suppress(Exception):  # Paddle has no integer kernel for some operators.
            expected = case.call(get_paddle_function(paddle, case.operator), convert_arrays(paddle, arrays), ["sizes"])
        if expected is not None:
            function = get_attribute(frontend, get_frontend_path(case.operator))
            for result, expected_result in zip(
                case.call(function, convert_arrays(frontend, arrays)), expected, strict=True
            ):
                assert_tensors_match(result, expected_result, case.id)
            compared_operators.add(case.operator)
    assert len(compared_operators) > 0.9 * len(OPERATORS)


def test_keyword_aliases_that_paddle_accepts_mean_the_same(paddle):
    """Rename each parameter of each operator's call to each of PyTorch's keywords."""
    pytorch_keywords = ["input", "other", "dim", "dims", "tensors", "size", "source", "dim1", "dim2", "dimension"]
    pytorch_keywords += ["start_dim", "end_dim", "boundaries", "sections", "indices_or_sections"]
    accepted_count = 0
    for case in {case.operator: case for case in reversed(CASES) if case.matches_paddle}.values():
        spec = FUNCTIONS[get_frontend_path(case.operator)]
        if case.operator in ("getitem", "setitem", "fill_diagonal", "meshgrid", "gather", "scatter"):
            continue

        def call_renamed(module, function, parameter, keyword, case=case, spec=spec):
            def call(*args, **kwargs):
                arguments = spec.signature.bind(*args, **kwargs).arguments
                arguments[keyword] = arguments.pop(parameter)
                return function(**arguments)

            return case.call(call, convert_arrays(module, case.make_arrays()), ["sizes"])

        for parameter in spec.signature.parameters.keys() - {"dtype"}:  # Paddle ignores a `dim=` that follows `axis=`.
            for keyword in set(pytorch_keywords) - spec.signature.parameters.keys():
                try:
                    expected = call_renamed(paddle, get_paddle_function(paddle, case.operator), parameter, keyword)
                except (KeyError, RuntimeError, AttributeError, *CLEAR_ERRORS):
                    continue
                for actual, expected_result in zip(call_renamed(frontend, spec.function, parameter, keyword), expected):
                    assert_tensors_match(actual, expected_result, f"{case.id}: {parameter} as {keyword}")
                accepted_count += 1
    assert accepted_count > 40
