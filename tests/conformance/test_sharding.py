"""The cases on four devices: results equal those on one device, and collectives transfer only what is required."""

import math
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import P
from jax.sharding import AxisType, NamedSharding

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close, raises_at_run_time
from tests.support.case import B, N
from tests.support.cases import parametrize_cases
from tests.support.parameters import (
    mark_exhaustive,
    requires_four_devices,
)

pytestmark = requires_four_devices

COLLECTIVE = re.compile(r"= (.*?) (?:all-reduce|all-gather|all-to-all|collective-permute|reduce-scatter)(?:-start)?\(")
BATCH_SIZE = 64


def make_mesh(axis_type):
    return jax.make_mesh((4,), ("d",), (axis_type,))


@pytest.fixture(params=[AxisType.Auto, AxisType.Explicit], ids=["auto", "explicit"])
def mesh(request):
    return make_mesh(request.param)


def shard_array(mesh, array, *partitions):
    return jax.device_put(array, NamedSharding(mesh, P(*partitions)))


def shard_symbolic_axes(mesh, case, arrays):
    partitions = [["d" if dim in (B, N) else None for dim in spec.shape] for spec in case.specs]
    return [shard_array(mesh, array, *array_partitions) for array, array_partitions in zip(arrays, partitions)]


def find_largest_collective_size(compiled):
    """Return the element count of the largest array that any collective produces."""
    shapes = re.findall(r"\[([\d,]*)\]", " ".join(COLLECTIVE.findall(compiled.as_text())))
    return max((math.prod(map(int, filter(None, shape.split(",")))) for shape in shapes), default=0)


def assert_sharded_case_matches_one_device(case, mesh):
    arrays = case.make_arrays(size=BATCH_SIZE if case.has_axis(B) else 4)
    sharded_arrays = shard_symbolic_axes(mesh, case, arrays)
    compiled = case.run_with_gradients.lower(*sharded_arrays).compile()
    results = compiled(*sharded_arrays)
    assert_trees_close(results, case.run_with_gradients(*arrays))
    if case.has_axis(B):
        if jax.__version_info__ < (0, 12) and mesh.explicit_axes and case.has_option("recv"):
            pytest.xfail("with explicit sharding, JAX 0.11 gathers the node features on every device")
        # Only the bounds check, with one scalar per device, and the gradients of replicated inputs may communicate.
        replicated_sizes = [arrays[argnum].size for argnum in case.data_argnums if B not in case.specs[argnum].shape]
        assert find_largest_collective_size(compiled) <= max([mesh.size, *replicated_sizes])
        for result in results:
            if results[0].size and result.size:
                assert BATCH_SIZE not in result.sharding.shard_shape(result.shape)


@parametrize_cases(lambda case: case.traceable, sample_offset=0, operator_step=3)
def test_explicit_sharding_matches_one_device(case):
    assert_sharded_case_matches_one_device(case, make_mesh(AxisType.Explicit))


@parametrize_cases(lambda case: case.traceable, sample_offset=1, operator_step=10)
def test_auto_sharding_matches_one_device(case):
    assert_sharded_case_matches_one_device(case, make_mesh(AxisType.Auto))


OPERATORS_WITH_EAGER_PLANS = ("slice", "split", "roll", "scatter", "getitem", "setitem")


@parametrize_cases(lambda case: not case.traceable or case.operator in OPERATORS_WITH_EAGER_PLANS, sample_offset=0)
def test_eager_call_on_sharded_arrays_matches_numpy(case, mesh):
    arrays = case.make_arrays()
    with jax.set_mesh(mesh):
        assert_trees_close(case.run(*shard_symbolic_axes(mesh, case, arrays)), case.run_reference(*arrays))


def supports_shard_map(case):
    """JAX 0.11 crashes while compiling the gradient of an empty replicated input, with `jnp.concatenate` too."""
    has_empty_data = any(0 in case.specs[argnum].shape for argnum in case.data_argnums)
    return case.traceable and not (has_empty_data and jax.__version_info__ < (0, 12))


@parametrize_cases(supports_shard_map, sample_offset=2, operator_step=5)
def test_shard_map_matches_vmap(case):
    """The last argument differs between devices. The others are replicated, so their gradients are summed."""
    *replicated_arrays, _ = case.make_arrays()
    last_arrays = np.stack([case.make_arrays(seed)[-1] for seed in range(4)])
    run_in_shard_map = jax.shard_map(
        lambda *arrays: [result[None] for result in case.run(*arrays[:-1], arrays[-1][0])],
        mesh=make_mesh(AxisType.Auto),
        in_specs=(*[P()] * len(replicated_arrays), P("d")),
        out_specs=P("d"),
    )
    run_in_vmap = jax.vmap(case.run, in_axes=(*[None] * len(replicated_arrays), 0))
    actual, expected = (
        jax.jit(case.add_gradients(function))(*replicated_arrays, last_arrays)
        for function in (run_in_shard_map, run_in_vmap)
    )
    assert_trees_close(actual, expected)


