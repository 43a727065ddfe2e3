"""Overrides for XLA's CPU backend. Importing a module registers them."""

from . import edges, gathers, masks, padding, rearrange, scatters, search, slices, sort, updates

__all__ = ["edges", "gathers", "masks", "padding", "rearrange", "scatters", "search", "slices", "sort", "updates"]
