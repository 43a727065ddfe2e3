"""Reductions over segments and over the edges of a graph, as in `paddle.geometric`."""

from ._message_passing import send_u_recv, send_ue_recv, send_uv
from ._segments import segment_max, segment_mean, segment_min, segment_sum

__all__ = ["segment_max", "segment_mean", "segment_min", "segment_sum", "send_u_recv", "send_ue_recv", "send_uv"]
