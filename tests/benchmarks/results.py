"""The data files of a run: a CSV row per configuration and implementation, and the setup in a JSON file beside it."""

import csv
import json
from typing import NamedTuple

from .suite import Configuration

NUMERIC_COLUMNS = ("seconds", "compile_seconds", "temporary_bytes", "output_bytes")
COLUMNS = (*Configuration._fields, "implementation", "status", *NUMERIC_COLUMNS)


class Run(NamedTuple):
    setup: dict
    results: dict[Configuration, dict[str, dict]]
    """The measurement of each implementation, for each configuration."""


def write_run(run, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".json").write_text(json.dumps(run.setup, indent=2) + "\n")
    path.write_text(",".join(COLUMNS) + "\n")
    append_results(run.results, path)


def append_results(results, path):
    with path.open("a", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        for configuration, measurements in results.items():
            for name, values in measurements.items():
                numbers = [f"{values[column]:.5g}" if column in values else "" for column in NUMERIC_COLUMNS]
                writer.writerow([*configuration, name, values["status"], *numbers])


def read_run(paths):
    """Read and merge the parts of a run, which must have the same setup apart from their commands."""
    setups = [json.loads(path.with_suffix(".json").read_text()) for path in paths]
    commands = [command for setup in setups for command in setup.pop("commands")]
    if any(setup != setups[0] for setup in setups):
        raise ValueError(f"cannot merge runs with different setups: {setups}")
    results = {}
    for path in paths:
        with path.open(newline="") as file:
            for row in csv.DictReader(file):
                configuration = Configuration(*(row[field] for field in Configuration._fields))
                measurements = results.setdefault(configuration, {})
                if row["implementation"] in measurements:
                    raise ValueError(f"{path} measures {configuration.format_label()!r} a second time")
                numbers = {column: float(row[column]) for column in NUMERIC_COLUMNS if row[column]}
                measurements[row["implementation"]] = {"status": row["status"], **numbers}
    return Run(setups[0] | {"commands": commands}, results)
