"""Export of JAX functions and models to ONNX."""

try:
    import onnx_ir  # noqa: F401
except ImportError as error:
    raise ImportError('pj.onnx needs the "onnx" extra: run pip install ".[onnx]" in a clone of the project') from error

from ._export import export, save

__all__ = ["export", "register_with_jax2onnx", "save"]


def register_with_jax2onnx() -> None:
    """Register the operators with jax2onnx, so that its `to_onnx` exports functions that use them.

    The plugin uses the same rules as `export`. It needs JAX 0.11.2: jax2onnx 0.20 does not import on JAX 0.12.2.

    Raises:
        ImportError: If jax2onnx is not installed.

    Examples:
        >>> pj.onnx.register_with_jax2onnx()  # doctest: +SKIP
        >>> model = jax2onnx.to_onnx(lambda x: pj.roll(x, 1), [("batch", 3)])  # doctest: +SKIP
    """
    from . import _jax2onnx  # noqa: F401
