"""The operator names, from the registry."""

import paddle_ops_jax.sparse  # noqa: F401 (importing it registers the sparse operators)
from paddle_ops_jax._dispatch.registry import OPERATORS

OPERATOR_NAMES = sorted(name for name, spec in OPERATORS.items() if spec.family != "sparse")
"""The dense operators."""
