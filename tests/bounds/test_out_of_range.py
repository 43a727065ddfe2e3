"""The `out_of_range` policies, and indices that hold `pj.PAD`."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close, raises_at_run_time
from tests.support.bounds_cases import INDEX_CASES, OPERAND, START_CASES, UPDATES, parametrize_bounds_cases
from tests.support.parameters import parametrize_named


def has_runtime_check(function, *args):
    return "custom_call" in jax.jit(function).lower(*args).as_text()


@parametrize_bounds_cases()
def test_raise_policy_raises_eagerly_and_under_jit(case):
    pattern = f"{case.operator}: .*out of range.*valid range"
    with pytest.raises(IndexError, match=f"^{pattern}"):
        case.function(jnp.asarray(OPERAND), case.invalid)
    jitted = jax.jit(case.function)
    for _ in range(2):  # The second iteration takes the fast dispatch path.
        with raises_at_run_time(pattern):
            jitted(OPERAND, case.invalid).block_until_ready()
        assert_trees_close(jitted(OPERAND, case.valid), case.function(OPERAND, case.valid))


@parametrize_bounds_cases()
def test_drop_policy_skips_only_invalid_elements_and_emits_no_check(case):
    jitted = jax.jit(case.function)
    assert has_runtime_check(jitted, OPERAND, case.invalid)
    with pj.out_of_range("drop"):
        assert case.function(OPERAND, case.invalid).tolist() == case.dropped
        assert jitted(OPERAND, case.invalid).tolist() == case.dropped
        # A signed repeat count is checked for being negative, which is invalid input and not an index.
        unsigned = np.uint32(case.invalid) if case.operator == "repeat_interleave" else case.invalid
        assert not has_runtime_check(jitted, OPERAND, unsigned)


@parametrize_bounds_cases()
def test_unchecked_policy_emits_no_check(case):
    jitted = jax.jit(case.function)
    with pj.out_of_range("unchecked"):
        assert not has_runtime_check(jitted, OPERAND, case.valid)
        actual = jitted(OPERAND, case.valid)
    assert_trees_close(actual, case.function(OPERAND, case.valid))


@parametrize_bounds_cases([*INDEX_CASES, *START_CASES])
def test_concrete_indices_are_checked_while_tracing(case):
    assert not has_runtime_check(lambda x: case.function(x, case.valid), OPERAND)
    with pytest.raises(IndexError, match=f"^{case.operator}: "):
        jax.jit(lambda x: case.function(x, case.invalid)).lower(OPERAND)


@parametrize_bounds_cases(INDEX_CASES)
def test_padding_is_skipped_in_values_and_gradients(case):
    index = np.array([1, pj.PAD])
    assert case.function(OPERAND, index).tolist() == case.dropped
    # The functions are at most quadratic, so central differences are exact.
    steps = np.eye(4, dtype=np.float32) / 4
    columns = [(case.function(OPERAND + step, index) - case.function(OPERAND - step, index)) / 0.5 for step in steps]
    assert_trees_close(jax.jit(jax.jacrev(case.function))(OPERAND, index), np.stack(columns, -1))


@pytest.mark.parametrize("reduce", ["assign", "add", "mul", "mean", "amax", "amin"])
def test_nan_update_at_a_padding_index_reaches_neither_value_nor_gradients(reduce):
    def compute_loss(x, updates):
        return pj.put_along_axis(x, [1, pj.PAD], updates, 0, reduce).sum()

    loss, (x_gradient, updates_gradient) = jax.value_and_grad(compute_loss, (0, 1))(OPERAND, jnp.array([5.0, np.nan]))
    assert np.isfinite(loss)
    assert np.isfinite(x_gradient).all()
    assert updates_gradient[1] == 0


def test_small_multiples_of_pad_are_out_of_range():
    row_lengths = jnp.arange(2, 2000)
    assert (abs(jnp.int32(pj.PAD) * row_lengths) > 10**6).all()
    with pytest.raises(IndexError, match="out of range"):
        pj.gather(jnp.zeros(10**6), jnp.int32(pj.PAD) * 432 + 7)


def test_inferred_segment_count_ignores_padding():
    assert pj.geometric.segment_sum([1, 2, 4], [0, 1, pj.PAD]).tolist() == [1, 2]


TRANSFORMED_GATHERS = {
    "vmap": lambda x, i: jax.vmap(pj.gather, (None, 0))(x, jnp.stack([0 * i, i])),
    "nested_vmap": lambda x, i: jax.vmap(jax.vmap(pj.gather, (0, None)), (None, 0))(x[None], i[None]),
    "grad": lambda x, i: jax.grad(lambda x: pj.gather(x, i).sum())(x),
    "jvp": lambda x, i: jax.jvp(lambda x: pj.gather(x, i), [x], [x])[1],
    "scan_of_checkpoint": lambda x, i: lax.map(lambda i: jax.checkpoint(pj.gather)(x, i), i[None]),
}


@parametrize_named("function", TRANSFORMED_GATHERS)
def test_check_is_preserved_by_transforms(function):
    jitted = jax.jit(function)
    assert np.isfinite(jitted(OPERAND, jnp.array([3]))).all()
    with raises_at_run_time("gather: index 7 .*-4 to 3"):
        jitted(OPERAND, jnp.array([7])).block_until_ready()
    with pytest.raises((IndexError, jax.errors.JaxRuntimeError, ValueError), match="gather: index 7"):
        function(jnp.asarray(OPERAND), jnp.array([7])).block_until_ready()


# Only one index is valid in these calls, or none, so XLA can compute the result without reading `i`.
CALLS_WITH_ELIMINABLE_INDEX = {
    "gather-empty_axis": lambda i: pj.gather(jnp.zeros((0, 3)), i[None]),
    "gather-unit_axis": lambda i: pj.gather(jnp.ones(1), i[None]),
    "scatter-unit_axis": lambda i: pj.scatter(jnp.ones(1), i, 5.0),
    "crop-whole_array": lambda i: pj.crop(OPERAND, [4], [i]),
    "slice_scatter-whole_array": lambda i: pj.slice_scatter(OPERAND, -OPERAND, [0], [i], [i + 4], [1]),
    "crop-whole_row": lambda i: pj.crop(OPERAND.reshape(2, 2), [1, 2], [1, i]),
    "strided_slice-whole_axis": lambda i: pj.strided_slice(OPERAND, [0], [i], [i + 4], [3], sizes=[2]),
    "setitem-whole_row": lambda i: pj.setitem(OPERAND.reshape(2, 2), np.s_[0, i : i + 2], UPDATES),
    "gather_nd-unit_axis": lambda i: pj.gather_nd(OPERAND[None], jnp.stack([i, i])),
    "index_put-unit_axis": lambda i: pj.index_put(OPERAND[:, None], (i, i), 5),
    "index_add-unit_axis": lambda i: pj.index_add(jnp.ones((1, 2)), i[None], 0, UPDATES[None]),
}


@parametrize_named("function", CALLS_WITH_ELIMINABLE_INDEX)
def test_check_runs_when_the_compiler_eliminates_the_index(function):
    with raises_at_run_time("out of range"):
        jax.jit(function)(2).block_until_ready()


def test_keyword_overrides_the_context_manager():
    with pj.out_of_range("drop"), pytest.raises(IndexError):
        pj.gather(OPERAND, [9], out_of_range="raise")


def test_int64_index_is_not_truncated(x64):
    with raises_at_run_time("index 4294967297"):
        jax.jit(pj.gather)(OPERAND, jnp.array([2**32 + 1])).block_until_ready()


GATHERS = {
    "gather": pj.gather,
    "index_select": pj.index_select,
    "take": pj.take,
    "take-wrap": lambda x, i, **options: pj.take(x, i, "wrap", **options),
    "getitem": pj.getitem,
    "take_along_axis": lambda x, i, **options: pj.take_along_axis(x, i, 0, **options),
    "gather_nd": lambda x, i, **options: pj.gather_nd(x, i[:, None], **options),
    "index_sample": lambda x, i, **options: pj.index_sample(x[None], i[None], **options)[0],
}


@parametrize_named("gather", GATHERS)
def test_padding_index_gives_fill_value(gather):
    assert gather(OPERAND, np.array([1, pj.PAD]), fill_value=-np.inf).tolist() == [2, -np.inf]
