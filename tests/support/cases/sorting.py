"""Cases for the sorting and searching operators."""

import functools

from ..case import B, N, OperatorCase, constant, data, index

RealCase = functools.partial(OperatorCase, excluded_dtype_kinds="c")
IndexCase = functools.partial(RealCase, differentiable=False)

CASES = [
    RealCase("topk", "largest", data(B, 7), 3),
    RealCase("topk", "smallest_first_axis", data(N, 3), 2, 0, largest=False),
    RealCase("kthvalue", "middle_axis", data(B, 5, 2), 2, 1),
    RealCase("sort", "descending", data(B, 40), descending=True),
    IndexCase("argsort", "first_axis", data(N, 3), 0, stable=True),
    IndexCase("argmax", "axis", data(B, 5), -1, True),
    IndexCase("argmin", "all_axes", data(N, 3), dtype="int32"),
    RealCase("unique", "size", data(N, 2), False, True, True, size=16, fill_value=1),
    IndexCase("unique", "size_index", data(N), True, size=8, fill_value=1),
    RealCase("unique", "size_rows", data(N, 2), return_counts=True, axis=0, size=12, fill_value=1),
    OperatorCase("unique", "all_outputs", index(N, 3), True, True, True, traceable=False),
    OperatorCase("unique", "columns", index(2, 9, choices=(0, 1)), True, True, True, axis=1, traceable=False),
    OperatorCase("unique_consecutive", "size_rows", data(N, 2), True, True, 0, size=12, fill_value=1),
    OperatorCase("unique_consecutive", "all_outputs", index(N, 3, choices=(0, 1)), True, True, traceable=False),
    OperatorCase("searchsorted", "rows", constant([[0, 1, 1, 3], [1, 2, 2, 2]]), index(2, N), right=True),
    OperatorCase("searchsorted", "sorter", constant([3, 0, 2]), index(N), sorter=constant([1, 2, 0])),
    IndexCase("bucketize", "int32", data(B, 3), constant([-1, 0, 0, 2]), True),
    OperatorCase("bincount", "minlength", index(N), minlength=6, traceable=False),
    OperatorCase("bincount", "size_weights", index(N), data(N), size=8),
]
