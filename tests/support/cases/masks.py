"""Cases for the mask operators."""

from ..case import B, N, OperatorCase, data, mask

CASES = [
    OperatorCase("where", "broadcast", mask(B, 1), data(B, 3), data(3)),
    OperatorCase("where", "condition_only", mask(N, 3), traceable=False),
    OperatorCase("masked_fill", "traced_value", data(B, 3), mask(3), data()),
    OperatorCase("masked_scatter", "surplus_values", data(N, 3), mask(N, 3), data(N, 4)),
    OperatorCase("masked_select", "broadcast_mask", data(N, 3), mask(3), traceable=False),
    OperatorCase("masked_select", "size", data(N, 3), mask(N, 3), size=20, fill_value=1),
    OperatorCase("nonzero", "mask", mask(N, 3), traceable=False),
    OperatorCase("nonzero", "size", data(N, 2), size=16, differentiable=False),
    OperatorCase("nonzero", "size_as_tuple", mask(N, 3), as_tuple=True, size=20),
]
