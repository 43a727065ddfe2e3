"""Every dense operator, through ONNX's checker and onnxruntime, against the NumPy reference."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paddle_ops_jax as pj
from tests.onnx import opset_table
from tests.support.assertions import assert_trees_close
from tests.support.case import DTYPES, B, N
from tests.support.cases import CASES, parametrize_cases, parametrize_traceable_cases
from tests.support.onnx_runtime import MAX_OPSET, assert_outputs_match, load_model, run_exported
from tests.support.parameters import mark_exhaustive, parametrize_named


def make_case_inputs(case):
    """Return the case's inputs with `B` and `N` symbolic."""
    constraints = ["n >= 4"] if case.operator in ("topk", "kthvalue") else []
    sizes = dict(zip((B, N), jax.export.symbolic_shape("b, n", constraints=constraints)))
    return [
        jax.ShapeDtypeStruct([sizes.get(size, size) for size in spec.shape], array.dtype)
        for spec, array in zip(case.specs, case.make_arrays())
    ]


@pytest.mark.parametrize("opset", [None, mark_exhaustive(MAX_OPSET)])
@parametrize_traceable_cases
def test_static_and_symbolic_sizes(case, opset):
    arrays = case.make_arrays()
    assert_trees_close(run_exported(case.run, *arrays, opset=opset), case.run_reference(*arrays))
    run_model = load_model(pj.onnx.export(case.run, *make_case_inputs(case), opset=opset))
    for size in (4, 6):
        arrays = case.make_arrays(seed=size, size=size)
        assert_trees_close(run_model(*arrays), case.run_reference(*arrays))
    if case.has_axis(B):
        arrays = [x[tuple(slice(0 if size == B else None) for size in s.shape)] for s, x in zip(case.specs, arrays)]
        assert_trees_close(run_model(*arrays), case.run_reference(*arrays))


@parametrize_cases(lambda case: case.traceable and case.specs, sample_offset=0)
def test_vmap(case):
    """Maps all arguments, then the first alone and the last alone, over a symbolic batch."""
    samples = [case.make_arrays(seed) for seed in range(3)]
    argnums = range(len(case.specs))
    mapped_sets = list(dict.fromkeys([tuple(argnums), (argnums[0],), (argnums[-1],)]))

    def run_mapped(batches, fixed):
        return [
            jax.vmap(case.run, [0 if k in mapped else None for k in argnums])(
                *(batches[k] if k in mapped else fixed[k] for k in argnums)
            )
            for mapped in mapped_sets
        ]

    (batch,) = jax.export.symbolic_shape("batch")
    inputs = [jax.ShapeDtypeStruct((batch, *x.shape), x.dtype) for x in samples[0]]
    run_model = load_model(pj.onnx.export(run_mapped, inputs, samples[0]))
    expected = [
        np.stack(results)
        for mapped in mapped_sets
        for results in zip(
            *(case.run_reference(*((s if k in mapped else samples[0])[k] for k in argnums)) for s in samples)
        )
    ]
    for size in (3, 0):
        batches = [np.stack(arrays)[:size] for arrays in zip(*samples)]
        assert_trees_close(run_model(batches, samples[0]), [result[:size] for result in expected])


def test_nested_vmap_over_other_axes():
    def gather_and_scatter(x, index):
        return pj.scatter(x, index, 2 * pj.gather(x, index))

    function = jax.vmap(jax.vmap(gather_and_scatter, (None, 1), 1), (2, None))
    arrays = np.arange(24, dtype=np.float32).reshape(4, 2, 3), np.int32([[0, -1], [0, pj.PAD], [2, 1]])
    assert_outputs_match(run_exported(function, *arrays), function(*arrays))


def list_dtype_cases():
    """By default, one case runs for each of a few operators whose ONNX nodes lack kernels for some dtypes."""
    operators = {"gather", "scatter", "put_along_axis", "pad", "tile", "where", "topk", "geometric.segment_max"}
    default_cases = {case.operator: case for case in CASES if case.traceable and case.operator in operators}.values()
    return [(pytest.param if c in default_cases else mark_exhaustive)(c, id=c.id) for c in CASES if c.traceable]


@pytest.mark.parametrize("case", list_dtype_cases())
def test_every_real_dtype(case, x64):
    """NumPy cannot pass bfloat16 to onnxruntime, so those arrays are cast in the graph."""
    dtypes = [dtype for dtype in DTYPES if dtype.kind != "c" and case.supports_dtype(dtype)]
    if case.supports_dtype("uint64") and not case.has_option("mean"):  # The reference computes means in float64.
        dtypes.append(np.dtype("uint64"))
    inputs = [case.make_arrays(dtype=dtype) for dtype in dtypes]

    def widen_bfloat16(tree):
        return jax.tree.map(lambda array: array.astype(np.float32) if array.dtype == jnp.bfloat16 else array, tree)

    def run_all_dtypes(widened):
        return widen_bfloat16([case.run(*(a.astype(b.dtype) for a, b in zip(*pair))) for pair in zip(widened, inputs)])

    actual = run_exported(run_all_dtypes, widen_bfloat16(inputs))
    expected = jax.tree.leaves([case.run_reference(*arrays) for arrays in inputs])
    assert [result.dtype for result in actual] == [result.dtype for result in widen_bfloat16(expected)]
    assert_trees_close([result.astype(reference.dtype) for result, reference in zip(actual, expected)], expected)


