"""Cases for the shape operators."""

from ..case import B, N, OperatorCase, data, mask

CASES = [
    OperatorCase("reshape", "copied_size", data(B, 6), [0, 2, 3]),
    OperatorCase("reshape", "inferred_size", data(3, N, 2), [-1, 3]),
    OperatorCase("unsqueeze", "axis_list", data(B, 3), [0, -1, 2]),
    OperatorCase("squeeze", "axis_list", data(1, B, 3), [0, -1]),
    OperatorCase("flatten", "trailing_axes", data(B, 3, 2), 1),
    OperatorCase("flatten", "all_axes", data(3, N)),
    OperatorCase("transpose", "negative_axis", data(B, 3, 2), [-1, 0, 1]),
    OperatorCase("moveaxis", "axis_lists", data(2, B, 3), [0, 1], [-1, 0]),
    OperatorCase("expand", "new_axis", data(B, 1), [2, -1, 3]),
    OperatorCase("expand_as", "other_dtype", data(3), mask(N, 3)),
    OperatorCase("broadcast_to", "middle_axis", data(B, 1, 2), [-1, 3, 2]),
    OperatorCase("tril", "batch", data(B, 3, 5), 1),
    OperatorCase("triu", "negative_diagonal", data(N, 3), -1),
    OperatorCase("diag", "vector", data(N), -1, 2),
    OperatorCase("diag", "matrix", data(N, 3), 1),
    OperatorCase("meshgrid", "list", [data(N), data(2), data(3)]),
    OperatorCase("meshgrid", "xy", data(N), data(3), indexing="xy"),
]
