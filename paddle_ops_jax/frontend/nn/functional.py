"""Paddle's activations, `pad`, and the lookup operators."""

from .._define import get_namespace

globals().update(get_namespace("nn.functional"))
