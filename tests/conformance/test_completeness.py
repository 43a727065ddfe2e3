"""Every operator in the registry is exported, documented and in the case table."""

import inspect
import re

import pytest

import paddle_ops_jax as pj
from paddle_ops_jax._dispatch.registry import OPERATORS
from tests.support.case import get_attribute
from tests.support.cases import CASES
from tests.support.operators import OPERATOR_NAMES

OTHER_EXPORTS = {"PAD", "checkify", "explain", "geometric", "out_of_range", "register_bounds_handler"}


def test_public_lists_match_the_registry():
    exported_names = [name for name in pj.__all__ if name not in OTHER_EXPORTS]
    exported_names += [f"{module}.{name}" for module in ("geometric", "sparse") for name in getattr(pj, module).__all__]
    assert {name: get_attribute(pj, name) for name in exported_names} == {
        name: spec.function for name, spec in OPERATORS.items()
    }


def test_every_dense_operator_has_cases():
    assert {case.operator for case in CASES} == set(OPERATOR_NAMES)


def test_case_ids_are_unique():
    assert len({case.id for case in CASES}) == len(CASES)


@pytest.mark.parametrize("name", sorted(OPERATORS))
def test_docstring_describes_parameters_result_and_errors(name):
    docstring = inspect.getdoc(OPERATORS[name].function)
    sections = dict(re.findall(r"(?m)^(\w+):\n((?:    .*\n?)+)", docstring))
    assert sections.keys() >= {"Args", "Returns", "Raises"}
    assert re.findall(r"(?m)^    (\w+):", sections["Args"]) == list(OPERATORS[name].signature.parameters)
    assert re.match(r"    \w+Error: ", sections["Raises"])
