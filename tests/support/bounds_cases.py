"""For each operator with a bounds check, a call with a valid and an out-of-range argument."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

import paddle_ops_jax as pj

OPERAND = np.arange(1.0, 5.0, dtype=np.float32)
UPDATES = np.array([10.0, 20.0], np.float32)


@dataclass(frozen=True)
class BoundsCase:
    """`function(OPERAND, valid)` succeeds. `function(OPERAND, invalid)` raises, or gives `dropped` under "drop"."""

    operator: str
    kind: str
    """What the second argument determines: an "index" array, a slice "start", or a result's "length"."""
    function: Callable
    valid: object
    invalid: object
    dropped: list


def _make_cases(kind, valid, invalid, calls):
    return [BoundsCase(name, kind, function, valid, invalid, dropped) for name, (function, dropped) in calls.items()]


# The second index is the invalid one, so `dropped` is also the result for the indices `[1, pj.PAD]`.
INDEX_CASES = _make_cases(
    "index",
    np.array([1, 0]),
    np.array([1, 9]),
    {
        "gather": (lambda x, i: pj.gather(x, i), [2, 0]),
        "index_select": (lambda x, i: pj.index_select(x, i), [2, 0]),
        "gather_nd": (lambda x, i: pj.gather_nd(x.reshape(2, 2), i[:, None] * np.array([0, 1])), [2, 0]),
        "index_sample": (lambda x, i: pj.index_sample(x[None], i[None])[0], [2, 0]),
        "take": (lambda x, i: pj.take(x.reshape(2, 2), i), [2, 0]),
        "take_along_axis": (lambda x, i: pj.take_along_axis(x, i, 0), [2, 0]),
        "getitem": (lambda x, i: pj.getitem(x, i), [2, 0]),
        "scatter": (lambda x, i: pj.scatter(x, i, UPDATES), [1, 10, 3, 4]),
        "scatter_nd": (lambda x, i: pj.scatter_nd(i[:, None], x[:2], [4]), [0, 1, 0, 0]),
        "scatter_nd_add": (lambda x, i: pj.scatter_nd_add(x, i[:, None], UPDATES), [1, 12, 3, 4]),
        "scatter_add": (lambda x, i: pj.scatter_add(x, 0, i, UPDATES), [1, 12, 3, 4]),
        "scatter_reduce": (lambda x, i: pj.scatter_reduce(x, 0, i, x[2:], "prod"), [1, 6, 3, 4]),
        "put_along_axis": (lambda x, i: pj.put_along_axis(x, i, x[2:], 0, "mean"), [1, 2.5, 3, 4]),
        "index_add": (lambda x, i: pj.index_add(x, i, 0, UPDATES), [1, 12, 3, 4]),
        "index_fill": (lambda x, i: pj.index_fill(x, i, 0, 9), [1, 9, 3, 4]),
        "index_put": (lambda x, i: pj.index_put(x.reshape(2, 2), (0, i), UPDATES).ravel(), [1, 10, 3, 4]),
        "setitem": (lambda x, i: pj.setitem(x, i, UPDATES), [1, 10, 3, 4]),
        "segment_sum": (lambda x, i: pj.geometric.segment_sum(x[:2], i, num_segments=3), [0, 1, 0]),
        "segment_max": (lambda x, i: pj.geometric.segment_max(x[:2], i, num_segments=3), [0, 1, 0]),
        "send_u_recv": (lambda x, i: pj.geometric.send_u_recv(x, i, [0, 0], "mean"), [2, 0, 0, 0]),
        "send_ue_recv": (lambda x, i: pj.geometric.send_ue_recv(x, UPDATES, i, [0, 0]).ravel(), [12, 0, 0, 0]),
        "send_uv": (lambda x, i: pj.geometric.send_uv(x, UPDATES, i, [0, 1]).ravel(), [12, 0]),
        "embedding": (lambda x, i: pj.embedding(i, x[:, None]).ravel(), [2, 0]),
        "one_hot": (lambda x, i: pj.one_hot(i, 4) @ x, [2, 0]),
        "bincount": (lambda x, i: pj.bincount(i, x[:2], size=3), [0, 1, 0]),
    },
)
START_CASES = _make_cases(
    "start",
    1,
    3,
    {
        "slice": (lambda x, t: pj.slice(x, [0], [t], [t + 2], sizes=[2]), [4, 0]),
        "strided_slice": (lambda x, t: pj.strided_slice(x, [0], [t], [t + 3], [2], sizes=[2]), [4, 0]),
        "crop": (lambda x, t: pj.crop(x, [2], [t]), [4, 0]),
        "narrow": (lambda x, t: pj.narrow(x, 0, t, 2), [4, 0]),
        "as_strided": (lambda x, t: pj.as_strided(x, [2], [1], 4 * t), [4, 0]),
        "slice_scatter": (lambda x, t: pj.slice_scatter(x, UPDATES, [0], [t], [t + 2], [1]), [1, 2, 3, 10]),
        "select_scatter": (lambda x, t: pj.select_scatter(x, 9, 0, t + 1), [1, 2, 3, 4]),
        "setitem": (lambda x, t: pj.setitem(x, slice(t, t + 2), UPDATES), [1, 2, 3, 10]),
    },
)
LENGTH_CASES = _make_cases(
    "length",
    1,
    3,
    {
        "nonzero": (lambda x, t: pj.nonzero(x <= t, size=2), [[0], [1]]),
        "masked_select": (lambda x, t: pj.masked_select(x, x <= t, size=2), [1, 2]),
        "getitem": (lambda x, t: pj.getitem(x, x <= t, size=2), [1, 2]),
        "masked_scatter": (lambda x, t: pj.masked_scatter(x, x <= t, UPDATES), [10, 20, 3, 4]),
        "repeat_interleave": (lambda x, t: pj.repeat_interleave(x, t, output_size=4), [1, 1, 1, 2]),
        "unique": (lambda x, t: pj.unique(x.clip(max=t), size=2), [1, 2]),
        "unique_consecutive": (lambda x, t: pj.unique_consecutive(x.clip(max=t), size=2), [1, 2]),
        "sequence_mask": (lambda x, t: pj.sequence_mask(t, 2), [1, 1]),
    },
)
BOUNDS_CASES = [*INDEX_CASES, *START_CASES, *LENGTH_CASES]


def parametrize_bounds_cases(cases=BOUNDS_CASES):
    """Parametrize a test's `case` argument."""
    return pytest.mark.parametrize("case", cases, ids=lambda case: f"{case.operator}-{case.kind}")
