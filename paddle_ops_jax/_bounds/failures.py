"""Failure reports: any number of checks, reduced to a few int32 scalars and a static table of messages."""

import dataclasses
import functools
import itertools
import struct
from collections.abc import Sequence
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from .checks import BoundsCheck, make_error

_STRUCT_FORMATS = {"uint32": "I", "int64": "q", "uint64": "Q"}


class Message(NamedTuple):
    template: str
    value_format: str
    """The `struct` format of the values in a report's words."""
    is_invalid_input: bool


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class FailureReport:
    fields: Sequence[Array]
    """A code, which is 0 or the 1-based number of a message, and then the 32-bit words of that message's values."""
    messages: tuple[Message, ...] = dataclasses.field(metadata={"static": True})

    def pack(self) -> Self:
        """Stack the fields, so that one transfer reads them."""
        return dataclasses.replace(self, fields=jnp.stack(self.fields))  # type: ignore[arg-type]


def decode_error(fields: Sequence[int], messages: Sequence[Message]) -> Exception:
    code, *words = fields
    template, value_format, is_invalid_input = messages[code - 1]
    values = struct.unpack_from(f"<{value_format}", struct.pack(f"<{len(words)}i", *words))
    return make_error(template.format(*values), is_invalid_input)


def reduce_failures(fields: Sequence[Array]) -> list[Array]:
    """Reduce arrays of one shape to scalars, all taken from one element at which the first array is largest."""
    if fields[0].ndim == 0:
        return list(fields)

    def select_failure(a: list[Array], b: list[Array]) -> list[Array]:
        return [lax.select(a[0] > b[0], *pair) for pair in zip(a, b)]

    zeros = [np.zeros((), field.dtype) for field in fields]
    return list(lax.reduce(list(fields), zeros, select_failure, range(fields[0].ndim)))


def reduce_check(check: BoundsCheck) -> list[Array]:
    """Return scalars: 1 if `check` failed and 0 otherwise, and then the values of an element that failed."""
    failed = jnp.asarray(check.failed)
    values = [jnp.broadcast_to(value, failed.shape) for value in check.values]
    return reduce_failures([failed.astype(np.int32), *(value.astype(value.dtype) for value in values)])


def _encode_check(check: BoundsCheck) -> FailureReport:
    code, *values = reduce_check(check)
    words: list[Array] = []
    for value in values:
        if value.dtype.itemsize == 8:
            words += jnp.unstack(lax.bitcast_convert_type(value, np.int32))
        else:
            words.append(value.astype(np.int32))
    value_format = "".join(_STRUCT_FORMATS.get(value.dtype.name, "i") for value in values)
    return FailureReport([code, *words], (Message(check.message, value_format, check.is_invalid_input),))


def merge_reports(first: FailureReport, second: FailureReport) -> FailureReport:
    """If both have failed, `first` is reported."""
    code, *words = second.fields
    renumbered = [jnp.where(code != 0, code + len(first.messages), 0), *words]
    has_failed = first.fields[0] != 0
    pairs = itertools.zip_longest(first.fields, renumbered)
    fields = [a if b is None else b if a is None else lax.select(has_failed, a, b) for a, b in pairs]
    return FailureReport(fields, first.messages + second.messages)


def encode_checks(checks: Sequence[BoundsCheck]) -> FailureReport:
    return functools.reduce(merge_reports, map(_encode_check, checks))
