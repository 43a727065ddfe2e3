"""Types, shapes, dtypes, sharding queries, and the uses of unstable JAX behaviour."""
