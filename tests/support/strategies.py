"""Hypothesis strategies for operator arguments. `--hypothesis-profile thorough` draws many more examples."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

shapes = hnp.array_shapes(min_dims=1, max_dims=4, min_side=0, max_side=6)
nonempty_shapes = hnp.array_shapes(min_dims=1, max_dims=3, max_side=7)
slice_bounds = st.integers(-8, 8) | st.sampled_from([2**63 - 1, -(2**63), 2**31])
slice_strides = st.integers(-4, 4).filter(bool) | st.sampled_from([2**63 - 1, -(2**40)])


def axes_of(shape):
    return st.integers(-len(shape), len(shape) - 1)


def index_arrays(axis_size, shape):
    """Arrays of any signed integer dtype that hold valid indices, including negative ones."""
    dtypes = st.sampled_from([np.int8, np.int16, np.int32, np.int64])
    return hnp.arrays(dtypes, shape, elements=st.integers(-axis_size, axis_size - 1), fill=st.nothing())
