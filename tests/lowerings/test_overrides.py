"""Every CPU and GPU override, called directly and compared with the portable lowering that it replaces."""

import collections
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import paddle_ops_jax as pj
from paddle_ops_jax._lowerings.selection import LOWERINGS, Lowering, restrict_platforms
from paddle_ops_jax._plans.indexer import Indexer, IndexerSpec, build_indexer
from paddle_ops_jax._plans.slices import SliceSpec
from paddle_ops_jax._plans.specs import PadSpec, PadWidth, RepeatSpec, RollSpec, UnfoldSpec
from tests.support.programs import lower_for_platform

MAX_CASES_PER_OVERRIDE = 3


def make_values(*shape, dtype=np.float32):
    """Return small integers, so that sums are exact in any order."""
    return jnp.asarray(np.random.default_rng(shape).integers(-9, 10, shape), dtype)


def generate_indexers():
    """Each has duplicates, and indices that are out of range at both ends."""
    rng = np.random.default_rng(0)
    for shape, axes, index_shape in [
        ((6, 17), (0,), (40,)),
        ((3, 5, 17), (1,), (2, 4)),
        ((3, 40, 2), (1,), (30,)),
        ((4, 3, 5, 16), (1, 2), (9,)),
        ((4, 5), (0, 1), (30,)),
        ((4, 3, 5), (0, 2), (7,)),
        ((900, 2), (0,), (5,)),
        ((2, 3, 200), (2,), (2, 150)),
        ((9, 33), (0,), (8000,)),
        ((50,), (0,), (17_000,)),
    ]:
        indices = {axis: rng.integers(-1, shape[axis] + 1, index_shape, np.int32) for axis in axes}
        yield build_indexer(shape, indices, may_be_out_of_range=True)
    for shape, axis, index_shape in [
        ((3, 256), 0, (9, 256)),
        ((5, 7), 1, (5, 4)),
        ((2, 6, 3), 1, (2, 13, 1)),
        ((2, 3, 200), 2, (2, 3, 300)),
    ]:
        index = rng.integers(-1, shape[axis] + 1, index_shape, np.int32)
        yield Indexer(shape, IndexerSpec((axis,), may_be_out_of_range=True), [index])


def generate_indexer_arguments():
    for indexer in generate_indexers():
        x, updates = make_values(*indexer.operand_shape), make_values(*indexer.dimensions.gather_shape) + 20
        in_range = [index.clip(0, indexer.operand_shape[a] - 1) for a, index in zip(indexer.spec.axes, indexer.indices)]
        yield "gather_clamped", (x, indexer.with_indices(in_range))
        yield "gather_masked", (x, indexer, -1)
        yield "scatter_slices", (x, updates, indexer, lax.scatter_add)
        yield "fill_slices", (x, np.float32(50), indexer)
        yield "assign_slices", (x, updates, indexer)
        yield "transpose_assignment", (x, indexer)
        with_nan = x.at[(0,) * x.ndim].set(np.nan), (updates - 20).at[(-1,) * updates.ndim].set(np.nan)
        yield "reduce_slices", (*with_nan, indexer, "min")


def generate_slice_arguments():
    x = make_values(95, 97)
    for spec, value_shape, dynamic_starts in [
        (SliceSpec((None, 2), (30, 40), (3, 2)), (30, 40), [jnp.array([4])]),
        (SliceSpec((3, 1), (80, 90), (1, 1)), (80, 90), []),
        (SliceSpec((0, 1), (95, 48), (1, 2)), (95, 1), []),
        (SliceSpec((1, 0), (47, 97), (2, 1)), (47, 97), []),
    ]:
        yield "update_ascending_slice", (spec, x, make_values(*value_shape) + 20, dynamic_starts)


def generate_mask_arguments():
    for density in (0.2, 0, 1):
        mask = jnp.asarray(np.random.default_rng(0).random(7171) < density)
        yield "lower_count_true", (mask,)
        yield "lower_prefix_counts", (mask.reshape(71, 101),)
        for capacity in (1600, 7180):
            yield "lower_compact", (capacity, mask)
    yield "lower_cumsum", (make_values(50, dtype=np.int32),)


