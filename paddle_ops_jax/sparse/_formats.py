"""JAX's sparse formats. They are experimental, so only this module imports them."""

from jax.experimental.sparse import BCOO, BCSR

__all__ = ["BCOO", "BCSR"]
