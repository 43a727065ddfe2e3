"""Runs the body of a Paddle function unchanged on JAX arrays, eagerly and under `jit`, `grad` and `vmap`.

>>> import paddle_ops_jax.frontend as paddle
>>> def suppress_best(scores):
...     scores = scores.clone()
...     scores[paddle.arange(2), scores.argmax(axis=-1)] = 0
...     return scores
>>> jax.jit(suppress_best)(paddle.to_tensor([[1, 5], [7, 2]])).tolist()
[[1, 0], [0, 2]]
"""

# ruff: noqa: E402, F401 (`__init__.pyi` lists the public names)

import importlib as _importlib
from math import e, inf, nan, pi

from .. import PAD, out_of_range
from . import _call_forms, _compositions, _define, _methods, _operators, _rows
from ._dtypes import DType as dtype
from ._dtypes import (
    bfloat16,
    complex64,
    complex128,
    finfo,
    float16,
    float32,
    float64,
    get_default_dtype,
    iinfo,
    int8,
    int16,
    int32,
    int64,
    uint8,
)
from ._dtypes import bool_ as bool
from ._rows.creation import assign, is_tensor, numel, shape
from ._shape import Size
from ._tensor import Tensor
from ._traces import no_grad

_operators.define_operators()
_compositions.define_second_names()
_methods.define_methods()

from . import geometric, linalg, nn  # They read the functions that the lines above define.

globals().update(_define.get_namespace(""))

newaxis = None
_raise_missing_attribute = globals()["__getattr__"]


def __getattr__(name: str) -> object:
    if name == "sparse":  # Loaded on first use, like `pj.sparse`.
        return _importlib.import_module(".sparse", __name__)
    return _raise_missing_attribute(name)
