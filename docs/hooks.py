"""MkDocs hooks that generate the list of operators and the reference from the operator registry."""

import inspect

import paddle_ops_jax as pj
import paddle_ops_jax.sparse  # Registers the sparse operators.
from paddle_ops_jax._dispatch.registry import OPERATORS

FAMILY_TITLES = {"split_join": "Split and join", "scatters_along_axis": "Scatters along an axis"}
"""The titles that differ from the family's module name."""


def group_operators_by_family() -> dict[str, list[str]]:
    """Return the public names under the title of each family, with the submodules last."""
    groups: dict[str, list[str]] = {}
    for name, spec in sorted(OPERATORS.items(), key=lambda item: ("." in item[0], item[1].family, item[0])):
        title = f"`pj.{spec.family}`" if "." in name else spec.family.replace("_", " ").capitalize()
        title = FAMILY_TITLES.get(spec.family, title)
        groups.setdefault(title, []).append(name)
    return groups


def format_operator_table() -> str:
    rows = ["| Family | Operators |", "|---|---|"]
    for title, names in group_operators_by_family().items():
        links = (f"[`{name.rpartition('.')[2]}`][paddle_ops_jax.{name}]" for name in names)
        rows.append(f"| {title} | {' '.join(links)} |")
    return "\n".join(rows)


def format_reference() -> str:
    other_names = [name for name in pj.__all__ if name not in OPERATORS and not inspect.ismodule(getattr(pj, name))]
    sections = group_operators_by_family() | {"Other names": other_names}
    return "\n\n".join(
        "\n\n".join([f"## {title}", *(f"::: paddle_ops_jax.{name}" for name in names)])
        for title, names in sections.items()
    )


def on_page_markdown(markdown: str, **context: object) -> str:
    markdown = markdown.replace("<!-- operators -->", format_operator_table())
    return markdown.replace("<!-- reference -->", format_reference())
