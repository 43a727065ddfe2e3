"""Cases for the split and join operators."""

from ..case import B, N, OperatorCase, data

CASES = [
    OperatorCase("split", "equal_sections", data(B, 6), 3, 1),
    OperatorCase("split", "inferred_section", data(B, 6, 2), [1, -1, 0, 2], -2),
    OperatorCase("chunk", "equal_sections", data(6, B), 2),
    OperatorCase("tensor_split", "uneven_sections", data(B, 7), 3, 1),
    OperatorCase("tensor_split", "split_indices", data(N, 2), [1, 3]),
    OperatorCase("tensor_split", "decreasing_indices", data(B, 5), [3, 1], 1, matches_paddle=False),
    OperatorCase("hsplit", "split_indices", data(B, 5), [2]),
    OperatorCase("vsplit", "equal_sections", data(4, B), 2),
    OperatorCase("dsplit", "split_indices", data(B, 2, 4), [1, 3]),
    OperatorCase("unbind", "last_axis", data(B, 2), 1),
    OperatorCase("unstack", "first_axis", data(3, B)),
    OperatorCase("concat", "empty_operand", [data(B, 2), data(B, 0), data(B, 3)], -1),
    OperatorCase("concat", "first_axis", [data(N, 3), data(4, 3)]),
    OperatorCase("stack", "last_axis", [data(B, 3), data(B, 3)], -1),
    OperatorCase("stack", "three_operands", [data(B), data(B), data(B)]),
]
