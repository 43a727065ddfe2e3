"""The import direction between the package's layers."""

import ast
import importlib.util
from pathlib import Path

import paddle_ops_jax as pj
from tests.support.subprocesses import REPOSITORY

PACKAGE_DIRECTORY = Path(pj.__file__).parent
# A layer may import itself and the layers before it.
LAYERS = ["_base", "_plans", "_lowerings", "_primitives", "_bounds", "_dispatch", "_indexing", "_ops"]
# These may import every layer, but not each other, except that `frontend` re-exports the others.
PUBLIC_SURFACES = ["geometric", "sparse", "onnx", "_explain", "frontend"]
ROOT = "__init__"


def list_imported_names(path):
    """Return the absolute dotted name of everything that a module imports, including inside functions."""
    package, names = ".".join(path.relative_to(PACKAGE_DIRECTORY.parent).parent.parts), []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return names


def get_layer(dotted_name):
    """Return the layer that defines a name in the package, or `ROOT` for the package itself and its re-exports."""
    component = [*dotted_name.split("."), ROOT][1]
    return component if component in LAYERS + PUBLIC_SURFACES else ROOT


def get_allowed_layers(layer):
    if layer in LAYERS:
        return LAYERS[: LAYERS.index(layer) + 1]
    if layer in ("frontend", ROOT):
        return [*LAYERS, *PUBLIC_SURFACES, ROOT]
    return [*LAYERS, layer]


def test_modules_import_only_allowed_layers():
    found_layers, violations = set(), []
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        relative_path = path.relative_to(PACKAGE_DIRECTORY)
        layer = relative_path.parts[0].removesuffix(".py")
        found_layers.add(layer)
        for name in list_imported_names(path):
            is_internal = name.partition(".")[0] == pj.__name__
            if name.startswith("jax._src") or (is_internal and get_layer(name) not in get_allowed_layers(layer)):
                violations.append(f"{relative_path} imports {name}")
    assert violations == []
    assert {*LAYERS} <= found_layers <= {*LAYERS, *PUBLIC_SURFACES, ROOT}


def test_test_modules_do_not_import_each_other():
    imported_names = {name for path in (REPOSITORY / "tests").rglob("*.py") for name in list_imported_names(path)}
    assert "tests.support.cases.CASES" in imported_names
    assert [name for name in imported_names if name.startswith("tests.") and ".test_" in name] == []
