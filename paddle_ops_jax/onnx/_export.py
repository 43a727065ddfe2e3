"""`export` and `save`."""

import functools
import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import jax
import onnx
import onnx_ir as ir
from jax.extend.core import Jaxpr
from onnx_ir.passes import common as passes

from .._base.shapes import is_static
from .._dispatch.arguments import parse_int
from .._dispatch.arrays import convert_data
from . import _rules  # noqa: F401
from ._builder import GraphBuilder, ValueType
from ._convert import convert_jaxpr, trace_for_export
from ._errors import ExportError, OpsetTooLowError
from ._subgraphs import finish_outputs
from ._tensor import Tensor

MIN_OPSET = 11
MAX_OPSET = 28
"""The highest opset that onnxruntime 1.32 loads."""
MAX_EMBEDDED_BYTES = 2**31 - 2**27
"""A protobuf message holds less than 2 GiB. The rest is reserved for the nodes."""


def export(fn: Callable[..., object], *args: object, opset: int | None = None) -> onnx.ModelProto:
    """Convert a JAX function to an ONNX model.

    Args:
        fn: A function or a callable model. The arrays that it closes over become initialisers.
        *args: Arrays, `jax.ShapeDtypeStruct`s, or pytrees of them. They become the inputs, which are named after the
            parameters of `fn`. Sizes may be symbolic.
        opset: The version of the default ONNX domain, from 11 to 28. None selects the lowest that gives JAX's values.

    Returns:
        The model. Its outputs are the leaves of the result of `fn`, named `output_0`, `output_1` and so on.

    Raises:
        ValueError: If `fn` uses a primitive or a dtype that cannot be exported, or needs a higher `opset`. The message
            has the reason and the caller's line.

    Examples:
        >>> rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("batch, 3"), "float32")
        >>> model = pj.onnx.export(lambda x, index: pj.gather(x, index), rows, np.array([0, 1]))
        >>> [value.name for value in model.graph.input], model.opset_import[0].version
        (['x', 'index'], 11)
    """
    version = MIN_OPSET if opset is None else parse_int(opset, "export: opset")
    if not MIN_OPSET <= version <= MAX_OPSET:
        raise ExportError(
            f"opset must be from {MIN_OPSET} to {MAX_OPSET}, the last that onnxruntime loads, got {version}"
        )
    names = _get_input_names(fn, args)
    leaves, structure = jax.tree.flatten(args)
    leaves = [x if isinstance(x, jax.ShapeDtypeStruct) else convert_data(x, name) for x, name in zip(leaves, names)]
    with trace_for_export():
        # JAX hashes the function that it traces, and a model that holds arrays may be unhashable.
        jaxpr = jax.make_jaxpr(functools.partial(fn))(*jax.tree.unflatten(structure, leaves))
    opset_error = None
    while True:
        try:
            model = _build_model(jaxpr, names, version, getattr(fn, "__name__", type(fn).__name__))
            break
        except OpsetTooLowError as error:
            version, opset_error = error.required_opset, error
    if opset is not None and opset_error is not None:
        error_for_caller = OpsetTooLowError(opset_error.feature, version, opset)
        error_for_caller.location = opset_error.location
        raise error_for_caller
    return ir.to_proto(model)


def save(model: onnx.ModelProto, path: str | os.PathLike[str]) -> None:
    """Write a model of any size.

    The initialisers of a model that does not fit in protobuf's 2 GiB are written to a second file, `path` with `.data`
    appended. onnxruntime loads it from the model's directory. `model` is not modified.

    Args:
        model: The result of `export`.
        path: The file to write, usually with the suffix `.onnx`.

    Raises:
        OSError: If a file cannot be written.

    Examples:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     pj.onnx.save(pj.onnx.export(lambda x: pj.flip(x, 0), np.zeros(3)), f"{directory}/flip.onnx")
    """
    ir_model = ir.from_proto(model)
    byte_count = sum(value.const_value.nbytes for value in ir_model.graph.initializers.values() if value.const_value)
    external_data = f"{Path(path).name}.data" if byte_count > MAX_EMBEDDED_BYTES else None
    # Shape inference reads the small constants, and cannot read external ones.
    ir.save(ir_model, path, external_data=external_data, size_threshold_bytes=1024)


def _get_input_names(fn: Callable[..., object], args: Sequence[object]) -> list[str]:
    arguments = inspect.signature(fn).bind(*args).arguments
    return [
        "_".join([name, *(jax.tree_util.keystr((key,), simple=True) for key in path)])
        for name, tree in arguments.items()
        for path, _ in jax.tree.leaves_with_path(tree)
    ]


def _build_model(jaxpr: Jaxpr, input_names: Sequence[str], opset: int, graph_name: str) -> ir.Model:
    builder, inputs = GraphBuilder(opset), []
    for name, aval in zip(input_names, jaxpr.in_avals, strict=True):
        inputs.append(Tensor(builder, builder.make_value(name, ValueType(aval.dtype, aval.shape)), aval.shape))
        for axis, size in enumerate(aval.shape):
            if not is_static(size):
                builder.define_size(inputs[-1].value, axis)
    outputs = finish_outputs(builder, convert_jaxpr(builder, jaxpr, inputs))
    if not outputs:
        raise ExportError("fn must return at least one array")
    for k, value in enumerate(outputs):
        value.name = f"output_{k}"
    values = [tensor.value for tensor in inputs]
    graph = ir.Graph(values, outputs, nodes=builder.scopes[0].nodes, opset_imports={"": opset}, name=graph_name)
    ir_version = onnx.helper.find_min_ir_version_for([onnx.helper.make_opsetid("", opset)])
    model = ir.Model(graph, ir_version=ir_version, producer_name="paddle_ops_jax")
    passes.RemoveUnusedNodesPass()(model)
    passes.LiftConstantsToInitializersPass(size_limit=0)(model)
    passes.DeduplicateHashedInitializersPass()(model)
    passes.NameFixPass()(model)
    return model
