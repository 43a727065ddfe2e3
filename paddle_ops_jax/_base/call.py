"""The operator call in progress."""

from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from .types import Policy


class OperatorCall(NamedTuple):
    """The outermost operator that the user called. Nested operators inherit it."""

    operator: str
    policy: Policy
    label: str | None = None
    """The `name=` argument."""
    narrowed_dtype: np.dtype | None = None
    """The 64-bit dtype of the main operand, if it was narrowed to 32 bits because x64 is off."""


current_call: ContextVar[OperatorCall] = ContextVar("paddle_ops_jax.current_call")
declared_dtype: ContextVar[np.dtype | None] = ContextVar("paddle_ops_jax.declared_dtype", default=None)
"""Set by a caller that has narrowed the main operand itself, to its 64-bit dtype."""
