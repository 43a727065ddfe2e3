"""Arrays whose element count exceeds int32, with x64 off. Each takes 2 GiB."""

import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.parameters import parametrize_named


@pytest.mark.exhaustive
@parametrize_named("shape", {"vector": (2**31 + 9,), "matrix": (2**16 + 1, 2**15)})
def test_last_element_is_addressable(shape):
    update_last = jax.jit(lambda x, i: pj.index_put(x, (i,) * x.ndim, 7), donate_argnums=0)
    x = update_last(jnp.zeros(shape, np.int8), jnp.array([-1]))
    last_index = tuple(size - 1 for size in shape)
    assert pj.getitem(x, last_index) == 7
    assert pj.take(x, [-1, 0]).tolist() == jax.jit(pj.take)(x, jnp.array([-1, 0])).tolist() == [7, 0]
    assert pj.gather_nd(x, [[-1] * x.ndim]).tolist() == [7]
    assert jax.jit(lambda x, start: pj.narrow(x, 0, start, 1))(x, -1).ravel()[-1] == 7
    assert pj.as_strided(x, [2], [math.prod(shape) - 1]).tolist() == [0, 7]
    assert pj.slice(x, [0], [last_index[0]], [2**63 - 1]).ravel()[-1] == 7
