"""`pj.sparse`, with `Tensor` arguments accepted. The results are JAX's sparse arrays."""

import functools
from collections.abc import Callable

from .. import sparse as _sparse
from ._convert import unwrap, unwrap_keywords

__all__ = ["slice", "sparse_coo_tensor", "sparse_csr_tensor"]


def _accept_tensors[R](function: Callable[..., R]) -> Callable[..., R]:
    @functools.wraps(function)
    def call(*args: object, **kwargs: object) -> R:
        return function(*unwrap(args), **unwrap_keywords(kwargs))

    return call


slice = _accept_tensors(_sparse.slice)
sparse_coo_tensor = _accept_tensors(_sparse.sparse_coo_tensor)
sparse_csr_tensor = _accept_tensors(_sparse.sparse_csr_tensor)
