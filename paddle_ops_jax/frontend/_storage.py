"""Memory that tensors share in Paddle, emulated with immutable arrays.

A view holds a `Storage` and a path, the operator calls that derive its array from the storage's. After a write,
other views recompute their arrays on their next read. A write through a view is merged into the storage only if
another view is read, so `x = x.reshape(...)` followed by `x[0] = 1` costs no more than the update itself.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array

import paddle_ops_jax as pj

from ._traces import get_trace_id, replace_primal, stop_gradient


@dataclasses.dataclass(slots=True, eq=False)
class ViewStep:
    """The call `function(array, *args, **kwargs)`, and which of its results is the view."""

    function: Callable[..., Any]
    args: Sequence[object] = ()
    kwargs: Mapping[str, object] = dataclasses.field(default_factory=dict)
    keeps_contiguous: bool = True
    output_index: int | None = None


type ViewPath = tuple[ViewStep, ...]

# Two distinct steps: `stop_gradient = False` undoes only the second.
DETACH_STEP = ViewStep(stop_gradient)
STOP_GRADIENT_STEP = ViewStep(stop_gradient)

MAX_PATH_LENGTH = 32
"""A longer chain of views starts a new storage, so that `x = x[1:]` in a loop takes linear time."""


def apply_path(array: Array, path: ViewPath) -> Array:
    with pj.out_of_range("drop"):  # The indices were checked when the view was created.
        for step in path:
            result = step.function(array, *step.args, **step.kwargs)
            array = result if step.output_index is None else result[step.output_index]
    return array


def merge_view(base: Array, path: ViewPath, view: Array) -> Array:
    """Return `base` with the elements that `path` selects replaced by those of `view`."""
    # Numbered from 1, because an out-of-range read gives 0.
    element_numbers = apply_path(jnp.arange(1, base.size + 1).reshape(base.shape), path).ravel()
    indices = jnp.where(element_numbers > 0, element_numbers - 1, base.size)
    merged = pj.scatter(base.ravel(), indices, view.ravel(), out_of_range="drop").reshape(base.shape)
    is_recorded = all(step.function is not stop_gradient for step in path)
    return merged if is_recorded else replace_primal(base, merged)


class AliasGroup:
    """The write counter of all storages that Paddle may or may not keep in one buffer."""

    version = 0


class Storage:
    """The array that a set of views share."""

    __slots__ = ("array", "group", "has_shared_shape", "pending_write", "trace_id", "version")

    def __init__(self, array: Array, group: AliasGroup, trace_id: int) -> None:
        self.array = array
        self.group = group
        self.version = group.version
        self.trace_id = trace_id
        self.has_shared_shape = False  # In Paddle, `x[:]` and `x.detach()` also share the shape of `x`.
        self.pending_write: tuple[ViewPath, Array] | None = None

    def read(self, path: ViewPath) -> Array:
        """Return the current array of the view at `path`."""
        if self.version != self.group.version:
            raise ValueError(
                "this Tensor may share memory with one that was updated in place, and Paddle's result would depend "
                "on their strides; call .clone() on the result of reshape, flatten, view, contiguous, unfold or "
                "as_strided before the update, or update the base Tensor with x[key] = value"
            )
        array = self.array
        if self.pending_write is not None:
            array = merge_view(array, *self.pending_write)
            if get_trace_id() == self.trace_id:  # Otherwise `array` may be a tracer of an inner transformation.
                self.array, self.pending_write = array, None
        return apply_path(array, path)

    def write(self, path: ViewPath, array: Array) -> None:
        """Replace the elements of the view at `path`."""
        if not path:
            self.array, self.pending_write = array, None
        else:
            if self.pending_write is not None and self.pending_write[0] is not path:
                self.array = merge_view(self.array, *self.pending_write)
            self.pending_write = path, array
        self.version = self.group.version = self.group.version + 1
