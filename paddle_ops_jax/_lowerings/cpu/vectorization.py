"""An identity that makes LLVM vectorise the loop over a short row.

LLVM unrolls such a loop into scalar copies unless its body is too long, and XLA vectorises only loops. So the identity
lengthens the body, with integer operations that cost little as vector instructions.
"""

import math

import numpy as np
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from ..._base.shapes import is_static
from .thresholds import MAX_UNROLLED_ROW_SIZE

_UNROLLED_INSTRUCTION_COUNT = 300
"""LLVM fully unrolls a loop of up to this many instructions in all."""
_COPY_INSTRUCTION_COUNT = 3
_MIN_ROW_SIZE = 32
"""A shorter row would need too many instructions."""


def _lower(rows: Array, *, row_size: int) -> Array:
    dtype = np.dtype(f"uint{8 * rows.dtype.itemsize}")
    bits, zero = lax.bitcast_convert_type(rows, dtype), lax.optimization_barrier(dtype.type(0))
    for step in range(math.ceil(_UNROLLED_INSTRUCTION_COUNT / row_size) - _COPY_INSTRUCTION_COUNT):
        bits = lax.add(bits, zero) if step % 2 else lax.bitwise_xor(bits, zero)  # LLVM would merge equal operations.
    return lax.bitcast_convert_type(bits, rows.dtype)


_vectorize_p = Primitive("vectorize_rows")
_vectorize_p.def_impl(lambda rows, row_size: rows)
_vectorize_p.def_abstract_eval(lambda rows, row_size: rows)
ad.deflinear2(_vectorize_p, lambda cotangent, rows, row_size: [cotangent])
batching.defvectorized(_vectorize_p)
mlir.register_lowering(_vectorize_p, mlir.lower_fun(_lower, multiple_results=False))


def can_vectorize_rows(x: Array) -> bool:
    return (
        x.dtype.itemsize in (2, 4) and is_static(x.shape[-1]) and _MIN_ROW_SIZE <= x.shape[-1] <= MAX_UNROLLED_ROW_SIZE
    )


def vectorize_rows(rows: Array) -> Array:
    return _vectorize_p.bind(rows, row_size=rows.shape[-1])
