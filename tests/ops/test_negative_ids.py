"""A negative segment or node ID is out of range. It does not count from the end, as an index does."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.assertions import raises_at_run_time
from tests.support.checks import (
    assert_gradient_equals,
)
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)

DATA = np.array([1.0, 2.0], np.float32)

# Each takes two IDs. The expected value is the result if the first is 0 and the second is skipped.
ID_CALLS = {
    "segment_sum": lambda ids: pj.geometric.segment_sum(DATA, ids, num_segments=2),
    "segment_mean": lambda ids: pj.geometric.segment_mean(DATA, ids, num_segments=2),
    "segment_min": lambda ids: pj.geometric.segment_min(DATA, ids, num_segments=2),
    "segment_max": lambda ids: pj.geometric.segment_max(DATA, ids, num_segments=2),
    "send_u_recv-src_index": lambda ids: pj.geometric.send_u_recv(DATA, ids, [0, 1]),
    "send_u_recv-dst_index": lambda ids: pj.geometric.send_u_recv(DATA, [0, 1], ids),
    "send_u_recv-out_size": lambda ids: pj.geometric.send_u_recv(DATA, [0, 1], ids, "max", out_size=2),
}
IDS = np.array([0, -1], np.int32)


@parametrize_named("function", ID_CALLS)
def test_negative_id_raises(function):
    pattern = "-1 is out of range.* 0 to 1"
    for ids in (IDS, IDS.astype(np.int8), jnp.asarray(IDS)):
        with pytest.raises(IndexError, match=pattern):
            function(ids)
    with raises_at_run_time(pattern):
        jax.jit(function)(IDS).block_until_ready()


@parametrize_eager_and_jit
@parametrize_named("function", ID_CALLS)
def test_drop_policy_skips_a_negative_id(function, transform):
    with pj.out_of_range("drop"):
        assert transform(function)(IDS).tolist() == [1, 0]


def test_dropped_negative_id_gets_no_gradient():
    with pj.out_of_range("drop"):
        assert_gradient_equals(lambda data: pj.geometric.segment_sum(data, IDS, num_segments=2), DATA, [1, 0])
