"""Queries about the JAX transformation in progress, and control over gradients."""

import contextlib
from collections.abc import Iterator

import jax
import jax.numpy as jnp
from jax import Array
from jax.core import Tracer
from jax.extend.core import find_top_trace

gradients_disabled = jax.make_user_context(False)  # Part of `jit`'s cache key.


def get_trace_id() -> int:
    """Return an ID of the innermost transformation. Unlike the trace itself, it keeps no tracer alive."""
    return id(find_top_trace(()))


with jax.core.eval_context():
    EAGER_TRACE_ID = get_trace_id()


def check_update_scope(owner_trace_id: int, old_array: Array, new_array: Array) -> None:
    """Raise if replacing `old_array` by `new_array` would be a side effect of a transformed function."""
    staged_array = jnp.copy(new_array)  # A tracer under `jit` and `scan`, even if `new_array` is a constant.
    if not isinstance(staged_array, Tracer) or id(staged_array._trace) == owner_trace_id:
        return
    if isinstance(old_array, Tracer) and old_array._trace is staged_array._trace:
        return
    raise ValueError(
        "cannot update in place a Tensor that was created outside the function that JAX is transforming; "
        "update x.clone() and return it, or pass the Tensor as an argument or as the loop's carry"
    )


def stop_gradient(array: Array) -> Array:
    """Return `lax.stop_gradient(array)`, except that a constant stays concrete under `jit`."""
    return jax.lax.stop_gradient(array) if isinstance(array, Tracer) else array


@jax.custom_jvp
def replace_primal(old_array: Array, new_array: Array) -> Array:
    """Return `new_array` with the derivative of `old_array`, as an in-place update that autograd does not record."""
    return new_array


@replace_primal.defjvp
def _replace_primal_jvp(primals: tuple[Array, Array], tangents: tuple[Array, Array]) -> tuple[Array, Array]:
    return replace_primal(*primals), tangents[0]


@contextlib.contextmanager
def no_grad() -> Iterator[None]:
    """Stop the gradient of every frontend result in a `with` block, or in a function decorated with `@no_grad()`.

    >>> import paddle_ops_jax.frontend as paddle
    >>> def compute_product(x):
    ...     with paddle.no_grad():
    ...         constant = x * 1
    ...     return (x * constant).array
    >>> jax.grad(compute_product)(paddle.to_tensor(3.0)).item()
    3.0
    """
    with gradients_disabled(True):
        yield
