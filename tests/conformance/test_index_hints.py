"""Every promise that a gather or scatter makes to XLA is true. JAX documents a false one as undefined behavior."""

import jax
import numpy as np
import pytest
from jax import lax
from jax.extend.core import Literal

import paddle_ops_jax as pj
from tests.support.bounds_cases import INDEX_CASES, OPERAND, parametrize_bounds_cases
from tests.support.cases import parametrize_cases, parametrize_traceable_cases

CALL_PRIMITIVES = {"jit", "closed_call", "custom_jvp_call", "custom_vjp_call"}


def evaluate_jaxpr(closed_jaxpr, args, records):
    """Evaluate a jaxpr, and append each gather or scatter equation with its indices to `records`."""
    jaxpr = closed_jaxpr.jaxpr
    values = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*closed_jaxpr.consts, *args]))

    def read(variable):
        return variable.val if isinstance(variable, Literal) else values[variable]

    for equation in jaxpr.eqns:
        name, params, inputs = equation.primitive.name, equation.params, [read(v) for v in equation.invars]
        if name in CALL_PRIMITIVES:
            outputs = evaluate_jaxpr(params.get("jaxpr") or params["call_jaxpr"], inputs, records)
        elif name == "cond" and params.get("branches_platforms"):
            for branch in params["branches"]:  # The lowerings of all platforms, which give equal outputs.
                outputs = evaluate_jaxpr(branch, inputs[1:], records)
        else:
            if name == "gather" or name.startswith("scatter"):
                records.append((equation, inputs[1]))
            outputs = equation.primitive.bind(*inputs, **equation.primitive.get_bind_params(params))
            outputs = outputs if equation.primitive.multiple_results else [outputs]
        values.update(zip(equation.outvars, outputs))
    return [read(variable) for variable in jaxpr.outvars]


def get_index_geometry(equation):
    """Return the batching axes of the indices, and the size and slice size of each indexed operand axis."""
    operand_shape, numbers = equation.invars[0].aval.shape, equation.params["dimension_numbers"]
    if equation.primitive.name == "gather":
        batching_dims, indexed_dims = numbers.start_indices_batching_dims, numbers.start_index_map
        slice_sizes = dict(enumerate(equation.params["slice_sizes"]))
    else:
        batching_dims, indexed_dims = numbers.scatter_indices_batching_dims, numbers.scatter_dims_to_operand_dims
        unit_dims = {*numbers.inserted_window_dims, *numbers.operand_batching_dims}
        window_sizes = (equation.invars[2].aval.shape[dim] for dim in numbers.update_window_dims)
        slice_sizes = {dim: 1 if dim in unit_dims else next(window_sizes) for dim in range(len(operand_shape))}
    axis_sizes = np.array([operand_shape[dim] for dim in indexed_dims], int)
    return batching_dims, axis_sizes, np.array([slice_sizes[dim] for dim in indexed_dims], int)


def find_false_hints(equation, indices):
    batching_dims, axis_sizes, slice_sizes = get_index_geometry(equation)
    mode, max_starts, false_hints = equation.params["mode"], axis_sizes - slice_sizes, set()
    indices = np.moveaxis(np.asarray(indices), batching_dims, range(len(batching_dims)))
    for batch_index in np.ndindex(indices.shape[: len(batching_dims)]) if indices.size else ():
        starts = indices[batch_index].reshape(-1, len(axis_sizes))
        if equation.params["indices_are_sorted"] and starts.tolist() != sorted(starts.tolist()):
            false_hints.add("indices_are_sorted")
        in_bounds = ((starts >= 0) & (starts <= max_starts)).all(1)
        if mode == lax.GatherScatterMode.PROMISE_IN_BOUNDS and not in_bounds.all():
            false_hints.add("promise_in_bounds")
        starts = starts.clip(0, max_starts) if mode == lax.GatherScatterMode.CLIP else starts[in_bounds]
        overlaps = (abs(starts[:, None] - starts) < slice_sizes).all(2)
        if equation.params["unique_indices"] and overlaps.sum() > len(starts):
            false_hints.add("unique_indices")
    return false_hints


def collect_false_hints(function, inputs):
    """Return the false hints in the program of `function`, for each list of arrays in `inputs`."""
    jaxpr, equations = jax.make_jaxpr(function)(*inputs[0]), []

    @jax.jit
    def compute_indices(*arrays):
        records = []
        evaluate_jaxpr(jaxpr, arrays, records)
        equations[:] = [equation for equation, _ in records]
        return [indices for _, indices in records]

    results = [compute_indices(*arrays) for arrays in inputs]
    return {hint for result in results for record in zip(equations, result) for hint in find_false_hints(*record)}


def replace_indices(case, arrays, value):
    """Return `arrays` with `value` in every second element of each index array."""
    return [
        np.where(np.arange(array.size).reshape(array.shape) % 2, array, np.int32(value))
        if spec.kind in ("index", "sorted_ids")
        else array
        for spec, array in zip(case.specs, arrays)
    ]


def has_dynamic_indices(case):
    return case.traceable and any(spec.kind != "data" for spec in case.specs)


@parametrize_cases(has_dynamic_indices, sample_offset=0)
def test_hints_hold_for_padding_and_dropped_indices(case):
    arrays = case.make_arrays()
    inputs = [arrays, *(replace_indices(case, arrays, value) for value in (pj.PAD, 99, -99))]
    with pj.out_of_range("drop"):
        assert not collect_false_hints(case.add_gradients(case.run), inputs)


@pytest.mark.exhaustive
@parametrize_traceable_cases
def test_hints_hold_for_valid_indices(case):
    assert not collect_false_hints(case.add_gradients(case.run), [case.make_arrays(seed) for seed in range(3)])


@parametrize_bounds_cases(INDEX_CASES)
def test_hints_hold_for_padding_under_the_default_policy(case):
    def compute_gradient(x, index):
        return jax.grad(lambda x: case.function(x, index).sum())(x)

    padding = np.array([pj.PAD, pj.PAD])
    assert not collect_false_hints(compute_gradient, [[OPERAND, padding]])
    assert not collect_false_hints(lambda x: compute_gradient(x, padding), [[OPERAND]])


FALSE_HINT_CALLS = {
    "promise_in_bounds": lambda x, index: x.at[index].get(mode="promise_in_bounds"),
    "unique_indices": lambda x, index: x.at[index].set(0, unique_indices=True),
    "indices_are_sorted": lambda x, index: x.at[index].get(mode="clip", indices_are_sorted=True),
}


@pytest.mark.parametrize("hint", FALSE_HINT_CALLS)
def test_false_hint_in_plain_jax_is_detected(hint):
    function = jax.jit(
        lambda *args: lax.platform_dependent(*args, default=FALSE_HINT_CALLS[hint], cpu=FALSE_HINT_CALLS[hint])
    )
    assert collect_false_hints(function, [[OPERAND, np.array([9, 1, 1])]]) == {hint}
