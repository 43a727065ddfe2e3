"""Lowerings: functions of a plan and arrays, with no checks and no derivative rules.

`portable` is the reference. `cpu` and `gpu` register overrides, each with its own thresholds, and `common` holds the
alternatives that both use.
"""

from . import cpu, gpu

__all__ = ["cpu", "gpu"]
