"""The values of `Tensor.shape` and `Tensor.size`."""

import math
from collections.abc import Sequence
from typing import SupportsIndex, overload

import jax


class Size(list[int]):
    """A list of axis sizes that, as in Paddle, also compares and concatenates with tuples."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __add__(self, other: Sequence[int]) -> "Size":  # type: ignore[override]
        return Size([*self, *other])

    def __radd__(self, other: Sequence[int]) -> "Size":
        return Size([*other, *self])

    @overload
    def __getitem__(self, key: SupportsIndex) -> int: ...
    @overload
    def __getitem__(self, key: slice) -> "Size": ...
    def __getitem__(self, key: SupportsIndex | slice) -> "int | Size":
        return Size(list.__getitem__(self, key)) if isinstance(key, slice) else list.__getitem__(self, key)

    def numel(self) -> int:
        """Return the product of the sizes."""
        return math.prod(self)


jax.tree_util.register_pytree_node(Size, lambda shape: (list(shape), None), lambda _, sizes: Size(sizes))


class ElementCount(int):
    """The number of elements. As in Paddle, calling it returns the shape, or the size of axis `dim`."""

    shape: Size

    @overload
    def __call__(self) -> Size: ...
    @overload
    def __call__(self, dim: int) -> int: ...
    def __call__(self, dim: int | None = None) -> Size | int:
        return self.shape if dim is None else self.shape[dim]
