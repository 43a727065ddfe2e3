"""The functions of `paddle.linalg` that the frontend has."""

from ._define import get_namespace

globals().update(get_namespace("linalg"))
