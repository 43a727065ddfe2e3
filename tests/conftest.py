import os

import jax
import pytest
from hypothesis import HealthCheck, settings

jax.config.update("jax_num_cpu_devices", 4)
jax.config.update("jax_traceback_filtering", "off")  # Filtering adds a note to exceptions, which doctests would print.
# The suite compiles thousands of small programs. This skips LLVM's optimization passes; XLA's own still run.
os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} --xla_backend_optimization_level=0"

settings.register_profile(
    "quick", max_examples=25, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=600, derandomize=False)
settings.load_profile("quick")

pytest.register_assert_rewrite("tests.support")


def pytest_configure(config):
    # Set here and not in `addopts`, so that it also holds when `addopts` is overridden.
    config.option.markexpr = config.option.markexpr or "not exhaustive"


@pytest.hookimpl(tryfirst=True)  # Before `-m` is applied.
def pytest_collection_modifyitems(items):
    for item in items:
        if "paddle" in item.fixturenames:
            item.add_marker(pytest.mark.paddle)


@pytest.fixture(scope="session")
def paddle():
    return pytest.importorskip("paddle", reason="Paddle is not installed; it has no build for Python 3.14 or later")


@pytest.fixture
def x64():
    with jax.enable_x64(True):
        yield


@pytest.fixture(params=[False, True], ids=["x32", "x64"])
def x64_off_and_on(request):
    with jax.enable_x64(request.param):
        yield


@pytest.fixture(params=[False, pytest.param(True, marks=pytest.mark.exhaustive)], ids=["x32", "x64"])
def x64_if_exhaustive(request):
    """Like `x64_off_and_on`, for tests that compile many programs."""
    with jax.enable_x64(request.param):
        yield


@pytest.fixture
def compilations():
    """A list that gains an entry whenever XLA compiles a program."""
    events = []

    def record_event(event, duration, **details):
        if event == "/jax/core/compile/backend_compile_duration":
            events.append(details)

    jax.monitoring.register_event_duration_secs_listener(record_event)
    yield events
    jax.monitoring.unregister_event_duration_listener(record_event)
