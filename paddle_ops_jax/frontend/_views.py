"""Which operators return views in Paddle, for which arguments."""

from collections.abc import Callable
from typing import Any

import numpy as np
from jax import Array

from ._convert import SEQUENCE_TYPES
from ._storage import ViewStep
from ._tensor import Tensor

_BASIC_INDEX_TYPES = frozenset({int, slice, type(None), type(...)})


def _is_basic_key(key: object) -> bool:
    """Return whether `x[key]` is a view: the key has only integers, slices, None and Ellipsis."""
    for item in key if type(key) is tuple else (key,):
        if type(item) not in _BASIC_INDEX_TYPES:
            is_array = isinstance(item, Array | np.ndarray | np.generic)
            if not (is_array and item.ndim == 0 and item.dtype.kind in "iu"):
                return False
    return True


type ViewLinker = Callable[[Tensor, Any, ViewStep], Any]
"""Takes the operand, the results and the call. Records which memory they share in Paddle, and returns the results."""


def _link_view(base: Tensor, result: Tensor, step: ViewStep) -> Tensor:
    return result._set_base(base, step)


def _link_overlapping_view(base: Tensor, result: Tensor, step: ViewStep) -> Tensor:
    return result._set_base(base, None)  # A write could reach several elements, so it is not propagated.


def _link_flattened_view(base: Tensor, result: Tensor, step: ViewStep) -> Tensor:
    return result._set_base(base, step if base._is_contiguous() and base._array.shape else None)


def _link_reshaped_view(base: Tensor, result: Tensor, step: ViewStep) -> Tensor:
    shape = step.args[0] if step.args else step.kwargs["shape"]
    if isinstance(shape, SEQUENCE_TYPES) and {*map(type, shape)} <= {int} and base._array.shape == tuple(shape):
        return base
    return _link_flattened_view(base, result, step)


def _link_indexed_view(base: Tensor, result: Tensor, step: ViewStep) -> Tensor:
    key = step.args[0] if step.args else step.kwargs["key"]
    if type(key) is int:
        step.keeps_contiguous = True
    elif not _is_basic_key(key):
        return result
    elif result._array.shape == base._array.shape:
        base._get_storage().has_shared_shape = True
    return result._set_base(base, step)


def _link_sections(base: Tensor, results: list[Tensor], step: ViewStep) -> list[Tensor]:
    for output_index, result in enumerate(results):
        result._set_base(base, ViewStep(step.function, step.args, step.kwargs, False, output_index))
    return results


def _link_sections_at_indices(base: Tensor, results: list[Tensor], step: ViewStep) -> list[Tensor]:
    has_indices = isinstance(step.args[0] if step.args else step.kwargs["num_or_indices"], SEQUENCE_TYPES)
    return _link_sections(base, results, step) if has_indices else results


VIEW_LINKERS: dict[str, ViewLinker] = {
    **dict.fromkeys(["squeeze", "unsqueeze", "transpose", "moveaxis"], _link_view),
    **dict.fromkeys(["slice", "strided_slice", "narrow", "diagonal"], _link_view),
    **dict.fromkeys(["unfold", "as_strided"], _link_overlapping_view),
    **dict.fromkeys(["tensor_split", "hsplit", "vsplit", "dsplit"], _link_sections_at_indices),
    "unbind": _link_sections,
    "flatten": _link_flattened_view,
    "reshape": _link_reshaped_view,
    "getitem": _link_indexed_view,
}
"""The operators that return views in Paddle 3.3.1. `split`, `expand` and the others copy."""
CONTIGUOUS_VIEWS = {"squeeze", "unsqueeze", "flatten", "reshape"}
