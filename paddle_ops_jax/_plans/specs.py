"""The static descriptions of scatters, splits, rolls, repeats, sliding windows, padding and sorts."""

from typing import Literal, NamedTuple

from jax import lax

from .._base.dtypes import get_index_dtype
from .._base.types import Shape, Size
from .indexer import Indexer, IndexerSpec, build_indexer
from .indices import saturate_cast_index

type Reduction = Literal["assign", "add", "mul", "max", "min"]
type EdgeMode = Literal["reflect", "replicate", "circular"]


class ScatterSpec(NamedTuple):
    indexer: IndexerSpec
    reduction: Reduction = "assign"
    include_self: bool = True


class SplitSpec(NamedTuple):
    axis: int
    sizes: Shape


class RollSpec(NamedTuple):
    axis: int
    shift: Size | None
    """From 0 to the axis size, or None if it is dynamic."""

    def invert(self, shape: Shape) -> "RollSpec":
        return self if self.shift is None else RollSpec(self.axis, shape[self.axis] - self.shift)


class RepeatSpec(NamedTuple):
    counts: Shape
    is_interleaved: bool
    """Whether the copies of an element are adjacent (a a b b) or not (a b a b)."""

    def get_copy_dims(self) -> tuple[int, ...]:
        return tuple(2 * axis + self.is_interleaved for axis in range(len(self.counts)))

    def get_split_shape(self, shape: Shape) -> Shape:
        """Return the result's shape with each axis split into elements and copies."""
        pairs = zip(shape, self.counts) if self.is_interleaved else zip(self.counts, shape)
        return tuple(size for pair in pairs for size in pair)


class UnfoldSpec(NamedTuple):
    """Sliding windows, which count along `axis`. Their elements count along a new axis after it."""

    axis: int
    size: Size
    step: Size

    def build_indexer(self, shape: Shape) -> Indexer:
        length = shape[self.axis]
        grid = ((length - self.size) // self.step + 1, self.size)
        window_ids, offsets = (lax.broadcasted_iota(get_index_dtype(length), grid, dim) for dim in (0, 1))
        indices = window_ids * saturate_cast_index(self.step, length) + offsets
        return build_indexer(shape, {self.axis: indices}, False, is_unique=self.step >= self.size)


class PadWidth(NamedTuple):
    axis: int
    before: int
    after: int


class PadSpec(NamedTuple):
    widths: tuple[PadWidth, ...]
    """Not negative."""
    mode: EdgeMode | Literal["constant"]

    def get_padded_shape(self, shape: Shape) -> Shape:
        totals = {axis: before + after for axis, before, after in self.widths}
        return tuple(size + totals.get(axis, 0) for axis, size in enumerate(shape))


class SortSpec(NamedTuple):
    """The first `k` elements of a stable sort along `axis`. NaN is the largest value, and -0.0 equals 0.0."""

    axis: int
    k: Size
    descending: bool
