"""The ONNX rules of JAX's primitives, one module for each family. Importing a module registers its rules."""

from . import (  # noqa: F401
    arithmetic,
    bitwise,
    comparison,
    control_flow,
    gather,
    linear_algebra,
    operators,
    pooling,
    reductions,
    scatter,
    shapes,
    sorting,
    transcendental,
)
