"""PaddlePaddle's slicing, splitting, gather and scatter operators, as pure JAX functions."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import geometric
from ._bounds.ffi_handler import register_bounds_handler
from ._bounds.policy import checkify, out_of_range
from ._dispatch.registry import OPERATORS as _OPERATORS
from ._explain import explain
from ._ops.broadcasting import broadcast_to, expand, expand_as, meshgrid
from ._ops.gathers import gather, gather_nd, index_sample, index_select, ravel_multi_index, take, take_along_axis
from ._ops.indexing import getitem, setitem
from ._ops.lookup import embedding, gather_tree, one_hot, sequence_mask
from ._ops.masks import masked_fill, masked_scatter, masked_select, nonzero, where
from ._ops.matrices import diag, tril, triu
from ._ops.padding import pad
from ._ops.rearrange import flip, repeat_interleave, roll, tile
from ._ops.scatters import index_add, index_fill, index_put, scatter, scatter_nd, scatter_nd_add
from ._ops.scatters_along_axis import put_along_axis, scatter_add, scatter_reduce
from ._ops.searching import bucketize, searchsorted
from ._ops.shapes import flatten, moveaxis, reshape, squeeze, transpose, unsqueeze
from ._ops.slice_updates import diagonal_scatter, fill_diagonal, fill_diagonal_tensor, select_scatter, slice_scatter
from ._ops.slices import as_strided, crop, diagonal, narrow, slice, strided_slice, unfold
from ._ops.sorting import argmax, argmin, argsort, kthvalue, sort, topk
from ._ops.split_join import chunk, concat, dsplit, hsplit, split, stack, tensor_split, unbind, unstack, vsplit
from ._ops.unique import bincount, unique, unique_consecutive
from ._plans.indices import PAD

if TYPE_CHECKING:
    from . import onnx as onnx
    from . import sparse as sparse

__all__ = [
    "PAD",
    "argmax",
    "argmin",
    "argsort",
    "as_strided",
    "bincount",
    "broadcast_to",
    "bucketize",
    "checkify",
    "chunk",
    "concat",
    "crop",
    "diag",
    "diagonal",
    "diagonal_scatter",
    "dsplit",
    "embedding",
    "expand",
    "expand_as",
    "explain",
    "fill_diagonal",
    "fill_diagonal_tensor",
    "flatten",
    "flip",
    "gather",
    "gather_nd",
    "gather_tree",
    "geometric",
    "getitem",
    "hsplit",
    "index_add",
    "index_fill",
    "index_put",
    "index_sample",
    "index_select",
    "kthvalue",
    "masked_fill",
    "masked_scatter",
    "masked_select",
    "meshgrid",
    "moveaxis",
    "narrow",
    "nonzero",
    "one_hot",
    "out_of_range",
    "pad",
    "put_along_axis",
    "ravel_multi_index",
    "register_bounds_handler",
    "repeat_interleave",
    "reshape",
    "roll",
    "scatter",
    "scatter_add",
    "scatter_nd",
    "scatter_nd_add",
    "scatter_reduce",
    "searchsorted",
    "select_scatter",
    "sequence_mask",
    "setitem",
    "slice",
    "slice_scatter",
    "sort",
    "split",
    "squeeze",
    "stack",
    "strided_slice",
    "take",
    "take_along_axis",
    "tensor_split",
    "tile",
    "topk",
    "transpose",
    "tril",
    "triu",
    "unbind",
    "unfold",
    "unique",
    "unique_consecutive",
    "unsqueeze",
    "unstack",
    "vsplit",
    "where",
]


def __getattr__(name: str) -> ModuleType:
    """`onnx` and `sparse` are imported on first use, because their dependencies are optional or slow to import."""
    if name in ("onnx", "sparse"):
        return importlib.import_module(f".{name}", __name__)
    hint = "the porting guide, docs/porting.md, gives the equivalents of Paddle's other functions"
    if name.endswith("_") and name[:-1] in _OPERATORS:
        hint = f"arrays are immutable, so write x = pj.{name[:-1]}(x, ...)"
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}; {hint}")
