"""Sparse arrays that were built without this library, with indices that JAX's `todense` accepts."""

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.sparse import BCOO, BCSR

import paddle_ops_jax as pj
from tests.support.assertions import assert_trees_close
from tests.support.parameters import (
    parametrize_eager_and_jit,
    parametrize_named,
)
from tests.support.sparse import convert_to_dense

VALUES = jnp.array([1.0, 2, 3])


def make_coo(indices, dtype, shape):
    return BCOO((VALUES, jnp.array(indices, dtype)), shape=shape)


def make_csr(columns, dtype, column_count):
    return BCSR((VALUES, jnp.array(columns, dtype), jnp.array([0, 1, 3], dtype)), shape=(2, column_count))


ARRAYS = {
    "coo-negative_indices": make_coo([[-1, 0], [1, -1], [-4, -2]], "int32", (4, 4)),
    "coo-uint8_with_256_rows": make_coo([[255, 0], [1, 3], [0, 2]], "uint8", (256, 4)),
    "coo-int8_with_300_columns": make_coo([[3, 127], [1, 3], [0, 2]], "int8", (4, 300)),
    "coo-uint16": make_coo([[3, 0], [1, 3], [0, 2]], "uint16", (4, 4)),
    "csr-negative_column": make_csr([-1, 0, -2], "int32", 4),
    "csr-uint8_with_256_columns": make_csr([255, 0, 255], "uint8", 256),
}


@parametrize_eager_and_jit
@parametrize_named("x", ARRAYS)
def test_slice_matches_the_slice_of_todense(x, transform):
    @transform
    def compute_slices(x):
        return [pj.sparse.slice(x, axes, [1] * len(axes), [999] * len(axes)) for axes in ([0], [1], [])]

    # JAX 0.11's `todense` rejects an axis whose size does not fit the index dtype.
    widened = jax.tree.map(lambda array: array.astype(np.int32) if array.dtype.kind in "iu" else array, x)
    dense = np.asarray(widened.todense())
    assert_trees_close([convert_to_dense(result) for result in compute_slices(x)], [dense[1:], dense[:, 1:], dense])
