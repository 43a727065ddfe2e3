"""The dtypes for which onnxruntime's CPU provider has kernels."""

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike

from ._errors import ExportError

_EXPORTABLE_DTYPE_NAMES = frozenset(
    ["bool", "bfloat16", "float16", "float32", "float64"]
    + [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
)
_FLOAT32_ONLY_OPS = frozenset(
    ["Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Conv", "ConvTranspose", "Cosh", "Erf", "Sinh", "Tan"]
)
_UINT64_OPS = frozenset(["Abs", "Add", "Div", "Equal", "Greater", "Less", "Mul", "Sign", "Sub"])
_SIGN_INDEPENDENT_OPS = frozenset(["CumSum", "MatMul", "Neg", "Pad", "ScatterElements", "Tile", "Where"])
"""These give the same bits for uint64 operands that are reinterpreted as int64."""


def is_floating(dtype: DTypeLike) -> bool:
    return jnp.issubdtype(dtype, jnp.floating)


def check_exportable_dtype(dtype: DTypeLike) -> None:
    if jax.dtypes.issubdtype(dtype, jax.dtypes.extended) or np.dtype(dtype).name not in _EXPORTABLE_DTYPE_NAMES:
        raise ExportError(f"the dtype {dtype} cannot be exported, because onnxruntime cannot compute with it")


def get_compute_dtype(op_type: str, dtype: np.dtype) -> np.dtype:
    """Return the dtype in which onnxruntime can evaluate `op_type` on values of `dtype` without loss."""
    if is_floating(dtype):
        if dtype == np.float64 and op_type in _FLOAT32_ONLY_OPS:
            raise ExportError(f"onnxruntime has no float64 kernel for {op_type}; cast the operand to float32")
        return dtype if dtype.itemsize >= 4 else np.dtype(np.float32)
    if dtype == np.uint64 and op_type not in _SIGN_INDEPENDENT_OPS:
        if op_type not in _UINT64_OPS:
            raise ExportError(f"onnxruntime has no uint64 kernel for {op_type}; cast the operand to int64")
        return dtype
    return np.dtype(np.int32 if dtype.itemsize < 4 or dtype == np.int32 else np.int64)
