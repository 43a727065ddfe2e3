"""Compilation work for calls with many arrays or many distinct bounds, measured by counting."""

import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.extend.backend import get_backend

import paddle_ops_jax as pj
from tests.support import reference
from tests.support.assertions import assert_trees_close
from tests.support.checks import (
    make_iota,
)
from tests.support.parameters import (
    parametrize_named,
)


def count_instructions(hlo_text):
    return len(re.findall(r"(?m)^\s+\S.* = ", hlo_text))


def measure_new_programs(function):
    """Call `function`, and return its result and the instruction count of each program that it compiled."""
    old_executables = get_backend().live_executables()
    result = function()
    new_executables = [
        executable for executable in get_backend().live_executables() if executable not in old_executables
    ]
    return result, [count_instructions(executable.hlo_modules()[0].to_string()) for executable in new_executables]


@pytest.mark.parametrize("operator", ["concat", "stack"])
def test_eager_join_compiles_programs_of_bounded_size(operator):
    """XLA's compile time is superlinear in the number of operands, so no program may have one for each array."""
    arrays = jax.device_put(list(make_iota((2000, 3))))
    actual, instruction_counts = measure_new_programs(lambda: getattr(pj, operator)(arrays))
    assert_trees_close(actual, getattr(reference, operator)(arrays))
    assert 0 < sum(instruction_counts) < len(arrays)


@pytest.mark.parametrize("operator", ["concat", "stack"])
def test_jitted_join_has_no_operation_with_an_operand_for_each_array(operator):
    arrays = list(make_iota((1000, 3)))
    compiled = jax.jit(getattr(pj, operator)).lower(arrays).compile()
    assert_trees_close(compiled(arrays), getattr(reference, operator)(arrays))
    operand_lists = re.findall(r" concatenate\((.*?)\)", compiled.as_text())
    assert max(operands.count("%") for operands in operand_lists) in range(2, 65)


@parametrize_named("split", {"split": lambda x: pj.split(x, len(x)), "unbind": pj.unbind})
def test_eager_gradient_of_many_sections_compiles_programs_of_bounded_size(split):
    x = jnp.asarray(make_iota((1000, 5)))

    def compute_gradient():
        sections, vjp_function = jax.vjp(split, x)
        return vjp_function(sections)[0]

    actual, instruction_counts = measure_new_programs(compute_gradient)
    assert_trees_close(actual, x)
    assert 0 < sum(instruction_counts) < len(x)


TABLE, INDEX = make_iota((30, 7)), np.array([4, 1, 5])
CALLS_WITH_BOUNDS_AND_INDEX_ARRAY = {
    "setitem-scalar": lambda module, start: module.setitem(TABLE, np.s_[start : start + 2, INDEX], 1.0),
    "setitem-array": lambda module, start: module.setitem(TABLE, np.s_[start : start + 2, INDEX], np.ones((2, 3))),
    "setitem-integer": lambda module, start: module.setitem(TABLE, np.s_[start, INDEX], 1.0),
    "getitem": lambda module, start: module.getitem(TABLE, np.s_[start : start + 2, INDEX]),
}


@parametrize_named("function", CALLS_WITH_BOUNDS_AND_INDEX_ARRAY)
def test_new_bounds_beside_an_index_array_do_not_compile(function, compilations):
    function(pj, 1)
    compilations.clear()
    for start in range(20):
        assert_trees_close(function(pj, start), function(reference, start))
    assert not compilations
