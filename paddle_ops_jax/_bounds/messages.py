"""The text of bounds errors."""

import inspect
import os
from pathlib import Path

import jax

from .._base.call import current_call

BATCHING_HINT = (
    ". Under vmap, untaken cond branches and finished loop iterations run too; "
    "jax.vmap(pj.checkify(function)) reports only what each sample executes"
)

_PACKAGE_DIRECTORY = f"{Path(__file__).parents[1]}{os.sep}"
_JAX_DIRECTORY = f"{Path(jax.__file__).parent}{os.sep}"


def format_range_error(subject: str, target: str, low: object, high: object) -> str:
    """Return a template for "`subject` is out of range for `target`". `subject` holds the replacement fields."""
    is_empty = type(low) is int and type(high) is int and high < low
    valid_range = "no index is valid" if is_empty else f"the valid range is {low} to {high}"
    return f"{subject} is out of range for {target}; {valid_range}"


def is_library_file(path: str) -> bool:
    """Return whether `path` belongs to this package or to JAX, and so is not a call site to report."""
    return path.startswith((_PACKAGE_DIRECTORY, _JAX_DIRECTORY))


def _find_call_site() -> str:
    """Return the file and line of the user's call. The base name keeps the directory out of the compilation cache."""
    frame, verb = inspect.currentframe(), "called"
    while frame is not None:
        path = frame.f_code.co_filename
        if path.startswith(_JAX_DIRECTORY):
            verb = "traced"  # As in `jax.jit(pj.gather)`, whose later calls reuse this trace.
        elif not path.startswith(_PACKAGE_DIRECTORY):
            return f"{verb} at {os.path.basename(path)}:{frame.f_lineno}"
        frame = frame.f_back
    return "no Python caller"


def add_call_context(template: str) -> str:
    """Add the operator, its `name=` and the call site to a message template."""
    call = current_call.get()
    context = _find_call_site() if call.label is None else f"name={call.label!r}, {_find_call_site()}"
    return f"{call.operator}: {template} ({context.replace('{', '{{').replace('}', '}}')})"
