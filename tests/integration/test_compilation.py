"""The number of compilations that eager calls cause."""

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import serialize_executable

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close
from tests.support.parameters import (
    parametrize_named,
)

OPERAND = jnp.arange(40.0 * 37).reshape(40, 37)
HOST_OPERAND = np.asarray(OPERAND)
UPDATES = jnp.ones((3, 37))

LOOP_BODIES = {
    "slice": lambda k: pj.slice(OPERAND, [0], [k], [k + 3]),
    "strided_slice": lambda k: pj.strided_slice(OPERAND, [0], [k + 6], [k], [-2]),
    "crop": lambda k: pj.crop(OPERAND, [3, 3], [k, 1]),
    "narrow": lambda k: pj.narrow(OPERAND, 1, k, 2),
    "slice_scatter": lambda k: pj.slice_scatter(OPERAND, UPDATES, [0], [k], [k + 3], [1]),
    "select_scatter": lambda k: pj.select_scatter(OPERAND, float(k), 0, k),
    "getitem-basic": lambda k: pj.getitem(OPERAND, np.s_[k, k : k + 2]),
    "setitem-basic": lambda k: pj.setitem(OPERAND, k, k),
    "roll": lambda k: pj.roll(OPERAND, k, 0),
    "gather": lambda k: pj.gather(OPERAND, [k, 1]),
    "index_add": lambda k: pj.index_add(OPERAND, [k, 1, 2], 0, UPDATES, alpha=k / 2),
    # The shapes of these results depend on `k`.
    "nonzero": lambda k: pj.nonzero(k > HOST_OPERAND),
    "where": lambda k: pj.where(k > HOST_OPERAND),
    "masked_select": lambda k: pj.masked_select(OPERAND, k > HOST_OPERAND),
    "getitem-mask": lambda k: pj.getitem(OPERAND, k > HOST_OPERAND),
    "getitem-slice_and_mask": lambda k: pj.getitem(OPERAND, np.s_[1:, HOST_OPERAND[0] < k]),
    "repeat_interleave": lambda k: pj.repeat_interleave(OPERAND, np.arange(40) % (k + 2), 0),
    "segment_mean": lambda k: pj.geometric.segment_mean(OPERAND, np.minimum(np.arange(40), k)),
}


@parametrize_named("function", LOOP_BODIES)
def test_eager_loop_compiles_only_in_the_first_iteration(function, compilations):
    function(1)
    compilations.clear()
    for k in range(20):
        function(k)
    assert not compilations


def test_new_result_shape_compiles_once(compilations):
    """Also shows that the fixture counts, which the tests that expect no compilation rely on."""
    pj.slice(OPERAND, [1], [0], [29])
    assert len(compilations) == 1


def test_unbind_into_many_arrays_compiles_at_most_twice(compilations):
    assert [array.item() for array in pj.unbind(np.arange(3000))] == list(range(3000))
    assert len(compilations) <= 2


def test_program_with_calls_on_concrete_arrays_is_serializable():
    def add_constants(x):
        return x + pj.roll(OPERAND, 1, 0) + pj.flip(OPERAND, 0)

    expected, jitted = add_constants(OPERAND), jax.jit(add_constants)
    assert_trees_close(jax.export.export(jitted)(OPERAND).call(OPERAND), expected)
    serialized = serialize_executable.serialize(jitted.lower(OPERAND).compile())
    loaded = serialize_executable.deserialize_and_load(*serialized, execution_devices=jax.devices()[:1])
    assert_trees_close(loaded(OPERAND), expected)
