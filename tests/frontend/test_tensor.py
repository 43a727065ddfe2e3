"""`Tensor` as a Python value, and the errors for lines that cannot give Paddle's result."""

import doctest

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
import paddle_ops_jax.frontend as frontend
from tests.support.frontend_cases import make_namespace
from tests.support.parameters import parametrize_eager_and_jit, parametrize_named

MATRIX = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]

# Expressions of Python values, with Paddle's results.
VALUES = {
    "x.shape": [2, 3],
    "isinstance(x.shape, list)": True,
    "x.shape == (2, 3), x.shape != [2, 3]": (True, False),
    "list((1,) + x.shape[1:] + (4,))": [1, 3, 4],
    "x.ndim, x.dim(), x.size, x.size(1), len(x)": (2, 2, 6, 3, 2),
    "x.dtype == paddle.float32, x.dtype == 'float32', str(x.dtype)": (True, False, "paddle.float32"),
    "x.item(4), x.item(0, 1), int(x[0, 1]), float(x[1, 2]), f'{x[0, 0]:.2f}'": (5.0, 2.0, 2, 6.0, "1.00"),
    "[10, 20][paddle.to_tensor(1)]": 20,
    "x == None, x != None, 2.0 in x[0], 7.0 in x[0]": (False, True, True, False),
    "(np.ones(3, 'float32') - x[0]).tolist()": [0.0, -1.0, -2.0],
    "(paddle.shape(x)[1] // 2).tolist()": [1],
    "paddle.finfo('float16').max, paddle.iinfo(paddle.int64).max": (65504.0, 2**63 - 1),
    "x.is_floating_point(), paddle.is_tensor(x), paddle.is_tensor(x.numpy())": (True, True, False),
    "paddle.to_tensor(-1e9, 'float16').item(), paddle.full([], 1e9, 'float16').item()": (-np.inf, np.inf),
    "(x.astype('float16') * 1e9)[0, 0].item()": np.inf,
    # On a JAX array, these methods mean something else.
    "x.transpose(0, 1).tolist()": [[1, 4], [2, 5], [3, 6]],
    "x[0].repeat(2).tolist()": [1, 2, 3, 1, 2, 3],
    "x[0].std().item()": 1.0,
    "x.dot(x).tolist()": [14, 77],
    "(x > 5).nonzero().tolist()": [[1, 2]],
    "(x // 0.0)[0, 0].item(), (x * np.inf).clip(min=0).max().item()": (np.inf, float(np.finfo(np.float32).max)),
}

EAGER_ERRORS = {
    "unknown-attribute": ("x.at", AttributeError, r"no attribute 'at'.*x\.array"),
    "autograd": ("x.backward()", AttributeError, r"jax\.grad"),
    "layer": ("paddle.nn.Linear", AttributeError, "layers.*are not included"),
    "random": ("paddle.rand", AttributeError, "random numbers"),
    "new-attribute": ("setattr(x, 'data', x)", AttributeError, "data"),
    "index": ("x[2]", IndexError, "index 2 is out of range"),
    "update-index": ("x.__setitem__(paddle.to_tensor([5]), 0)", IndexError, "index 5 is out of range"),
    "condition": ("bool(x)", ValueError, "one element"),
    "promotion": ("x + paddle.arange(3)", TypeError, "add: .*float32 and int64.*astype"),
    "list-operand": ("x == [1, 2, 3]", TypeError, "equal: expected a Tensor, got list"),
    "truncated-scalar": ("paddle.arange(3).equal(1.5)", TypeError, "would convert 1.5 to int64"),
    "truncated-numpy-scalar": ("paddle.arange(3) * np.float32(2.5)", TypeError, "would truncate"),
    "scalar-overflow": ("x.astype('uint8') < 300", ValueError, "300 is out of range for uint8"),
    "division-by-zero": ("paddle.arange(3) // 0", ValueError, "division by zero"),
    "remainder-by-zero": ("5 % paddle.arange(3)", ValueError, "division by zero"),
    "negative-exponent": ("paddle.arange(3) ** -1", ValueError, "negative exponent"),
    "integer-std": ("paddle.arange(3).std()", TypeError, "std: int64 is not supported"),
    "pytorch-max": ("x.max(dim=1)", TypeError, "dim"),
    "alias-twice": ("x.sum(axis=0, dim=1)", TypeError, "both axis= and an alias"),
    "out": ("paddle.exp(x, out=x)", TypeError, "assign the result"),
    "axis": ("x.sum(2)", ValueError, "axis must be an integer from -2 to 1"),
    "clip-bounds": ("x.clip(2, 1)", ValueError, "min must not exceed max"),
    "matrix-norm": ("x.norm(2, [0, 1])", ValueError, "matrix norm"),
    "dtype": ("paddle.to_tensor(np.ones(1, 'uint16'))", TypeError, "dtype must be one of"),
}
TRACED_ERRORS = {
    "if": ("x if x.sum() > 0 else -x", r"paddle\.where\(condition"),
    "boolean-index": ("x[x > 0]", r"size=.*paddle\.where"),
    "nonzero": ("x.nonzero()", "size="),
    "item": ("x.sum().item()", "0-d Tensor"),
    "numpy": ("x.numpy()", r"\.array"),
    "arange": ("paddle.arange(x[0, 0], 5)", r"start \+ paddle\.arange"),
    "shape": ("paddle.zeros([x[0, 0].astype('int64')])", "cannot be traced"),
}


