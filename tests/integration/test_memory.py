"""Memory use, as the compiler reports it."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.parameters import (
    parametrize_named,
)
from tests.support.programs import measure_temporary_bytes

SHAPE = (4096, 512)
OPERAND = jax.ShapeDtypeStruct(SHAPE, "float32")
ROW, START, INDEX = jnp.ones((1, 512)), jnp.int32(5), jnp.arange(8)

# Each takes the operand, a traced scalar `t` and a traced index array `i`.
UPDATE_CALLS = {
    "slice_scatter-traced": lambda x, t, i: pj.slice_scatter(x, ROW, [0], [t], [t + 1], [1]),
    "slice_scatter-static": lambda x, t, i: pj.slice_scatter(x, ROW, [0], [7], [8], [1]),
    "slice_scatter-strided_rows": lambda x, t, i: pj.slice_scatter(x, 1, [0], [0], [4096], [512]),
    "slice_scatter-strided_columns": lambda x, t, i: pj.slice_scatter(x, 1, [1], [0], [512], [2]),
    "select_scatter": lambda x, t, i: pj.select_scatter(x, 1, 1, t),
    "scatter": lambda x, t, i: pj.scatter(x, i, jnp.full((8, 512), t, x.dtype)),
    "scatter-sum": lambda x, t, i: pj.scatter(x, i, jnp.full((8, 512), t, x.dtype), overwrite=False),
    "index_put": lambda x, t, i: pj.index_put(x, (i, i), t, accumulate=True),
    "setitem": lambda x, t, i: pj.setitem(x, np.s_[i, 3:400], t),
    "put_along_axis": lambda x, t, i: pj.put_along_axis(x, i[:, None], t, 0, "amax"),
}


@pytest.mark.parametrize("dtype", ["float32", "int8", "bfloat16"])
@parametrize_named("function", UPDATE_CALLS)
def test_update_of_a_donated_operand_does_not_copy_it(function, dtype):
    x = jax.ShapeDtypeStruct(SHAPE, dtype)
    assert measure_temporary_bytes(function, x, START, INDEX, donate_argnums=0) < x.size * x.dtype.itemsize / 16


def test_split_fuses_into_elementwise_operations():
    def apply_gate(x):
        gate, value = pj.split(x, 2, axis=1)
        return jnp.tanh(gate) * value

    assert measure_temporary_bytes(apply_gate, OPERAND) == 0


LINEAR_CALLS = {
    "gather": lambda x: pj.gather(x, INDEX),
    "scatter": lambda x: pj.scatter(x, INDEX, x[:8]),
    "slice_scatter": lambda x: pj.slice_scatter(x, x[:2], [0], [START], [START + 2], [1]),
    "index_add": lambda x: pj.index_add(x, INDEX, 0, x[:8]),
    "roll": lambda x: pj.roll(x, 3, 1),
}


@parametrize_named("function", LINEAR_CALLS)
def test_vjp_of_a_linear_operator_saves_no_data(function):
    residuals = jax.eval_shape(lambda x: jax.vjp(function, x)[1], OPERAND)
    assert sum(leaf.size for leaf in jax.tree.leaves(residuals) if leaf.dtype.kind == "f") <= 2
