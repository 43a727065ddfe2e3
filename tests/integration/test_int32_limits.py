"""Shapes whose element count exceeds int32, with x64 off. These tests only trace, so they allocate nothing."""

import re

import jax
import jax.numpy as jnp
import numpy as np

import paddle_ops_jax as pj
from tests.support.parameters import (
    parametrize_named,
)

OPERAND = jax.ShapeDtypeStruct((65544, 32768), np.int8)

WEAKLY_TYPED_INDEX_CALLS = {
    "put_along_axis": (lambda x, i: pj.put_along_axis(x, i, 1, 0), OPERAND.shape),
    "scatter_add": (lambda x, i: pj.scatter_add(x, 0, i, 1), OPERAND.shape),
    "index_put": (lambda x, i: pj.index_put(x, (i, i), 1), OPERAND.shape),
    "index_fill": (lambda x, i: pj.index_fill(x, i, 0, 1), OPERAND.shape),
    "take_along_axis": (lambda x, i: pj.take_along_axis(x, i, 0), (1, 32768)),
    "gather": (lambda x, i: pj.gather(x, i), (1, 32768)),
    "gather_nd": (lambda x, i: pj.gather_nd(x, i), (1, 32768)),
    "take": (lambda x, i: pj.take(x, i), (1, 1)),
    "narrow": (lambda x, i: pj.narrow(x, 0, i, 1), (1, 32768)),
}


@parametrize_named("function, expected_shape", WEAKLY_TYPED_INDEX_CALLS)
def test_weakly_typed_index(function, expected_shape):
    index = jnp.full((1, 1), 5)
    assert index.weak_type
    assert jax.jit(function).lower(OPERAND, index).out_info.shape == expected_shape


LENGTH = 2**31 + 5
LONG_RESULT_CALLS = {
    "scatter_nd": lambda x, i: pj.scatter_nd(i[:, None], x, [LENGTH]),
    "segment_sum": lambda x, i: pj.geometric.segment_sum(x, i, num_segments=LENGTH),
    "send_u_recv": lambda x, i: pj.geometric.send_u_recv(x, i, i, out_size=LENGTH),
    "repeat_interleave-repeats": lambda x, i: pj.repeat_interleave(x, LENGTH),
    "repeat_interleave-output_size": lambda x, i: pj.repeat_interleave(x, i, output_size=LENGTH, fill_value=0),
    "masked_select": lambda x, i: pj.masked_select(x, i > 0, size=LENGTH, fill_value=0),
    "nonzero": lambda x, i: pj.nonzero(i, as_tuple=True, size=LENGTH)[0],
    "tile": lambda x, i: pj.tile(x, [LENGTH]),
    "pad-constant": lambda x, i: pj.pad(x, [LENGTH - 1, 0]),
    "pad-replicate": lambda x, i: pj.pad(x[None, None], [LENGTH - 1, 0], "replicate")[0, 0],
    "as_strided": lambda x, i: pj.as_strided(x, [LENGTH], [0]),
}


@parametrize_named("function", LONG_RESULT_CALLS)
def test_result_longer_than_int32_is_supported_or_names_the_limit(function):
    try:
        lowered = jax.jit(function).lower(np.ones(1, np.int8), np.zeros(1, np.int32))
    except (ValueError, IndexError) as error:
        assert re.search("limit|jax_enable_x64", str(error))
    else:
        assert lowered.out_info.shape == (LENGTH,)
