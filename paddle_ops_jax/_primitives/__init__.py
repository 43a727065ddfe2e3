"""The operations that all operators share, each with its lowering, derivative rule and sharding rule."""
