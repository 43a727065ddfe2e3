"""`Tensor`: its state, its views, and its conversion to Python and NumPy values. `_methods` adds the operators."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import jax
import numpy as np
from jax import Array
from jax.core import Tracer

from ._dtypes import COMPLEX, DTYPES, FLOATING, INTEGER, DType, int64
from ._int64 import MAX_BOUND
from ._shape import ElementCount, Size
from ._storage import DETACH_STEP, MAX_PATH_LENGTH, STOP_GRADIENT_STEP, AliasGroup, Storage, ViewPath, ViewStep
from ._traces import EAGER_TRACE_ID, check_update_scope, get_trace_id, gradients_disabled, replace_primal, stop_gradient

if TYPE_CHECKING:
    from ._method_types import TensorMethods
else:
    TensorMethods = object

type Number = Any
"""A bool, int, float or complex, according to a dtype that type checkers do not know."""
type Scalar = bool | int | float | complex | np.generic
type Operand = Tensor | Array | np.ndarray | Scalar
type TensorLike = Operand | Sequence[TensorLike]
type IntLike = int | np.integer | np.ndarray | Array | Tensor
type IntsLike = IntLike | Sequence[IntLike]


class Tensor(TensorMethods):
    """A pytree around one `jax.Array`, with the methods and operators of `paddle.Tensor`.

    Args:
        array: A JAX or NumPy array. `to_tensor` also accepts numbers and lists.

    Raises:
        TypeError: If `array` is not an array, or has a dtype that Paddle lacks.

    >>> import paddle_ops_jax.frontend as paddle
    >>> x = paddle.to_tensor([[1, 2, 3], [4, 5, 6]])
    >>> x[0][1] = 9
    >>> x.transpose(0, 1).tolist()
    [[1, 4], [9, 5], [3, 6]]
    """

    __slots__ = ("__weakref__", "_array", "_bound", "_path", "_storage", "_trace_id", "_version")
    __array_ufunc__ = None  # Makes `numpy_array + tensor` call `Tensor.__radd__`.

    _array: Array
    _bound: int | None  # For int64 stored as int32, an upper bound of the absolute values; otherwise None.
    _trace_id: int
    _storage: Storage | None  # None until the first view is created; `_path` and `_version` are unset until then.
    _path: ViewPath
    _version: int

    def __new__(cls, array: Array | np.ndarray) -> "Tensor":
        from ._rows.creation import to_tensor  # That module imports this one.

        if not isinstance(array, Array | np.ndarray):
            raise TypeError(f"Tensor takes a JAX or NumPy array, got {type(array).__name__}; use to_tensor")
        return to_tensor(array)

    @property
    def array(self) -> Array:
        """The current value, as a `jax.Array`."""
        storage = self._storage
        if storage is None or self._version == storage.group.version:
            return self._array
        array = storage.read(self._path)
        if self._bound is not None:
            self._bound = MAX_BOUND
        if get_trace_id() == self._trace_id:  # Otherwise `array` may be a tracer of an inner transformation.
            self._array, self._version = array, storage.version
        return array

    @property
    def shape(self) -> Size:
        """The axis sizes, as a list."""
        return Size(self._array.shape)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self._array.ndim

    @property
    def size(self) -> ElementCount:
        """The number of elements."""
        count = ElementCount(self._array.size)
        count.shape = self.shape
        return count

    @property
    def dtype(self) -> DType:
        """Paddle's dtype. With x64 off, an int64 tensor holds an int32 array."""
        return DTYPES[self._array.dtype] if self._bound is None else int64

    @property
    def stop_gradient(self) -> bool:
        """Whether this tensor was detached or had the attribute set. JAX differentiates every other tensor."""
        return self._storage is not None and any(step.function is stop_gradient for step in self._path)

    @stop_gradient.setter
    def stop_gradient(self, value: bool) -> None:
        array, storage = self.array, self._get_storage()
        is_set = bool(self._path) and self._path[-1] is STOP_GRADIENT_STEP
        if value:
            if get_trace_id() == self._trace_id:
                self._array = stop_gradient(array)
            else:
                self._version = -1  # Recomputed by the next read.
            self._path = self._path if is_set else (*self._path, STOP_GRADIENT_STEP)
        elif is_set:
            was_updated = storage.pending_write is not None and storage.pending_write[0] is self._path
            self._path = self._path[:-1]
            self._version = self._version if was_updated else -1

    def _get_storage(self) -> Storage:
        if self._storage is None:
            self._storage, self._path, self._version = Storage(self._array, AliasGroup(), self._trace_id), (), 0
        return self._storage

    def _set_base(self, base: "Tensor", step: ViewStep | None) -> Self:
        """Make this new tensor a view of `base`. Without `step`, a write to either invalidates the other."""
        storage = base._storage or base._get_storage()
        self._version = storage.group.version
        if step is None or len(base._path) >= MAX_PATH_LENGTH:
            self._storage, self._path = Storage(self._array, storage.group, self._trace_id), ()
        else:
            self._storage, self._path = storage, (*base._path, step)
        return self

    def _detach(self) -> Self:
        """Stop the gradient of this new tensor."""
        self._array = stop_gradient(self._array)
        if self._storage is not None:
            self._path = (*self._path, DETACH_STEP)
        return self

    def _is_contiguous(self) -> bool:
        """Return True only if Paddle's tensor is certainly contiguous, so that its `reshape` returns a view."""
        return self._storage is None or not self._path or all(step.keeps_contiguous for step in self._path)

    def _check_owner(self, array: Array) -> None:
        storage = self._storage
        owner_id, old_array = (self._trace_id, self._array) if storage is None else (storage.trace_id, storage.array)
        if get_trace_id() != owner_id:
            check_update_scope(owner_id, old_array, array)

    def _update(self, result: "Tensor") -> Self:
        """Write the elements of `result`, which has this tensor's shape and dtype, in place."""
        array, old_array = result.array, self.array
        has_same_dtype = array.dtype == old_array.dtype and (result._bound is None) is (self._bound is None)
        if array.shape != old_array.shape or not has_same_dtype:
            raise TypeError(
                f"an in-place update must keep shape {self.shape} and dtype {self.dtype}, but the result has "
                f"shape {result.shape} and dtype {result.dtype}; assign the result of the out-of-place form"
            )
        if get_trace_id() != EAGER_TRACE_ID:
            if gradients_disabled.value and isinstance(old_array, Tracer) and self.dtype.category >= FLOATING:
                array = replace_primal(old_array, array)
            self._check_owner(array)
        self._array, self._bound = array, result._bound
        if self._storage is not None:
            self._storage.write(self._path, array)
            self._version = self._storage.version
        return self

    def _rebind(self, view: "Tensor") -> Self:
        """Become `view`, a view of this tensor with another shape."""
        if view is self:
            return self
        if get_trace_id() not in (self._trace_id, EAGER_TRACE_ID):
            check_update_scope(self._trace_id, self._array, view._array)
        self._array, self._storage, self._path, self._version = view._array, view._storage, view._path, view._version
        return self

    def _to_numpy(self, purpose: str, hint: str) -> np.ndarray:
        array = stop_gradient(self.array)  # Concrete under `grad` alone.
        if isinstance(array, Tracer):
            raise TypeError(f"{purpose} needs the value of a Tensor, which is unknown under jit and vmap; {hint}")
        return np.asarray(array, self.dtype.dtype)

    def _to_scalar(self, purpose: str, hint: str) -> Number:
        if self._array.size != 1:
            raise ValueError(f"{purpose} needs a Tensor with one element, got shape {self.shape}")
        return self._to_numpy(purpose, hint).item()

    def numpy(self) -> np.ndarray:
        """Return a copy as a NumPy array."""
        return self._to_numpy("numpy()", "compute with Tensors, or use .array and jax.numpy").copy()

    def tolist(self) -> Number | list[Any]:
        """Return the elements as nested lists of Python numbers."""
        return self._to_numpy("tolist()", "use unbind() for a list of Tensors").tolist()

    def item(self, *indices: int) -> Number:
        """Return the only element, or the one at a flat index or at coordinates, as a Python number."""
        hint = "keep it as a 0-d Tensor"
        return self._to_numpy("item()", hint).item(*indices) if indices else self._to_scalar("item()", hint)

    def dim(self) -> int:
        """Return the number of axes."""
        return self._array.ndim

    ndimension = dim

    def __bool__(self) -> bool:
        return bool(self._to_scalar("a Python condition", "write paddle.where(condition, a, b), or use jax.lax.cond"))

    def __int__(self) -> int:
        return int(self._to_scalar("int()", 'write x.astype("int64"); a size must be a Python int or a shape'))

    def __index__(self) -> int:
        if self.dtype.category > INTEGER:
            raise TypeError(f"an index must be an integer, got a Tensor of {self.dtype}; use int(x)")
        return int(self._to_scalar("a Python index", "index a Tensor instead of a list, or use jax.lax.fori_loop"))

    def __float__(self) -> float:
        return float(self._to_scalar("float()", 'write x.astype("float32")'))

    def __complex__(self) -> complex:
        return complex(self._to_scalar("complex()", 'write x.astype("complex64")'))

    def __format__(self, format_spec: str) -> str:
        is_number = self.ndim == 0 and not isinstance(self._array, Tracer)
        return format(self.item() if is_number else repr(self), format_spec)

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        if isinstance(self.array, Tracer):  # Under `grad` too: an implicit conversion must not drop a gradient.
            raise TypeError("NumPy cannot convert a traced Tensor; use .array and jax.numpy")
        return np.array(np.asarray(self.array, self.dtype.dtype), dtype, copy=copy)

    def __jax_array__(self) -> Array:
        return self.array

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("a 0-d Tensor has no length")
        return self._array.shape[0]

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: Operand) -> bool:
        return any(row == value for row in self)

    def __hash__(self) -> int:
        return id(self)

    def __reduce__(self) -> tuple[object, tuple[Array, int | None]]:
        """Make copies and unpickled tensors share no storage, as in Paddle."""
        return wrap_array, (self.array, None if self._bound is None else MAX_BOUND)

    def __repr__(self) -> str:
        if not isinstance(self._array, Array):  # JAX puts other objects in pytrees.
            return f"Tensor({self._array!r})"
        array = self.array
        values = repr(array) if isinstance(array, Tracer) else np.array2string(np.asarray(array), separator=", ")
        return f"Tensor(shape={self.shape}, dtype={self.dtype.dtype},{'\n' if '\n' in values else ' '}{values})"

    def is_floating_point(self) -> bool:
        """Return whether the dtype is a real floating-point type."""
        return self.dtype.category == FLOATING

    def is_integer(self) -> bool:
        """Return whether the dtype is an integer type."""
        return self.dtype.category == INTEGER

    def is_complex(self) -> bool:
        """Return whether the dtype is a complex type."""
        return self.dtype.category == COMPLEX


def wrap_array(array: Array, bound: int | None = None) -> Tensor:
    """Return a new tensor around `array`. With `bound`, the int32 array stands for int64."""
    tensor = object.__new__(Tensor)
    tensor._array, tensor._bound, tensor._storage, tensor._trace_id = array, bound, None, get_trace_id()
    return tensor


_ARRAY_KEY = jax.tree_util.GetAttrKey("array")

# The bound depends on values, so only its presence is part of the tree structure, and thus of `jit`'s cache key.
jax.tree_util.register_pytree_with_keys(
    Tensor,
    lambda tensor: (((_ARRAY_KEY, tensor.array),), None if tensor._bound is None else int64),
    lambda dtype, leaves: wrap_array(array := next(iter(leaves)), None if dtype is None else _find_bound(array)),
    lambda tensor: ((tensor.array,), None if tensor._bound is None else int64),
)


def _find_bound(leaf: object) -> int | None:
    """Return the bound of an unflattened int64 tensor, or None if `jax.tree.map` changed the leaf's dtype."""
    dtype = getattr(leaf, "dtype", None)
    return None if dtype in DTYPES and dtype != np.int32 else MAX_BOUND
