"""Cases for the gather operators."""

from ..case import B, N, OperatorCase, data, index

CASES = [
    OperatorCase("gather", "first_axis", data(N, 3), index(N)),
    OperatorCase("gather", "column_index", data(B, 4, 2), index(5, 1), 1),
    OperatorCase("gather", "scalar_index", data(B, 4), index(choices=range(-4, 4)), -1, matches_paddle=False),
    OperatorCase("gather", "batched_index", data(4, 3), index(B)),
    OperatorCase("gather", "empty_index", data(4, B), index(0)),
    OperatorCase("gather_nd", "leading_axes", data(4, 5, B), index(2, 3, 2, choices=range(-4, 4))),
    OperatorCase("gather_nd", "elements", data(N, 4), index(N, 2)),
    OperatorCase("gather_nd", "zero_length_index", data(B, 3), index(2, 0)),
    OperatorCase("index_select", "last_axis", data(B, 4), index(6), 1),
    OperatorCase("index_sample", "rows", data(B, 4), index(B, 6)),
    OperatorCase("take", "raise", data(N, 3), index(2, 3, choices=range(-12, 12))),
    OperatorCase("take", "wrap", data(2, 3), index(B, 3, choices=range(-20, 20)), "wrap"),
    OperatorCase("take", "clip", data(2, 3), index(B, 3, choices=range(-9, 9)), "clip"),
    OperatorCase("take_along_axis", "middle_axis", data(B, 4, 2), index(B, 3, 2, choices=range(-4, 4)), 1),
    OperatorCase("take_along_axis", "broadcast_index", data(B, 4), index(1, 3), 1),
    OperatorCase("take_along_axis", "no_broadcast", data(N, 5), index(6, 2), 0, False),
    OperatorCase(
        "ravel_multi_index", "two_axes", (index(B, 3), index(3, choices=range(-5, 5))), [4, 5], matches_paddle=False
    ),
]
