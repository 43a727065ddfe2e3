"""Benchmark paddle_ops_jax against Paddle, PyTorch and plain JAX. docs/performance.md describes the method."""

import argparse
import importlib.metadata
import importlib.util
import os
import platform
import random
import re
import shlex
import sys
from pathlib import Path

from . import publish, report, results, suite
from .measure import measure_configuration
from .worker import WorkerPool

DISTRIBUTIONS = {"jax": "jax", "paddle": "paddlepaddle", "torch": "torch", "scipy": "scipy"}
SELECTION_OPTIONS = ("device", "suites", "only", "sample", "seed", "rounds", "baselines", "variants")


def _build_parser():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    add_option = parser.add_argument
    add_option("--device", choices=list(suite.BASELINES), default="cpu")
    add_option("--suites", nargs="+", choices=suite.SUITES, default=suite.SUITES, help="default: all")
    add_option("--only", default="", help="a regular expression for 'family case: size dtype mode'")
    add_option("--sample", type=int, metavar="N", help="measure a seeded sample of N of the selected cases")
    add_option("--seed", type=int, default=0, help="the seed of the shapes, the inputs and the sample")
    add_option("--rounds", type=int, default=3)
    add_option("--baselines", nargs="*", choices=suite.BASELINES["cpu"], help="default: all that are installed")
    add_option("--variants", nargs="+", choices=suite.VARIANTS, default=(), help="also time these on checked cases")
    add_option("--list", action="store_true", help="print the selected cases and exit")
    add_option("--output", type=Path, metavar="CSV", help="append each result to this new file as it is measured")
    add_option("--load", nargs="+", type=Path, metavar="CSV", help="read the parts of a saved run, and measure nothing")
    add_option("--write-docs", action="store_true", help="replace the device's figures in README.md and docs/")
    return parser


def _format_command(parser, options):
    """Return the command that repeats the measurement, without file paths."""
    words = []
    for name in SELECTION_OPTIONS:
        if (value := getattr(options, name)) != parser.get_default(name):
            words += [f"--{name}", *(value if isinstance(value, list) else [str(value)])]
    return f"{parser.prog} {shlex.join(words)}".strip()


def select_configurations(options):
    selected = [
        configuration
        for configuration in suite.list_configurations(options.device, options.seed)
        if configuration.suite in options.suites
        and re.search(options.only, f"{configuration.family} {configuration.format_label()}")
    ]
    if options.sample is None:
        return selected
    sample = set(random.Random(options.seed).sample(selected, min(options.sample, len(selected))))
    return [configuration for configuration in selected if configuration in sample]


def _describe_hardware(pool):
    if pool.device == "gpu":
        if (name := pool.run_request("ours", "get_device_name")) is None:
            sys.exit("--device gpu: JAX found no CUDA device")
        return f"one {name}"
    cpu_info = Path("/proc/cpuinfo")
    match = cpu_info.exists() and re.search(r"model name\s*: (.*)", cpu_info.read_text())
    return f"{os.cpu_count()} CPU cores ({match[1] if match else platform.machine()})"


def _measure_run(configurations, options, command):
    libraries = [library for library in DISTRIBUTIONS if importlib.util.find_spec(library)]
    baselines = [
        name
        for name in suite.BASELINES[options.device]
        if suite.get_library(name) in libraries and (options.baselines is None or name in options.baselines)
    ]
    versions = {DISTRIBUTIONS[library]: importlib.metadata.version(DISTRIBUTIONS[library]) for library in libraries}
    pool = WorkerPool(options.seed, options.device)
    setup = {
        "device": options.device,
        "hardware": _describe_hardware(pool),
        "versions": {"Python": platform.python_version(), **versions},
        "seed": options.seed,
        "rounds": options.rounds,
        "commands": [command],
    }
    run = results.Run(setup, {})
    if options.output:
        results.write_run(run, options.output)
    for configuration in configurations:
        implementations = suite.list_implementations(configuration, options.seed, baselines, options.variants)
        measurements = run.results[configuration] = measure_configuration(
            pool, configuration, implementations, options.rounds
        )
        print(report.format_progress_line(configuration, measurements), flush=True)
        if options.output:
            results.append_results({configuration: measurements}, options.output)
    pool.close()
    return run


def main():
    parser = _build_parser()
    options = parser.parse_args()
    if options.rounds < 1 or (options.sample is not None and options.sample < 1):
        parser.error("--rounds and --sample must be at least 1")
    if options.load:
        run = results.read_run(options.load)
    else:
        configurations = select_configurations(options)
        if not configurations:
            parser.error(f"no case of the suites {list(options.suites)} matches --only {options.only!r}")
        if options.list:
            print("\n".join(f"{key.family} {key.format_label()}" for key in configurations))
            return
        run = _measure_run(configurations, options, _format_command(parser, options))
    print(f"\n{report.format_summary(run.results)}\n\n{report.format_slower_cases(run.results)}")
    if failure_count := sum(values["ours"]["status"] != "ok" for values in run.results.values()):
        sys.exit(f"paddle_ops_jax failed in {failure_count} cases")
    if options.write_docs:
        publish.publish_run(run)


if __name__ == "__main__":
    main()
