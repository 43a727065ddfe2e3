"""Where Paddle's `dim=` form is another operation, the error names that operation and not the keyword `axis=`."""

import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.parameters import (
    parametrize_named,
)

MATRIX = np.arange(6).reshape(2, 3)
INDEX = [[0], [2]]

CALLS = {
    "gather": (lambda: pj.gather(MATRIX, dim=1, index=INDEX), "take_along_axis"),
    "gather-input": (lambda: pj.gather(input=MATRIX, dim=1, index=INDEX), "take_along_axis"),
    "gather-positional": (lambda: pj.gather(MATRIX, 1, INDEX), "take_along_axis"),
    "gather-positional_dim": (lambda: pj.gather(MATRIX, 1, index=INDEX), "take_along_axis"),
    "scatter": (lambda: pj.scatter(MATRIX, dim=1, index=INDEX, src=INDEX), "put_along_axis"),
    "scatter-positional": (lambda: pj.scatter(MATRIX, 1, INDEX, INDEX), "put_along_axis"),
}


@parametrize_named("function, equivalent", CALLS)
def test_error_names_the_equivalent_operator(function, equivalent):
    with pytest.raises(TypeError, match=equivalent) as error:
        function()
    assert "write axis=" not in str(error.value)
