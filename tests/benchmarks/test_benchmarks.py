"""The benchmark's cases, method and reports. Nothing here asserts a speed."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import paddle_ops_jax as pj
from paddle_ops_jax._dispatch.registry import OPERATORS

from . import publish, report, results, suite
from .measure import measure_configuration
from .worker import Worker, are_summaries_equal, summarize_results

SPARSE_OPERATORS = {f"sparse.{name}" for name in pj.sparse.__all__}
GATHER = suite.Configuration("headline", "gathers", "take", "5MB", "float32", "jit", "checked")
SMALL_CONFIGURATIONS = [key for key in suite.list_configurations() if (key.size, key.mode) == ("10KB", "jit")]


def make_measurements(**seconds):
    return {name: {"status": "ok", "seconds": value} for name, value in seconds.items()}


def test_every_operator_has_a_case():
    operators = {name.removeprefix("geometric.") for name in OPERATORS if name not in SPARSE_OPERATORS}
    assert operators <= {configuration.case.split(",")[0] for configuration in suite.list_configurations()}


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_case_names_do_not_depend_on_the_size(device):
    for configuration in suite.list_configurations(device, seed=3):
        if configuration.suite != "sparse":
            assert suite.get_case(configuration, seed=3).tags == configuration.tags


@pytest.mark.exhaustive
@pytest.mark.parametrize("configuration", SMALL_CONFIGURATIONS, ids=lambda configuration: configuration.case)
def test_case_matches_plain_jax(configuration):
    names = suite.list_implementations(configuration, 0, ["jax"], [])
    measurements = Worker(0, "cpu").prepare_calls(configuration, names)
    assert [values.get("error") for values in measurements.values()] == [None] * len(names)
    for values in measurements.values():
        assert are_summaries_equal(measurements["ours"]["summary"], values["summary"], "float32")


def test_comparison_detects_one_changed_element_a_permutation_and_another_size():
    expected = np.random.default_rng(0).random(10**6, np.float32)
    changed = expected.copy()
    changed[123_457] += 1
    summary = summarize_results([expected])
    assert are_summaries_equal(summary, summarize_results([expected * np.float32(1 + 1e-6)]), "float32")
    for actual in (changed, expected.reshape(-1, 2)[:, ::-1], expected[:-1]):
        assert not are_summaries_equal(summary, summarize_results([actual]), "float32")


class FakeWorkerPool:
    """Plain JAX is faster than ours, PyTorch gives another result, and Paddle crashes."""

    device = "gpu"

    def __init__(self):
        self.timed_names = []

    def send_request(self, library, method, *arguments):
        pass

    def receive_response(self, library):
        summary = summarize_results([np.full(3, library == "torch")])
        return None if library == "paddle" else {library: {"status": "ok", "summary": summary}}

    def run_request(self, library, method, name):
        self.timed_names.append(name)
        return {"ours": 4.0, "jax": 2.0, "torch": 1.0}[name]


def test_slower_case_gets_the_same_rounds_and_only_equal_results_count():
    pool = FakeWorkerPool()
    measurements = measure_configuration(pool, GATHER, ["ours", "jax", "paddle", "torch"], round_count=3)
    assert pool.timed_names == ["ours", "jax", "torch", "jax", "torch", "ours", "torch", "ours", "jax"]
    assert [values["status"] for values in measurements.values()] == ["ok", "ok", "failed", "differs"]
    assert report.compute_ratio(measurements, "fastest") == 0.5


def test_fastest_baseline_is_chosen_per_case():
    run_results = {
        GATHER: make_measurements(ours=1, jax=2, torch=32, unchecked=0.1),
        GATHER._replace(mode="grad"): make_measurements(ours=1, jax=32, torch=8, copy=0.1),
    }
    assert report.compute_mean_ratio(run_results, "fastest") == pytest.approx(4)


@pytest.mark.parametrize("path", sorted(publish.ROOT.glob("docs/benchmarks/[cg]pu.csv")), ids=lambda path: path.stem)
def test_published_figures_match_their_data_file(path):
    for page, expected in publish.render_pages(results.read_run([path])).items():
        assert page.read_text() == expected


def test_publishing_replaces_the_figures_of_one_device(tmp_path):
    pytest.importorskip("matplotlib")
    (tmp_path / "docs").mkdir()
    for page in ("README.md", "docs/performance.md"):
        shutil.copy(publish.ROOT / page, tmp_path / page)
    for device, hardware, jax_seconds in (("cpu", "old CPU", 7), ("gpu", "some GPU", 3), ("cpu", "new CPU", 2)):
        setup = {"device": device, "hardware": hardware, "versions": {"jax": "1"}, "commands": ["command"]}
        publish.publish_run(results.Run(setup, {GATHER: make_measurements(ours=1, jax=jax_seconds)}), tmp_path)
    for page in ("README.md", "docs/performance.md"):
        text = (tmp_path / page).read_text()
        assert [word in text for word in ("new CPU", "2.00", "some GPU", "3.00")] == [True] * 4
        assert [word in text for word in ("old CPU", "7.00", "release 0.1.0")] == [False] * 3
    with pytest.raises(ValueError, match="different setups"):
        results.read_run([tmp_path / "docs/benchmarks/cpu.csv", tmp_path / "docs/benchmarks/gpu.csv"])


def test_command_line_measures_a_sample_in_the_default_environment(tmp_path):
    arguments = ["--only", "^gathers take: 5MB float32 (jit|grad)", "--sample", "1", "--baselines", "jax"]
    command = [sys.executable, "-m", "tests.benchmarks", *arguments, "--output", tmp_path / "run.csv"]
    environment = os.environ | {"XLA_FLAGS": "--unknown_flag_that_aborts_xla"}
    subprocess.run(command, cwd=publish.ROOT, env=environment, check=True, timeout=200)
    (measurements,) = results.read_run([tmp_path / "run.csv"]).results.values()
    assert {name: values["status"] for name, values in measurements.items()} == dict.fromkeys(
        ["ours", "unchecked", "jax"], "ok"
    )
