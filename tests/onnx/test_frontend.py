"""Functions written with the frontend."""

import jax
import numpy as np
import pytest

import paddle_ops_jax as pj
import paddle_ops_jax.frontend as paddle
import paddle_ops_jax.frontend.nn.functional as F
from tests.support.frontend_cases import EXPRESSIONS, evaluate_in_numpy, make_inputs, make_namespace
from tests.support.onnx_runtime import (
    RUNTIME_ERRORS,
    assert_outputs_match,
    load_model,
    make_symbolic_inputs,
    run_exported,
)


def test_every_function_matches_numpy():
    expressions = [expression for expression in EXPRESSIONS if "inverse" not in expression]

    def evaluate_expressions(arrays):
        return [eval(text, make_namespace(**jax.tree.map(paddle.to_tensor, arrays))) for text in expressions]

    results = run_exported(evaluate_expressions, make_inputs(np.float32))
    for expression, actual in zip(expressions, results, strict=True):
        expected = evaluate_in_numpy(expression, make_inputs(np.float64))
        assert (actual.shape, actual.dtype.kind) == (expected.shape, expected.dtype.kind), expression
        np.testing.assert_allclose(actual, expected, 2e-5, 2e-6, err_msg=expression)


def test_inverse_is_rejected():
    with pytest.raises(ValueError, match=r"'lu' has no ONNX rule; called at test_frontend\.py"):
        pj.onnx.export(lambda x: paddle.to_tensor(x).inverse(), np.eye(2))


def decode_boxes(logits, boxes, ignored_classes):
    scores = F.sigmoid(paddle.to_tensor(logits))
    scores[:, :, paddle.to_tensor(ignored_classes)] = 0
    class_count = scores.shape[2]
    scores, index = paddle.topk(scores.flatten(1), 2, axis=-1)
    anchors = index // class_count
    batch_index = paddle.arange(scores.shape[0]).unsqueeze(-1).tile([1, 2])
    selected = paddle.gather_nd(paddle.to_tensor(boxes), paddle.stack([batch_index, anchors], axis=-1))
    selected[..., 2:] -= selected[..., :2]
    return paddle.concat([(index % class_count).unsqueeze(-1).astype("float32"), scores.unsqueeze(-1), selected], -1)


def test_detection_head_with_symbolic_sizes():
    inputs = make_symbolic_inputs("float32[batch, anchors, 3]", "float32[batch, anchors, 4]", "int32[count]")
    run_model, rng = load_model(pj.onnx.export(decode_boxes, *inputs)), np.random.default_rng(0)
    for batch, ignored_classes in [(0, []), (2, [-1])]:
        arrays = [rng.normal(size=(batch, 5, size)).astype(np.float32) for size in (3, 4)]
        expected = jax.jit(decode_boxes)(*arrays, np.int32(ignored_classes))
        assert_outputs_match(run_model(*arrays, np.int32(ignored_classes)), expected)
    with pytest.raises(RUNTIME_ERRORS, match=r"index is out of range for axis 2.*test_frontend\.py"):
        run_model(*arrays, [3])


def test_tensor_arguments_and_integer_checks():
    def divide(x, y):
        return x // y

    model = pj.onnx.export(divide, paddle.to_tensor([7, -7]), paddle.to_tensor([2, 2]))
    assert [value.name for value in model.graph.input] == ["x_array", "y_array"]
    assert load_model(model)([7, -7], [2, 2])[0].tolist() == [3, -4]
    with pytest.raises(RUNTIME_ERRORS, match="zero"):
        load_model(model)([7, -7], [2, 0])
