"""Runs ONNX models. Importing this module skips the importing test module if onnxruntime is not installed."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj

onnxruntime = pytest.importorskip("onnxruntime", reason="onnxruntime is not installed; it has no build for Python 3.15")
onnx = pytest.importorskip("onnx")
onnxruntime.set_default_logger_severity(4)

_state = onnxruntime.capi.onnxruntime_pybind11_state
RUNTIME_ERRORS = (_state.Fail, _state.InvalidArgument)
MAX_OPSET = 28


def load_model(model):
    """Validate `model`, and return a function that runs it in onnxruntime on positional arrays or pytrees."""
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def run_model(*arguments):
        arrays = jax.tree.leaves(arguments, is_leaf=_is_list_of_numbers)
        inputs = zip(model.graph.input, map(np.asarray, arrays), strict=True)
        return session.run(None, {value.name: x.astype(jax.dtypes.canonicalize_dtype(x.dtype)) for value, x in inputs})

    return run_model


def _is_list_of_numbers(node):
    return isinstance(node, list) and all(isinstance(item, int | float) for item in node)


def run_exported(function, *arrays, opset=None):
    """Export `function` for the shapes of `arrays`, and run it on them."""
    return load_model(pj.onnx.export(function, *arrays, opset=opset))(*arrays)


def make_symbolic_inputs(*types, constraints=()):
    """Return a `ShapeDtypeStruct` for each type, which is written like `"float32[batch, 3]"`."""
    scope = jax.export.SymbolicScope(constraints)
    return [
        jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape, scope=scope), jnp.dtype(dtype))
        for dtype, shape in (text.rstrip("]").split("[") for text in types)
    ]


def list_op_types(graph):
    """Return the operator of each node of `graph` and its subgraphs."""
    subgraphs = [attribute.g for node in graph.node for attribute in node.attribute if attribute.HasField("g")]
    return [node.op_type for node in graph.node] + [op_type for g in subgraphs for op_type in list_op_types(g)]


def assert_outputs_match(actual, expected, rtol=1e-5, atol=1e-5, signed_zeros=False):
    """Compare a model's outputs with the leaves of a JAX result. Integers and bools must be equal."""
    expected = jax.tree.leaves(expected)
    assert len(actual) == len(expected)
    for number, (actual_leaf, expected_leaf) in enumerate(zip(actual, map(np.asarray, expected))):
        message = f"output_{number}"
        if expected_leaf.dtype.kind != "f":
            np.testing.assert_array_equal(actual_leaf, expected_leaf, message, strict=True)
            continue
        np.testing.assert_allclose(actual_leaf, expected_leaf, rtol, atol, err_msg=message, strict=True)
        if signed_zeros:
            is_zero = expected_leaf == 0
            np.testing.assert_array_equal(np.signbit(actual_leaf[is_zero]), np.signbit(expected_leaf[is_zero]), message)
