"""Drawing a call as grids. Tags and hatching duplicate the colours, so the picture is readable in greyscale too."""

import io
import os
import string
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._plans.indices import PAD
from .provenance import Panel, Provenance

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

type _Colour = tuple[float, float, float, float]

_INCHES_PER_ELEMENT = 0.62
_COLOUR_RANGES = [("Blues", 0.12, 0.36), ("Oranges", 0.42, 0.62), ("Greens", 0.25, 0.45), ("Purples", 0.3, 0.5)]
_LEGEND = (
    "A tag identifies an input element. Each result element shows the tags and colours of its sources. "
    "Hatched elements are unused and get no gradient; grad is the gradient of the result's sum."
)


@dataclass(frozen=True)
class Picture:
    figure: "Figure"
    sources: list[list[str]]
    """For each element of the results, in row-major order, the tags of the input elements that it came from."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture, in the format of the file's suffix: .png, .svg or .pdf."""
        self.figure.savefig(path)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format="png")
        return buffer.getvalue()

    def __repr__(self) -> str:
        return "<picture: shown in a notebook, or written by .save(path)>"


class _Element(NamedTuple):
    is_data: bool
    value: np.generic
    x: float
    y: float


class _Layout(NamedTuple):
    elements: list[_Element]
    width: float
    bottom: float


def _draw_text(axes: "Axes", x: float, y: float, text: str, size: float, **style: str) -> None:
    axes.text(x, y, text, {"fontsize": size, "ha": "left", "va": "center", "parse_math": False, **style})


def _format_number(value: np.generic) -> str:
    number = value.item()
    if isinstance(number, bool):
        return "T" if number else "F"
    if isinstance(number, int) and (number == PAD or abs(number) < 10**5):
        return "PAD" if number == PAD else str(number)
    return f"{number:.3g}"


def _lay_out_panels(axes: "Axes", panels: Sequence[Panel], top: float) -> _Layout:
    """Draw the titles of one row of panels, and position their elements."""
    elements, left, bottom = [], 0.0, top + 1.6
    for panel in panels:
        title = f"{panel.title} {panel.values.shape}"
        _draw_text(axes, left, top + 0.25, title, 10, weight="bold")
        matrices = np.asarray(panel.values).reshape(panel.grid_shape)
        stride, first_row = matrices.shape[2] + 0.3, top + (0.9 if panel.values.ndim == 3 else 0.6)
        for k in range(len(matrices) if panel.values.ndim == 3 and matrices.size else 0):
            _draw_text(axes, left + k * stride, top + 0.7, f"[{k}]", 8)
        for (k, row, column), value in np.ndenumerate(matrices):
            elements.append(_Element(panel.is_data, value, left + k * stride + column, first_row + row))
        left += max(len(matrices) * stride - 0.3 if matrices.size else 0, 0.15 * len(title)) + 0.7
        bottom = max(bottom, first_row + matrices.shape[1])
    return _Layout(elements, left - 0.7, bottom)


def _draw_element(axes: "Axes", element: _Element, colours: Sequence[_Colour], tag: str = "", note: str = "") -> None:
    x, y, text = element.x, element.y, _format_number(element.value)
    for k, colour in enumerate(colours):
        axes.fill_between([x + k / len(colours), x + (k + 1) / len(colours)], y, y + 1, color=colour, linewidth=0)
    axes.plot([x, x + 1, x + 1, x, x], [y, y, y + 1, y + 1, y], color="black", linewidth=0.8)
    _draw_text(axes, x + 0.5, y + 0.52, text, 12 if len(text) < 5 else 8, ha="center")
    _draw_text(axes, x + 0.05, y + 0.15, tag, 7)
    _draw_text(axes, x + 0.5, y + 0.86, note, 6.5, ha="center")


def _generate_tags(panels: Sequence[Panel]) -> Iterator[tuple[str, _Colour]]:
    from matplotlib import colormaps

    for k, panel in enumerate(panel for panel in panels if panel.is_data):
        name, light, dark = _COLOUR_RANGES[k % len(_COLOUR_RANGES)]
        for element_id, shade in enumerate(np.linspace(light, dark, panel.values.size)):
            yield f"{string.ascii_letters[k]}{element_id}", colormaps[name](float(shade))


def draw_picture(call: Provenance) -> Picture:
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise ImportError(
            'explain needs the "plot" extra: run pip install ".[plot]" in a clone of the project'
        ) from error
    figure = Figure(dpi=110)
    axes = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
    tags = list(_generate_tags(call.inputs))
    columns = iter(zip(tags, call.jacobian.T))
    inputs = _lay_out_panels(axes, call.inputs, 0)
    for element in inputs.elements:
        if not element.is_data:
            _draw_element(axes, element, [])
            continue
        (tag, colour), derivatives = next(columns)
        if derivatives.any():
            _draw_element(axes, element, [colour], tag, f"grad {derivatives.sum():.3g}")
        else:
            _draw_element(axes, element, [], tag)
            x, y = element.x, element.y
            axes.fill_between([x, x + 1], y, y + 1, facecolor="none", edgecolor="0.72", hatch="///", linewidth=0)
    results = _lay_out_panels(axes, call.results, inputs.bottom + 0.4)
    sources = [[tags[k] for k in np.flatnonzero(row)] for row in call.jacobian]
    for element, source_tags in zip(results.elements, sources):
        label = " ".join(tag for tag, _ in source_tags)
        colours = [colour for _, colour in source_tags]
        _draw_element(axes, element, colours, label if len(label) < 9 else f"{len(source_tags)} inputs")
    width = max(inputs.width, results.width, 8)
    title, legend = (
        textwrap.wrap(call.call_text, int(width * 6.5), max_lines=4),
        textwrap.wrap(_LEGEND, int(width * 10.5)),
    )
    _draw_text(axes, 0, -0.15, "\n".join(title), 11, va="bottom", family="monospace")
    _draw_text(axes, 0, results.bottom + 0.3, "\n".join(legend), 7.5, va="top", color="0.25")
    top, bottom = -0.45 - 0.3 * len(title), results.bottom + 0.5 + 0.2 * len(legend)
    axes.set(xlim=(-0.3, width + 0.3), ylim=(bottom, top))
    figure.set_size_inches((width + 0.6) * _INCHES_PER_ELEMENT, (bottom - top) * _INCHES_PER_ELEMENT)
    return Picture(figure, [[tag for tag, _ in source_tags] for source_tags in sources])
