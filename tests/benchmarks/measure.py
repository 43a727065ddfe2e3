"""Measures one configuration: compares the results, then times the implementations in alternation."""

import time

from .suite import get_library
from .worker import are_summaries_equal

SPIN_SECONDS = {"torch": 0.015}
"""How long idle threads spin and occupy a core after a call. PyTorch's spin for about 11 ms."""
DEFAULT_SPIN_SECONDS = 0.002
RECYCLED_SIZES = ("10KB", "5MB", "20k")
"""The allocator recycles arrays of these sizes, whatever the earlier cases were."""
CRASH = {"status": "failed", "error": "the worker process crashed"}


def _prepare_calls(pool, configuration, implementations):
    names_by_library = {}
    for name in implementations:
        names_by_library.setdefault(get_library(name), []).append(name)
    for library, names in names_by_library.items():
        pool.send_request(library, "prepare_calls", configuration, names)
    measurements = {}
    for library, names in names_by_library.items():
        measurements |= pool.receive_response(library) or {name: dict(CRASH) for name in names}
    return measurements


def _wait_until_idle(pool, library):
    if pool.device == "cpu":
        time.sleep(SPIN_SECONDS.get(library, DEFAULT_SPIN_SECONDS))


def measure_configuration(pool, configuration, implementations, round_count):
    """Return a measurement per implementation, whose "seconds" is the lowest median of `round_count` rounds.

    Its "status" is "ok", "failed", or "differs" if its forward result is not ours. Only "ok" enters a ratio.
    """
    if pool.device == "cpu" and configuration.size not in RECYCLED_SIZES:
        pool.reset_heaps()
    measurements = _prepare_calls(pool, configuration, implementations)
    summaries = {name: values.pop("summary") for name, values in measurements.items() if "summary" in values}
    if "ours" not in summaries:
        return {"ours": measurements["ours"]}
    for name, summary in summaries.items():
        if name != "copy" and not are_summaries_equal(summaries["ours"], summary, configuration.dtype):
            measurements[name]["status"] = "differs"
    names = list(summaries)
    for round_id in range(round_count):
        # The order rotates, because a call is slower after PyTorch's turn and the pause that follows it.
        first = round_id * len(names) // round_count
        for name in names[first:] + names[:first]:
            if measurements[name]["status"] == "failed":
                continue
            seconds = pool.run_request(get_library(name), "time_round", name)
            if seconds is None:
                measurements |= {other: dict(CRASH) for other in summaries if get_library(other) == get_library(name)}
            else:
                measurements[name]["seconds"] = min(seconds, measurements[name].get("seconds", seconds))
            _wait_until_idle(pool, get_library(name))
    return measurements
