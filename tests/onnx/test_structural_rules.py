"""Shape, indexing, convolution, pooling and control-flow primitives, with static and symbolic sizes."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

import paddle_ops_jax as pj
from tests.support.onnx_runtime import (
    MAX_OPSET,
    assert_outputs_match,
    list_op_types,
    load_model,
    make_symbolic_inputs,
    run_exported,
)
from tests.support.parameters import parametrize_named

RNG = np.random.default_rng(0)
TABLE, KERNEL = (RNG.normal(size=shape).astype(np.float32) for shape in [(5, 6), (3, 2, 6, 6)])


def move_elements(x, ids):
    views = [x.T, x[..., None], x[:, ::-1, 1::2], jnp.broadcast_to(x[:, :, :1], x.shape), jnp.roll(x, 2, 2)]
    reshapes = [x.reshape(-1), x.T.reshape(x.shape[1] * 6, x.shape[0]), x.reshape(*x.shape[:2], 2, 3).swapaxes(1, 2)]
    joins = [jnp.concatenate([x, x * 2, jnp.ones_like(x)], 1), jnp.stack([x, -x], 2), jnp.tile(x, (2, 1, 3))]
    splits = [
        jnp.split(x, [1, 1, 4], 2),
        jnp.unstack(x, axis=2),
        lax.split(jnp.tile(x, (1, 2, 1)), [x.shape[1]] * 2, 1),
    ]
    pads = [
        jnp.pad(x, [(0, 0), (1, 2), (3, 0)], constant_values=-0.0),
        lax.pad(x, 7.0, [(0, 1, 0), (0, 0, 0), (-2, 1, 2)]),
    ]
    return (
        views,
        reshapes,
        joins,
        splits,
        pads,
        jnp.tril(x),
        jnp.arange(x.shape[1]) * x.shape[0],
        jax.nn.one_hot(ids, 4),
    )


def reduce_axes(x, ids):
    reductions = [x.sum(1), x.prod((0, 2)), x.mean(2), x.max(1, initial=-9), ids.sum(1), ids.prod(0), (x > 0).any(1)]
    accumulations = [x.cumsum(1), lax.cummax(x, 1), lax.cumprod(ids, 1, reverse=True), jax.nn.softmax(x, 1)]
    return reductions, accumulations, x.argmax(2), jnp.sort(x, 1), jnp.argsort(ids), lax.top_k(x, 2)


def multiply_matrices(x, ids):
    subscripts = ["bnd,bmd->bnm", "bnd,bne->de", "bnd,bnd->nb", "bnd,bme->bmend", "bnd,bnd->"]
    return [jnp.einsum(text, x, x) for text in subscripts], x @ TABLE.T, TABLE @ x.mT, x @ TABLE[0], ids @ ids.T


def gather_elements(x, ids, mode):
    table = jnp.asarray(TABLE)
    keys = [ids, (slice(None), ids), (ids, ids[:, ::-1]), (ids[..., None], slice(1, 3)), ids.astype(np.uint8)]
    rows = jax.vmap(jax.vmap(lambda row, index: row.at[index].get(mode=mode)))(x, ids)
    numbers = lax.GatherDimensionNumbers((0, 3), (), (1, 0))
    windows = lax.gather(table, jnp.stack([ids, ids[::-1]], -1), numbers, (2, 3), mode=mode)
    return [table.at[key].get(mode=mode) for key in keys], rows, windows, x.at[:, :, ids].get(mode=mode)


def scatter_elements(x, ids, mode):
    table, results = jnp.asarray(TABLE), []
    for name in ("set", "add", "subtract", "multiply", "max", "min"):
        results.append(getattr(table.at[ids], name)(x, mode=mode))
    results.append(table.at[:, ids].set(jnp.moveaxis(x[..., :5], 2, 0), mode=mode))
    results.append(table.at[ids, ids[::-1]].add(x[..., 0], mode=mode))
    results.append((table > 1).at[ids].max(x > 1, mode=mode))
    results.append(jax.vmap(lambda updates, index: table.at[index].set(updates, mode=mode))(x, ids))
    numbers = lax.ScatterDimensionNumbers((2,), (0,), (0, 1))
    return results, lax.scatter_add(table, jnp.stack([ids, ids], -1), x[..., :2], numbers, mode=mode)


def slice_dynamically(x, ids):
    start = ids.sum() % 11 - 3
    read_window = jax.vmap(jax.vmap(lambda row, index: lax.dynamic_slice(row, [index], [2])))
    write_window = jax.vmap(jax.vmap(lambda row, index: lax.dynamic_update_slice(row, -row[:2], [index])))
    reads = [lax.dynamic_slice_in_dim(x, start, 3, 2), lax.dynamic_slice(TABLE, (start, -start), (2, 2))]
    writes = [
        lax.dynamic_update_slice_in_dim(x, -x[..., :2], start, 2),
        lax.dynamic_update_slice(TABLE, -TABLE[:2, :2], (start, 9)),
    ]
    return reads, writes, read_window(x, ids), write_window(x, ids), x.at[..., 1::2].set(0.0)


def convolve_sequences(x, ids):
    convolve = functools.partial(lax.conv_general_dilated, x, KERNEL[:, 0], dimension_numbers=("NWC", "WIO", "NWC"))
    return convolve([1], "SAME"), convolve([2], "SAME"), convolve([1], [(4, 0)], rhs_dilation=[2])


def pool_sequences(x, ids):
    pool = functools.partial(lax.reduce_window, window_dimensions=(1, 3, 1), window_strides=(1, 1, 1), padding="SAME")
    return pool(x, -np.inf, lax.max), pool(x, 0.0, lax.add), pool(x, np.inf, lax.min), pool(ids[..., None], 0, lax.add)


def run_control_flow(x, ids):
    def accumulate_rows(total, row):
        total = lax.cond(row.sum() > 0, lambda: total + row, lambda: total)
        return total, (total, row.max(1), 1)

    def count_halvings(value):
        return lax.while_loop(lambda state: state[0] > 0, lambda state: (state[0] // 2, state[1] + 1), (value, 0))[1]

    initial, rows = jnp.zeros((x.shape[0], 6)), x.swapaxes(0, 1)
    scans = [lax.scan(accumulate_rows, initial, rows, reverse=reverse) for reverse in (False, True)]
    branches = [lambda: x, lambda: -x, lambda: jnp.ones_like(x)]
    switches = [lax.switch(ids.size % 2 + offset, branches) for offset in (-4, 1, 7)]
    loop = lax.fori_loop(0, ids.size, lambda k, carry: (carry[1], carry[0] + k), (x, x))
    return scans, switches, loop, jax.vmap(jax.vmap(count_halvings))(ids), lax.map(jax.checkpoint(jnp.sin), x)


FUNCTIONS = {
    function.__name__: function for function in (move_elements, reduce_axes, multiply_matrices, slice_dynamically)
}
FUNCTIONS |= {function.__name__: function for function in (convolve_sequences, pool_sequences, run_control_flow)}
FUNCTIONS |= {
    f"{function.__name__}-{mode}": functools.partial(function, mode=mode)
    for function in (gather_elements, scatter_elements)
    for mode in ("clip", "fill", "promise_in_bounds")
}


@parametrize_named("function", FUNCTIONS)
def test_static_and_symbolic_sizes(function):
    """`ids` has negative, duplicate and out-of-range entries."""
    inputs = make_symbolic_inputs("float32[b, n, 6]", "int32[b, n]")
    models = [load_model(pj.onnx.export(function, *inputs, opset=opset)) for opset in (None, MAX_OPSET)]
    for shape in [(3, 5), (0, 2), (2, 0)]:
        rng = np.random.default_rng(0)
        arrays = rng.normal(size=(*shape, 6)).astype(np.float32), rng.integers(-8, 9, shape, np.int32)
        expected = jax.jit(function)(*arrays)
        assert_outputs_match(run_exported(function, *arrays), expected)
        for run_model in models:
            assert_outputs_match(run_model(*arrays), expected)


@parametrize_named(
    "options",
    {
        "same": dict(window_strides=(1, 1), padding="SAME"),
        "strided": dict(window_strides=(2, 3), padding="SAME"),
        "dilated": dict(window_strides=(1, 2), padding="VALID", rhs_dilation=(2, 3)),
        "negative_padding": dict(window_strides=(1, 1), padding=[(-1, 2), (0, -2)]),
        "grouped": dict(window_strides=(1, 1), padding="SAME", feature_group_count=3),
        "depthwise": dict(window_strides=(1, 1), padding="VALID", feature_group_count=6),
        "transposed": dict(window_strides=(1, 1), padding=[(1, 2), (3, 0)], lhs_dilation=(2, 3)),
        "transposed_grouped_dilated_strided": dict(
            window_strides=(2, 1),
            padding=[(5, -1), (1, 1)],
            lhs_dilation=(2, 1),
            rhs_dilation=(2, 2),
            feature_group_count=2,
        ),
    },
)
def test_convolution(options):
    def convolve(images):
        kernel = KERNEL[:, :, : 6 // options.get("feature_group_count", 1)]
        return lax.conv_general_dilated(images, kernel, dimension_numbers=("NHWC", "HWIO", "NHWC"), **options)

    images = np.random.default_rng(0).normal(size=(2, 7, 8, 6)).astype(np.float32)
    inputs = make_symbolic_inputs("float32[b, h, w, 6]", constraints=["h >= 7", "w >= 7"])
    run_model, expected = load_model(pj.onnx.export(convolve, *inputs)), jax.jit(convolve)(images)
    assert_outputs_match(run_model(images), expected)
    assert_outputs_match(run_model(images[:0]), expected[:0])
    assert_outputs_match(run_exported(convolve, images), expected)


@parametrize_named(
    "options, has_pool_node",
    {
        "valid": (dict(window_dimensions=(1, 1, 2, 2), window_strides=(1, 1, 2, 2), padding="VALID"), True),
        "channels_last": (dict(window_dimensions=(1, 3, 2, 1), window_strides=(1, 2, 3, 1), padding="SAME"), True),
        "all_axes": (dict(window_dimensions=(2, 2, 2, 2), window_strides=(1, 1, 1, 1), padding="SAME"), False),
        "dilated": (
            dict(
                window_dimensions=(1, 1, 2, 3),
                window_strides=(1, 2, 1, 2),
                padding=[(0, 0), (0, 0), (3, 1), (0, 2)],
                base_dilation=(1, 1, 2, 1),
                window_dilation=(1, 1, 3, 2),
            ),
            False,
        ),
    },
)
def test_pooling_of_finite_and_non_finite_values(options, has_pool_node):
    def pool(x):
        zero_padded = jnp.pad(-abs(x), [(0, 0), (0, 0), (1, 1), (1, 1)])
        combiners = [(-np.inf, lax.max), (np.inf, lax.min), (0.0, lax.add), (2.0, lax.max), (1.0, lax.mul)]
        results = [lax.reduce_window(x, *combiner, **options) for combiner in combiners]
        return results, lax.reduce_window(zero_padded, -np.inf, lax.max, **options)

    x = np.random.default_rng(0).normal(size=(2, 4, 6, 7)).astype(np.float32)
    model = pj.onnx.export(pool, x)
    assert ({"MaxPool", "AveragePool"} <= set(list_op_types(model.graph))) == has_pool_node
    run_model, jitted = load_model(model), jax.jit(pool)
    assert_outputs_match(run_model(x), jitted(x))
    x[0, 0], x[1, 1, 2, 2] = -np.inf, np.nan
    assert_outputs_match(run_model(x), jitted(x))


def test_scatter_extrema_propagate_nan():
    def scatter(x, index, updates):
        return x.at[index].max(updates), x.at[index].min(updates)

    arrays = np.float32([np.nan, 1, 1, 1]), np.int32([0, 1, 1, 2, 2]), np.float32([1, np.nan, 1, 1, np.nan])
    assert [np.isnan(result).tolist() for result in run_exported(scatter, *arrays)] == [[True, True, True, False]] * 2


def test_untaken_branch_and_empty_loop_are_not_evaluated():
    def read_if_valid(x, index, count):
        in_branch = lax.cond(index < 3, lambda: pj.gather(x, index), lambda: 0.0)
        with_constant = lax.cond(count < 0, lambda: jax.jit(pj.gather)(x, 7), lambda: 0.0)
        return in_branch + with_constant, lax.fori_loop(0, count, lambda k, total: total + pj.gather(x, index), 0.0)

    run_model = load_model(pj.onnx.export(read_if_valid, np.float32([1, 2, 3]), 0, 0))
    assert run_model(np.float32([1, 2, 3]), 7, 0) == [0, 0]
    assert run_model(np.float32([1, 2, 3]), 1, 2) == [2, 4]
