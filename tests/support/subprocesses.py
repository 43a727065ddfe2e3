"""Runs Python in a fresh process."""

import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]


def start_python(*args):
    """Start Python on the CPU backend, since this process may hold the memory of the only accelerator."""
    import_path = os.pathsep.join(filter(None, [str(REPOSITORY), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"JAX_PLATFORMS": "cpu", "PYTHONPATH": import_path}
    return subprocess.Popen([sys.executable, *args], stdout=subprocess.PIPE, text=True, env=environment)


def read_output(process, timeout=200):
    """Return the standard output of a process that must succeed."""
    with process:
        try:
            output, _ = process.communicate(timeout=timeout)
        finally:
            process.kill()
    assert process.returncode == 0, output
    return output


def run_python(*args):
    return read_output(start_python(*args))
