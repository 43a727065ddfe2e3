"""Generated programs give Paddle's results or a clear error, never another value."""

import contextlib
import itertools

import jax
import pytest

from tests.support.frontend_cases import CLEAR_ERRORS, assert_tensors_match, make_namespace
from tests.support.frontend_programs import ProgramGenerator

LINE_COUNT = 16
ALIAS_ERROR = "may share memory"


def generate_program(paddle, seed, enable_x64):
    """Return lines that run in Paddle."""
    generator = ProgramGenerator(seed, enable_x64)
    namespace, lines = make_namespace(paddle), []
    while len(lines) < LINE_COUNT:
        line = generator.write_line()
        with contextlib.suppress(Exception):
            exec(line, namespace)
            lines.append(line)
        generator.variables = {name: value for name, value in namespace.items() if name.startswith("v")}
    return lines


def run_lines(module, lines):
    """Return the variables after `lines`."""
    namespace = make_namespace(module)
    exec("\n".join(lines), namespace)
    return {name: value for name, value in namespace.items() if name.startswith("v")}


def run_in_frontend(lines):
    """Return the lines that run, and the variables that can be read afterward."""
    namespace, executed_lines, readable = make_namespace(), [], {}
    for line in lines:
        with contextlib.suppress(*CLEAR_ERRORS, NameError):  # NameError: the line that defines a variable has failed.
            exec(line, namespace)
            executed_lines.append(line)
    for name in filter(lambda name: name.startswith("v"), namespace):
        try:
            readable[name] = namespace[name].clone()
        except ValueError as error:
            assert ALIAS_ERROR in str(error)
    return executed_lines, readable


def compare_program(paddle, seed, enable_x64, use_jit):
    """Return how many lines ran in the frontend."""
    lines = generate_program(paddle, seed, enable_x64)
    executed_lines = []

    def run_program():
        executed_lines[:], variables = run_in_frontend(lines)
        return variables

    with jax.enable_x64(enable_x64):
        actual = jax.jit(run_program)() if use_jit else run_program()
        expected = run_lines(paddle, executed_lines)
        for name, tensor in actual.items():
            assert_tensors_match(tensor, expected[name], "\n".join([f"{name} differs (seed {seed}):", *executed_lines]))
    return len(executed_lines)


@pytest.mark.parametrize(
    ("first_seed", "enable_x64", "use_jit"),
    [
        pytest.param(
            batch * 40 + offset * 10,
            enable_x64,
            use_jit,
            id=f"batch{batch}-{'x64' if enable_x64 else 'x32'}-{'jit' if use_jit else 'eager'}",
            marks=pytest.mark.exhaustive if batch >= 2 else (),
        )
        for batch in range(12)
        for offset, (enable_x64, use_jit) in enumerate(itertools.product([False, True], repeat=2))
    ],
)
def test_program_matches_paddle(paddle, first_seed, enable_x64, use_jit):
    seeds = range(first_seed, first_seed + 10)
    executed_count = sum(compare_program(paddle, seed, enable_x64, use_jit) for seed in seeds)
    assert executed_count >= 0.85 * LINE_COUNT * len(seeds)  # Raising on every line must not pass.
