"""Bounds checks in exported models, and their cost in nodes."""

import jax
import numpy as np
import pytest
from jax import lax

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close
from tests.support.bounds_cases import INDEX_CASES, OPERAND, parametrize_bounds_cases
from tests.support.onnx_runtime import RUNTIME_ERRORS, list_op_types, load_model, make_symbolic_inputs, run_exported
from tests.support.parameters import parametrize_named


def raises_in_check_node(operator):
    """The failure must come from the check's `Reshape`. On CUDA, `Gather` accepts any index."""
    return pytest.raises(RUNTIME_ERRORS, match=f"Reshape node. Name:'{operator}: .*out of range")


@parametrize_bounds_cases()
def test_invalid_argument_fails_or_is_dropped(case):
    run_model = load_model(pj.onnx.export(case.function, OPERAND, case.valid))
    assert_trees_close(run_model(OPERAND, case.valid), case.function(OPERAND, case.valid))
    with raises_in_check_node(case.operator):
        run_model(OPERAND, case.invalid)
    with pj.out_of_range("drop"):
        assert run_exported(case.function, OPERAND, case.invalid)[0].tolist() == case.dropped


@parametrize_bounds_cases()
def test_one_invalid_sample_fails_a_symbolic_batch(case):
    batch = jax.ShapeDtypeStruct((*jax.export.symbolic_shape("batch"), *np.shape(case.valid)), "int32")
    run_model = load_model(pj.onnx.export(jax.vmap(case.function, (None, 0)), OPERAND, batch))
    assert_trees_close(run_model(OPERAND, np.stack([case.valid] * 2))[0][1], case.function(OPERAND, case.valid))
    with raises_in_check_node(case.operator):
        run_model(OPERAND, np.stack([case.valid, case.invalid]))


@parametrize_bounds_cases(INDEX_CASES)
def test_padding_is_skipped(case):
    run_model = load_model(pj.onnx.export(case.function, OPERAND, case.valid))
    assert run_model(OPERAND, [1, pj.PAD])[0].tolist() == case.dropped
    assert_trees_close(run_model(OPERAND, [pj.PAD] * 2), case.function(OPERAND, np.array([pj.PAD] * 2)))


@pytest.mark.parametrize("dtype", ["int8", "uint32", "int64", "uint64"])
def test_extreme_indices_do_not_wrap_into_range(dtype, x64):
    run_model, limits = load_model(pj.onnx.export(pj.gather, OPERAND, np.zeros(1, dtype))), np.iinfo(dtype)
    assert run_model(OPERAND, np.array([3], dtype))[0] == 4
    for index in {limits.min, limits.max, 4, -5, 2**32, 2**32 + pj.PAD, -(2**32) + 1} - {0}:
        if limits.min <= index <= limits.max:
            with raises_in_check_node("gather"):
                run_model(OPERAND, np.array([index], dtype))


@parametrize_named(
    "function",
    {
        "constant_operand": lambda x, index: pj.gather(np.zeros(4, np.float32), index),
        "reshaped_result": lambda x, index: pj.gather(x, pj.stack([index])).reshape(1, 1),
        "unused_start": lambda x, index: pj.narrow(x, 0, index, 4),
        "broadcast_operand": lambda x, index: pj.narrow(pj.tile(x[None], [4, 1]), 0, index, 1),
        "bool_result": lambda x, index: pj.narrow(x > 1, 0, index, 4),
        "in_branch": lambda x, index: lax.cond(x[0] > 0, lambda: pj.narrow(x, 0, index, 4), lambda: x),
        "in_loop": lambda x, index: lax.fori_loop(0, 2, lambda k, y: pj.narrow(y, 0, index * k, 4), x),
        "before_loop": lambda x, index: lax.while_loop(lambda y: y < 9, lambda y: y * 2, pj.narrow(x, 0, index, 1)[0]),
    },
)
def test_check_is_kept_when_no_node_reads_the_index(function):
    model = pj.onnx.export(function, OPERAND, 0)
    run_model = load_model(model)
    assert_trees_close(run_model(OPERAND, 0), function(OPERAND, 0))
    with raises_in_check_node("(gather|narrow)"):
        run_model(OPERAND, 7)


def test_constant_index_that_is_traced_fails_at_run_time():
    run_model = load_model(pj.onnx.export(lambda x: jax.jit(pj.gather)(x, 7), OPERAND))
    with raises_in_check_node("gather"):
        run_model(OPERAND)


def test_message_has_the_name_and_the_callers_line():
    def look_up(x, index):
        return pj.gather(x, index, name="{tokens}")

    line = look_up.__code__.co_firstlineno + 1
    pattern = rf"gather: index is out of range .* -4 to 3 \(name='{{tokens}}', called at test_bounds_checks.py:{line}\)"
    with pytest.raises(RUNTIME_ERRORS, match=pattern):
        run_exported(look_up, OPERAND, np.int32([9]))


@parametrize_named(
    "operand_type, index_type, checked_node_count",
    {
        "static": ("float32[100, 8]", "int32[2]", 13),
        "more_indices_than_rows": ("float32[100, 8]", "int32[900]", 12),
        "int64": ("float32[100, 8]", "int64[2]", 14),
        "symbolic_indices": ("float32[100, 8]", "int32[count]", 14),
        "symbolic_rows": ("float32[rows, 8]", "int32[2]", 15),
        "symbolic_rows_and_indices": ("float32[rows, 8]", "int32[count]", 16),
    },
)
def test_node_count_of_a_gather(operand_type, index_type, checked_node_count, x64):
    inputs = make_symbolic_inputs(operand_type, index_type)
    assert len(list_op_types(pj.onnx.export(pj.gather, *inputs).graph)) == checked_node_count
    with pj.out_of_range("unchecked"):
        assert list_op_types(pj.onnx.export(pj.gather, *inputs).graph) == ["Gather"]
