"""Expressions that cover every frontend function outside the operator registry, each with its NumPy equivalent.

`x` and `y` have shape (2, 3), and `unit` holds values between 0 and 1 if the dtype under test is floating-point.
"""

import types

import numpy as np
from scipy import special

import paddle_ops_jax.frontend as frontend

CLEAR_ERRORS = (TypeError, ValueError, IndexError)

_NUMPY_UNARY = "exp expm1 sin cos tan atan sinh cosh tanh asinh abs square floor ceil trunc sign round reciprocal"
_NUMPY_UNARY += " deg2rad rad2deg isnan isinf isfinite logical_not nan_to_num"
_NUMPY_BINARY = "add subtract multiply divide floor_divide remainder maximum minimum atan2 hypot logaddexp equal"
_NUMPY_BINARY += " not_equal less less_equal greater greater_equal logical_and logical_or logical_xor isclose allclose"

EXPRESSIONS = {
    **{f"x.{name}()": f"np.{name}(x)" for name in _NUMPY_UNARY.split()},
    **{f"paddle.{name}(unit)": f"np.{name}(unit)" for name in ["log", "log2", "log10", "log1p", "sqrt", "asin"]},
    **{f"paddle.{name}(unit)": f"np.{name}(unit)" for name in ["acos", "atanh"]},
    **{f"paddle.{name}(x, y)": f"np.{name}(x, y)" for name in _NUMPY_BINARY.split()},
    **{f"x.{name}({axis})": f"x.{name}({axis})" for name in ["sum", "mean", "prod", "max", "all"] for axis in ["", 1]},
    **{f"x.{name}(-1, keepdim=True)": f"np.{name}(x, -1, keepdims=True)" for name in ["min", "amax", "amin", "any"]},
    **{
        expression: expression
        for symbol in ["+", "-", "*", "/", "//", "%", "<", "<=", ">", ">=", "==", "!="]
        for expression in (f"x {symbol} y", f"x {symbol} 2", f"1.5 {symbol} x")
    },
    **{expression: expression for expression in ["unit**y.__abs__()", "x**2", "2**unit", "unit**0.5", "-x", "abs(x)"]},
    "x @ y.T": "x @ y.T",
    "x + True": "x + True",
    "x * y[0, 0]": "x * y[0, 0]",
    "x * paddle.to_tensor(2.5)": "x * 2.5",
    "x - paddle.to_tensor(2)": "x - 2",
    "x.sum() * paddle.to_tensor(2.5)": "x.sum() * 2.5",
    "x * np.int64(2)": "x * 2",
    "x.pow(3)": "x**3",
    "paddle.floor_divide(x, 2)": "x // 2",
    "paddle.add(x, y, alpha=2)": "x + 2 * y",
    "paddle.subtract(input=x, other=y, alpha=2)": "x - 2 * y",
    "x.divide(y, rounding_mode='floor')": "x // y",
    "x.less_than(y)": "x < y",
    "x.greater_than(y)": "x > y",
    "x.equal(2)": "x == 2",
    "x.equal_all(y)": "np.array_equal(x, y)",
    "x.lerp(y, 0.25)": "x + (y - x) / 4",
    "x.neg()": "-x",
    "x.frac()": "np.modf(x)[0]",
    "x.round(1)": "x.round(1)",
    "(x * 70).round(-1)": "(x * 70).round(-1)",
    "unit.rsqrt()": "unit**-0.5",
    "(unit + 1).acosh()": "np.acosh(unit + 1)",
    "x.erf()": "special.erf(x)",
    "x.sigmoid()": "special.expit(x)",
    "unit.logit()": "special.logit(unit)",
    "unit.logit(0.3)": "special.logit(unit.clip(0.3, 0.7))",
    "x.scale(2.5, 1.0)": "x * 2.5 + 1",
    "x.scale(2.5, 1.0, False)": "(x + 1) * 2.5",
    "x.clip(0, 2)": "x.clip(0, 2)",
    "x.clip(min=0.5)": "x.clip(0.5, None)",
    "x.clip(max=paddle.to_tensor([1]))": "x.clip(None, 1)",
    "(x > 0) & (y > 0)": "(x > 0) & (y > 0)",
    "paddle.bitwise_or(x > 0, y > 0)": "(x > 0) | (y > 0)",
    "~(x > 0) ^ (y > 0)": "~(x > 0) ^ (y > 0)",
    "x.int().bitwise_not().bitwise_and(y.int())": "~x.astype(int) & y.astype(int)",
    "x.long().bitwise_xor(y.long())": "x.astype(int) ^ y.astype(int)",
    "x.astype('int64').bitwise_left_shift(paddle.to_tensor(3))": "x.astype(int) << 3",
    "x.astype('int64').bitwise_right_shift(paddle.to_tensor(1))": "x.astype(int) >> 1",
    "x.sum([])": "x.sum()",
    "x.sum(1, True)": "x.sum(1, keepdims=True)",
    "x.sum([0, -1], 'float32')": "x.sum()",
    "x[0, 0].sum(-1)": "x[0, 0]",
    "x.mean(dim=0, keepdim=True)": "x.mean(0, keepdims=True)",
    "x.var(1)": "x.var(1, ddof=1)",
    "x.var(correction=2)": "x.var(ddof=2)",
    "x.std()": "x.std(ddof=1)",
    "x.std(1, False, True)": "x.std(1, keepdims=True)",
    "x.logsumexp(0)": "special.logsumexp(x, 0)",
    "x.cumsum()": "x.cumsum()",
    "x.cumsum(-1)": "x.cumsum(-1)",
    "x.cumprod(0)": "x.cumprod(0)",
    "x.count_nonzero(1)": "np.count_nonzero(x, 1)",
    "x.norm()": "np.linalg.norm(x)",
    "paddle.linalg.norm(x, 1, -1, True)": "np.linalg.norm(x, 1, -1, True)",
    "x.norm(3, 0)": "np.linalg.norm(x, 3, 0)",
    "x.norm(0, 0)": "np.linalg.norm(x, 0, 0)",
    "x.norm(np.inf, 1)": "np.linalg.norm(x, np.inf, 1)",
    "paddle.matmul(x, y, transpose_x=True)": "x.T @ y",
    "paddle.matmul(x, y[0], transpose_y=True)": "x @ y[0]",
    "x.mm(y.t())": "x @ y.T",
    "x[None].bmm(y[None].mT)": "(x @ y.T)[None]",
    "x.mv(y[0])": "x @ y[0]",
    "x.dot(y)": "(x * y).sum(1)",
    "x.outer(y[0])": "np.outer(x, y[0])",
    "x.cross(y)": "np.cross(x, y)",
    "x[:, :2].inverse()": "np.linalg.inv(x[:, :2])",
    "paddle.einsum('ij,kj', x, y)": "x @ y.T",
    "paddle.add_n([x, y, x])": "2 * x + y",
    "x.permute(1, 0)": "x.T",
    "x.view(3, 2)": "x.reshape(3, 2)",
    "x.view_as(y.T)": "x.reshape(3, 2)",
    "x.ravel().unflatten(0, [3, -1])": "x.reshape(3, 2)",
    "x.repeat(2, 1)": "np.tile(x, (2, 1))",
    "x.clone()": "x",
    "paddle.assign(x)": "x",
    "x.detach() * y": "DETACHED.x * y",
    "paddle.to_tensor(x) * y": "DETACHED.x * y",
    "x.cast('bool')": "x != 0",
    "x.cast('uint8')": "x.astype(int).astype(np.uint8)",
    "x.type_as(paddle.to_tensor(1))": "x.astype(int)",
    "paddle.where(x > 0, x, 0.5)": "np.where(x > 0, x, 0.5)",
    "paddle.where(x > 0, 1, 0)": "np.where(x > 0, 1, 0)",
    "paddle.where(x > 0, x, y.astype('float32'))": "np.where(x > 0, x, y)",
    "paddle.zeros([2, 1], x.dtype)": "np.zeros((2, 1))",
    "paddle.ones(2, 3)": "np.ones((2, 3))",
    "paddle.full([2], 3)": "np.full(2, 3.0)",
    "paddle.full(paddle.shape(x), y[0, 0], x.dtype)": "np.full((2, 3), DETACHED.y[0, 0])",
    "paddle.zeros_like(x)": "np.zeros_like(x)",
    "paddle.ones_like(x, 'int64')": "np.ones_like(x, int)",
    "paddle.full_like(x, 2.5)": "np.full_like(x, 2.5)",
    "x.new_zeros(2, 1) + x.new_ones([3]) + x.new_full([1], 2)": "np.full((2, 3), 3.0)",
    "paddle.arange(x.numel())": "np.arange(6)",
    "paddle.arange(7, 0, -3, x.dtype)": "np.arange(7.0, 0, -3)",
    "paddle.arange(0, 2.1, 0.3)": "np.arange(7) * 0.3",
    "paddle.linspace(-10, 0.5, 4, x.dtype)": "np.linspace(-10, 0.5, 4)",
    "paddle.eye(2, 3, x.dtype)": "np.eye(2, 3)",
    "paddle.softmax(x)": "special.softmax(x, 1)",
    "F.softmax(x, 0)": "special.softmax(x, 0)",
    "F.log_softmax(x)": "special.log_softmax(x, -1)",
    "F.relu(x)": "x.clip(0, None)",
    "F.relu6(x * 3)": "(x * 3).clip(0, 6)",
    "F.hardtanh(x)": "x.clip(-1, 1)",
    "F.leaky_relu(x, 0.2)": "np.maximum(x, x / 5)",
    "F.elu(x, 2.0)": "np.where(x > 0, x, 2 * np.expm1(x))",
    "F.celu(x, 2.0)": "np.where(x > 0, x, 2 * np.expm1(x / 2))",
    "F.selu(x)": "1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x))",
    "F.gelu(x)": "x * special.ndtr(x)",
    "F.gelu(x, True)": "x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2",
    "F.sigmoid(x)": "special.expit(x)",
    "F.tanh(x)": "np.tanh(x)",
    "F.silu(x)": "x * special.expit(x)",
    "F.swish(x)": "x * special.expit(x)",
    "F.mish(x)": "x * np.tanh(np.logaddexp(x, 0))",
    "F.hardswish(x)": "x * (x + 3).clip(0, 6) / 6",
    "F.hardsigmoid(x * 2)": "(x / 3 + 0.5).clip(0, 1)",
    "F.log_sigmoid(x)": "special.log_expit(x)",
    "F.softplus(x, 2, 3)": "np.where(2 * x > 3, x, np.logaddexp(2 * x, 0) / 2)",
    "F.softsign(x)": "x / (1 + abs(x))",
    "F.tanhshrink(x)": "x - np.tanh(x)",
    "F.hardshrink(x, 1.0)": "x * (abs(x) >= 1)",
    "F.softshrink(x, 1.0)": "x - x.clip(-1, 1)",
    "F.glu(x, 0)": "x[:1] * special.expit(x[1:])",
    "F.normalize(x)": "x / np.linalg.norm(x, axis=1, keepdims=True)",
}


