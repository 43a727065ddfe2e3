"""The table of operator calls, one module per family. The conformance and ONNX tests run over all of it."""

import collections

import pytest

from . import (
    gather,
    geometric,
    indexing,
    lookup,
    masks,
    rearrange,
    scatter,
    shapes,
    slices,
    sorting,
    split_join,
    update_slices,
)

FAMILIES = [slices, update_slices, split_join, rearrange, gather, scatter, masks, indexing, geometric]
FAMILIES += [shapes, sorting, lookup]
CASES = [case for family in FAMILIES for case in family.CASES]


def parametrize_cases(condition=lambda case: True, sample_offset=None, operator_step=1):
    """Parametrize a test's `case` argument over the cases that satisfy `condition`.

    With `sample_offset`, only the case at that index among each operator's cases runs by default, and the others are
    marked `exhaustive`. Tests use different offsets, so that the default run varies the case. With
    `operator_step=n`, only every n-th operator has a case that runs by default.
    """
    cases_by_operator = collections.defaultdict(list)
    for case in filter(condition, CASES):
        cases_by_operator[case.operator].append(case)
    parameters = []
    for operator_index, cases in enumerate(cases_by_operator.values()):
        for case in cases:
            is_sampled = sample_offset is None or case is cases[sample_offset % len(cases)]
            runs_by_default = is_sampled and operator_index % operator_step == 0
            parameters.append(pytest.param(case, id=case.id, marks=() if runs_by_default else pytest.mark.exhaustive))
    return pytest.mark.parametrize("case", parameters)


parametrize_traceable_cases = parametrize_cases(lambda case: case.traceable)
