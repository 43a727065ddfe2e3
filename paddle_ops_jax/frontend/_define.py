"""`define_function`, the one entry point of every frontend function, and the table of all of them."""

import functools
import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import jax
import numpy as np
from jax import Array
from jax.core import Tracer

from ._dtypes import FLOATING
from ._tensor import Tensor
from ._traces import EAGER_TRACE_ID, get_trace_id, gradients_disabled

type Function = Callable[..., Any]
type Arguments = tuple[Any, ...]
type Keywords = dict[str, Any]

ALIASES = {
    "input": ("x", "arr", "values"),
    "other": ("y",),
    "dim": ("axis",),
    "dims": ("repeat_times", "axis"),
    "dimension": ("axis",),
    "dim1": ("axis1",),
    "dim2": ("axis2",),
    "start_dim": ("start_axis",),
    "end_dim": ("stop_axis",),
    "tensors": ("x",),
    "size": ("shape",),
    "source": ("value",),
    "boundaries": ("sorted_sequence",),
    "indices": ("num_or_indices",),
    "sections": ("num_or_indices",),
    "indices_or_sections": ("num_or_indices",),
    "exponent": ("y",),
    "mat2": ("y",),
    "vec2": ("y",),
    "ord": ("p",),
    "eps": ("epsilon",),
    "lambd": ("threshold",),
    "end": ("stop",),
    "steps": ("num",),
    "n": ("num_rows",),
    "m": ("num_columns",),
}
"""PyTorch's keywords. Each stands for the first of its parameters that a function has."""

# With PyTorch's keywords these functions would mean something else, so Paddle rejects them or has a `CallForm`.
FUNCTIONS_WITHOUT_ALIASES = {"max", "min", "sort", "split", "gather", "scatter"}
# These do not affect a result. `out` is ignored only if it is None.
IGNORED_KEYWORDS = {"name", "place", "device", "pin_memory", "out"}

MISSING_FUNCTION_HINT = (
    "layers, optimisers, random numbers and autograd are not included. For other functions, call JAX on x.array and "
    "wrap the result with to_tensor; docs/porting.md lists what is included"
)

MAX_FOLDED_SIZE = 8
"""Constants of at most one axis and this many elements stay concrete under `jit`, so that they can be sizes."""


class CallForm(NamedTuple):
    """Another argument order of a function, such as `gather(x, dim, index)`."""

    matches: Callable[[Arguments, Keywords], bool]
    function: Function


class FunctionSpec(NamedTuple):
    function: Function
    signature: inspect.Signature
    aliases: dict[str, str]
    forms: list[CallForm]


FUNCTIONS: dict[str, FunctionSpec] = {}
"""Every frontend function, by its dotted path under `paddle`."""
CALL_FORMS: defaultdict[str, list[CallForm]] = defaultdict(list)


def make_entry_point(
    implementation: Function, aliases: Mapping[str, str | None] = {}, forms: Sequence[CallForm] = ()
) -> Function:
    """Extend `implementation` with call forms, `no_grad` and constant folding. An alias of None is ignored."""
    alias_names = frozenset(aliases)

    @functools.wraps(implementation)
    def call(*args: object, **kwargs: object) -> object:
        for form in forms:
            if form.matches(args, kwargs):
                return form.function(*args, **kwargs)
        if kwargs and not alias_names.isdisjoint(kwargs):
            kwargs = _resolve_aliases(call.__name__, kwargs, aliases)
        if get_trace_id() == EAGER_TRACE_ID:
            return implementation(*args, **kwargs)
        return _call_traced(implementation, args, kwargs)

    return call


def define_function(path: str, implementation: Function) -> Function:
    """Register `implementation` as `paddle.<path>`, and return its entry point."""
    name = path.rpartition(".")[2]
    signature = inspect.signature(implementation)
    parameters = signature.parameters.keys()
    aliases = {
        alias: next(target for target in targets if target in parameters)
        for alias, targets in ALIASES.items()
        if name not in FUNCTIONS_WITHOUT_ALIASES and alias not in parameters and parameters & set(targets)
    }
    forms = CALL_FORMS[path]
    function = make_entry_point(implementation, aliases | dict.fromkeys(IGNORED_KEYWORDS - parameters), forms)
    function.__name__ = function.__qualname__ = name
    FUNCTIONS[path] = FunctionSpec(function, signature, aliases, forms)
    return function


def define[F: Function](implementation: F) -> F:
    """Decorator: register a function of tensors as `paddle.<its name>`."""
    return define_function(implementation.__name__, implementation)  # type: ignore[return-value]


def get_function(path: str) -> Function:
    return FUNCTIONS[path].function


def get_namespace(prefix: str) -> dict[str, Function]:
    """Return the attributes of the module `paddle.<prefix>`: its functions, and a `__getattr__` with a hint."""

    def raise_missing_attribute(name: str) -> NoReturn:
        module = f"paddle_ops_jax.frontend.{prefix}".rstrip(".")
        raise AttributeError(f"module {module!r} has no attribute {name!r}; {MISSING_FUNCTION_HINT}")

    split_paths = {path: path.rpartition(".") for path in FUNCTIONS}
    functions = {name: get_function(path) for path, (parent, _, name) in split_paths.items() if parent == prefix}
    return functions | {"__getattr__": raise_missing_attribute}


def _resolve_aliases(name: str, kwargs: Keywords, aliases: Mapping[str, str | None]) -> Keywords:
    if kwargs.get("out") is not None:
        raise TypeError(f"{name}: out= is not supported; assign the result, or call paddle.assign(result, output)")
    resolved = {}
    for keyword, value in kwargs.items():
        target = aliases.get(keyword, keyword)
        if target in resolved:
            raise TypeError(f"{name}: got both {target}= and an alias of it")
        if target is not None:
            resolved[target] = value
    return resolved


def _list_leaves(value: object) -> list[Any]:
    """Return the items of nested containers. Unlike `jax.tree.leaves`, this reads no tensor and enters slices."""
    if isinstance(value, slice):
        value = [value.start, value.stop, value.step]
    return [leaf for item in value for leaf in _list_leaves(item)] if isinstance(value, list | tuple) else [value]


def _has_foldable_shape(array: Array | np.ndarray) -> bool:
    size = math.prod(array.shape)
    return array.ndim <= 1 and isinstance(size, int) and size <= MAX_FOLDED_SIZE


def _is_foldable_argument(value: object) -> bool:
    if isinstance(value, Tensor):
        value = value._array
    if isinstance(value, Array | np.ndarray):
        return not isinstance(value, Tracer) and _has_foldable_shape(value)
    return not jax.export.is_symbolic_dim(value)  # type: ignore[arg-type]


def _call_traced(implementation: Function, args: Arguments, kwargs: Keywords) -> object:
    result = implementation(*args, **kwargs)
    arguments = _list_leaves([args, list(kwargs.values())])
    traced = [leaf for leaf in _list_leaves(result) if isinstance(leaf, Tensor) and isinstance(leaf._array, Tracer)]
    if (
        traced
        and all(_has_foldable_shape(tensor._array) for tensor in traced)
        and all(map(_is_foldable_argument, arguments))
    ):
        with jax.ensure_compile_time_eval():  # The equations of the first call are dead code.
            return implementation(*args, **kwargs)
    if gradients_disabled.value:
        for tensor in traced:
            if tensor.dtype.category >= FLOATING and not any(tensor is argument for argument in arguments):
                tensor._detach()
    return result
