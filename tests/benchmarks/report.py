"""Formats the results of a run as ratios: a baseline's time divided by ours, so that above 1 we are faster."""

import statistics

from .suite import VARIANTS

BASELINE_LABELS = {"paddle": "Paddle", "torch": "PyTorch", "jax": "plain JAX", "scipy": "SciPy"}
"""The baselines of which the fastest is taken for each configuration."""
SLOWER_CASE_RATIO = 0.8


def compute_ratio(measurements, baseline, column="seconds"):
    """Return the baseline's value of `column` divided by ours, or None if either has no valid measurement."""
    if baseline == "fastest":
        return min(filter(None, (compute_ratio(measurements, name) for name in BASELINE_LABELS)), default=None)
    pair = [measurements.get(baseline, {}), measurements["ours"]]
    if all(values.get("status") == "ok" and values.get(column) for values in pair):
        return pair[0][column] / pair[1][column]
    return None


def compute_mean_ratio(results, baseline, column="seconds"):
    ratios = list(filter(None, (compute_ratio(measurements, baseline, column) for measurements in results.values())))
    return statistics.geometric_mean(ratios) if ratios else None


def select_results(results, tag=None, **fields):
    return {
        configuration: measurements
        for configuration, measurements in results.items()
        if all(getattr(configuration, field) == value for field, value in fields.items())
        and (tag is None or configuration.has_tag(tag))
    }


def group_results(results):
    """Return the non-empty groups of the summary table, by label."""
    headline = select_results(results, suite="headline")
    groups = {"All operators": headline}
    groups |= {f"Family: {key.family}": select_results(headline, family=key.family) for key in headline}
    groups["Gathers and scatters"] = select_results(headline, family="gathers") | select_results(
        headline, family="scatters"
    )
    groups["send_u_recv and send_ue_recv"] = {key: values for key, values in headline.items() if "_recv" in key.case}
    groups["Many duplicate indices"] = select_results(headline, "duplicates")
    for configuration, measurements in select_results(results, suite="models").items():
        label = "Model fragments, frontend" if configuration.has_tag("frontend") else "Model fragments"
        groups.setdefault(label, {})[configuration] = measurements
    for suite in ("headline", "secondary", "sparse"):
        for configuration, measurements in select_results(results, suite=suite).items():
            if suite == "sparse":
                label = f"Sparse {configuration.case[:3]}, {configuration.size} entries, {configuration.mode}"
            else:
                label = f"{configuration.size}, {configuration.dtype}, {configuration.mode}"
            groups.setdefault(label, {})[configuration] = measurements
    return {label: group for label, group in groups.items() if group}


def format_ratio(ratio):
    if ratio is None:
        return ""
    return f"{ratio:.2f}" if ratio < 10 else f"{ratio:.0f}"


def format_progress_line(configuration, measurements):
    fields = [f"{configuration.format_label():68}"]
    for name, values in measurements.items():
        if values["status"] == "failed":
            fields.append(f"{name} failed ({values['error']})")
        elif name == "ours":
            fields.append(f"{values['seconds'] * 1e3:8.3f} ms")
        elif values["status"] == "differs":
            fields.append(f"{name} differs ({values['seconds'] * 1e3:.3f} ms)")
        else:
            fields.append(f"{name} {format_ratio(compute_ratio(measurements, name))}")
    return "  ".join(fields)


def _format_table(header, rows):
    """Return a Markdown table without its empty columns."""
    columns = [column for column in zip(header, ["---"] * len(header), *rows) if any(column[2:])]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in zip(*columns))


def _list_overheads(results):
    headline, models = select_results(results, suite="headline"), select_results(results, suite="models")
    small_eager = select_results(results, size="10KB", mode="eager")
    small_eager = {key: values for key, values in small_eager.items() if not key.has_tag("eager_only")}
    comparisons = [
        ("Operators that only copy", "a jitted copy", select_results(headline, "copy"), "copy", "seconds"),
        ("Eager calls at 10 KB", "a bare jitted call", small_eager, "copy", "seconds"),
        ("Tracing and compiling", "plain JAX", headline, "jax", "compile_seconds"),
        ("Model fragments", "`torch.compile`", models, "torch.compile", "seconds"),
    ]
    for variant in VARIANTS:
        label = "`pj.checkify`" if variant == "checkify" else f'`"{variant}"`'
        comparisons.append(("Operators with a bounds check", label, headline, variant, "seconds"))
        comparisons.append(("Model fragments", label, models, variant, "seconds"))
    return [
        [
            subject,
            reference,
            sum(bool(compute_ratio(values, baseline, column)) for values in group.values()),
            format_ratio(1 / mean),
        ]
        for subject, reference, group, baseline, column in comparisons
        if (mean := compute_mean_ratio(group, baseline, column))
    ]


def format_summary(results):
    columns = {**BASELINE_LABELS, "fastest": "Fastest baseline"}
    rows = [
        [label, len(group), *ratios]
        for label, group in group_results(results).items()
        if any(ratios := [format_ratio(compute_mean_ratio(group, baseline)) for baseline in columns])
    ]
    tables = [
        _format_table(["Group", "Cases", *columns.values()], rows),
        _format_table(
            ["Overhead of", "Relative to", "Cases", "Our time over the reference's"], _list_overheads(results)
        ),
    ]
    return "\n\n".join(filter(None, tables))


def format_slower_cases(results):
    """List the operators and model fragments that are below `SLOWER_CASE_RATIO` against plain JAX."""
    compared = {key: values for key, values in results.items() if key.suite in ("headline", "models")}
    if not compared:
        return ""
    columns = {**BASELINE_LABELS, "unchecked": 'Ours, `"unchecked"`'}
    rows = [
        [
            configuration.format_label(),
            f"{measurements['ours']['seconds'] * 1e3:.3f}",
            *(format_ratio(compute_ratio(measurements, baseline)) for baseline in columns),
        ]
        for configuration, measurements in compared.items()
        if (compute_ratio(measurements, "jax") or 1) < SLOWER_CASE_RATIO
    ]
    sentence = (
        f"{len(rows)} of the {len(compared)} operator and model cases are below {SLOWER_CASE_RATIO} against plain JAX."
    )
    return f"{sentence}\n\n{_format_table(['Case', 'Ours, ms', *columns.values()], rows)}".strip()
