"""`sort` and `top_k`, both from ONNX's `TopK`, which is stable. In onnxruntime NaN is its largest value."""

import numpy as np

from ..._base.shapes import replace_axis
from ..._base.types import Size
from .._builder import ValueType
from .._convert import Equation, register_rule
from .._dtypes import is_floating
from .._operations import gather_along_dim, reduce_any, slice_dim
from .._sizes import add_size_vector
from .._subgraphs import add_conditional
from .._tensor import Tensor, get_layout_shape
from .reductions import to_signed_order
from .transcendental import has_sign_bit


def find_top_indices(key: Tensor, dim: int, count: Size, descending: bool) -> Tensor:
    """Return the indices of the first `count` elements of the stably sorted `key`."""
    builder, key = key.builder, to_signed_order(key).widen("TopK")
    shape, layout = replace_axis(key.shape, dim, count), key.choose_layout([dim])
    types = [ValueType(dtype, get_layout_shape(shape, layout)) for dtype in (key.dtype, np.int64)]
    inputs = [key.materialize(layout), add_size_vector(builder, [count])]
    _, indices = builder.add_node("TopK", inputs, types, {"axis": layout.index(dim), "largest": int(descending)})
    return Tensor(builder, indices, shape, layout)


def _sort_lexicographically(keys: list[Tensor], dim: int, descending: bool) -> Tensor:
    """Return the sorting permutation. Each key takes one stable pass, from the least significant."""
    size = keys[0].shape[dim]
    order = find_top_indices(keys[-1], dim, size, descending)
    for key in reversed(keys[:-1]):
        order = gather_along_dim(order, find_top_indices(gather_along_dim(key, order, dim), dim, size, descending), dim)
    return order


@register_rule("sort")
def convert_sort(equation: Equation, *operands: Tensor) -> list[Tensor]:
    dim = equation.params["dimension"]
    order = _sort_lexicographically(list(operands[: equation.params["num_keys"]]), dim, descending=False)
    return [gather_along_dim(operand, order, dim) for operand in operands]


@register_rule("top_k")
def convert_top_k(equation: Equation, x: Tensor) -> list[Tensor]:
    dim, count = equation.params["axis"], equation.params["k"]
    indices = find_top_indices(x, dim, count, descending=True)
    if is_floating(x.dtype):  # `lax.top_k` ranks 0.0 above -0.0, which matters only if a zero is selected.
        selects_zero = reduce_any(gather_along_dim(x, indices, dim).equals(0), range(x.ndim))
        (requires_full_sort,) = add_conditional(
            selects_zero, lambda: [reduce_any(x.equals(0) & has_sign_bit(x), range(x.ndim))], lambda: [selects_zero]
        )
        (indices,) = add_conditional(
            requires_full_sort,
            lambda: [slice_dim(_sort_lexicographically([x, ~has_sign_bit(x)], dim, descending=True), dim, 0, count)],
            lambda: [indices],
        )
    return [gather_along_dim(x, indices, dim), indices.astype(equation.output_types[1].dtype)]
