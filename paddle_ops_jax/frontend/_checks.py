"""Checks on values, reported like the operators' bounds checks."""

import numpy as np
from jax import Array
from jax.core import Tracer

from .._base.call import OperatorCall, current_call
from .._bounds.checks import BoundsCheck, record_check
from .._bounds.policy import block_policy
from .._bounds.reporters import run_with_traced_checks


def check_condition(name: str, result: Array, failed: Array, message: str) -> Array:
    """Return `result`, and fail if `failed` is true: at once if it is concrete, or else when the program runs."""
    if not isinstance(failed, Tracer) and not failed:
        return result

    def record_failure() -> Array:
        record_check(BoundsCheck(failed if isinstance(failed, Tracer) else np.True_, message, is_invalid_input=True))
        return result

    token = current_call.set(OperatorCall(name, block_policy.value))
    try:
        return run_with_traced_checks(record_failure)
    finally:
        current_call.reset(token)
