"""Discovers the cases, and lists the configurations and implementations that a run measures."""

import functools
import importlib
import pkgutil
import zlib
from typing import NamedTuple

from . import cases, sparse
from .case import ShapeGenerator

SIZE_BYTES = {"10KB": 10_000, "5MB": 5_000_000, "50MB": 50_000_000, "128MB": 128_000_000}
VMAP_BATCH_SIZE = 8
HEADLINE_SIZES = {"cpu": ("5MB", "50MB"), "gpu": ("128MB",)}
SECONDARY_SETTINGS = {
    "cpu": [
        ("5MB", "float32", "eager"),
        ("5MB", "float32", "vmap"),
        ("5MB", "bfloat16", "jit"),
        ("5MB", "int32", "jit"),
        ("10KB", "float32", "eager"),
        ("10KB", "float32", "jit"),
    ],
    "gpu": [("128MB", "float32", "eager"), ("128MB", "bfloat16", "jit"), ("5MB", "float32", "jit")],
}
"""The (size, dtype, mode) triples that are measured besides the headline ones."""

SUITES = ("headline", "models", "secondary", "sparse")
VARIANTS = ("unchecked", "drop", "checkify")
BASELINES = {
    "cpu": ("jax", "paddle", "torch", "scipy", "torch.compile", "copy"),
    "gpu": ("jax", "torch", "torch.compile", "copy"),
}


class Configuration(NamedTuple):
    """A case at one size, dtype and mode. The modes "grad" (forward plus backward) and "vmap" run under `jit`."""

    suite: str
    family: str
    case: str
    size: str
    dtype: str
    mode: str
    tags: str = ""

    def has_tag(self, tag):
        return tag in self.tags.split()

    def format_label(self):
        return " ".join(filter(None, [f"{self.case}:", self.size, self.dtype, self.mode]))


@functools.cache
def load_cases(family, size, seed, is_batched=False):
    """Return the cases of `family` by name. Their shapes do not depend on the other families."""
    element_count = SIZE_BYTES[size or "5MB"] // 4 // (VMAP_BATCH_SIZE if is_batched else 1)
    shapes = ShapeGenerator(element_count, [seed, zlib.crc32(family.encode())])
    return {case.name: case for case in importlib.import_module(f"{cases.__name__}.{family}").generate_cases(shapes)}


def get_case(configuration, seed):
    return load_cases(configuration.family, configuration.size, seed, configuration.mode == "vmap")[configuration.case]


def _list_settings(tags, device):
    """Return the (suite, size, dtype, mode) tuples that apply to a case with `tags`."""
    if "model" in tags:
        settings = [("models", "", "float32", mode) for mode in ("jit", "grad")]
    else:
        settings = [("headline", size, "float32", mode) for size in HEADLINE_SIZES[device] for mode in ("jit", "grad")]
        settings += [("secondary", *setting) for setting in SECONDARY_SETTINGS[device]]
    if "bfloat16_grad" in tags:
        settings.append(("secondary", HEADLINE_SIZES[device][0], "bfloat16", "grad"))
    return [
        (suite, size, dtype, mode)
        for suite, size, dtype, mode in settings
        if ("jit_only" if mode == "eager" else "eager_only") not in tags
        and not (mode == "grad" and "no_grad" in tags)
        and not (dtype != "float32" and "float32_only" in tags)
    ]


def list_configurations(device="cpu", seed=0):
    configurations = [
        Configuration(suite, module.name, case.name, size, dtype, mode, case.tags)
        for module in pkgutil.iter_modules(cases.__path__)
        for case in load_cases(module.name, "5MB", seed).values()
        for suite, size, dtype, mode in _list_settings(case.tags.split(), device)
    ]
    if device == "cpu":
        configurations += [
            Configuration("sparse", "sparse", name, size, "float32", mode)
            for size in sparse.ENTRY_COUNTS
            for name in sparse.CASE_NAMES
            for mode in ("eager", "jit")
        ]
    return configurations


def list_implementations(configuration, seed, baselines, variants):
    """Return "ours", then those of `variants` and `baselines` that apply to `configuration`."""
    if configuration.suite == "sparse":
        is_eager = configuration.mode == "eager"
        applicable = {"jax": configuration.case.startswith("COO"), "paddle": is_eager, "scipy": is_eager}
        return ["ours", *(name for name in baselines if applicable.get(name))]
    case, is_model = get_case(configuration, seed), configuration.has_tag("model")
    has_eager_baselines = configuration.mode != "vmap" and not configuration.has_tag("jit_only")
    is_large_copy = configuration.has_tag("copy") and (configuration.suite, configuration.mode) == ("headline", "jit")
    applicable = {
        "jax": case.plain_jax is not None,
        "paddle": has_eager_baselines,
        "torch": has_eager_baselines and case.torch is not None,
        "torch.compile": is_model and case.torch is not None,
        "copy": is_large_copy or (configuration.size, configuration.mode) == ("10KB", "eager"),
    }
    case_variants = {*case.variants} if configuration.suite != "secondary" else set()
    if is_model or configuration.has_tag("checked"):
        case_variants.update(variants)
    return ["ours", *sorted(case_variants), *(name for name in baselines if applicable.get(name))]


def get_library(implementation):
    """Return the library whose worker process runs `implementation`."""
    if implementation in VARIANTS:
        return "ours"
    return {"copy": "jax", "torch.compile": "torch"}.get(implementation, implementation)
