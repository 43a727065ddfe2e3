"""Every case under JAX's transformations, against the untransformed call."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close
from tests.support.cases import parametrize_cases


@parametrize_cases(lambda case: case.traceable, sample_offset=1, operator_step=2)
def test_vmap_scan_and_checkpoint_match_a_loop(case):
    """Covers values and gradients, with all arguments batched and with only the last."""
    function = case.run_with_gradients
    samples = [case.make_arrays(seed) for seed in (0, 1)]
    batches = [np.stack(arrays) for arrays in zip(*samples)]

    @jax.jit
    def run_transformed(unbatched_arrays, batches):
        scanned = lax.map(lambda arrays: jax.checkpoint(function)(*arrays), batches)
        last_batched = jax.vmap(lambda last_array: function(*unbatched_arrays, last_array))(batches[-1])
        return jax.vmap(function)(*batches), scanned, last_batched

    def run_in_loop(samples):
        return [np.stack(results) for results in zip(*(function(*arrays) for arrays in samples))]

    reference_results = case.run_reference(*samples[0])
    assert_trees_close(function(*samples[0])[: len(reference_results)], reference_results)
    unbatched_arrays = samples[0][:-1]
    expected = run_in_loop(samples)
    expected_last_batched = run_in_loop([[*unbatched_arrays, last_array] for last_array in batches[-1]])
    assert_trees_close(run_transformed(unbatched_arrays, batches), (expected, expected, expected_last_batched))


def test_gradient_through_scan_and_checkpoint():
    def compute_loss(x, indices):
        step = jax.checkpoint(lambda x, index: (pj.scatter(x, index, 2 * pj.gather(x, index - 1)), None))
        return lax.scan(step, x, indices)[0].sum()

    assert jax.grad(compute_loss)(jnp.ones(3), jnp.array([[1], [2]])).tolist() == [7, 0, 0]
