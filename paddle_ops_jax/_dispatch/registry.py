"""The registry of public operators."""

import dataclasses
import inspect
import types
from collections.abc import Callable, Mapping
from typing import Any, TypeAliasType, get_args

import jax
import numpy as np
from jax import Array

from .arguments import Int, Ints
from .arrays import CONVERTERS, Data

type Key = Any
"""What stands between brackets: integers, slices, None, Ellipsis, index arrays and masks, or a tuple of them."""
type DType = jax.typing.DTypeLike
type Shaped = Data
"""An array of which only the shape is used."""

_STATIC_ALIASES = (Int, Ints, Key, DType, Shaped)
"""These admit arrays, which the operator's body parses itself."""


@dataclasses.dataclass(frozen=True)
class OperatorSpec:
    name: str
    """The public path below `pj`, such as "gather" or "geometric.segment_sum"."""
    family: str
    """The name of the module in `_ops` that defines it, or of the public submodule."""
    function: Callable[..., object]
    signature: inspect.Signature
    array_parameters: Mapping[str, TypeAliasType]
    """The parameters that are converted to arrays, each with its alias from `_dispatch.arrays`."""


OPERATORS: dict[str, OperatorSpec] = {}
"""By public path. `pj.sparse` adds its entries when it is first imported."""


def _may_be_array(annotation: object) -> bool:
    if isinstance(annotation, TypeAliasType):
        return annotation not in _STATIC_ALIASES and _may_be_array(annotation.__value__)
    if annotation in (Any, Array, np.ndarray, inspect.Parameter.empty) or isinstance(annotation, str):
        return True
    is_literal = getattr(annotation, "__name__", None) == "Literal"
    return not is_literal and any(map(_may_be_array, get_args(annotation)))


def find_array_alias(annotation: object) -> TypeAliasType | None:
    """Return the alias from `_dispatch.arrays` that `annotation` is, with or without `| None`."""
    if get_args(annotation)[1:] == (types.NoneType,):
        annotation = get_args(annotation)[0]
    return annotation if isinstance(annotation, TypeAliasType) and annotation in CONVERTERS else None


def find_array_parameters(body: Callable[..., object]) -> dict[str, TypeAliasType]:
    """An array that was silently left unconverted would become a static argument, so unknown annotations raise."""
    array_parameters = {}
    for name, parameter in inspect.signature(body).parameters.items():
        annotation = parameter.annotation
        if alias := find_array_alias(annotation):
            array_parameters[name] = alias
        elif _may_be_array(annotation):
            aliases = ", ".join(map(str, CONVERTERS))
            raise TypeError(
                f"{body.__name__}: {name} is annotated {annotation!r}; an array parameter is one of {aliases}"
            )
    return array_parameters


def register_operator(function: Callable[..., object], array_parameters: Mapping[str, TypeAliasType]) -> None:
    """Register an operator of this package. One that is defined elsewhere works, but is not listed."""
    package, *modules = str(function.__module__).split(".")
    if package == __name__.partition(".")[0]:
        is_top_level = modules[0] == "_ops"
        name = function.__name__ if is_top_level else f"{modules[0]}.{function.__name__}"
        family = modules[1] if is_top_level else modules[0]
        OPERATORS[name] = OperatorSpec(name, family, function, inspect.signature(function), array_parameters)
