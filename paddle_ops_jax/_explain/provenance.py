"""The sources of each result element, found from the Jacobian of the call."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from .._base.types import AnyArray
from .._dispatch.arrays import Data, DataList, IndexList, Value, convert_data
from .._dispatch.registry import find_array_alias

MAX_COLUMNS, MAX_ROWS = 40, 16


class Panel(NamedTuple):
    title: str
    values: AnyArray
    is_data: bool = True
    """Whether its elements can reach the result, unlike those of an index or a mask."""

    @property
    def grid_shape(self) -> tuple[int, ...]:
        """The numbers of matrices, rows and columns."""
        return (1, 1, 1, *self.values.shape)[-3:]


class Provenance(NamedTuple):
    call_text: str
    inputs: list[Panel]
    results: list[Panel]
    jacobian: np.ndarray
    """One row for each element of the results, and one column for each element of the data inputs."""


def _check_size(panels: Sequence[Panel]) -> None:
    column_count = 0
    for panel in panels:
        matrix_count, row_count, width = panel.grid_shape
        column_count += max(matrix_count * width, 1)
        if panel.values.ndim > 3 or row_count > MAX_ROWS or column_count > MAX_COLUMNS:
            raise ValueError(
                f"explain: {panel.title} of shape {panel.values.shape} is too large to draw. A picture holds 3 "
                f"dimensions, {MAX_ROWS} rows, and {MAX_COLUMNS} columns over all inputs or results"
            )


def _make_panels(parameter: inspect.Parameter, value: object) -> list[Panel]:
    """Return the arrays in an argument. An operator's annotations identify them."""
    name, alias = parameter.name, find_array_alias(parameter.annotation)
    if alias in (DataList, IndexList) and isinstance(value, list | tuple):
        return [Panel(f"{name}[{k}]", convert_data(item, name), alias is DataList) for k, item in enumerate(value)]
    if alias is not None and value is not None:
        return [Panel(name, convert_data(value, name), alias in (Data, Value))]
    if isinstance(value, np.ndarray | jax.Array):
        return [Panel(name, convert_data(value, name), jnp.issubdtype(value.dtype, jnp.inexact))]
    return []


def _format_argument(value: object) -> str:
    if isinstance(value, slice):
        bounds = ("" if bound is None else str(bound) for bound in (value.start, value.stop, value.step))
        return ":".join(bounds).removesuffix(":")
    if isinstance(value, tuple):
        return f"({', '.join(map(_format_argument, value))})"
    return "..." if value is Ellipsis else repr(value.tolist() if hasattr(value, "tolist") else value)


def _flatten_to_floats(arrays: Sequence[AnyArray]) -> jax.Array:
    return jnp.concatenate([jnp.zeros(0, np.float32), *(jnp.ravel(array).astype(np.float32) for array in arrays)])


def trace_provenance(op: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]) -> Provenance:
    if not callable(op):
        raise TypeError(
            f"explain: pass the operator and then its arguments, as in explain(pj.flip, x, 0); got {op!r:.40}"
        )
    outputs = jax.tree.leaves(op(*args, **kwargs))
    bound = inspect.signature(op).bind(*args, **kwargs)
    parameters = bound.signature.parameters
    for name, value in bound.arguments.items():  # `meshgrid([a, b])` is `meshgrid(a, b)`.
        if parameters[name].annotation is DataList and parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
            bound.arguments[name] = value[0] if len(value) == 1 and isinstance(value[0], list | tuple) else value
    panels_by_name = {name: _make_panels(parameters[name], value) for name, value in bound.arguments.items()}
    inputs = [panel for panels in panels_by_name.values() for panel in panels]
    results = [Panel("result" if len(outputs) == 1 else f"result[{k}]", output) for k, output in enumerate(outputs)]
    _check_size(inputs)
    _check_size(results)
    arguments = [
        name if panels_by_name[name] else f"{name}={_format_argument(v)}" for name, v in bound.arguments.items()
    ]
    data = [panel.values for panel in inputs if panel.is_data]
    if any(map(jnp.iscomplexobj, data)):
        raise TypeError("explain: complex numbers cannot be drawn; pass their real parts")

    def call_on_floats(flat: jax.Array) -> jax.Array:
        sections = iter(jnp.split(flat, np.cumsum([array.size for array in data])))
        for name, panels in panels_by_name.items():
            if panels and panels[0].is_data:
                arrays = [next(sections).reshape(panel.values.shape) for panel in panels]
                bound.arguments[name] = arrays if parameters[name].annotation is DataList else arrays[0]
        return _flatten_to_floats(jax.tree.leaves(op(*bound.args, **bound.kwargs)))

    float_result, pullback = jax.vjp(call_on_floats, _flatten_to_floats(data))
    expected = _flatten_to_floats(outputs)
    # Integers are differentiated as floats, so their results may differ by rounding, but by no more.
    if float_result.size != expected.size or not np.allclose(float_result, expected, 1e-2, 1, equal_nan=True):
        raise TypeError("explain: this call's result depends on the dtype; pass float32 arrays")
    jacobian = np.array([pullback(row)[0] for row in np.eye(expected.size, dtype=expected.dtype)])
    call_text = f"{getattr(op, '__name__', 'call')}({', '.join(arguments)})"
    return Provenance(call_text, inputs, results, jacobian.reshape(expected.size, sum(array.size for array in data)))
