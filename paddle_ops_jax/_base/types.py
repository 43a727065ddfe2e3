"""Type aliases that every layer shares."""

from typing import Literal

import jax
import numpy as np

type Size = int
"""An axis size. During an export it may be a symbolic dimension, for which JAX has no public type."""

type Shape = tuple[Size, ...]

type AnyArray = jax.Array | np.ndarray
"""A NumPy array stays concrete under `jit`, so checks on it are decided while tracing."""

type Integers = int | np.integer | AnyArray
type Scalar = bool | int | float | complex | np.number | np.bool_

type Policy = Literal["raise", "drop", "unchecked"]
type OutSharding = jax.P | jax.NamedSharding
