"""Builds the call to time for each implementation of a dense case."""

import functools
import time
import types
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

import paddle_ops_jax as pj

from .case import set_item
from .suite import VMAP_BATCH_SIZE, get_case, get_library, load_cases


class PreparedCall(NamedTuple):
    """`run()` blocks until its output is ready, and `to_numpy(output)` returns the list of forward results."""

    run: Callable
    to_numpy: Callable
    statistics: dict


@functools.lru_cache(1)
def _generate_inputs(family, name, size, seed, is_batched):
    generators, rng = load_cases(family, size, seed, is_batched)[name].inputs, np.random.default_rng(seed)

    def generate_sample():
        return [array for generate in generators for array in _as_list(generate(rng))]

    if is_batched:
        return [np.stack(arrays) for arrays in zip(*(generate_sample() for _ in range(VMAP_BATCH_SIZE)))]
    return generate_sample()


def _as_list(result):
    return list(result) if isinstance(result, list | tuple) else [result]


def _bind_ours(case, implementation):
    if "frontend" in case.tags.split():
        from paddle_ops_jax import frontend

        def function(*arrays):
            return jax.tree.leaves(case.paddle_api(frontend, *map(frontend.to_tensor, arrays)))

    else:
        api = types.SimpleNamespace(**vars(pj) | {"sigmoid": jax.nn.sigmoid, "zeros": jnp.zeros})
        function = functools.partial(case.paddle_api, api)
    if implementation not in ("unchecked", "drop"):
        return function

    def run_with_policy(*arrays):
        with pj.out_of_range(implementation):
            return function(*arrays)

    return run_with_policy


def _add_backward_pass(function, arrays, data_positions):
    """Return a function that gives (results, gradients), and its arguments, which begin with the cotangents."""

    def select_floats(results):
        return [result for result in results if jnp.issubdtype(result.dtype, jnp.floating)]

    def run_forward_and_backward(cotangents, *arrays):
        def run_forward(data):
            results = _as_list(function(*(data.get(position, array) for position, array in enumerate(arrays))))
            return select_floats(results), results

        _, vjp, results = jax.vjp(
            run_forward, {position: arrays[position] for position in data_positions}, has_aux=True
        )
        return results, vjp(cotangents)

    outputs = select_floats(_as_list(jax.eval_shape(function, *arrays)))
    cotangents = [jax.device_put(np.ones(output.shape, output.dtype), may_alias=False) for output in outputs]
    return run_forward_and_backward, [cotangents, *arrays]


def _prepare_jax(implementation, case, configuration, inputs, data_positions):
    mode, dtype = configuration.mode, jnp.dtype(configuration.dtype)
    function = case.plain_jax if get_library(implementation) == "jax" else _bind_ours(case, implementation)
    arrays = [
        jax.device_put(array.astype(dtype, copy=False) if position in data_positions else array, may_alias=False)
        for position, array in enumerate(inputs)
    ]
    if implementation == "copy":
        size = sum(output.size for output in _as_list(jax.eval_shape(function, *arrays))) if mode == "jit" else 1
        function, arrays, mode = jnp.copy, [jax.device_put(np.ones(size, dtype), may_alias=False)], "jit"
    elif mode == "eager":
        arrays = [array.item() if array.ndim == 0 else array for array in arrays]
    elif mode == "grad":
        function, arrays = _add_backward_pass(function, arrays, data_positions)
    elif mode == "vmap":
        function = jax.vmap(function)
    if implementation == "checkify":
        function = pj.checkify(function)
    statistics = {}
    if mode != "eager":
        function = jax.jit(function)
        jax.block_until_ready(arrays)
        start = time.process_time()  # CPU time, because the workers prepare concurrently.
        compiled = function.lower(*arrays).compile()
        compile_seconds, memory = time.process_time() - start, compiled.memory_analysis()
        statistics = {
            "compile_seconds": compile_seconds,
            "temporary_bytes": memory.temp_size_in_bytes,
            "output_bytes": memory.output_size_in_bytes,
        }

    def run():
        output = function(*arrays)
        return output.block_until_ready() if isinstance(output, jax.Array) else jax.block_until_ready(output)

    def to_numpy(output):
        if implementation == "checkify":
            error, output = output
            error.throw()
        return [np.asarray(result) for result in (output[0] if mode == "grad" else _as_list(output))]

    return PreparedCall(run, to_numpy, statistics)


