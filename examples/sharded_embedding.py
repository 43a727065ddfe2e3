"""Train an embedding table that is sharded by rows over CPU devices, and print the memory per device."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AxisType, NamedSharding

import paddle_ops_jax as pj

WIDTH, BATCH_SIZE = 64, 256


@functools.partial(jax.jit, donate_argnums=0)
def run_training_step(table, ids, targets):
    """Differentiate with respect to the gathered rows only, so that no other array has the size of `table`."""
    loss, gradient = jax.value_and_grad(lambda rows: ((rows - targets) ** 2).sum() / len(ids))(pj.gather(table, ids))
    return pj.index_add(table, ids, 0, gradient, alpha=-32.0), loss


def make_row_sharding(device_count):
    mesh = jax.make_mesh((device_count,), ("rows",), (AxisType.Explicit,), devices=jax.devices()[:device_count])
    return NamedSharding(mesh, jax.P("rows"))


def compute_bytes_per_device(row_count, device_count):
    """Compile the training step without allocating the table, and return its memory use."""
    table = jax.ShapeDtypeStruct((row_count, WIDTH), jnp.float32, sharding=make_row_sharding(device_count))
    batch = jax.ShapeDtypeStruct((BATCH_SIZE,), jnp.int32), jax.ShapeDtypeStruct((BATCH_SIZE, WIDTH), jnp.float32)
    memory = run_training_step.lower(table, *batch).compile().memory_analysis()
    output_bytes = memory.output_size_in_bytes - memory.alias_size_in_bytes
    return memory.argument_size_in_bytes + memory.temp_size_in_bytes + output_bytes


def main():
    jax.config.update("jax_num_cpu_devices", 16)
    rng = np.random.default_rng(0)
    target_table = rng.normal(size=(1024, WIDTH)).astype(np.float32)
    table = jax.device_put(np.zeros_like(target_table), make_row_sharding(4))
    for step in range(61):
        ids = rng.integers(0, len(target_table), BATCH_SIZE)
        table, loss = run_training_step(table, ids, target_table[ids])
        loss.block_until_ready()
        if step % 20 == 0:
            print(f"step {step}: loss {loss:.3f}")
    for row_count, device_count in ((2**20, 1), (2**20, 4), (2**20, 16), (2**30, 16)):
        table_mib = row_count * WIDTH * 4 / 2**20
        device_mib = compute_bytes_per_device(row_count, device_count) / 2**20
        print(f"a table of {table_mib:.0f} MiB on {device_count} devices: {device_mib:.1f} MiB each")


if __name__ == "__main__":
    main()
