"""Cases for the scatter operators."""

from ..case import B, N, OperatorCase, data, index, mask

CASES = [
    OperatorCase("scatter", "rows", data(N, 3), index(N), data(N, 3)),
    OperatorCase("scatter", "column_index", data(4, B, 5), index(7, 1), data(7, B, 5)),
    OperatorCase("scatter", "surplus_updates", data(30, B), index(5), data(6, B)),
    OperatorCase("scatter", "scalar_index", data(4, B), index(), data(B)),
    OperatorCase("scatter", "sum_rows", data(N, 3), index(N), data(N, 3), overwrite=False),
    OperatorCase("scatter", "sum_slices", data(5, B, 5), index(7), data(7, B, 5), overwrite=False),
    OperatorCase("scatter_nd", "two_axes", index(N, 2), data(N, 3), [4, 5, 3]),
    OperatorCase("scatter_nd_add", "leading_axes", data(4, 5, B), index(2, 3, 2, choices=range(-4, 4)), data(2, 3, B)),
    OperatorCase("scatter_nd_add", "zero_length_index", data(B, 3), index(2, 0), data(2, B, 3), matches_paddle=False),
    OperatorCase("scatter_add", "larger_source", data(B, 4), 1, index(B, 6), data(B, 7)),
    OperatorCase("scatter_reduce", "prod", data(5, 3), 0, index(6, 2), data(6, 3), "prod"),
    OperatorCase(
        "scatter_reduce", "amin_exclude_self", data(B, 5), -1, index(B, 6), data(B, 6), "amin", include_self=False
    ),
    OperatorCase("put_along_axis", "scalar_value", data(B, 4), index(1, 3), 2.0, 1),
    OperatorCase("put_along_axis", "add_broadcast", data(B, 4, 3), index(B, 2, 1), data(3), 1, "add"),
    *(
        OperatorCase(
            "put_along_axis",
            reduce if include_self else f"{reduce}_exclude_self",
            data(B, 5),
            index(B, 5),
            data(B, 5),
            1,
            reduce,
            include_self,
        )
        for reduce in ("assign", "add", "mul", "mean", "amax", "amin")
        for include_self in (True, False)
        if include_self or reduce != "assign"
    ),
    OperatorCase("put_along_axis", "mean_no_broadcast", data(N, 4), index(5, 2), data(6, 3), 0, "mean", False, False),
    OperatorCase("index_add", "last_axis", data(B, 4), index(6), 1, data(B, 6)),
    OperatorCase("index_add", "alpha", data(N, 3), index(N), 0, data(N, 3), 2),
    OperatorCase("index_fill", "scalar_value", data(B, 5, 2), index(3), 1, 3),
    OperatorCase("index_fill", "traced_value", data(N, 3), index(N), 0, data()),
    OperatorCase("index_put", "two_indices", data(4, 5, B), (index(6, choices=range(-4, 4)), index(6)), data(6, B)),
    OperatorCase("index_put", "accumulate", data(N, 4), (index(3, 1), index(2)), data(1), True),
    OperatorCase("index_put", "mask", data(N, 3), (mask(N),), data(3)),
]
