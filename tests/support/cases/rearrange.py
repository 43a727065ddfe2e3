"""Cases for the operators that rearrange or repeat elements."""

from ..case import B, N, OperatorCase, constant, data, index

CASES = [
    OperatorCase("flip", "two_axes", data(B, 3, 2), [1, -1]),
    OperatorCase("flip", "first_axis", data(N, 3), 0),
    OperatorCase("roll", "two_axes", data(B, 3, 5), [1, -7], [1, 2]),
    OperatorCase("roll", "flattened", data(N, 3), 5),
    OperatorCase("roll", "first_axis", data(N, 3), 1, 0),
    OperatorCase("roll", "traced_shift", data(B, 5), index(1, choices=range(-12, 12)), [1], matches_paddle=False),
    OperatorCase("tile", "extra_axis", data(B, 3), [2, 1, 2]),
    OperatorCase("tile", "first_axis", data(N, 2), [9, 1]),
    OperatorCase("repeat_interleave", "scalar_repeats", data(B, 3), 2, 1),
    OperatorCase("repeat_interleave", "flattened", data(N, 2), 3),
    OperatorCase("repeat_interleave", "array_repeats", data(B, 3), constant([2, 0, 3]), 1, traceable=False),
    OperatorCase("repeat_interleave", "output_size", data(B, 3), index(3), 1, output_size=10, fill_value=1),
    OperatorCase("pad", "constant", data(B, 3), [0, 0, 2, 1], value=1),
    OperatorCase("pad", "constant_from_last_axis", data(N, 3), [1, 0, 2, 1], pad_from_left_axis=False),
    OperatorCase("pad", "traced_value", data(B, 2, 3, 4), [1, 2], value=data(), matches_paddle=False),
    OperatorCase("pad", "negative_width", data(B, 2, 3, 4), [2, -1, 0, 1]),
    OperatorCase("pad", "reflect_nhwc", data(B, 3, 4, 2), [2, 2, 1, 0], "reflect", data_format="NHWC"),
    OperatorCase("pad", "replicate_ncl", data(B, 2, 3), [2, 3], "replicate", data_format="NCL"),
    OperatorCase("pad", "reflect_nchw", data(B, 1, 16, 24), [1, 2, 2, 0], "reflect"),
    OperatorCase("pad", "circular_ncdhw", data(B, 1, 2, 2, 3), [4, 1, 0, 1, 1, -1], "circular", data_format="NCDHW"),
]
