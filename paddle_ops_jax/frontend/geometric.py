"""Paddle's segment reductions and message passing."""

from ._define import get_namespace

globals().update(get_namespace("geometric"))
