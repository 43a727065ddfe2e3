"""The FFI handler through which a CPU program fails."""

import ctypes
import shutil
import subprocess
import threading

import jax
import numpy as np
import pytest
from jax.experimental import serialize_executable

import paddle_ops_jax as pj
from paddle_ops_jax._bounds import ffi_handler
from tests.support.assertions import raises_at_run_time
from tests.support.parameters import mark_exhaustive, requires_cpu
from tests.support.subprocesses import read_output, run_python, start_python

X = np.array([1.0, 2, 3], np.float32)


@pytest.mark.skipif(shutil.which("c++") is None, reason="requires a C++ compiler")
def test_struct_layouts_match_the_header():
    structs = [
        item for item in vars(ffi_handler).values() if isinstance(item, type) and issubclass(item, ctypes.Structure)
    ]
    embedded = {field_type for struct in structs for _, field_type in struct._fields_}
    conditions = [
        f"XLA_FFI_Extension_Metadata == {ffi_handler.METADATA_EXTENSION_TYPE}",
        f"XLA_FFI_Error_Code_OUT_OF_RANGE == {ffi_handler.OUT_OF_RANGE_CODE}",
        f"XLA_FFI_Error_Code_INVALID_ARGUMENT == {ffi_handler.INVALID_ARGUMENT_CODE}",
        f"XLA_FFI_Error_Create_Args_STRUCT_SIZE <= {ctypes.sizeof(ffi_handler._ErrorArgs)}",
    ]
    for struct in structs:
        if struct in embedded:
            conditions.append(f"sizeof({struct.__name__}) == {ctypes.sizeof(struct)}")
        for name, field_type in struct._fields_:
            conditions.append(f"offsetof({struct.__name__}, {name}) == {getattr(struct, name).offset}")
            conditions.append(f"sizeof({struct.__name__}::{name}) == {ctypes.sizeof(field_type)}")
    assert len(structs) == 12
    source = '#include "xla/ffi/api/c_api.h"\n' + "".join(f"static_assert({condition});\n" for condition in conditions)
    command = ["c++", "-std=c++17", "-fsyntax-only", "-I", jax.ffi.include_dir(), "-x", "c++", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@requires_cpu
def test_dispatch_returns_before_the_program_has_run():
    """The program's input is blocked, so a synchronous dispatch would wait for the timeout."""
    is_released, has_timed_out = threading.Event(), []

    @ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
    def wait_for_release(frame_address):
        if ffi_handler._CallFrame.from_address(frame_address).args.size == 0:  # XLA's request for metadata.
            return ffi_handler._handle_call(frame_address)
        has_timed_out.append(not is_released.wait(20))

    jax.ffi.register_ffi_target("wait_for_release", jax.ffi.pycapsule(wait_for_release), platform="cpu")

    @jax.jit
    def function(x, index):
        jax.ffi.ffi_call("wait_for_release", jax.ShapeDtypeStruct((), np.int32), has_side_effect=True)(index)
        return pj.gather(x.cumsum(), index)

    result = function(np.ones(100_000, np.float32), np.array([0], np.int32))
    is_released.set()
    result.block_until_ready()
    assert has_timed_out == [False]


@requires_cpu
def test_exported_program_raises():
    checks = [jax.export.DisabledSafetyCheck.custom_call("paddle_ops_jax_raise")]
    exported = jax.export.export(jax.jit(pj.gather), disabled_checks=checks)(X, np.array([0]))
    with raises_at_run_time("gather: index 7"):
        jax.export.deserialize(exported.serialize()).call(X, np.array([7])).block_until_ready()


@requires_cpu
def test_serialized_executable_raises_in_another_process(tmp_path):
    compiled = jax.jit(pj.gather).lower(X, np.array([0])).compile()
    (tmp_path / "program").write_bytes(serialize_executable.serialize(compiled)[0])
    script = """
import sys, jax, numpy as np, paddle_ops_jax as pj
from jax.experimental.serialize_executable import deserialize_and_load
pj.register_bounds_handler()
with open(sys.argv[1], "rb") as file:
    function = deserialize_and_load(file.read(), jax.tree.structure(((0, 0), {})), jax.tree.structure(0))
x = np.float32([1, 2, 3])
print(function(x, np.int32([2])))
try:
    function(x, np.int32([7])).block_until_ready()
except Exception as error:
    print(error)
"""
    assert run_python("-c", script, tmp_path / "program").startswith("[3.]\nOUT_OF_RANGE: gather: index 7 ")


def test_persistent_cache_is_shared_between_directories(tmp_path):
    script = """
import sys, jax, numpy as np, paddle_ops_jax as pj
jax.config.update("jax_compilation_cache_dir", sys.argv[1])
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
jax.monitoring.register_event_listener(lambda event, **_: event.endswith("cache_hits") and print("cache hit"))
try:
    jax.jit(lambda x, i: pj.gather(x, i))(np.ones(3), np.array([7])).block_until_ready()
except jax.errors.JaxRuntimeError as error:
    print(error)
jax.monitoring.clear_event_listeners()  # The library runs one more program at exit.
"""
    outputs = []
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.py").write_text(script)
        outputs.append(run_python(tmp_path / name / "model.py", tmp_path / "cache"))
    assert outputs[0].endswith("(called at model.py:7)\n")
    assert outputs[1] == f"cache hit\n{outputs[0]}"


@pytest.mark.parametrize("step_count", [pytest.param(300, id="short"), mark_exhaustive(3000, id="long")])
def test_interpreter_exits_while_a_failing_program_runs(step_count):
    script = f"""
import jax, jax.numpy as jnp, paddle_ops_jax as pj
def function(x):
    x = jax.lax.fori_loop(0, {step_count}, lambda k, x: jnp.sin(x) + 1, x)
    return pj.gather(x, (x[:1] + 10**6).astype(int))
result = jax.jit(function)(jnp.ones(100_000))
print(result.is_ready())
"""
    assert read_output(start_python("-c", script), timeout=60) == "False\n"
