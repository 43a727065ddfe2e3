"""Stores a run in docs/benchmarks/ and regenerates the README's headline, the tables and the chart from it."""

import re
import textwrap
from pathlib import Path

from . import report, results

ROOT = Path(__file__).parents[2]
CHART_BASELINES = {"paddle": "o", "torch": "s", "jax": "^"}


def _format_headline(run):
    headline = report.select_results(run.results, suite="headline")
    labels = {**report.BASELINE_LABELS, "fastest": "the fastest baseline of each case"}
    means = {label: report.compute_mean_ratio(headline, baseline) for baseline, label in labels.items()}
    speedups = ", ".join(f"{report.format_ratio(mean)}x {label}" for label, mean in means.items() if mean)
    sizes = " and ".join(dict.fromkeys(configuration.size.replace("MB", " MB") for configuration in headline))
    sentence = (
        f"On {run.setup['hardware']}, the geometric mean speed over {len(headline)} float32 cases at {sizes} (under "
        f"`jit`, with and without the gradient, bounds check on) is {speedups}."
    )
    return textwrap.fill(sentence, 120)


def _format_section(run):
    setup, device = run.setup, run.setup["device"]
    versions = ", ".join(f"{name} {version}" for name, version in setup["versions"].items())
    description = (
        f"Measured on {setup['hardware']} with {versions}. [{device}.csv](benchmarks/{device}.csv) has all "
        f"{len(run.results)} cases."
    )
    return "\n\n".join(
        [
            f"## {device.upper()} results",
            textwrap.fill(description, 120),
            "\n".join(["```sh", *setup["commands"], "```"]),
            f"![Chart of the table below](benchmarks/{device}.png)",
            report.format_summary(run.results),
            report.format_slower_cases(run.results),
        ]
    )


def _draw_chart(run, path):
    from matplotlib.figure import Figure

    groups = {label: group for label, group in report.group_results(run.results).items() if "Sparse" not in label}
    figure = Figure((7.5, 1.2 + 0.27 * len(groups)), layout="constrained")
    axes = figure.subplots()
    for baseline, marker in CHART_BASELINES.items():
        means = [report.compute_mean_ratio(group, baseline) for group in groups.values()]
        if any(means):
            means = [mean or float("nan") for mean in means]
            axes.plot(means, range(len(groups)), marker, label=report.BASELINE_LABELS[baseline], markersize=7)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="Baseline time / our time (geometric mean; higher is better)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xticks([tick for tick in (0.2, 0.5, 1, 2, 5, 10, 20) if axes.get_xlim()[0] <= tick <= axes.get_xlim()[1]])
    axes.set_yticks(range(len(groups)), list(groups))
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside upper right", ncols=3)
    figure.savefig(path, dpi=100)


def render_pages(run, root=ROOT):
    """Return the text of each page, with the block between its `<!-- cpu -->` or `<!-- gpu -->` markers replaced."""
    marker, pages = f"<!-- {run.setup['device']} -->", {}
    for path, block in {
        root / "README.md": _format_headline(run),
        root / "docs/performance.md": _format_section(run),
    }.items():
        before, after = re.split(f"(?s){marker}.*?<!-- end -->", path.read_text())
        pages[path] = f"{before}{marker}\n\n{block}\n\n<!-- end -->{after}"
    return pages


def publish_run(run, root=ROOT):
    """Replace the published run of the same device."""
    if failed := [key.format_label() for key, values in run.results.items() if values["ours"]["status"] != "ok"]:
        raise ValueError(f"cannot publish a run in which paddle_ops_jax failed: {failed}")
    if not report.select_results(run.results, suite="headline"):
        raise ValueError('cannot publish a run without cases of the "headline" suite')
    data_path = root / "docs/benchmarks" / f"{run.setup['device']}.csv"
    results.write_run(run, data_path)
    run = results.read_run([data_path])  # The pages show the rounded values of the data file.
    for path, text in render_pages(run, root).items():
        path.write_text(text)
    _draw_chart(run, data_path.with_suffix(".png"))
