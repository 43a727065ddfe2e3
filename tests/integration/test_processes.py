"""Two processes, connected by `jax.distributed` over loopback, with a table sharded between them."""

import socket

import pytest

from tests.support.subprocesses import read_output, start_python

SCRIPT = """
import sys
import jax, numpy as np
import paddle_ops_jax as pj

jax.distributed.initialize(sys.argv[1], 2, int(sys.argv[2]), initialization_timeout=60)
mesh = jax.make_mesh((2,), ("d",), (jax.sharding.AxisType.Auto,))
sharded, replicated = jax.NamedSharding(mesh, jax.P("d")), jax.NamedSharding(mesh, jax.P())


def make_global_array(values):
    array = np.array(values)
    return jax.make_array_from_callback(array.shape, sharded, array.__getitem__)


def gather_and_sum(x, index):
    return jax.lax.psum(pj.gather(x, index), "d")


table = make_global_array(np.arange(8.0))
gather = jax.jit(pj.gather, out_shardings=replicated)
gather_per_shard = jax.jit(jax.shard_map(gather_and_sum, mesh=mesh, in_specs=jax.P("d"), out_specs=jax.P()))
print("gather", gather(table, make_global_array([7, 0])).tolist())
table = jax.jit(pj.scatter)(table, make_global_array([6, 1, 6, 1]), make_global_array([10.0, 20, 30, 40]))
print("scatter", gather(table, make_global_array([1, 6])).tolist())
for mode, function in (("jit", gather), ("eager", pj.gather), ("shard_map", gather_per_shard)):
    try:
        function(table, make_global_array([0, 99])).block_until_ready()  # Only process 1 holds the invalid index.
    except Exception as error:
        print(mode, "raised", "gather: index 99 is out of range" in str(error))
print("after the errors", gather(table, make_global_array([2, 5])).tolist())
"""
EXPECTED_LINES = [
    "gather [7.0, 0.0]",
    "scatter [40.0, 30.0]",
    "jit raised True",
    "eager raised True",
    "shard_map raised True",
    "after the errors [2.0, 5.0]",
]


@pytest.mark.exhaustive
def test_every_process_gets_the_results_and_the_errors():
    with socket.create_server(("127.0.0.1", 0)) as server:
        coordinator_address = f"127.0.0.1:{server.getsockname()[1]}"
    processes = [start_python("-c", SCRIPT, coordinator_address, str(process_id)) for process_id in range(2)]
    try:
        outputs = [read_output(process, timeout=120) for process in processes]
    finally:
        for process in processes:
            process.kill()
    for output in outputs:
        assert [line for line in output.splitlines() if line and "Gloo" not in line] == EXPECTED_LINES
