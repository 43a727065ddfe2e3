"""Cases for the segment and message-passing operators."""

from ..case import B, N, OperatorCase, data, index, sorted_ids

CASES = [
    *(
        OperatorCase(f"geometric.segment_{reduce}", label, data(N, 2), sorted_ids(N), **options)
        for reduce in ("sum", "mean", "min", "max")
        for label, options in (("inferred_count", {"traceable": False}), ("num_segments", {"num_segments": 8}))
    ),
    OperatorCase("geometric.send_u_recv", "sum", data(5, B), index(7), index(7)),
    OperatorCase("geometric.send_u_recv", "mean_out_size", data(N, 2), index(N), index(N), "mean", 8),
    OperatorCase("geometric.send_u_recv", "max", data(5, B), index(7), index(7), "max"),
    OperatorCase("geometric.send_ue_recv", "mul_sum", data(5, B), data(7), index(7), index(7), "mul"),
    OperatorCase("geometric.send_ue_recv", "add_max", data(5), data(N, 2), index(N), index(N), "add", "max", 8),
    OperatorCase("geometric.send_ue_recv", "sub_mean", data(4, 2), data(7, 2), index(7), index(7), "sub", "mean"),
    OperatorCase("geometric.send_uv", "mul", data(5, 2), data(4, 3, 1), index(B), index(B), "mul"),
    OperatorCase(
        "geometric.send_uv", "div", data(N, 2), data(4, 2), index(7), index(7), "div", excluded_dtype_kinds="biu"
    ),
]
