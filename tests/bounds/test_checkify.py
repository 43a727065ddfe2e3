"""`pj.checkify`: checks as data."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.experimental import checkify
from jax.extend.mlir import ir

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close
from tests.support.bounds_cases import OPERAND, parametrize_bounds_cases
from tests.support.programs import lower_for_platform

X = jnp.array([1.0, 2, 3])


@parametrize_bounds_cases()
def test_invalid_index_is_reported_and_dropped(case):
    function = jax.jit(pj.checkify(case.function))
    error, result = function(OPERAND, case.invalid)
    assert isinstance(error, checkify.Error)
    assert error.get().startswith(f"{case.operator}: ")
    assert result.tolist() == case.dropped
    error, result = function(OPERAND, case.valid)
    assert error.get() is None
    assert_trees_close(result, case.function(OPERAND, case.valid))


@pytest.mark.exhaustive
@parametrize_bounds_cases()
def test_concrete_invalid_index_is_reported_on_every_call(case):
    for _ in range(2):
        error, result = jax.jit(pj.checkify(lambda x: case.function(x, case.invalid)))(OPERAND)
        assert "out of range" in error.get()
        assert result.tolist() == case.dropped


def count_data_dependent_conditionals(function, *args):
    """`platform_dependent` leaves conditionals on constants, which XLA folds."""

    def is_constant(value):
        return not isinstance(value, ir.BlockArgument) and all(map(is_constant, value.owner.operands))

    def count(operation):
        is_conditional = operation.name in ("stablehlo.case", "stablehlo.if") and not is_constant(operation.operands[0])
        nested = (inner.operation for region in operation.regions for block in region for inner in block)
        return is_conditional + sum(map(count, nested))

    return count(jax.jit(function).trace(*args).lower(lowering_platforms=("cuda",)).compiler_ir().operation)


def test_conditionals_are_counted():
    assert count_data_dependent_conditionals(lambda x: lax.cond(x > 0, jnp.sin, jnp.cos, x), 1.0) == 1


@parametrize_bounds_cases()
def test_cuda_program_has_no_conditional_or_callback(case):
    function = pj.checkify(case.function)
    assert "custom_call" not in lower_for_platform(function, OPERAND, case.valid, platform="cuda")
    assert count_data_dependent_conditionals(function, OPERAND, case.valid) == 0


def test_vmap_reports_only_what_each_sample_executes():
    def sum_from(start):
        return lax.fori_loop(start, 3, lambda i, total: total + pj.gather(X, i), 0.0)

    function = jax.jit(jax.vmap(pj.checkify(sum_from)))
    error, result = function(jnp.array([0, 2]))
    assert (error.get(), result.tolist()) == (None, [6, 3])
    assert function(jnp.array([0, -4]))[0].get().startswith("at mapped index 1: gather: index -4 ")


def test_shard_map_reports_the_device_that_failed():
    def sum_prefix(count):
        return lax.fori_loop(0, count[0], lambda k, total: total + pj.gather(X, k), count * 0.0)

    mesh = jax.make_mesh((jax.device_count(),), ("d",), (jax.sharding.AxisType.Auto,))
    mapped = jax.shard_map(sum_prefix, mesh=mesh, in_specs=jax.P("d"), out_specs=jax.P("d"), check_vma=False)
    error, result = jax.jit(pj.checkify(mapped))(np.array([2] * (mesh.size - 1) + [4]))
    assert error.get().startswith(f"at mapped index {mesh.size - 1}: gather: index 3 ")
    assert result.tolist() == [3] * (mesh.size - 1) + [6]


def test_donated_state_survives_an_invalid_batch():
    def train_step(table, ids):
        gradient = jax.grad(lambda table: pj.gather(table, ids).sum())(table)
        return table - gradient

    step = jax.jit(pj.checkify(train_step), donate_argnums=0)
    error, table = step(jnp.array([1.0, 2, 3]), jnp.array([0, 9]))
    with pytest.raises(checkify.JaxRuntimeError, match="gather: index 9"):
        error.throw()
    assert step(table, jnp.array([1, 1]))[1].tolist() == [0, 0, 3]


def test_jitted_function_is_traced_again_for_checkify():
    jitted = jax.jit(pj.gather)
    assert jitted(X, jnp.array([0])).tolist() == [1]
    assert "index 7" in pj.checkify(jitted)(X, jnp.array([7]))[0].get()
    assert jitted(X, jnp.array([1])).tolist() == [2]


def test_exported_program_returns_its_error():
    exported = jax.export.export(jax.jit(pj.checkify(pj.gather)))(X, jnp.array([0]))
    error, result = exported.call(X, jnp.array([7]))
    assert "gather: index 7" in error.get()
    assert result.tolist() == [0]


def test_serialized_program_returns_a_failure_flag():
    """JAX cannot serialise the pytree of an `Error`, so the manual flattens it."""

    def gather_with_flag(x, index):
        error, result = pj.checkify(pj.gather)(x, index)
        return jax.tree.leaves(error), result

    exported = jax.export.export(jax.jit(gather_with_flag))(X, jnp.array([0]))
    leaves, _ = jax.export.deserialize(exported.serialize()).call(X, jnp.array([7]))
    structure = jax.tree.structure(jax.eval_shape(pj.checkify(pj.gather), X, jnp.array([0]))[0])
    assert "gather: index 7" in jax.tree.unflatten(structure, leaves).get()


def test_drop_policy_reports_nothing():
    error, result = pj.checkify(lambda i: pj.gather(X, i, out_of_range="drop"))(np.array([7]))
    assert (error.get(), result.tolist()) == (None, [0])
