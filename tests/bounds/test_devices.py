"""Checks on several devices. A hang cannot be interrupted, so the programs run in a subprocess with a timeout."""

import json

import jax
import numpy as np
import pytest
from jax import lax

import paddle_ops_jax as pj
from tests.support.parameters import requires_four_devices
from tests.support.subprocesses import read_output, start_python

SCRIPT = """
import json
import jax, jax.numpy as jnp, numpy as np
from jax import P, lax
from jax.sharding import AxisType
import paddle_ops_jax as pj

jax.config.update("jax_num_cpu_devices", 4)
x = np.array([1.0, 2, 3], np.float32)


def make_mesh(*axis_types):
    return jax.make_mesh((4,) if len(axis_types) == 1 else (2, 2), ("d", "e")[: len(axis_types)], axis_types)


def map_shards(function, mesh=make_mesh(AxisType.Auto), **options):
    return jax.shard_map(function, mesh=mesh, in_specs=P("d"), out_specs=P("d"), **options)


def loop(n):
    return lax.fori_loop(0, n[0], lambda k, total: total + pj.gather(x, k), n * 0.0)


def branch(n):
    return lax.cond(n[0] > 0, lambda: pj.gather(x, n), lambda: n * 0.0)


def reduce_across_shards(n):
    return lax.psum(pj.gather(x, n), "d") + n * 0.0


def scan_with_collective(n):
    return lax.scan(lambda total, _: (total + jax.jit(reduce_across_shards)(n), None), n * 0.0, length=2)[0]


def call_in_both_contexts(n):
    lookup = jax.jit(lambda n: pj.gather(x, n))
    return lookup(n) + lax.cond(n[0] > 0, lambda: lookup(n), lambda: n * 0.0)


two_axis_mesh = make_mesh(AxisType.Auto, AxisType.Auto)


def shard(function, axis_type):
    sharding = jax.NamedSharding(make_mesh(axis_type), P("d"))
    return lambda n: jax.jit(function)(jax.device_put(n, sharding))


programs = {
    "divergent_loop": jax.jit(map_shards(loop)),
    "divergent_loop-untyped": jax.jit(map_shards(loop, check_vma=False)),
    "divergent_cond": jax.jit(map_shards(branch)),
    "uniform_and_divergent": jax.jit(map_shards(call_in_both_contexts)),
    "psum": jax.jit(map_shards(reduce_across_shards)),
    "psum-untyped": jax.jit(map_shards(reduce_across_shards, check_vma=False)),
    "psum-eager": map_shards(reduce_across_shards),
    "psum_in_scan": jax.jit(map_shards(scan_with_collective)),
    "partly_manual": jax.jit(map_shards(lambda n: pj.gather(x, n), two_axis_mesh, axis_names={"d"})),
    "auto": shard(lambda n: pj.gather(x, n).sum(keepdims=True), AxisType.Auto),
    "explicit": shard(lambda n: pj.gather(x, n).sum(keepdims=True), AxisType.Explicit),
}
outcomes = {}
for name, program in programs.items():
    try:
        message = program(jnp.array([0, 1, 9, 0])).tolist()
    except Exception as error:
        message = str(error)
    outcomes[name] = [program(jnp.array([0, 1, 2, 0])).tolist(), message]
print(json.dumps(outcomes))
"""
EXPECTED_VALUES = {
    "divergent_loop": [0, 1, 3, 0],
    "divergent_loop-untyped": [0, 1, 3, 0],
    "divergent_cond": [0, 2, 3, 0],
    "uniform_and_divergent": [1, 4, 6, 1],
    "psum": [7] * 4,
    "psum-untyped": [7] * 4,
    "psum-eager": [7] * 4,
    "psum_in_scan": [14] * 4,
    "partly_manual": [1, 2, 3, 1],
    "auto": [7],
    "explicit": [7],
}


def test_valid_programs_finish_and_invalid_ones_raise():
    outcomes = json.loads(read_output(start_python("-c", SCRIPT), timeout=100))
    assert {name: values for name, (values, _) in outcomes.items()} == EXPECTED_VALUES
    for name, (_, message) in outcomes.items():
        assert f"gather: index {3 if 'loop' in name else 9} is out of range" in message, name


@pytest.mark.exhaustive
def test_divergent_failure_before_a_collective_ends_the_process_with_the_message():
    """The other devices wait for the one that failed, until XLA's timeout for collectives aborts the process."""
    script = f"""
import logging, os, sys
os.environ["XLA_FLAGS"] = "--xla_cpu_collective_call_warn_stuck_timeout_seconds=1"
os.environ["XLA_FLAGS"] += " --xla_cpu_collective_call_terminate_timeout_seconds=2"
logging.basicConfig(stream=sys.stdout)
{SCRIPT.partition("programs = ")[0]}
jax.jit(map_shards(lambda n: lax.psum(loop(n), "d") + n))(jnp.array([0, 1, 9, 0])).block_until_ready()
"""
    with start_python("-c", script) as process:
        try:
            output, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode != 0
    assert "gather: index 3 is out of range" in output


@requires_four_devices
@pytest.mark.parametrize("is_divergent", [False, True], ids=["replicated_index", "divergent_loop"])
def test_check_adds_no_collective(is_divergent):
    def read_shard(x, index, count):
        return lax.fori_loop(0, count[0] if is_divergent else 2, lambda k, total: total + pj.gather(x, index), x * 0)

    mesh = jax.make_mesh((4,), ("d",), (jax.sharding.AxisType.Auto,))
    specs = jax.P("d"), jax.P("d") if is_divergent else jax.P(), jax.P("d")
    function = jax.jit(jax.shard_map(read_shard, mesh=mesh, in_specs=specs, out_specs=jax.P("d")))
    text = function.lower(np.ones(16), np.zeros(4, int), np.ones(4, int)).as_text()
    assert "custom_call" in text
    assert "all_reduce" not in text
    assert "all_gather" not in text