def _convert_to_tensors(library, convert, configuration, inputs, data_positions):
    tensors = [array.item() if array.ndim == 0 else convert(array) for array in inputs]
    for position in data_positions:
        tensors[position] = tensors[position].to(getattr(library, configuration.dtype))
        tensors[position].requires_grad = configuration.mode == "grad"
    return tensors


def _make_tensor_call(library, run_forward, compute_gradients, data_tensors, mode, synchronize):
    """Return the prepared call of Paddle or PyTorch, whose tensors have the same methods."""
    cotangents = []

    def run():
        results = run_forward()
        if mode == "grad":
            outputs = [result for result in results if result.requires_grad]
            if not cotangents:
                cotangents.extend(map(library.ones_like, outputs))
            for gradient in compute_gradients(outputs, data_tensors, cotangents):
                gradient.contiguous()
        synchronize()
        return results

    def to_numpy(results):
        results = [result.detach().cpu() for result in results]
        return [(result.float() if result.dtype == library.bfloat16 else result).numpy() for result in results]

    return PreparedCall(run, to_numpy, {})


@functools.cache
def _get_paddle_api():
    import paddle

    adapters = {
        "pad": paddle.nn.functional.pad,
        "fill_diagonal": lambda x, value: x.clone().fill_diagonal_(value),
        "fill_diagonal_tensor": paddle.Tensor.fill_diagonal_tensor,
        "getitem": lambda x, key: x[key],
        "setitem": set_item,
    }
    return types.SimpleNamespace(**vars(paddle.nn.functional) | vars(paddle) | adapters)


def _prepare_paddle(case, configuration, inputs, data_positions):
    import paddle

    function = functools.partial(case.paddle or case.paddle_api, _get_paddle_api())
    tensors = _convert_to_tensors(paddle, paddle.to_tensor, configuration, inputs, data_positions)

    def materialize(result):
        if not result.is_contiguous():
            return result.contiguous()
        return result.clone() if result._is_shared_buffer_with(tensors[0]) else result

    def run_forward():
        return [materialize(result) for result in _as_list(function(*tensors))]

    data_tensors = [tensors[position] for position in data_positions]
    return _make_tensor_call(paddle, run_forward, paddle.grad, data_tensors, configuration.mode, lambda: None)


def _prepare_torch(implementation, case, configuration, inputs, data_positions, device):
    import torch

    convert = functools.partial(torch.tensor, device="cuda" if device == "gpu" else "cpu")
    tensors = _convert_to_tensors(torch, convert, configuration, inputs, data_positions)

    def materialize(result):
        return result.clone(memory_format=torch.contiguous_format) if result._is_view() else result.contiguous()

    if implementation == "torch.compile":
        torch.compiler.reset()  # The cases share one code object, which would reach the recompilation limit.
        function = torch.compile(
            lambda *tensors: [result.contiguous() for result in _as_list(case.torch(torch, *tensors))]
        )
    else:

        def function(*tensors):
            return [materialize(result) for result in _as_list(case.torch(torch, *tensors))]

    data_tensors = [tensors[position] for position in data_positions]
    synchronize = torch.cuda.synchronize if device == "gpu" else lambda: None
    run_forward = functools.partial(function, *tensors)
    return _make_tensor_call(torch, run_forward, torch.autograd.grad, data_tensors, configuration.mode, synchronize)


def prepare_call(implementation, configuration, seed, device):
    """Convert the inputs and compile. Paddle's and PyTorch's views are copied, because JAX has no views."""
    case = get_case(configuration, seed)
    inputs = _generate_inputs(
        configuration.family, configuration.case, configuration.size, seed, configuration.mode == "vmap"
    )
    data_positions = [position for position, array in enumerate(inputs) if array.dtype == np.float32]
    if configuration.dtype == "int32":
        inputs = [np.floor(array * 4) if array.dtype == np.float32 else array for array in inputs]
    match get_library(implementation):
        case "paddle":
            return _prepare_paddle(case, configuration, inputs, data_positions)
        case "torch":
            return _prepare_torch(implementation, case, configuration, inputs, data_positions, device)
        case _:
            return _prepare_jax(implementation, case, configuration, inputs, data_positions)
