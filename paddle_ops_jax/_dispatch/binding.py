"""Binding and converting an operator's arguments. This is the eager hot path, so it avoids `Signature.bind`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jax import Array
from jax.dtypes import canonicalize_dtype

from .arguments import is_sequence
from .arrays import CONVERTERS, Data, DataList, Index, IndexList, Value, find_narrowed_dtype
from .registry import find_array_parameters

type Values = list[Any]
"""One argument for each parameter, in the order of the signature."""

_PYTORCH_NAMES = {"dim": "axis", "dims": "axis", "axis": "dim", "input": "x", "tensors": "x", "other": "y"}
_TORCH_GATHER_HINT = "PyTorch's gather(x, dim, index) is take_along_axis(x, index, dim, broadcast=False)"
TORCH_SCATTER_HINT = "PyTorch's scatter(x, dim, index, src) is put_along_axis(x, index, src, dim, broadcast=False)"
_DIM_FIRST_HINTS = {"gather": _TORCH_GATHER_HINT, "scatter": TORCH_SCATTER_HINT}
"""With `dim=`, Paddle gives these operators PyTorch's meaning, so renaming the keyword would change the values."""


class ConvertedArrays(NamedTuple):
    arrays: list[object]
    """One for each array parameter, or None where it has its default."""
    narrowed_dtype: np.dtype | None


class ArgumentBinder:
    def __init__(self, body: Callable[..., object]) -> None:
        self.operator = body.__name__
        self.signature = inspect.signature(body)
        self.array_parameters = find_array_parameters(body)
        parameters = self.signature.parameters.values()
        self.names = list(self.signature.parameters)
        self.positions = {name: position for position, name in enumerate(self.names)}
        self.defaults = [parameter.default for parameter in parameters]
        self.positional_count = sum(parameter.kind is not parameter.KEYWORD_ONLY for parameter in parameters)
        self.is_variadic = any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters)
        """Whether the only positional parameter is `*args`. It takes several arrays, or one list of them."""
        self.required_count = sum(default is inspect.Parameter.empty for default in self.defaults)
        self.array_positions = [self.positions[name] for name in self.array_parameters]
        self.static_positions = [k for k in range(len(self.names)) if k not in self.array_positions]
        self._conversions = [
            (self.positions[name], alias, CONVERTERS[alias], alias in (DataList, IndexList))
            for name, alias in self.array_parameters.items()
        ]

    def bind(self, args: Sequence[object], kwargs: Mapping[str, object]) -> Values:
        if self.is_variadic and not (len(args) == 1 and isinstance(args[0], list | tuple)):
            args = [args]
        arg_count = len(args)
        values = [*args, *self.defaults[arg_count:]]
        missing_count = self.required_count - arg_count
        for keyword, value in kwargs.items():
            position = self.positions.get(keyword, -1)
            if position < arg_count:
                raise self._make_call_error(args, kwargs)
            values[position] = value
            missing_count -= position < self.required_count
        if missing_count > 0 or arg_count > self.positional_count:
            raise self._make_call_error(args, kwargs)
        return values

    def convert_arrays(self, values: Values) -> ConvertedArrays:
        """Convert the array arguments in `values`, in place."""
        arrays: list[object] = []
        operand, narrowed_dtype = None, None
        for position, alias, convert, is_list in self._conversions:
            value = values[position]
            if value is self.defaults[position]:
                arrays.append(None)  # A default is a constant of the program, which XLA can simplify.
                continue
            if is_list or not isinstance(value, Array):
                if alias is Index and type(value) is int:
                    self._reject_dim_first(values, position)
                dtype = self._find_peer_dtype(values, value) if operand is None else operand.dtype
                values[position] = convert(value, self.names[position], dtype)
                if alias is Data and operand is None:
                    narrowed_dtype = find_narrowed_dtype(value, values[position])
            if alias is Data and operand is None:
                operand = values[position]
            arrays.append(values[position])
        return ConvertedArrays(arrays, narrowed_dtype)

    def restore_values(self, static_values: Sequence[object], arrays: Sequence[object]) -> Values:
        given = dict(zip(self.static_positions, static_values))
        given |= {position: array for position, array in zip(self.array_positions, arrays) if array is not None}
        return [given.get(position, default) for position, default in enumerate(self.defaults)]

    def _find_peer_dtype(self, values: Values, value: object) -> np.dtype | None:
        """Without a `Data` operand, as in `where`, a Python integer takes the dtype of the other `Value`."""
        if type(value) is not int:
            return None
        peers = (values[position] for position, alias, _, _ in self._conversions if alias is Value)
        return next((canonicalize_dtype(peer.dtype) for peer in peers if isinstance(peer, Array | np.ndarray)), None)

    def _reject_dim_first(self, values: Values, position: int) -> None:
        """PyTorch's `(x, dim, index)` with one index would otherwise be accepted as `(x, index, axis)`."""
        if self.names[position + 1 : position + 2] == ["axis"] and is_sequence(values[position + 1]):
            hint = _DIM_FIRST_HINTS.get(self.operator, "PyTorch's (input, dim, index) is not accepted")
            raise TypeError(f"the order is (x, index, axis); {hint}")

    def _suggest_keyword(self, keyword: str) -> str:
        if keyword == "dim" and self.operator in _DIM_FIRST_HINTS:
            return _DIM_FIRST_HINTS[self.operator]
        if _PYTORCH_NAMES.get(keyword) in self.positions:
            return f"write {_PYTORCH_NAMES[keyword]}="
        if keyword == "out":
            return "arrays are immutable, so assign the result"
        return f"the parameters are {', '.join(self.names)}"

    def _make_call_error(self, args: Sequence[object], kwargs: Mapping[str, object]) -> TypeError:
        if self.operator in _DIM_FIRST_HINTS and len(args) > 1 and type(args[1]) is int and "index" in kwargs:
            return TypeError(f"the second parameter is index; {_DIM_FIRST_HINTS[self.operator]}")
        if unknown := [keyword for keyword in kwargs if keyword not in self.positions]:
            keyword = "dim" if "dim" in unknown else unknown[0]
            return TypeError(f"there is no parameter {keyword}=; {self._suggest_keyword(keyword)}")
        try:
            self.signature.bind(*args, **kwargs)
        except TypeError as error:
            return TypeError(f"{error}; the parameters are {', '.join(self.names)}")
        return TypeError(f"the parameters are {', '.join(self.names)}")
