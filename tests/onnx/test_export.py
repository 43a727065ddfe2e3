"""The interface of `export` and `save`: names, opsets, rejections and weights."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import paddle_ops_jax as pj
from tests.support.onnx_runtime import (
    MAX_OPSET,
    list_op_types,
    load_model,
    make_symbolic_inputs,
    onnxruntime,
    run_exported,
)
from tests.support.parameters import parametrize_named

X = np.float32([1, 2, 3, 4])


def test_inputs_are_named_after_parameters():
    model = pj.onnx.export(lambda state, *rest: state["k"] + rest[0], {"k": X, "v": X}, X)
    assert [value.name for value in model.graph.input] == ["state_k", "state_v", "rest_0"]


def test_inputs_keep_names_that_generated_values_would_have():
    def add(constant_0, weight_1, output_1):
        return constant_0 + 1 + weight_1 * np.ones((100, 4), np.float32) + output_1

    model = pj.onnx.export(add, X, X, X)
    assert [value.name for value in model.graph.input] == ["constant_0", "weight_1", "output_1"]
    assert load_model(model)(X, X, X)[0][99].tolist() == [4, 7, 10, 13]


def test_outputs_may_be_inputs_constants_and_duplicates():
    model = pj.onnx.export(lambda x: (x, 3, *[-x] * 2), X)
    assert [value.name for value in model.graph.output] == [f"output_{k}" for k in range(4)]
    assert [result.tolist() for result in load_model(model)(X)] == [[1, 2, 3, 4], 3, *[[-1, -2, -3, -4]] * 2]


def test_export_leaves_jitted_functions_usable():
    jitted = jax.jit(lambda x: pj.roll(x, 1))
    assert jitted(X).tolist() == run_exported(jitted, X)[0].tolist() == jitted(X).tolist() == [4, 1, 2, 3]


@parametrize_named(
    "function, feature, opset",
    {
        "add": (lambda x, i: pj.scatter(x, i, x, overwrite=False), "scatter", 16),
        "mul": (lambda x, i: pj.put_along_axis(x, i, x, 0, "mul"), "put_along_axis", 16),
        "add_then_min": (
            lambda x, i: pj.scatter_reduce(pj.index_add(x, i, 0, x), 0, i, x, "amin"),
            "scatter_reduce",
            18,
        ),
        "bfloat16": (lambda x, i: x.astype(jnp.bfloat16).astype(np.float32), "bfloat16", 13),
        "reshape": (lambda x, i: jnp.outer(x, x).ravel().reshape(x.size, x.size), "a reshape", 14),
        "bitwise": (lambda x, i: i & 3, "bitwise", 18),
        "bitcast": (lambda x, i: x.view(np.int32), "bitcast", 26),
    },
)
def test_lowest_opset(function, feature, opset):
    inputs = make_symbolic_inputs("float32[n]", "int32[n]")
    model = pj.onnx.export(function, *inputs)
    assert model.opset_import[0].version == opset
    np.testing.assert_array_equal(load_model(model)(X, [0, 0, 3, 1])[0], function(X, np.int32([0, 0, 3, 1])))
    for lower in (11, opset - 1):
        with pytest.raises(ValueError, match=f"{feature}.* needs opset {opset} or later, got opset={lower}; called at"):
            pj.onnx.export(function, *inputs, opset=lower)


@pytest.mark.parametrize("opset", range(11, MAX_OPSET + 1))
def test_every_opset_loads(opset):
    def summarize_rows(x, index):
        rows = pj.gather(x, index)
        return jnp.stack([rows.sum(1), rows.max(1), *pj.unbind(rows[:, 1:], 1), jax.nn.softmax(rows)[:, 0]])

    model = pj.onnx.export(summarize_rows, *make_symbolic_inputs("float32[n, 2]", "int32[k]"), opset=opset)
    assert model.opset_import[0].version == opset
    assert load_model(model)(np.float32([[1, 2], [3, 3]]), [-1])[0].tolist() == [[6], [3], [3], [0.5]]


@pytest.mark.parametrize("opset", [10, MAX_OPSET + 1])
def test_opset_that_onnxruntime_cannot_load_is_rejected(opset):
    with pytest.raises(ValueError, match=f"opset must be from 11 to {MAX_OPSET}.*got {opset}"):
        pj.onnx.export(jnp.negative, X, opset=opset)


@parametrize_named(
    "function, reason",
    {
        "primitive": (lambda x: lax.lgamma(x), "the JAX primitive 'lgamma' has no ONNX rule"),
        "jitted_primitive": (lambda x: jnp.linalg.cholesky(jnp.diag(x)), "'cholesky' has no ONNX rule"),
        "jitted_primitive_again": (lambda x: jnp.linalg.cholesky(jnp.diag(x)), "'cholesky' has no ONNX rule"),
        "in_loop": (lambda x: lax.map(lax.digamma, x), "'digamma' has no ONNX rule"),
        "callback": (lambda x: [jax.debug.callback(print, x), x], "'debug_callback' has no ONNX rule"),
        "random": (lambda x: jax.random.normal(jax.random.key(0), x.shape), "'random_seed' has no ONNX rule"),
        "complex": (lambda x: pj.flip(x * 1j, 0), "complex128 cannot be exported"),
        "float8": (lambda x: x.astype(jnp.float8_e4m3fn), "float8_e4m3fn cannot be exported"),
        "float64_erf": (lambda x: lax.erf(x), "no float64 kernel for Erf"),
        "float64_gelu": (lambda x: jax.nn.gelu(x, approximate=False), "no float64 kernel for Erf"),
        "float64_convolution": (lambda x: jnp.convolve(x, x), "no float64 kernel for Conv"),
        "scatter_apply": (lambda x: x.at[jnp.array([0, 0])].apply(jnp.sin), "scatter with an arbitrary function"),
        "custom_reduction": (lambda x: lax.reduce(x, 0.0, jnp.hypot, [0]), "computation of 'reduce' must apply"),
        "bitcast_width": (lambda x: x.view(np.int32), "cannot bitcast float64 to int32"),
    },
)
def test_rejection_names_the_reason_and_the_callers_line(function, reason, x64):
    with pytest.raises(ValueError, match=f"{reason}.*called at test_export.py:{function.__code__.co_firstlineno}$"):
        pj.onnx.export(function, X.astype(np.float64))


def test_gradient_of_an_operator_is_rejected():
    with pytest.raises(ValueError, match="the derivative of flip cannot be exported"):
        pj.onnx.export(jax.grad(lambda x: pj.flip(x, 0).sum()), X)


def test_size_that_no_input_has_is_rejected():
    with pytest.raises(ValueError, match="the symbolic size n must be"):
        pj.onnx.export(lambda x: jnp.arange(x.size // 2), *make_symbolic_inputs("float32[2 * n]"))


def test_each_weight_is_one_initializer():
    table = jax.random.normal(jax.random.key(0), (50, 4))

    def apply_tied_weights(x, ids):
        return lax.fori_loop(0, 2, lambda k, y: (y @ table.T) @ table, x + pj.gather(table, ids)), x @ table.T

    model = pj.onnx.export(apply_tied_weights, X, np.int32([1]))
    assert "Constant" not in list_op_types(model.graph)
    (weight,) = [tensor for tensor in model.graph.initializer if np.prod(tensor.dims) > 64]
    assert weight.raw_data == table.tobytes()


def run_saved_model(path, index):
    return onnxruntime.InferenceSession(path).run(None, {"index": np.int32(index)})


@pytest.mark.parametrize("max_embedded_bytes", [1000, 10_000])
def test_save_moves_weights_to_a_second_file_above_the_limit(max_embedded_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr("paddle_ops_jax.onnx._export.MAX_EMBEDDED_BYTES", max_embedded_bytes)
    model = pj.onnx.export(lambda index: pj.gather(np.arange(1000, dtype=np.float32), index), np.int32([0]))
    serialized = model.SerializeToString()
    for _ in range(2):
        pj.onnx.save(model, tmp_path / "table.onnx")
    data_sizes = [path.stat().st_size for path in tmp_path.glob("table.onnx.data")]
    assert data_sizes == ([4000] if max_embedded_bytes < 4000 else [])
    assert run_saved_model(tmp_path / "table.onnx", [-2]) == [998]
    assert model.SerializeToString() == serialized


@pytest.mark.exhaustive
def test_model_over_two_gibibytes(tmp_path):
    table = np.zeros((2**19 + 1, 1024), np.float32)
    table[-1] = 7
    model = pj.onnx.export(lambda index: pj.gather(table, index).sum(1), np.int32([0, 0]))
    pj.onnx.save(model, tmp_path / "table.onnx")
    del model
    assert (tmp_path / "table.onnx.data").stat().st_size > 2**31
    assert run_saved_model(tmp_path / "table.onnx", [0, -1])[0].tolist() == [0, 7 * 1024]
    (tmp_path / "table.onnx.data").unlink()
