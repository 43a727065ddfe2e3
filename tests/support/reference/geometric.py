"""The segment and message-passing operators."""

import functools

import numpy as np

from ._common import make_flat_indices, scatter_flat


def _reduce_segments(reduce, data, segment_ids, num_segments=None):
    zeros = np.zeros((num_segments or segment_ids.max(initial=-1) + 1, *data.shape[1:]), data.dtype)
    flat_indices = make_flat_indices(zeros)[segment_ids]
    return scatter_flat(zeros, flat_indices, data, reduce, include_self=False, round_mean=np.trunc)


segment_sum, segment_mean, segment_min, segment_max = (
    functools.partial(_reduce_segments, reduce) for reduce in ("sum", "mean", "min", "max")
)


def send_u_recv(x, src_index, dst_index, reduce_op="sum", out_size=None):
    return _reduce_segments(reduce_op, x[src_index], dst_index, out_size or len(x))


def _compute_messages(x, y, message_op):
    ndim = max(x.ndim, y.ndim, 2)
    x, y = (np.expand_dims(array, tuple(range(1, 1 + ndim - array.ndim))) for array in (x, y))
    if message_op == "div":
        return x / (y + 1e-12)
    return {"add": np.add, "sub": np.subtract, "mul": np.multiply}[message_op](x, y)


def send_ue_recv(x, y, src_index, dst_index, message_op="add", reduce_op="sum", out_size=None):
    return _reduce_segments(reduce_op, _compute_messages(x[src_index], y, message_op), dst_index, out_size or len(x))


def send_uv(x, y, src_index, dst_index, message_op="add"):
    return _compute_messages(x[src_index], y[dst_index], message_op)