ROW_COUNT, ROW_SIZE, INDEX_COUNT = 4096, 8, 16
# Each takes an operand whose rows are sharded, row indices `i`, and one row of updates `u` per index.
SHARDED_AXIS_CALLS = {
    "gather": lambda x, i, u: pj.gather(x, i),
    "gather_nd": lambda x, i, u: pj.gather_nd(x, jnp.stack([i, i % ROW_SIZE], 1)),
    "take": lambda x, i, u: pj.take(x, i * ROW_SIZE),
    "take_along_axis": lambda x, i, u: pj.take_along_axis(x, jnp.tile(i[:, None], ROW_SIZE), 0),
    "getitem": lambda x, i, u: pj.getitem(x, np.s_[i, 1:]),
    "narrow": lambda x, i, u: pj.narrow(x, 0, i.min(), INDEX_COUNT),
    "slice": lambda x, i, u: pj.slice(x, [0], [1020], [1030]),
    "scatter": lambda x, i, u: pj.scatter(x, i, u),
    "scatter-sum": lambda x, i, u: pj.scatter(x, i, u, overwrite=False),
    "index_add": lambda x, i, u: pj.index_add(x, i, 0, u),
    "index_fill": lambda x, i, u: pj.index_fill(x, i, 0, u.sum()),
    "index_put": lambda x, i, u: pj.index_put(x, (i, i % ROW_SIZE), u[:, 0]),
    "setitem": lambda x, i, u: pj.setitem(x, np.s_[i, 1:], u[:, 1:]),
    "slice_scatter-traced": lambda x, i, u: pj.slice_scatter(x, u, [0], [i.min()], [i.min() + INDEX_COUNT], [1]),
    "slice_scatter-static": lambda x, i, u: pj.slice_scatter(x, u, [0], [1020], [1020 + INDEX_COUNT], [1]),
    **{
        f"put_along_axis-{reduce}": lambda x, i, u, reduce=reduce: pj.put_along_axis(
            x, jnp.tile(i[:, None], ROW_SIZE), u, 0, reduce
        )
        for reduce in ("assign", "mul", "mean", "amax")
    },
}
SAMPLED_CALLS = {"gather", "narrow", "scatter", "index_add", "slice_scatter-traced", "put_along_axis-amax"}


@pytest.mark.parametrize(
    ("axis_type", "index_partition"),
    [
        pytest.param(AxisType.Auto, "d", id="auto-sharded_index"),
        mark_exhaustive(AxisType.Auto, None, id="auto-replicated_index"),
        mark_exhaustive(AxisType.Explicit, "d", id="explicit-sharded_index"),
        mark_exhaustive(AxisType.Explicit, None, id="explicit-replicated_index"),
    ],
)
@pytest.mark.parametrize(
    "function",
    [
        pytest.param(function, id=name) if name in SAMPLED_CALLS else mark_exhaustive(function, id=name)
        for name, function in SHARDED_AXIS_CALLS.items()
    ],
)
def test_indexing_a_sharded_axis_does_not_transfer_the_operand(function, axis_type, index_partition):
    rng, mesh = np.random.default_rng(0), make_mesh(axis_type)
    x, updates = (rng.normal(size=(row_count, ROW_SIZE)).astype(np.float32) for row_count in (ROW_COUNT, INDEX_COUNT))
    index = rng.choice([1020, 3, 2047, 2048, 4000], INDEX_COUNT).astype(np.int32)

    @jax.jit
    def run_with_gradients(x, index, updates):
        result, vjp_function = jax.vjp(lambda x, updates: function(x, index, updates), x, updates)
        return result, vjp_function(result)

    sharded_arrays = [
        shard_array(mesh, x, "d"),
        *(shard_array(mesh, array, index_partition) for array in (index, updates)),
    ]
    compiled = run_with_gradients.lower(*sharded_arrays).compile()
    assert_trees_close(compiled(*sharded_arrays), run_with_gradients(x, index, updates))
    assert find_largest_collective_size(compiled) <= 4 * INDEX_COUNT * ROW_SIZE


def test_out_sharding_sets_the_result_sharding():
    mesh = make_mesh(AxisType.Explicit)
    with jax.set_mesh(mesh):
        table = shard_array(mesh, np.ones((8, 4)), "d")
        assert pj.gather(table, [1, 2], out_sharding=P(None, "d")).sharding.spec == P(None, "d")
        assert pj.scatter_nd([[1]], [2.0], [8], out_sharding=P("d")).sharding.spec == P("d")


@pytest.mark.parametrize("method", ["arguments", "in_shardings", "shard_map"])
def test_invalid_index_on_one_shard_raises_and_the_last_duplicate_is_applied(method):
    mesh = make_mesh(AxisType.Auto)
    x, updates, sharding = np.zeros(64, np.float32), np.arange(8.0, dtype=np.float32), NamedSharding(mesh, P("d"))
    scatter = {
        "arguments": lambda *arrays: jax.jit(pj.scatter)(*jax.device_put(arrays, sharding)),
        "in_shardings": jax.jit(pj.scatter, in_shardings=sharding),
        "shard_map": jax.jit(jax.shard_map(pj.scatter, mesh=mesh, in_specs=P("d"), out_specs=P("d"))),
    }[method]
    with raises_at_run_time("scatter: index 99"):
        scatter(x, np.array([0] * 7 + [99]), updates).block_until_ready()
    assert scatter(x, np.full(8, -1), updates)[-1] == 7
