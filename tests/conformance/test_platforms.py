"""Properties of the programs for GPU and TPU that can be tested without either."""

import jax

import paddle_ops_jax as pj
from tests.support.cases import parametrize_cases


@parametrize_cases(lambda case: case.traceable, sample_offset=0)
def test_gpu_and_tpu_programs_have_no_loop_or_callback(case):
    """`jax.export` raises if the program has a callback."""
    # A negative repeat count is invalid input, which is also checked under "drop".
    policy = "unchecked" if case.operator == "repeat_interleave" else "drop"
    with pj.out_of_range(policy):
        text = jax.export.export(case.run_with_gradients, platforms=["cuda", "tpu"])(*case.make_arrays()).mlir_module()
    # The derivative of a product takes log(n) vectorized iterations; the other two take one per step or column.
    if not case.has_option("mul", "prod") and case.operator != "gather_tree" and case.id != "unique-size_rows":
        assert text.count("stablehlo.while") == text.count("private @chlo.scan")  # JAX defines `cumsum` with a loop.
