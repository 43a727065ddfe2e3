"""Cases for `getitem` and `setitem`."""

from numpy import s_

from ..case import B, N, OperatorCase, constant, data, index, mask

CASES = [
    OperatorCase("getitem", "basic", data(B, 4, 5), s_[:, None, -1, 4:0:-2]),
    OperatorCase("getitem", "index_array", data(B, 4, 5), s_[..., index(2, 3, choices=range(-4, 4))]),
    OperatorCase("getitem", "separated_index_arrays", data(4, B, 5, 4), s_[index(3), :, 1:4, index(3)]),
    OperatorCase("getitem", "mask", data(N, 3), mask(N), traceable=False),
    OperatorCase("getitem", "mask_and_slices", data(B, 3, 4), s_[:, mask(3), 1:], traceable=False),
    OperatorCase("getitem", "mask_size", data(N, 2, 3), mask(N, 2), size=14, fill_value=1),
    OperatorCase("setitem", "basic", data(B, 4, 5), s_[:, 1, ::2], data(B, 3)),
    OperatorCase(
        "setitem", "traced_bounds", data(B, 7), s_[:, constant(2) : constant(4)], data(B, 2), matches_paddle=False
    ),
    OperatorCase("setitem", "index_array_and_slice", data(B, 4, 5), s_[:, index(6), 1:3], data(6, 2)),
    OperatorCase("setitem", "first_axis_index", data(40, B, 5), s_[index(2), :, 1:3], data(2)),
    OperatorCase("setitem", "mask_scalar_value", data(B, 3), mask(B, 3), data()),
    OperatorCase("setitem", "mask_array_value", data(4, B), constant([True, False, True, True]), data(3, B)),
]
