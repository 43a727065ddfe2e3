"""Checks in whole programs: no false errors, no missed ones, and few conditionals."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.interpreters import mlir

import paddle_ops_jax as pj
from paddle_ops_jax._bounds import runtime_check, runtime_lowering
from tests.support.assertions import raises_at_run_time
from tests.support.bounds_cases import OPERAND, parametrize_bounds_cases
from tests.support.parameters import parametrize_named
from tests.support.programs import count_runtime_checks

X = np.array([1.0, 2, 3], np.float32)


@pytest.fixture(params=["ffi", "callback"])
def reporter(request):
    """Run a test also with the lowering that GPU and TPU use."""

    def register(rule):
        mlir.register_lowering(runtime_check._check_p, rule, platform="cpu", cacheable=False)

    register(getattr(runtime_lowering, f"lower_check_to_{request.param}"))
    yield request.param
    register(runtime_lowering.lower_check_to_ffi)


def jit_without_cache(function):
    return jax.jit(lambda *args: function(*args))


def test_reporter_selects_the_lowering(reporter):
    text = jit_without_cache(pj.gather).lower(X, 0).as_text()
    assert ("callback" in text) == (reporter == "callback" or jax.default_backend() != "cpu")


UNEXECUTED_CALLS = {
    "fori_loop": lambda x, i, n: lax.fori_loop(0, n, lambda k, total: total + pj.gather(x, i), 0.0),
    "while_loop-slice": lambda x, i, n: lax.fori_loop(0, n, lambda k, total: total + pj.narrow(x, 0, i, 1)[0], 0.0),
    "cond": lambda x, i, n: lax.cond(n > 0, lambda: pj.gather(x, i), lambda: 0.0),
    "grad_of_cond": lambda x, i, n: jax.grad(lambda x: lax.cond(n > 0, lambda: pj.gather(x, i), lambda: 0.0))(x).sum(),
}


@parametrize_named("function", UNEXECUTED_CALLS)
def test_call_that_is_not_executed_does_not_raise(function, reporter):
    jitted = jit_without_cache(function)
    assert jitted(X, 7, 0) == 0
    with raises_at_run_time("7 is out of range"):
        jitted(X, 7, 1).block_until_ready()


@pytest.mark.xfail(jax.__version_info__ < (0, 12), reason="JAX hoists loop-invariant residuals out of an empty scan")
def test_scan_of_length_zero_does_not_raise():
    def compute_loss(x, i):
        return lax.scan(lambda total, _: (total + pj.gather(x, i) ** 2, None), 0.0, length=0)[0]

    assert jax.jit(jax.grad(compute_loss))(X, 7).tolist() == [0, 0, 0]


def test_vmap_of_size_zero_does_not_raise():
    assert jax.jit(jax.vmap(pj.gather, (0, None)))(jnp.zeros((0, 3)), 7).shape == (0,)


# XLA or JAX can compute each of these results without the index.
INDEX_INDEPENDENT_CALLS = {
    "gradient_of_update": lambda x, t: jax.grad(lambda v: pj.select_scatter(x, v, 0, t).sum())(1.0),
    "gradient_of_operand": lambda x, t: jax.grad(lambda x: pj.index_add(x, t[None], 0, [1.0]).sum())(x),
    "tangent_of_operand": lambda x, t: jax.jvp(lambda x: pj.index_add(x, t[None], 0, [1.0]), [x], [x])[1],
    "second_derivative": lambda x, t: jax.hessian(lambda x: (pj.index_add(x, t[None], 0, [1.0]) ** 2).sum())(x),
    "slice_of_tiled_rows": lambda x, t: pj.narrow(pj.tile(x[None], [4, 1]), 0, t, 1),
    "slice_of_constant": lambda x, t: pj.slice(jnp.zeros(3), [0], [t], [t + 1], sizes=[1]),
    "empty_value": lambda x, t: pj.setitem(x, x < t, jnp.zeros(0)),
    "empty_result": lambda x, t: pj.gather(jnp.zeros((3, 0)), t[None]),
}


@parametrize_named("function", INDEX_INDEPENDENT_CALLS)
def test_result_that_does_not_read_the_index_raises(function, reporter):
    with raises_at_run_time("out of range"):
        jit_without_cache(function)(X, 7).block_until_ready()


def test_check_is_not_merged_past_a_loop():
    def double_until_large(x, i):
        state = lax.while_loop(
            lambda s: (s[0] < 100) & (s[1] < 10**7), lambda s: (2 * s[0], s[1] + 1), (pj.gather(x, i), 0)
        )
        return pj.gather(x, state[1] % 3)

    assert count_runtime_checks(double_until_large, X, 0) == 2
    assert count_runtime_checks(lambda x, i: pj.gather(x, jax.jit(jnp.abs)(pj.gather(i, i))), X, np.array([0])) == 1


@parametrize_bounds_cases()
def test_operator_emits_one_check(case):
    assert count_runtime_checks(case.function, OPERAND, case.valid) == 1


def test_checks_of_a_block_and_of_its_gradient_share_one_conditional(reporter):
    def compute_loss(x, index, t):
        for _ in range(5):
            x = pj.slice_scatter(pj.scatter(x, index, pj.gather(x, index) ** 2), 1.0, [0], [t], [t + 1], [1])
        return x.sum()

    assert count_runtime_checks(jax.value_and_grad(compute_loss), X, np.array([0]), 1) == 1


@pytest.mark.parametrize("failing_call", range(3))
def test_merged_checks_report_the_first_failure_with_its_own_values(failing_call, reporter, x64):
    def function(x, i, t, j):
        return pj.gather(x, i) + pj.slice(x, [0], [t], [t + 2], sizes=[2]).sum() + pj.take(x, j)

    invalid = [np.uint32(2**32 - 1), np.int32(2), np.int64(-(2**40))]
    arguments = [value if k >= failing_call else value.dtype.type(0) for k, value in enumerate(invalid)]
    expected = ["gather: index 4294967295 ", "slice: the slice 2:4 .*length is 1, not 2", "take: index -1099511627776 "]
    with raises_at_run_time(expected[failing_call]):
        jax.jit(function)(X, *arguments).block_until_ready()


def test_batched_check_reports_the_values_of_one_sample():
    function = jax.vmap(lambda start, end: pj.slice(X, [0], [start], [end], sizes=[1]))
    with raises_at_run_time("the slice (0:3 .*length is 3|2:2 .*length is 0),"):
        jax.jit(function)(np.array([0, 1, 2]), np.array([3, 2, 2])).block_until_ready()


def test_largest_uint64_index_is_reported(x64):
    with raises_at_run_time(f"index {2**64 - 1} "):
        jax.jit(pj.gather)(X, np.array([0, 2**64 - 1], np.uint64)).block_until_ready()


INVALID_INPUTS = {
    "negative_repeats": (lambda r: pj.repeat_interleave(X, r, output_size=4), [1, -1, 1], "at least 0, got -1"),
    "decreasing_crows": (
        lambda crows: pj.sparse.sparse_csr_tensor(crows, [0, 1], [1.0, 2.0], [3, 2]).indptr,
        [0, 2, 1, 2],
        "must not decrease",
    ),
}


@pytest.mark.parametrize("policy", ["raise", "drop"])
@parametrize_named("function, argument, pattern", INVALID_INPUTS)
def test_invalid_input_raises_under_every_policy_that_checks(function, argument, pattern, policy):
    with pj.out_of_range(policy):
        with raises_at_run_time(pattern):
            jax.jit(function)(np.array(argument)).block_until_ready()
        with pytest.raises(ValueError, match=pattern):
            function(np.array(argument))


def test_tpu_programs_compute_the_values_of_drop(monkeypatch):
    """A TPU suppresses the callback's error, so a slice must not be shifted to fit."""
    monkeypatch.setattr(jax, "default_backend", lambda: "tpu")
    monkeypatch.setattr("paddle_ops_jax._bounds.reporters.emit_runtime_check", lambda report, results: results)
    assert jax.jit(lambda t: pj.narrow(X, 0, t, 2))(2).tolist() == [3, 0]
