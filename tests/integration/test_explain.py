"""`pj.explain`, which draws the input elements that each result element comes from."""

import functools

import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.support.case import N, get_attribute
from tests.support.cases import CASES
from tests.support.parameters import (
    parametrize_named,
)

SOURCE_CASES = {
    "scatter": ((pj.scatter, [1, 2, 3], [1, 1], [10, 20]), ["a0", "b1", "a2"]),
    "scatter-sum": ((pj.scatter, [1, 2, 3], [1, 1], [10, 20], False), ["a0", "b0 b1", "a2"]),
    "gather-padding": ((pj.gather, [True, False], [1, pj.PAD]), ["a1", ""]),
    "where": ((pj.where, [True, False], [1, 2], 0), ["a0", "b0"]),
    "concat-empty_operand": ((pj.concat, [[1.0], [], [2.0]]), ["a0", "c0"]),
    "put_along_axis-amax": ((pj.put_along_axis, [5, 1], [0, 1], [3, 4], 0, "amax"), ["a0", "b1"]),
    "nonzero": ((pj.nonzero, [0, 7]), [""]),
    "composition": ((lambda x, shift: pj.roll(pj.flip(x, 0), shift), np.arange(3.0), np.array(1)), ["a0", "a2", "a1"]),
}


@parametrize_named("args, expected", SOURCE_CASES)
def test_sources(args, expected):
    assert [" ".join(labels) for labels in pj.explain(*args).sources] == expected


def has_drawable_result(case):
    return case.run_reference(*case.make_arrays())[0].ndim <= 3


FIRST_DRAWABLE_CASES = {case.operator: case for case in reversed(CASES) if has_drawable_result(case)}


@pytest.mark.exhaustive
@parametrize_named("case", FIRST_DRAWABLE_CASES)
def test_every_operator_can_be_drawn(case):
    arrays = case.make_arrays(size=4 if case.has_axis(N) else 1)
    (picture,) = case.call(functools.partial(pj.explain, get_attribute(pj, case.operator)), arrays)
    assert len(picture.sources) == sum(result.size for result in case.run_reference(*arrays))
    assert any(picture.sources) == case.differentiable


def test_picture_renders_and_escapes_the_name(tmp_path):
    picture = pj.explain(pj.flip, [[1, 2]], 1, name=r"$\invalid$ <script>")
    assert picture._repr_png_().startswith(b"\x89PNG")
    picture.save(tmp_path / "flip.svg")
    assert "<script>" not in (tmp_path / "flip.svg").read_text()


ERROR_CASES = {
    "rank_4": ((pj.flip, np.zeros((1, 1, 1, 1)), 0), ValueError, "too large to draw"),
    "large_input": ((pj.flip, np.zeros((1000, 1000)), 0), ValueError, r"x of shape \(1000, 1000\)"),
    "large_result": ((pj.tile, [1], [50]), ValueError, "result of shape"),
    "complex_input": ((pj.flip, [1j], 0), TypeError, "complex"),
    "byte_offset": (
        (pj.as_strided, np.arange(0, 90, 9, dtype=np.int8), [2], [1], 4),
        TypeError,
        "depends on the dtype",
    ),
    "array_for_function": ((np.zeros(2),), TypeError, "pass the operator"),
    "error_from_the_operator": ((pj.gather, [1], [1]), IndexError, "gather: index 1"),
}


@parametrize_named("args, error_type, pattern", ERROR_CASES)
def test_invalid_argument(args, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        pj.explain(*args)
