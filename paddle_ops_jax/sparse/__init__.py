"""Slicing for JAX's `BCOO` and `BCSR` arrays, and constructors that take Paddle's layouts."""

from ._build import sparse_coo_tensor, sparse_csr_tensor
from ._slice import slice

__all__ = ["slice", "sparse_coo_tensor", "sparse_csr_tensor"]
