"""The reference lowerings, which are correct on every platform and under any sharding."""
