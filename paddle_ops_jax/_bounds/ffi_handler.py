"""An XLA FFI handler that fails a CPU program with a bounds error.

Unlike an exception in a host callback, this is defined behaviour, keeps dispatch asynchronous and can be serialised.
"""

import atexit
import ctypes
import functools
import json
import logging
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint32, c_void_p

import jax
import numpy as np
from jax import Array

from .._base.tracing import use_standard_config
from .failures import FailureReport, Message, decode_error

TARGET_NAME = "paddle_ops_jax_raise"
METADATA_EXTENSION_TYPE = 1
INVALID_ARGUMENT_CODE = 3
OUT_OF_RANGE_CODE = 11


def _define_struct(name: str, /, **fields: type) -> type[ctypes.Structure]:
    return type(name, (ctypes.Structure,), {"_fields_": list(fields.items())})


def _define_versioned_struct(name: str, /, **fields: type) -> type[ctypes.Structure]:
    return _define_struct(name, struct_size=c_size_t, extension_start=c_void_p, **fields)


# The leading fields of the structs in xla/ffi/api/c_api.h, under `jax.ffi.include_dir()`.
_Version = _define_versioned_struct("XLA_FFI_Api_Version", major_version=c_int, minor_version=c_int)
_Metadata = _define_struct("XLA_FFI_Metadata", struct_size=c_size_t, api_version=_Version, traits=c_uint32)
_Extension = _define_struct("XLA_FFI_InternalExtension", struct_size=c_size_t, type=c_int, next=c_void_p)
_MetadataExtension = _define_struct(
    "XLA_FFI_Metadata_Extension", extension_base=_Extension, metadata=POINTER(_Metadata)
)
_ErrorArgs = _define_versioned_struct("XLA_FFI_Error_Create_Args", message=c_char_p, errc=c_int)
_CreateError = ctypes.CFUNCTYPE(c_void_p, POINTER(_ErrorArgs))
_Api = _define_versioned_struct(
    "XLA_FFI_Api", api_version=_Version, internal_api=c_void_p, XLA_FFI_Error_Create=_CreateError
)
_Buffer = _define_versioned_struct("XLA_FFI_Buffer", dtype=c_int, data=POINTER(c_int32))
_ByteSpan = _define_struct("XLA_FFI_ByteSpan", ptr=c_void_p, len=c_size_t)
_Args = _define_versioned_struct("XLA_FFI_Args", size=c_int64, types=c_void_p, args=POINTER(POINTER(_Buffer)))
_Rets = _define_versioned_struct("XLA_FFI_Rets", size=c_int64, types=c_void_p, rets=c_void_p)
_Attrs = _define_versioned_struct(
    "XLA_FFI_Attrs", size=c_int64, types=c_void_p, names=c_void_p, attrs=POINTER(POINTER(_ByteSpan))
)
_CallFrame = _define_versioned_struct(
    "XLA_FFI_CallFrame", api=POINTER(_Api), ctx=c_void_p, stage=c_int, args=_Args, rets=_Rets, attrs=_Attrs
)


def _handle_call(frame_address: int) -> int | None:
    frame = _CallFrame.from_address(frame_address)
    api = frame.api.contents
    if frame.extension_start:
        extension = _MetadataExtension.from_address(frame.extension_start)
        if extension.extension_base.type == METADATA_EXTENSION_TYPE:
            metadata = extension.metadata.contents
            metadata.api_version, metadata.traits = api.api_version, 0
            return None
    attribute = frame.attrs.attrs[0].contents
    entries, is_logged = json.loads(ctypes.string_at(attribute.ptr, attribute.len))
    messages = [Message(*entry) for entry in entries]
    error = decode_error([frame.args.args[k].contents.data[0] for k in range(frame.args.size)], messages)
    if is_logged:
        logging.getLogger("paddle_ops_jax").error("%s", error)
    code = OUT_OF_RANGE_CODE if isinstance(error, IndexError) else INVALID_ARGUMENT_CODE
    text = str(error).encode(errors="backslashreplace")
    return api.XLA_FFI_Error_Create(_ErrorArgs(ctypes.sizeof(_ErrorArgs), None, text, code))


_handler = ctypes.CFUNCTYPE(c_void_p, c_void_p)(_handle_call)


def _wait_for_running_programs() -> None:
    """A thread that enters the handler while the interpreter is finalising blocks for ever, and so does the exit.

    A CPU device runs its programs in order, except for those too cheap to be dispatched to another thread.
    """
    square = jax.jit(lambda x: x * x)
    with use_standard_config():
        operands = [jax.device_put(np.ones(4096, np.float32), device) for device in jax.local_devices(backend="cpu")]
        jax.block_until_ready([square(operand) for operand in operands])


@functools.cache
def _register_handler() -> None:
    atexit.register(_wait_for_running_programs)
    jax.ffi.register_ffi_target(TARGET_NAME, jax.ffi.pycapsule(_handler), platform="cpu")


def register_bounds_handler() -> None:
    """Register the handler through which a CPU program reports a bounds error.

    Lowering a checked program does this. Call it only in a process that loads a serialised checked program first.

    Returns:
        None. Further calls have no effect.

    Examples:
        >>> pj.register_bounds_handler()
    """
    _register_handler()


def call_ffi_handler(report: FailureReport, is_logged: bool) -> Array:
    _register_handler()
    call = jax.ffi.ffi_call(TARGET_NAME, jax.ShapeDtypeStruct((), np.int32), has_side_effect=True)
    return call(*report.fields, messages=json.dumps([report.messages, is_logged]))
