"""What importing the package loads and changes."""

from tests.support.subprocesses import run_python

IMPORT_SCRIPT = """
import sys, jax
config = dict(jax.config.values)
import paddle_ops_jax
print(jax.config.values == config)
print(sorted({"onnx", "matplotlib", "scipy", "jax.experimental.sparse"} & sys.modules.keys()))
jax.config.update("jax_num_cpu_devices", 3)  # Raises if a backend is initialized.
"""


def test_import_has_no_side_effect_and_loads_no_optional_module():
    assert run_python("-c", IMPORT_SCRIPT).splitlines() == ["True", "[]"]
