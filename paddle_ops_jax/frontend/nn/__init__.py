"""The namespace of `functional`. Layers are not included."""

from .._define import get_namespace
from . import functional

__all__ = ["functional"]

globals().update(get_namespace("nn"))
