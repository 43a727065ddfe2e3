"""`sparse_coo_tensor` and `sparse_csr_tensor`."""

import inspect

import jax
import pytest

import paddle_ops_jax as pj
from paddle_ops_jax.sparse import sparse_csr_tensor
from tests.support.checks import (
    assert_operator_raises,
    parametrize_error_cases,
)


def test_batched_csr_uses_paddles_layout(paddle):
    buffers, shape = ([0, 1, 3, 0, 0, 1], [2, 0, 1, 1], [1.0, 2.0, 3.0, 4.0]), [2, 2, 3]
    x, paddle_x = sparse_csr_tensor(*buffers, shape), paddle.sparse.sparse_csr_tensor(*buffers, shape)
    expected = paddle_x.to_dense().tolist()
    assert x.todense().tolist() == expected
    assert sparse_csr_tensor(*buffers).todense().tolist() == expected
    assert jax.jit(lambda *buffers: sparse_csr_tensor(*buffers, shape).todense())(*buffers).tolist() == expected
    slice_args = [0, 2], [0, 1], [2, 3]
    paddle_result = paddle.sparse.slice(paddle_x, *slice_args)
    assert pj.sparse.slice(x, *slice_args).todense().tolist() == paddle_result.to_dense().tolist()


@pytest.mark.parametrize("name", pj.sparse.__all__)
def test_signature_matches_paddle(name, paddle):
    def list_parameters(module):
        parameters = inspect.signature(getattr(module.sparse, name)).parameters.values()
        return [(parameter.name, parameter.default) for parameter in parameters]

    expected = list_parameters(paddle)
    assert list_parameters(pj)[: len(expected)] == expected


ERROR_CASES = {
    "sparse.sparse_coo_tensor-index_too_large": (([[0, 3]], [1, 2], (3,)), IndexError, "index 3 .*0 to 2"),
    "sparse.sparse_coo_tensor-negative_index": (([[0, -1]], [1, 2], (3,)), IndexError, "index -1"),
    "sparse.sparse_coo_tensor-rank_1_indices": (([0, 1], [1, 2], (3,)), ValueError, "2 dimensions"),
    "sparse.sparse_coo_tensor-too_few_values": (([[0, 1]], [1], (3,)), ValueError, "each of the 2 entries"),
    "sparse.sparse_coo_tensor-shape_rank": (([[0, 1]], [1, 2], (3, 3)), ValueError, "1 sparse sizes"),
    "sparse.sparse_coo_tensor-axis_over_int32": (([[0]], [1], (2**31,)), ValueError, "int64"),
    "sparse.sparse_csr_tensor-decreasing": (([0, 2, 1, 2], [0, 1], [1, 2], (3, 2)), ValueError, "must not decrease"),
    "sparse.sparse_csr_tensor-nonzero_start": (([1, 2], [0, 1], [1, 2], (1, 2)), ValueError, "start at 0"),
    "sparse.sparse_csr_tensor-wrong_total": (([0, 1], [0, 1], [1, 2], (1, 2)), ValueError, "all 2 entries"),
    "sparse.sparse_csr_tensor-crows_length": (([0, 2], [0, 1], [1, 2], (2, 2)), ValueError, "3 row pointers"),
    "sparse.sparse_csr_tensor-column_too_large": (([0, 2], [0, 2], [1, 2], (1, 2)), IndexError, "index 2"),
}


@parametrize_error_cases(ERROR_CASES)
def test_invalid_argument(operator, args, error_type, pattern):
    assert_operator_raises(operator, args, error_type, pattern)
