"""The functions around the operators, one file per family. Importing this package registers them."""

from . import activations, arithmetic, creation, linear_algebra, pointwise, reductions

__all__ = ["activations", "arithmetic", "creation", "linear_algebra", "pointwise", "reductions"]
