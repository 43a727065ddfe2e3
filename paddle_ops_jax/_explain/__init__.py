"""Diagrams of calls."""

from collections.abc import Callable

from .drawing import Picture, draw_picture
from .provenance import trace_provenance


def explain(op: Callable[..., object], *args: object, **kwargs: object) -> Picture:
    """Draw the call `op(*args, **kwargs)`: the sources of each result element, and which inputs get gradient.

    This needs the "plot" extra.

    Args:
        op: A dense operator, or a function made of them, whose float arguments then count as its data.
        *args: Its arguments. An array may have 3 dimensions and 16 rows; all inputs together, 40 columns.
        **kwargs: Its keyword arguments.

    Returns:
        A picture that a notebook displays, and that `.save(path)` writes to a file.

    Raises:
        ValueError: If the inputs or the results are too large to draw.
        TypeError: If the data is complex, or the result depends on its dtype.

    Examples:
        >>> picture = pj.explain(pj.scatter, [1, 2, 3], [1, 1], [10, 20])
        >>> picture.sources
        [['a0'], ['b1'], ['a2']]
    """
    return draw_picture(trace_provenance(op, args, kwargs))
