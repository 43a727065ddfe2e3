"""The operations on masks. They take no operands, only the mask."""

from jax import Array

from .._base.types import Size
from .._lowerings.portable.masks import lower_compact, lower_count_true, lower_prefix_counts
from .definition import PrimitiveOp

count_true_op = PrimitiveOp[None, Array](
    "count_true", lambda plan, mask: lower_count_true(mask), sharding_rule=lambda *_: []
)
prefix_counts_op = PrimitiveOp[None, Array]("prefix_counts", lambda plan, mask: lower_prefix_counts(mask))
compact_op = PrimitiveOp[Size, Array]("compact", lower_compact, sharding_rule=lambda *_: [None])