@pytest.mark.exhaustive
@parametrize_cases(lambda case: case.traceable and case.matches_paddle and (case.has_axis(B) or case.has_axis(N)))
def test_graph_does_not_grow_with_the_arrays(case):
    small, large = (pj.onnx.export(case.run, *case.make_arrays(size=size)).ByteSize() for size in (128, 1024))
    assert large <= 1.1 * small


@parametrize_named(
    "function",
    {
        "roll": lambda x, index: [pj.roll(x, 1), pj.roll(x, -2, 0), pj.roll(x, index.sum(), 1)],
        "diagonal": lambda x, index: [pj.diagonal(x), pj.diagonal(x, 1), pj.fill_diagonal(x, 9)],
        "gather": lambda x, index: [pj.gather(x, index), pj.gather(x, index, 1), pj.take(x, index)],
        "scatter": lambda x, index: [pj.scatter(x, index, pj.gather(-x, index), mode) for mode in (False, True)],
        "tile": lambda x, index: [pj.tile(x, [2, 3]), pj.repeat_interleave(x, 2, 1), pj.flip(x, [0, 1])],
        "stack": lambda x, index: [pj.stack([x, -x], 1), pj.concat([x, x], 1), pj.pad(x, [1, 2])],
        "sort": lambda x, index: [
            pj.sort(x, 0),
            pj.argsort(x, 1, True),
            pj.searchsorted(pj.sort(x.ravel()), 1.0 * index),
        ],
        "mask": lambda x, index: [pj.masked_select(x, x > 3, size=9), pj.masked_scatter(x, x > 3, -x)],
    },
)
def test_symbolic_size_that_is_zero_at_run_time(function):
    rows, columns, count = jax.export.symbolic_shape("rows, columns, count")
    inputs = jax.ShapeDtypeStruct((rows, columns), "float32"), jax.ShapeDtypeStruct((count,), "int32")
    run_model = load_model(pj.onnx.export(function, *inputs))
    for shape, index in [((0, 3), []), ((3, 0), [pj.PAD]), ((0, 0), []), ((3, 3), []), ((3, 3), [2, 0])]:
        arrays = np.arange(np.prod(shape), dtype=np.float32).reshape(shape), np.int32(index)
        assert_outputs_match(run_model(*arrays), jax.jit(function)(*arrays))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_negative_zero_is_preserved(dtype):
    def move_elements(x, index, mask):
        reads = [pj.gather(x, index), pj.gather(x, index[:1]), pj.masked_select(x, mask, size=2)]
        writes = [pj.scatter(x, index, x), pj.masked_scatter(x, mask, x), pj.masked_fill(x, mask, -0.0)]
        return reads, writes, pj.where(mask, x, x), pj.where(mask, x, 1.0), pj.where(mask[1], 1.0, x)

    arrays = np.full(3, -0.0, dtype), np.int32([2, 0, 0]), np.array([True, False, True])
    assert_outputs_match(run_exported(move_elements, *arrays), move_elements(*arrays), signed_zeros=True)


def test_sorting_is_stable_with_nan_largest_and_equal_zeros():
    def order_elements(x):
        # onnxruntime selects one of three algorithms by k.
        tops = [pj.topk(x, k, largest=largest) for k in (1, 3, 100) for largest in (False, True)]
        sorts = [pj.argsort(x, descending=descending) for descending in (False, True)]
        return tops, sorts, pj.sort(x, 0), pj.kthvalue(x, 190), pj.argmax(x, 0), pj.argmin(x, 0), pj.argmin(x, 1)

    values = np.float32([-np.inf, -1, -1e-40, -0.0, 0.0, 1e-40, 2, np.inf, np.nan, -np.nan])
    x = np.random.default_rng(0).choice(values, (4, 200))
    x[0, 0] = np.nan
    assert pj.onnx.export(order_elements, x).opset_import[0].version == 11
    assert_outputs_match(run_exported(order_elements, x), jax.jit(order_elements)(x), 0, 0, signed_zeros=True)


def test_updates_that_cancel_still_clear_their_row():
    arrays = np.array([[1.0], [2], [3]]), np.array([1, 1]), np.array([[5.0], [-5]])
    assert run_exported(lambda *a: pj.scatter(*a, overwrite=False), *arrays)[0].tolist() == [[1], [0], [3]]


@pytest.mark.parametrize("overwrite", [False, True])
def test_many_duplicates_with_default_threads(overwrite):
    rng = np.random.default_rng(0)
    arrays = np.ones((4, 64), np.float32), rng.integers(0, 4, 8192), rng.integers(0, 9, (8192, 64)).astype(np.float32)
    run_model = load_model(pj.onnx.export(lambda *a: pj.scatter(*a, overwrite), *arrays))
    expected = pj.scatter(*arrays, overwrite)
    for _ in range(20):
        np.testing.assert_array_equal(run_model(*arrays)[0], expected)


def test_overwrite_passes_no_duplicates_to_the_runtime():
    from onnx.reference import ReferenceEvaluator

    inputs = {"x": np.float32([1, 2, 3, 4]), "index": np.int32([1, 3, -3]), "updates": np.float32([1, 2, 3])}
    model = pj.onnx.export(pj.scatter, *inputs.values())
    values = ReferenceEvaluator(model).run(None, inputs, intermediate=True)
    (node,) = [node for node in model.graph.node if node.op_type.startswith("Scatter")]
    assert sorted(values[node.input[1]].ravel()) == [1, 3]
    assert values["output_0"].tolist() == [1, 3, 3, 2]


@pytest.mark.exhaustive
def test_opset_table_is_current():
    assert opset_table.PAGE.read_text() == opset_table.render_page()
