"""Overrides for NVIDIA GPUs. Importing a module registers them."""

from . import masks, slices, sort, updates

__all__ = ["masks", "slices", "sort", "updates"]
