"""The jax2onnx plugin. jax2onnx does not run on the newest JAX, and it patches `jnp`, so CI runs these separately."""

import re
import sys

import jax
import pytest

import paddle_ops_jax as pj
from tests.onnx.opset_table import PAGE
from tests.support.assertions import assert_trees_close
from tests.support.bounds_cases import OPERAND, parametrize_bounds_cases
from tests.support.case import N
from tests.support.cases import parametrize_traceable_cases
from tests.support.onnx_runtime import RUNTIME_ERRORS, load_model, make_symbolic_inputs

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def to_onnx():
    jax2onnx = pytest.importorskip("jax2onnx")
    pj.onnx.register_with_jax2onnx()
    return jax2onnx.to_onnx


@parametrize_traceable_cases
def test_operator_matches_reference(case, to_onnx):
    # jax2onnx's own rules for iota, remainders and broadcasting reject these calls' symbolic sizes.
    # `topk` needs a constraint on the size, which `to_onnx` does not accept.
    is_symbolic = not (
        case.has_option("wrap") or (case.operator in ("pad", "diagonal", "fill_diagonal", "topk") and case.has_axis(N))
    )
    pairs = zip(case.specs, case.make_arrays())
    inputs = [jax.ShapeDtypeStruct((spec if is_symbolic else array).shape, array.dtype) for spec, array in pairs]
    run_model = load_model(to_onnx(case.run, inputs))
    for size in (4, 6) if is_symbolic else (4,):
        arrays = case.make_arrays(seed=size, size=size)
        assert_trees_close(run_model(*arrays), case.run_reference(*arrays))


@parametrize_bounds_cases()
def test_invalid_argument_fails(case, to_onnx):
    inputs = [jax.ShapeDtypeStruct((4,), "float32"), jax.ShapeDtypeStruct(jax.numpy.shape(case.valid), "int32")]
    run_model = load_model(to_onnx(case.function, inputs))
    with pytest.raises(RUNTIME_ERRORS, match=f"{case.operator}: .*out of range"):
        run_model(OPERAND, case.invalid)


def test_operators_between_primitives_of_jax2onnx(to_onnx):
    def scatter_sorted(x, index):
        return pj.scatter(jax.numpy.sort(-x), index, x[:2], overwrite=False)

    run_model = load_model(to_onnx(scatter_sorted, make_symbolic_inputs("float32[4]", "int32[2]")))
    assert run_model(OPERAND, [1, 1])[0].tolist() == scatter_sorted(OPERAND, [1, 1]).tolist() == [-4, 3, -2, -1]


def test_example_in_the_manual(to_onnx):
    (block,) = [block for block in re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text()) if "jax2onnx" in block]
    names = {"pj": pj, "jax": jax, "jax2onnx": sys.modules["jax2onnx"], "model": lambda x, index: pj.gather(x, index)}
    exec(block, names)
    assert load_model(names["proto"])(OPERAND[:, None], [3, 0])[0].tolist() == [[4], [1]]
