"""Cases for the lookup operators."""

from ..case import B, N, OperatorCase, data, index

CASES = [
    OperatorCase("embedding", "padding_idx", index(B, 3), data(4, 2), -3),
    OperatorCase("embedding", "table", index(7), data(N, 2)),
    OperatorCase("one_hot", "num_classes", index(B, 2), 5),
    OperatorCase("one_hot", "inferred_count", index(N), traceable=False),
    OperatorCase("sequence_mask", "maxlen", index(B, 2), 5, "float32"),
    OperatorCase("sequence_mask", "inferred_maxlen", index(N, choices=(1, 3)), traceable=False),
    OperatorCase("gather_tree", "beams", data(5, B, 3), index(5, B, 3, choices=range(3)), matches_paddle=False),
    OperatorCase("gather_tree", "integer_ids", index(N, 2, 4, choices=range(50)), index(N, 2, 4)),
]
