"""Measurements of compiled programs."""

import jax


def measure_temporary_bytes(function, *args, donate_argnums=()):
    """Return the size of the temporary buffers that XLA allocates. Nothing is executed."""
    return jax.jit(function, donate_argnums=donate_argnums).lower(*args).compile().memory_analysis().temp_size_in_bytes


def lower_for_platform(function, *args, platform):
    """Return the StableHLO of `function` for a platform that need not be present."""
    return jax.jit(function).trace(*args).lower(lowering_platforms=(platform,)).as_text()


def count_runtime_checks(function, *args):
    """Return the number of calls to the FFI handler or the host callback."""
    return jax.jit(function).lower(*args).as_text().count("stablehlo.custom_call")