def evaluate(expression, x, module=frontend):
    return eval(expression, make_namespace(module, x=x))


@pytest.mark.parametrize("expression", VALUES)
def test_python_value(expression):
    assert evaluate(expression, frontend.to_tensor(MATRIX)) == VALUES[expression]


def test_python_values_are_paddles(paddle):
    assert {expression: evaluate(expression, paddle.to_tensor(MATRIX), paddle) for expression in VALUES} == VALUES


@parametrize_named("expression, error_type, pattern", EAGER_ERRORS)
def test_error(expression, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        evaluate(expression, frontend.to_tensor(MATRIX))


@parametrize_named("expression, pattern", TRACED_ERRORS)
def test_traced_error_names_the_rewrite(expression, pattern):
    with pytest.raises((TypeError, ValueError), match=pattern):
        jax.jit(lambda x: evaluate(expression, x))(frontend.to_tensor(MATRIX))


def test_run_time_error_names_the_callers_line():
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match=r"index 7 is out of range.*test_tensor\.py:\d+"):
        jax.jit(lambda x, index: x[index])(frontend.ones([3]), frontend.to_tensor([7])).tolist()


@parametrize_eager_and_jit
def test_division_is_correctly_rounded(transform):
    """XLA would multiply by the reciprocal, and 41 * float32(1 / 41) is below 1."""

    def divide(x, divisors):
        constants = [frontend.full(shape, 41.0) for shape in ([4], [2, 16], [1, 16], [16, 1, 1])]
        constants += [frontend.to_tensor(np.full((2, 3, 2), 41))]
        means = [(x[:, :1] > 0).astype("float32").tile([1, 41]).mean(axis) for axis in (1, None)]
        rounded = (x / 136).round(2) == 0.3
        return [
            *means,
            rounded,
            x / divisors,
            (x / 41)[:, 1],
            *(dividend / 41 for dividend in [x, x[0], x[0, 0], *constants]),
        ]

    for quotient in transform(divide)(frontend.full([2, 16], 41, "int64"), frontend.full([2, 1], 41, "int64")):
        np.testing.assert_array_equal(quotient.numpy(), 1)


def test_unwrapping():
    array = jnp.ones(2)
    x = frontend.to_tensor(array)
    assert x.array is array
    assert isinstance(jnp.asarray(x), jax.Array)
    assert np.asarray(x).tolist() == x.numpy().tolist() == jnp.asarray(x).tolist() == [1, 1]


def test_plain_operators_and_numpy_drop_no_gradient():
    x = frontend.to_tensor([1.0, 2.0])
    assert jax.grad(lambda x: pj.gather(x, frontend.to_tensor([1])).sum())(x).tolist() == [0, 1]
    with pytest.raises(TypeError, match="NumPy cannot convert a traced Tensor"):
        jax.grad(lambda x: np.sum(np.asarray(x)))(x)


def test_sparse_functions_accept_tensors():
    matrix = frontend.sparse.sparse_coo_tensor(frontend.to_tensor([[0, 1], [1, 2]]), frontend.to_tensor([5.0, 6.0]))
    assert frontend.sparse.slice(matrix, [0], frontend.to_tensor([1]), [2]).todense().tolist() == [[0, 0, 6]]


@parametrize_named(
    "documented", {"module": frontend, **{name: getattr(frontend, name) for name in ["Tensor", "to_tensor", "no_grad"]}}
)
def test_docstring_examples(documented):
    test = doctest.DocTestParser().get_doctest(documented.__doc__, {"jax": jax}, documented.__name__, None, 0)
    assert doctest.DocTestRunner(verbose=False).run(test) == (0, len(test.examples)) != (0, 0)
