"""The temporary buffers of every gradient are linear in the size of its inputs and results."""

import jax
import numpy as np
import pytest

from tests.support.case import B, N, OperatorCase, data, index, mask
from tests.support.cases import parametrize_cases

MAX_TEMPORARY_RATIO = 16
"""Temporary bytes per byte of input and result. A quadratic term gives a ratio of hundreds at the sizes below."""


def assert_temporaries_are_linear(function, arrays):
    memory = function.lower(*arrays).compile().memory_analysis()
    input_and_result_bytes = memory.argument_size_in_bytes + memory.output_size_in_bytes
    assert memory.temp_size_in_bytes <= MAX_TEMPORARY_RATIO * input_and_result_bytes + 2**12


def is_scalable(case):
    return case.traceable and case.differentiable and (case.has_axis(B) or case.has_axis(N))


@pytest.mark.exhaustive
@parametrize_cases(is_scalable)
def test_case_with_long_symbolic_axes(case):
    function = jax.jit(case.add_gradients(case.run), keep_unused=True)
    assert_temporaries_are_linear(function, case.make_arrays(size=4096))


# The case table enlarges one axis. Here the indexed axis, the slice size and the index count are all large, and values
# are broadcast, so that a temporary with the product of any two of them exceeds the limit.
ROWS, COLUMNS, COUNT = 10_000, 1000, 10**6
SCALING_CASES = [
    OperatorCase("index_fill", "rows", data(ROWS, 100), index(COUNT), 0, data()),
    OperatorCase("index_fill", "columns", data(ROWS, 100), index(COUNT), 1, data()),
    OperatorCase("index_put", "scalar_value", data(ROWS, COLUMNS), (index(COUNT),), data()),
    OperatorCase("index_put", "row_value", data(ROWS, COLUMNS), (index(COUNT),), data(COLUMNS)),
    OperatorCase("index_put", "accumulate", data(ROWS, COLUMNS), (index(COUNT),), data(), True),
    OperatorCase("setitem", "scalar_value", data(ROWS, COLUMNS), index(COUNT), data()),
    OperatorCase("setitem", "columns", data(ROWS, COLUMNS), np.s_[:, index(COUNT)], data()),
    OperatorCase("setitem", "value_per_index", data(ROWS, COLUMNS), index(COUNT), data(COUNT, 1)),
    OperatorCase("setitem", "mask", data(ROWS, COLUMNS), mask(ROWS), data(COLUMNS)),
    *(
        OperatorCase("put_along_axis", f"broadcast_{reduce}", data(ROWS, COLUMNS), index(COUNT, 1), data(), 0, reduce)
        for reduce in ("assign", "add")
    ),
    *(
        OperatorCase("scatter_reduce", reduce, data(ROWS), 0, index(COUNT), data(COUNT), reduce)
        for reduce in ("sum", "prod", "mean", "amax")
    ),
    OperatorCase("scatter", "duplicates", data(ROWS, 8), index(COUNT), data(COUNT, 8)),
    OperatorCase("gather", "duplicates", data(ROWS, 8), index(COUNT)),
    OperatorCase("geometric.segment_max", "many_segments", data(COUNT), index(COUNT), num_segments=ROWS),
    OperatorCase("repeat_interleave", "traced_repeats", data(ROWS), index(ROWS), output_size=COUNT),
    OperatorCase("masked_scatter", "large_mask", data(COUNT), mask(COUNT), data(COUNT)),
    OperatorCase("masked_select", "large_size", data(COUNT), mask(COUNT), size=COUNT),
    OperatorCase("unfold", "long_window", data(ROWS), 0, 5000, 500),
    OperatorCase("pad", "wide_replicate", data(1, 1, ROWS), [ROWS, ROWS], "replicate"),
    OperatorCase("fill_diagonal", "tall_wrap", data(COUNT, 2), data(), 0, True),
]


@pytest.mark.parametrize("case", SCALING_CASES, ids=lambda case: case.id)
def test_case_with_many_indices(case):
    dtypes = {"data": np.float32, "index": np.int32, "mask": bool}
    arrays = [jax.ShapeDtypeStruct(spec.shape, dtypes[spec.kind]) for spec in case.specs]
    assert_temporaries_are_linear(jax.jit(case.add_gradients(case.run), keep_unused=True), arrays)
