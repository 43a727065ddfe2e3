"""Comparisons and selection."""

import numpy as np

from .._convert import RULES, Equation, register_rule
from .._dtypes import is_floating
from .._operations import is_nan, select
from .._tensor import Tensor
from .fusions import match_leaky_relu
from .transcendental import has_sign_bit


def _precedes_in_total_order(a: Tensor, b: Tensor) -> Tensor:
    """Compare with -0.0 before 0.0 and NaN last."""
    if not is_floating(a.dtype):
        return a < b
    return (a < b) | (a.equals(b) & has_sign_bit(a) & ~has_sign_bit(b)) | (is_nan(b) & ~is_nan(a))


RULES.update(
    eq=lambda equation, a, b: a.equals(b),
    ne=lambda equation, a, b: ~a.equals(b),
    lt=lambda equation, a, b: a < b,
    le=lambda equation, a, b: a <= b,
    gt=lambda equation, a, b: a > b,
    ge=lambda equation, a, b: a >= b,
    eq_to=lambda equation, a, b: ~(_precedes_in_total_order(a, b) | _precedes_in_total_order(b, a)),
    lt_to=lambda equation, a, b: _precedes_in_total_order(a, b),
    le_to=lambda equation, a, b: ~_precedes_in_total_order(b, a),
    is_finite=lambda equation, x: abs(x) < np.inf,
)


@register_rule("select_n")
def convert_select(equation: Equation, which: Tensor, *cases: Tensor) -> Tensor:
    if which.dtype == bool and len(cases) == 2:
        return match_leaky_relu(which, cases[1], cases[0]) or select(which, cases[1], cases[0])
    result = cases[0]
    for number, case in enumerate(cases[1:]):
        result = select(which > number, case, result)
    return result
