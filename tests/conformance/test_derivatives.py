"""First and second derivatives of every case, against finite differences of the NumPy reference."""

import functools

import jax
import numpy as np

from tests.support.cases import parametrize_cases

STEP = 1e-4


def make_random_like(arrays, seed):
    rng = np.random.default_rng(seed)
    return [np.asarray(rng.normal(size=array.shape)) for array in arrays]


def compute_inner_product(left_arrays, right_arrays):
    return sum((left * right).sum() for left, right in zip(left_arrays, right_arrays))


@parametrize_cases(lambda case: case.differentiable, sample_offset=-1)
def test_derivatives_match_finite_differences(case, x64):
    arrays = case.make_arrays(dtype=np.float64)
    reference_function, primals = case.bind_non_data_arrays(case.run_reference, arrays)
    tangents, weights = make_random_like(primals, seed=1), make_random_like(reference_function(*primals), seed=2)

    def compute_loss(function, primals):
        return compute_inner_product(weights, [result + result * result for result in function(*primals)])

    def compute_directional_derivatives(arrays):
        function, primals = case.bind_non_data_arrays(case.run, arrays)
        gradient, hessian_product = jax.jvp(jax.grad(functools.partial(compute_loss, function)), [primals], [tangents])
        _, forward = jax.jvp(functools.partial(compute_loss, function), [primals], [tangents])
        return compute_inner_product(gradient, tangents), forward, compute_inner_product(hessian_product, tangents)

    lower_loss, loss, upper_loss = (
        compute_loss(reference_function, [primal + step * tangent for primal, tangent in zip(primals, tangents)])
        for step in (-STEP, 0, STEP)
    )
    function = jax.jit(compute_directional_derivatives) if case.traceable else compute_directional_derivatives
    reverse, forward, second = function(arrays)
    np.testing.assert_allclose([reverse, forward], (upper_loss - lower_loss) / (2 * STEP), 1e-5, 1e-6)
    np.testing.assert_allclose(second, (upper_loss - 2 * loss + lower_loss) / STEP**2, 1e-4, 1e-4)
