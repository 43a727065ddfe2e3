"""Cases for the operators that update a slice."""

from ..case import B, N, OperatorCase, constant, data, index

CASES = [
    OperatorCase("slice_scatter", "two_axes", data(B, 6, 5), data(B, 3, 2), [1, 2], [1, 2], [4, 4], [1, 1]),
    OperatorCase("slice_scatter", "mixed_strides", data(B, 7, 5), data(B, 3, 2), [1, 2], [1, 4], [7, 0], [2, -3]),
    OperatorCase("slice_scatter", "long_stride", data(B, 40), data(2), [1], [3], [30], [20]),
    OperatorCase("slice_scatter", "broadcast_value", data(N, 6), data(1), [1], [0], [6], [2]),
    OperatorCase(
        "slice_scatter",
        "traced_bounds",
        data(B, 7),
        data(B, 2),
        [1],
        [constant(3)],
        [constant(5)],
        [1],
        matches_paddle=False,
    ),
    OperatorCase(
        "slice_scatter",
        "traced_strided_bounds",
        data(B, 9),
        data(),
        [1],
        [constant(7)],
        [constant(1)],
        [-2],
        sizes=[3],
        matches_paddle=False,
    ),
    OperatorCase("select_scatter", "static_index", data(B, 5, 3), data(B, 3), 1, 2),
    OperatorCase(
        "select_scatter", "traced_index", data(N, 3), data(3), 0, index(choices=range(-4, 4)), matches_paddle=False
    ),
    OperatorCase("diagonal_scatter", "outer_axes", data(3, B, 5), data(B, 3), 1, 0, 2),
    OperatorCase("diagonal_scatter", "negative_offset", data(5, 3), data(3), -1, 0, 1),
    OperatorCase("fill_diagonal", "offset", data(N, 3), 2, 1),
    OperatorCase("fill_diagonal", "wrap", data(9, 3), 2, -1, True),
    OperatorCase("fill_diagonal", "rank_3", data(3, 3, 3), data(), matches_paddle=False),
    OperatorCase("fill_diagonal_tensor", "negative_offset", data(B, 3, 4), data(B, 2), -1, 1, 2),
]