def generate_rearrange_arguments():
    for shape, axis in [((95, 97), 1), ((95, 97), 0), ((3, 2800), 1), ((4, 4, 515), 2)]:
        x = make_values(*shape)
        yield "lower_roll", (RollSpec(axis, 7), x)
        yield "lower_roll", (RollSpec(axis, None), x, jnp.int32(shape[axis] // 3))
    yield "lower_static_rolls", ((RollSpec(2, 3), RollSpec(1, 20)), make_values(2, 23, 11, 17))
    yield "lower_repeat", (RepeatSpec((2, 3), is_interleaved=False), make_values(4, 5))
    yield "sum_copies", (make_values(4, 3, 5), 1)
    for spec in (UnfoldSpec(1, 5, 2), UnfoldSpec(1, 3, 3)):
        cotangent = make_values(2, (12 - spec.size) // spec.step + 1, spec.size, 3)
        yield "transpose_unfold", (spec, cotangent, (2, 12, 3))
    for mode in ("reflect", "replicate", "circular"):
        spec, shape = PadSpec((PadWidth(2, 1, 3), PadWidth(1, 2, 0)), mode), (2, 17, 33)
        yield "lower_pad_edges", (spec, make_values(*shape))
        yield "transpose_pad_edges", (spec, make_values(*spec.get_padded_shape(shape)), shape)


def generate_edge_arguments():
    ends = jnp.asarray(np.random.default_rng(0).integers(0, 9, (2, 4321)), np.int32).at[:, ::50].set(-1)
    x = make_values(9, 4, 8)
    yield "sum_products", (x, (9, 1, 1))
    for reduction in ("add", "max"):
        edge_arrays = (*ends, make_values(4321, 1, 8))
        yield "reduce_messages", (lambda sources, targets, y: x[sources] * y, reduction, x[::-1], 1, *edge_arrays)
    for weights in ([], [make_values(4321, 4, 1)], [make_values(4321, 4, 8)]):
        yield "lower_edge_sum", (11, x, *ends, *weights)
        yield "lower_edge_product", (weights[0].shape[1:] if weights else (1, 1), x, *ends, x[::-1])


@pytest.fixture(scope="module")
def arguments_by_lowering():
    generators = (
        generate_indexer_arguments,
        generate_slice_arguments,
        generate_mask_arguments,
        generate_rearrange_arguments,
        generate_edge_arguments,
    )
    grouped = collections.defaultdict(list)
    for name, arguments in itertools.chain.from_iterable(generate() for generate in generators):
        grouped[name].append(arguments)
    return grouped


def find_selected_override(lowering, platform, arguments):
    return next((item for item in lowering.overrides if item.platform == platform and item.applies(*arguments)), None)


OVERRIDES = [
    pytest.param(name, override, id=f"{override.platform}-{name}-{override.function.__name__}")
    for name, lowering in LOWERINGS.items()
    for override in lowering.overrides
    if not lowering.portable.__module__.endswith((".sort", ".search"))  # See test_sort.py.
]


@pytest.mark.parametrize(("name", "override"), OVERRIDES)
def test_override_equals_portable_lowering(name, override, arguments_by_lowering):
    lowering = LOWERINGS[name]
    cases = [
        a for a in arguments_by_lowering[name] if find_selected_override(lowering, override.platform, a) is override
    ]
    assert cases, "no case selects this override"
    cases = cases[:: -(-len(cases) // MAX_CASES_PER_OVERRIDE)]
    if override.function.__name__ == "assign_in_order" and jax.default_backend() != "cpu":
        pytest.skip("only the CPU applies a scatter's updates in order")

    def run(function, platforms):
        with restrict_platforms(platforms):
            results = jax.jit(lambda: [function(*arguments) for arguments in cases])()
        # A prefix count is defined for the true elements only.
        return [np.where(a[0], r, 0) for a, r in zip(cases, results)] if name == "lower_prefix_counts" else results

    actual, expected = run(override.function, [override.platform]), run(lowering.portable, [])
    jax.tree.map(lambda a, b: np.testing.assert_array_equal(a, b, strict=True), actual, expected)


def test_each_platform_gets_its_own_override(monkeypatch):
    monkeypatch.setattr("paddle_ops_jax._lowerings.selection.LOWERINGS", {})
    inner, outer = Lowering(jnp.sin), Lowering(lambda x: inner(x) + 1)
    inner.override("gpu", lambda x: True)(jnp.tanh)
    inner.override("cpu", lambda x: x.size > 1)(jnp.cos)
    outer.override("cpu", lambda x: True)(lambda x: -inner(x))
    names = ("sine", "cosine", "tanh", "negate", "add")
    for platform, size, expected in [
        ("cpu", 2, {"cosine", "negate"}),
        ("cpu", 1, {"sine", "negate"}),
        ("cuda", 2, {"tanh", "add"}),
        ("tpu", 2, {"sine", "add"}),
    ]:
        text = lower_for_platform(outer, np.ones(size), platform=platform)
        assert {name for name in names if f"stablehlo.{name} " in text} == expected


def test_vectorized_rows_keep_their_bits():
    patterns = np.array([0, 1, 0x8000, 0x7F81, 0xFFC1, 0x7F80, 0x3F80], np.uint16)  # Subnormals, -0.0 and NaNs.
    for dtype in (jnp.bfloat16, np.float32):
        x = np.resize(patterns, (7, 20 * jnp.dtype(dtype).itemsize)).view(dtype)
        index = np.arange(7000, dtype=np.int32) % 7
        assert "stablehlo.xor" in lower_for_platform(pj.gather, x, index, platform="cpu")
        assert np.asarray(jax.jit(pj.gather)(x, index)).tobytes() == x[index].tobytes()


def test_vectorized_rows_under_transformations():
    x, index = make_values(9, 32), jnp.arange(2 * 8192) % 9
    mesh = jax.make_mesh((2,), ("edges",), (jax.sharding.AxisType.Auto,), devices=jax.devices("cpu")[:2])

    def transform(gather, x, index):
        def compute_loss(x):
            return (gather(x, index) ** 2).sum()

        mapped = jax.shard_map(gather, mesh=mesh, in_specs=(jax.P(), jax.P("edges")), out_specs=jax.P("edges"))
        batched = jax.vmap(gather, (2, None))(jnp.stack([x, -x], 2), index)
        return jax.jvp(jax.grad(compute_loss), (x,), (x,)), batched, mapped(x, index)

    arrays = np.asarray(x), np.asarray(index)
    actual, expected = (jax.jit(transform, static_argnums=0)(f, *arrays) for f in (pj.gather, lambda x, i: x[i]))
    jax.tree.map(np.testing.assert_array_equal, actual, expected)


CPU_WORKAROUNDS = {
    "row_padding": (lambda x, i: pj.put_along_axis(x, jnp.tile(i[:, None], 256), 1.0, 0, "add"), "stablehlo.pad"),
    "transposed_scatter": (lambda x, i: pj.index_add(x.T, i, 1, jnp.ones((256, 9))), "optimization_barrier"),
    "unfused_roll": (lambda x, i: pj.roll(x, i[0], 0), "optimization_barrier"),
}


@pytest.mark.parametrize(("function", "operation"), CPU_WORKAROUNDS.values(), ids=CPU_WORKAROUNDS)
def test_cpu_workaround_is_not_in_the_gpu_program(function, operation):
    with pj.out_of_range("drop"):
        arguments = np.ones((3, 256), np.float32), np.zeros(9, np.int32)
        cpu, cuda = (lower_for_platform(function, *arguments, platform=platform) for platform in ("cpu", "cuda"))
    assert operation in cpu
    assert operation not in cuda