def make_inputs(dtype, has_ties=False):
    """Return `x`, `y` and `unit`. With `has_ties`, they include equal elements and the kinks at 0, 1, 2 and 3."""
    if has_ties or np.dtype(dtype).kind in "biu":
        x, y = [[0, 2, 2], [-3, 1, -1]], [[1, 2, -2], [3, 1, 4]]
    else:
        x, y = [[0.34, 2.62, 1.23], [-2.71, 1.87, -0.63]], [[1.41, 2.17, -1.9], [3.3, 0.77, 4.1]]
    unit = [[1, 2, 3], [1, 4, 2]] if np.dtype(dtype).kind in "biu" else [[0.2, 0.5, 0.9], [0.4, 0.6, 0.1]]
    return {"x": np.array(x).astype(dtype), "y": np.array(y).astype(dtype), "unit": np.array(unit).astype(dtype)}


def make_namespace(module=frontend, **variables):
    """Return the globals under which a line of Paddle code runs on `module`, Paddle or the frontend."""
    return {"paddle": module, "F": module.nn.functional, "np": np, **variables}


def evaluate_in_numpy(expression, inputs, detached_inputs=None):
    """Evaluate the NumPy equivalent. `DETACHED` holds the inputs that finite differences leave unchanged."""
    detached = types.SimpleNamespace(**(detached_inputs or inputs))
    return np.asarray(eval(EXPRESSIONS[expression], {"np": np, "special": special, "DETACHED": detached, **inputs}))


def convert_to_paddle(paddle, array):
    if array.dtype.name == "bfloat16":
        return paddle.to_tensor(array.astype(np.float32)).astype("bfloat16")
    return paddle.to_tensor(array)


def assert_tensors_match(actual, expected, message=""):
    """Assert that a frontend tensor has the shape, the dtype and the values of a Paddle tensor."""
    assert (list(actual.shape), str(actual.dtype)) == (list(expected.shape), str(expected.dtype)), message
    dtype_name = str(actual.dtype).removeprefix("paddle.")
    if dtype_name in ("float16", "bfloat16"):
        np.testing.assert_allclose(
            actual.float().numpy(), expected.astype("float32").numpy(), 3e-2, 3e-2, err_msg=message
        )
    elif actual.numpy().dtype.kind in "biu":
        np.testing.assert_array_equal(actual.numpy(), expected.numpy(), err_msg=message)
    else:
        tolerance = 1e-7 if dtype_name == "float64" else 1e-5  # Paddle's complex128 `exp` has float32 precision.
        np.testing.assert_allclose(actual.numpy(), expected.numpy(), tolerance, tolerance, err_msg=message)
