"""Cases for the operators that read a slice."""

from ..case import B, N, OperatorCase, constant, data, index

INT64_MAX = 2**63 - 1

CASES = [
    OperatorCase("slice", "two_axes", data(B, 6, 5), [1, -1], [1, -3], [4, INT64_MAX]),
    OperatorCase("slice", "negative_end", data(N, 3), [0], [1], [-1]),
    OperatorCase("slice", "empty", data(B, 3), [1], [2], [1]),
    OperatorCase("slice", "traced_bounds", data(B, 7), [1], [constant(2)], [constant(5)], sizes=[3]),
    OperatorCase("strided_slice", "mixed_strides", data(B, 7, 5), [1, 2], [1, 4], [7, -6], [2, -3]),
    OperatorCase("strided_slice", "negative_strides", data(N, 9), [0, 1], [-1, 8], [-INT64_MAX, 0], [-2, -8]),
    OperatorCase("strided_slice", "traced_bounds", data(B, 9), [1], [constant(7)], [constant(1)], [-2], sizes=[3]),
    OperatorCase("crop", "inferred_sizes", data(B, 6, 5), [-1, 2, -1], [0, 3, 1]),
    OperatorCase("crop", "traced_offsets", data(N, 5), [2, 3], constant([1, 2])),
    OperatorCase("narrow", "negative_start", data(B, 6), 1, -4, 3),
    OperatorCase("narrow", "traced_start", data(B, 6), -1, index(), 3, matches_paddle=False),
    OperatorCase("diagonal", "outer_axes", data(3, B, 5), 1, 0, 2),
    OperatorCase("diagonal", "negative_offset", data(N, 3), -1),
    OperatorCase("unfold", "overlapping", data(B, 7, 2), 1, 3, 2),
    OperatorCase("unfold", "unit_window", data(N, 2), 0, 1, 1),
    OperatorCase("unfold", "adjacent", data(B, 7), -1, 3, 3),
    OperatorCase("unfold", "disjoint", data(B, 8), 1, 2, 3),
    OperatorCase("as_strided", "overlapping", data(N, 4), [3, 2, 2], [4, 1, 1]),
    OperatorCase("as_strided", "negative_stride", data(5, 6), [2, 2], [-1, 2], 16),
]
