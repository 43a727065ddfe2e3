"""Every operator of the registry as a function of tensors: which results are views, and which are int64."""

import functools
import inspect
import math
from typing import Any, NamedTuple

from jax import Array

from .._base.call import declared_dtype
from .._dispatch.arrays import Data
from .._dispatch.registry import OPERATORS, OperatorSpec
from ._convert import SEQUENCE_TYPES, get_bound, unwrap, unwrap_keywords
from ._define import Arguments, Function, Keywords, define_function
from ._dtypes import get_storage_dtype, int32, int64, parse_dtype
from ._int64 import MAX_BOUND, limit_bound
from ._storage import ViewStep
from ._tensor import Tensor, wrap_array
from ._views import CONTIGUOUS_VIEWS, VIEW_LINKERS

type Outputs = Array | list[Outputs] | tuple[Outputs, ...]

FUNCTIONAL_OPERATORS = {"pad", "embedding", "one_hot", "sequence_mask", "gather_tree"}

# Without `fill_value=`, each element of these operators' results is 0 or an element of the data operand.
SELECTIONS = {*VIEW_LINKERS, "crop", "split", "chunk", "unstack", "concat", "stack", "flip", "roll", "tile", "meshgrid"}
SELECTIONS |= {"expand", "expand_as", "broadcast_to", "tril", "triu", "repeat_interleave", "sort", "topk"}
SELECTIONS |= {"gather", "gather_nd", "index_select", "index_sample", "take", "take_along_axis"}

# The parameter that gives the result its dtype, if it is not the first.
DATA_PARAMETERS = {"where": "x", "scatter_nd": "updates", "embedding": "weight"}
# The index of the first result that holds indices or counts.
FIRST_INDEX_OUTPUTS = {
    **dict.fromkeys(["nonzero", "argsort", "argmax", "argmin", "searchsorted", "bucketize", "bincount"], 0),
    **dict.fromkeys(["sequence_mask", "ravel_multi_index"], 0),
    **dict.fromkeys(["topk", "kthvalue", "unique", "unique_consecutive", "masked_select"], 1),
}
SORTS = {"argsort", "argmax", "argmin", "topk", "kthvalue"}  # Their indices are below the operand's size.


class TopKResult(NamedTuple):
    values: Tensor
    indices: Tensor


def _find_data_bound(name: str, data: object, keywords: Keywords) -> int | None:
    """Return the bound of an int32 result that has the dtype of `data`, or None if that is not int64."""
    if type(data) is Tensor:
        return (
            data._bound if data._bound is None or (name in SELECTIONS and "fill_value" not in keywords) else MAX_BOUND
        )
    operands = data if isinstance(data, SEQUENCE_TYPES) else ()  # Of `concat`, `stack` or `meshgrid`, which select.
    if not any(type(operand) is Tensor and operand._bound is not None for operand in operands):
        return None
    return max(get_bound(operand) if type(operand) is Tensor else MAX_BOUND for operand in operands)


def make_operator_function(spec: OperatorSpec) -> Function:
    """Return an operator as a function of tensors."""
    name, function, signature = spec.name, spec.function, spec.signature
    parameters = list(signature.parameters)
    data_parameter = DATA_PARAMETERS.get(name, parameters[0])
    data_position = parameters.index(data_parameter)
    is_variadic = signature.parameters[data_parameter].kind is inspect.Parameter.VAR_POSITIONAL
    first_index_output = FIRST_INDEX_OUTPUTS.get(name, math.inf)
    dtype_options = [(option, parameters.index(option)) for option in ("dtype", "out_int32") if option in parameters]
    link_views, keeps_contiguous = VIEW_LINKERS.get(name), name in CONTIGUOUS_VIEWS
    depends_on_width = spec.array_parameters.get(data_parameter) is Data and (
        name not in SELECTIONS or name == "as_strided"
    )
    int32_dtype = int32.dtype

    def wrap_output(output: Outputs, output_index: int, data: object, args: Arguments, kwargs: Keywords) -> object:
        if isinstance(output, SEQUENCE_TYPES):
            items = [wrap_output(item, index, data, args, kwargs) for index, item in enumerate(output)]
            return items if isinstance(output, list) else TopKResult._make(items) if name == "topk" else tuple(items)
        if output.dtype != int32_dtype:
            return wrap_array(output)
        if output_index < first_index_output and data is not None:
            return wrap_array(output, _find_data_bound(name, data, kwargs))
        for option, option_position in dtype_options:
            value = args[option_position] if len(args) > option_position else kwargs.get(option)
            if value and (option == "out_int32" or parse_dtype(value) is not int64):
                return wrap_array(output)
        if get_storage_dtype(int64) != int32_dtype:
            return wrap_array(output)
        return wrap_array(
            output, limit_bound(data._array.size) if name in SORTS and type(data) is Tensor else MAX_BOUND
        )

    @functools.wraps(function)
    def call(*args: object, **kwargs: object) -> object:
        arrays = [value.array if type(value) is Tensor else unwrap(value) for value in args]
        keywords = unwrap_keywords(kwargs) if kwargs else kwargs
        data: Any = args[data_position] if len(args) > data_position else kwargs.get(data_parameter)
        if is_variadic and len(args) > 1:
            data = args
        outputs: Any
        if depends_on_width and type(data) is Tensor and data._bound is not None:
            token = declared_dtype.set(int64.dtype)  # The operator then checks its sums and products for overflow.
            try:
                outputs = function(*arrays, **keywords)
            finally:
                declared_dtype.reset(token)
        else:
            outputs = function(*arrays, **keywords)
        is_plain = not isinstance(outputs, SEQUENCE_TYPES) and outputs.dtype != int32_dtype
        results = wrap_array(outputs) if is_plain else wrap_output(outputs, 0, data, args, kwargs)
        if link_views is None or type(data) is not Tensor:
            return results
        if keywords:
            keywords.pop(data_parameter, None)
            keywords.pop("out_of_range", None)
        return link_views(data, results, ViewStep(function, arrays[1:], keywords, keeps_contiguous))

    return call


def define_operators() -> None:
    for name, spec in OPERATORS.items():
        if not name.startswith("sparse."):
            path = f"nn.functional.{name}" if name in FUNCTIONAL_OPERATORS else name
            define_function(path, make_operator_function(spec))
