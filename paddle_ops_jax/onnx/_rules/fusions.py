"""Recognises the expansions of `jax.nn` functions, and emits the form for which onnxruntime has a fused kernel.

Each matcher guesses the function's argument from the producers of its operands, and rebuilds the expansion. The builder
returns existing values for equal nodes, so the guess is right if the rebuilt values are the operands.
"""

import math

import numpy as np

from .._builder import get_shape
from .._operations import apply_reduction
from .._tensor import Tensor, add_tensor, apply_elementwise
from .reductions import reduce_extremum
from .transcendental import compute_erfc, compute_logistic


def _split_scalar_factor(product: Tensor) -> tuple[float, Tensor] | None:
    operands = product.get_operands("Mul")
    for factor, other in zip(operands, operands[::-1]):
        if factor.scalar is not None:
            return float(factor.scalar), other
    return None


def match_softmax(numerator: Tensor, denominator: Tensor) -> Tensor | None:
    dims = [dim for dim in numerator.stored_dims if dim not in denominator.layout]
    operands = [operand for shifted in numerator.get_operands("Exp") for operand in shifted.get_operands("Sub")]
    if len(dims) != 1 or not operands or not denominator.is_same(apply_reduction("ReduceSum", numerator, dims)):
        return None
    x, shift = operands
    if not shift.is_same(reduce_extremum("max", x, dims)):
        return None
    layout = [*(dim for dim in x.layout if dim != dims[0]), dims[0]]  # Opset 11 normalises trailing axes only.
    return add_tensor("Softmax", [x.materialize(layout)], x, x.shape, layout, axis=len(layout) - 1)


def match_mean(total: Tensor, count: Tensor) -> Tensor | None:
    node = total.value.producer()
    if node is None or node.op_type != "ReduceSum" or (source := node.inputs[0]) is None or not count.scalar:
        return None
    shape, source_shape = get_shape(total.value), get_shape(source)
    axes = [axis for axis, size in enumerate(source_shape) if size != shape[axis]]
    if math.prod(source_shape[axis] for axis in axes) != float(count.scalar) or not axes:
        return None
    value = total.builder.add_axes_node("ReduceMean", source, axes, shape)
    return Tensor(total.builder, value, total.shape, total.layout)


def is_mean_square(x: Tensor) -> bool:
    """Return whether `x` is a mean of squares, so that clipping it at 0 changes nothing."""
    node = x.value.producer()
    if node is None or node.op_type != "ReduceMean" or (source := node.inputs[0]) is None:
        return False
    operands = Tensor(x.builder, source, get_shape(source)).get_operands("Pow")
    return bool(operands) and operands[1].scalar == 2


def match_product(a: Tensor, b: Tensor) -> Tensor | None:
    """Match `x * rsqrt(y)`, `silu(x)` and the exact `gelu(x)`."""
    for reciprocal, other in ((b, a), (a, b)):
        for denominator in reciprocal.get_operands("Reciprocal"):
            if denominator.get_operands("Sqrt"):
                return other / denominator
            if reciprocal.is_same(compute_logistic(other)):
                return other * apply_elementwise("Sigmoid", other)
    if a.dtype == np.float32 and (half := _split_scalar_factor(a)) and half[0] == 0.5:
        x = half[1]
        if b.get_operands("Add") and b.is_same(compute_erfc(-x * math.sqrt(0.5))):
            return x * (apply_elementwise("Erf", x / math.sqrt(2)) + 1) * 0.5
    return None


def match_leaky_relu(condition: Tensor, x: Tensor, on_false: Tensor) -> Tensor | None:
    scaled = _split_scalar_factor(on_false) if x.dtype == np.float32 else None
    if scaled and scaled[1].is_same(x) and condition.is_same(x >= 0):
        return apply_elementwise("LeakyRelu", x, alpha=scaled[0])
    return None
