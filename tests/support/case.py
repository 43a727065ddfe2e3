"""`OperatorCase`, one call of an operator, and the specifications of its array arguments."""

import functools
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

import paddle_ops_jax as pj

from . import reference

B = "b"
"""A batch axis, along which the operator does not index. Tests shard it and make it symbolic."""
N = "n"
"""An axis along which the operator indexes. Tests also shard it and make it symbolic."""

CAPACITY_KEYWORDS = {"size", "num_segments", "output_size"}
DTYPES = [jnp.dtype(name) for name in ("bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16")]
DTYPES += [jnp.dtype(name) for name in ("float32", "float64", "complex64", "complex128")]


@dataclass(frozen=True)
class ArraySpec:
    """The description of an array argument. `data`, `index`, `sorted_ids`, `mask` and `constant` create one."""

    kind: str
    shape: tuple
    values: object = None

    def make_array(self, rng, dtype, size):
        """Return a random array in which the symbolic axes have length `size`. Only "data" takes `dtype`."""
        shape = tuple(size if isinstance(dim, str) else dim for dim in self.shape)
        match self.kind:
            case "mask":
                return np.asarray(rng.random(shape) < 0.5)
            case "index":
                return np.asarray(rng.choice(self.values, shape), np.int32)
            case "sorted_ids":
                return np.sort(rng.choice(self.values, shape)).astype(np.int32)
            case "constant":
                values = np.array(self.values)
                return values if values.dtype == bool else values.astype(np.int32)
        match np.dtype(dtype).kind:
            case "b":
                values = rng.integers(0, 2, shape)
            case "u":
                values = rng.integers(0, 5, shape)
            case "i":
                values = rng.integers(-4, 5, shape)
            case "c":
                values = rng.normal(size=shape) + 1j * rng.normal(size=shape)
            case _:
                values = rng.normal(size=shape)
        return np.asarray(values).astype(dtype)


def data(*shape):
    """An array of the dtype under test. Gradients are taken with respect to these."""
    return ArraySpec("data", shape)


def index(*shape, choices=range(4)):
    """An int32 array with elements drawn from `choices`."""
    return ArraySpec("index", shape, choices)


def sorted_ids(*shape):
    """Ascending segment IDs that leave segment 2 empty."""
    return ArraySpec("sorted_ids", shape, (0, 1, 3))


def mask(*shape):
    return ArraySpec("mask", shape)


def constant(values):
    """An int32 or bool array with the given values. Like every array argument, it is traced under `jit`."""
    return ArraySpec("constant", np.shape(values), values)


def _map_specs(node, function):
    match node:
        case ArraySpec():
            return function(node)
        case dict():
            return {key: _map_specs(value, function) for key, value in node.items()}
        case slice():
            return slice(*_map_specs([node.start, node.stop, node.step], function))
        case list() | tuple():
            return type(node)(_map_specs(item, function) for item in node)
    return node


def get_attribute(module, dotted_name):
    return functools.reduce(getattr, dotted_name.split("."), module)


class OperatorCase:
    """One call of an operator, in which each `ArraySpec` stands for an array.

    Args:
        operator: Dotted name under `paddle_ops_jax` and under `reference`.
        label: What distinguishes this call. The test ID is `"<operator>-<label>"`.
        matches_paddle: False for valid input that Paddle rejects or computes incorrectly.
        traceable: False if the result's shape depends on data.
        differentiable: False if no result depends differentiably on the data arguments.
        excluded_dtype_kinds: NumPy kind codes of the dtypes for which the call is undefined, such as `"bc"`.
    """

    def __init__(
        self,
        operator,
        label,
        /,
        *args,
        matches_paddle=True,
        traceable=True,
        differentiable=True,
        excluded_dtype_kinds="",
        **kwargs,
    ):
        self.operator, self.id = operator, f"{operator}-{label}"
        self.args, self.kwargs = args, kwargs
        self.specs = []
        _map_specs([args, kwargs], self.specs.append)
        self.data_argnums = [argnum for argnum, spec in enumerate(self.specs) if spec.kind == "data"]
        self.matches_paddle = matches_paddle and not CAPACITY_KEYWORDS & kwargs.keys()
        self.traceable = traceable
        self.differentiable = differentiable and bool(self.data_argnums)
        self.excluded_dtype_kinds = excluded_dtype_kinds
        self.run_with_gradients = jax.jit(self.add_gradients(self.run))

    def __repr__(self):
        return f"<OperatorCase {self.id}>"

    def make_arrays(self, seed=0, dtype=np.float32, size=4):
        """Return one NumPy array for each of `specs`."""
        rng = np.random.default_rng(seed)
        return [spec.make_array(rng, dtype, size) for spec in self.specs]

    def call(self, function, arrays, omitted_keywords=()):
        """Call `function` with `arrays` substituted for the specs, and return its results as a list."""
        remaining_arrays = iter(arrays)
        args, kwargs = _map_specs([self.args, self.kwargs], lambda spec: next(remaining_arrays))
        result = function(*args, **{key: value for key, value in kwargs.items() if key not in omitted_keywords})
        return list(result) if isinstance(result, list | tuple) else [result]

    def run(self, *arrays):
        """Return the library's results."""
        return self.call(get_attribute(pj, self.operator), arrays)

    def run_reference(self, *arrays):
        """Return the NumPy reference's results."""
        return [np.asarray(result) for result in self.call(get_attribute(reference, self.operator), arrays)]

    def has_axis(self, symbol):
        """Return whether an argument has the symbolic axis `B` or `N`."""
        return any(symbol in spec.shape for spec in self.specs)

    def has_option(self, *options):
        """Return whether a string argument or the operator's suffix (`segment_max`) is one of `options`."""
        strings = [value for value in (*self.args, *self.kwargs.values()) if isinstance(value, str)]
        return not {self.operator.rpartition("_")[2], *strings}.isdisjoint(options)

    def supports_dtype(self, dtype):
        kind = np.dtype(dtype).kind
        if kind == "b" and self.has_option("mean"):
            return False
        if kind == "c" and self.has_option("amax", "amin", "max", "min"):
            return False
        return kind not in self.excluded_dtype_kinds

    def bind_non_data_arrays(self, function, arrays):
        """Return `function` as a function of the data arrays alone, and those arrays."""

        def call_with_data(*data_arrays):
            replacements = dict(zip(self.data_argnums, data_arrays))
            return function(*(replacements.get(argnum, array) for argnum, array in enumerate(arrays)))

        return call_with_data, [arrays[argnum] for argnum in self.data_argnums]

    def add_gradients(self, function):
        """Return a function that gives `function`'s results, then its gradients for the cotangent `result + 1`."""

        def compute_results_and_gradients(*arrays):
            if not self.differentiable:
                return function(*arrays)
            data_function, data_arrays = self.bind_non_data_arrays(function, arrays)
            results, vjp_function = jax.vjp(data_function, *data_arrays)
            return [*results, *vjp_function([_make_cotangent(result) for result in results])]

        return compute_results_and_gradients


def _make_cotangent(result):
    if not jnp.issubdtype(result.dtype, jnp.inexact):
        return np.zeros(result.shape, jax.dtypes.float0)
    return _add_one(result)


_add_one = jax.jit(lambda array: array + 1, inline=True)  # Jitted, so that an eager call transfers no scalar.
