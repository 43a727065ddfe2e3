"""Hashable descriptions of operations, and index arithmetic. This layer has no checks and no caches."""
