"""Paddle's counterpart of each operator, as a pure function."""

from .case import get_attribute

FUNCTIONAL_OPERATORS = {"pad", "embedding", "one_hot", "sequence_mask", "gather_tree"}


def _setitem(x, key, value):
    x = x.clone()
    x[key] = value
    return x


def get_paddle_function(paddle, operator):
    if operator in FUNCTIONAL_OPERATORS:
        return getattr(paddle.nn.functional, operator)
    adapters = {
        "fill_diagonal": lambda x, *args: x.clone().fill_diagonal_(*args),
        "fill_diagonal_tensor": paddle.Tensor.fill_diagonal_tensor,
        "getitem": lambda x, key: x[key],
        "setitem": _setitem,
    }
    return adapters.get(operator) or get_attribute(paddle, operator)


def run_in_paddle(paddle, case, arrays):
    """Return Paddle's results for an `OperatorCase` as NumPy arrays."""
    function = get_paddle_function(paddle, case.operator)
    return [result.numpy() for result in case.call(function, map(paddle.to_tensor, arrays), omitted_keywords=["sizes"])]
