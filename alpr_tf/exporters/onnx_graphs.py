"""Traced functions as ONNX graphs, by tf2onnx, which needs some help."""

import logging
from copy import copy
from typing import Any

import numpy as np
import tensorflow as tf
from onnx import ModelProto, TensorProto
from tf2onnx import tf_loader
from tf2onnx.tfonnx import process_tf_graph

_OPSET = 18
_FAR = np.iinfo(np.int64).max
_SMALL_BYTES = 4096


def to_onnx(function: Any) -> ModelProto:
    """A concrete function from one named tensor to a dict of them.

    tf2onnx's optimiser is left out. It takes minutes over nested loops, and runtimes have one.
    """
    logging.getLogger("tf2onnx").setLevel(logging.ERROR)  # It warns of each loop's shapes.
    source = function.inputs[0]
    outputs = dict(
        zip((t.name for t in function.outputs), sorted(function.structured_outputs), strict=True)
    )
    with tf.device("/cpu:0"):
        frozen = tf_loader.from_function(function, [source.name], list(outputs))
        with tf.Graph().as_default() as graph:
            tf.import_graph_def(frozen, name="")
            converted = process_tf_graph(
                graph,
                opset=_OPSET,
                custom_op_handlers={"StridedSlice": (_strided_slice, [])},
                input_names=[source.name],
                output_names=list(outputs),
                tensors_to_rename={source.name: source.op.name, **outputs},
            )
    model = converted.make_model("alpr-tf")
    _mend(model)
    return model


def _strided_slice(graph: Any, node: Any, name: str, arguments: Any) -> None:
    """NumPy's indexing with positive steps. tf2onnx's own confuses the axes around `None`."""
    source, *bounds = node.input
    count = graph.get_shape(bounds[0])[0]
    no_begin, no_end, ellipsis, new, dropped = (
        (node.get_attr_value(f"{kind}_mask", 0) >> np.arange(count)) % 2 == 1
        for kind in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")
    )
    is_behind, sliced = np.cumsum(ellipsis) > 0, ~(ellipsis | new)

    def axes(present: np.ndarray, wanted: np.ndarray) -> str:
        """Axes behind an ellipsis count from the end, so the rank need not be known."""
        return constant((np.cumsum(present) - 1 - is_behind * present.sum())[wanted])

    def constant(values: np.ndarray) -> str:
        label = f"{name}_{len(graph.get_nodes())}"
        return graph.make_const(label, values if values.dtype == bool else np.int64(values)).output[
            0
        ]

    def op(kind: str, *inputs: str, **attributes: Any) -> str:
        return graph.make_node(kind, list(inputs), attr=attributes).output[0]

    def bound(values: str, is_open: np.ndarray, limit: int) -> str:
        fixed = np.full(sliced.sum(), limit)
        return op("Where", constant(is_open[sliced]), constant(fixed), values)

    if (sliced := sliced & ~(no_begin & no_end & ~dropped & _is_one(graph, bounds[2]))).any():
        places = constant(np.flatnonzero(sliced))
        begin, end, step = (
            op("Gather", op("Cast", b, to=TensorProto.INT64), places) for b in bounds
        )
        if dropped.any():  # Index -1 ends at 0, which must mean the axis's end.
            is_last = op("And", constant(dropped[sliced]), op("Equal", end, constant(np.zeros(1))))
            end = op("Where", is_last, constant(np.array([_FAR])), end)
        begin, end = bound(begin, no_begin, 0), bound(end, no_end, _FAR)
        source = op("Slice", source, begin, end, axes(~(ellipsis | new), sliced), step)
    if dropped.any():
        source = op("Squeeze", source, axes(~(ellipsis | new), dropped))
    if new.any():
        source = op("Unsqueeze", source, axes(~(ellipsis | dropped), new))
    graph.replace_inputs(node, [source])
    node.type = "Identity"
    node.attr.clear()


def _mend(model: ModelProto) -> None:
    """Give each loop's counter the shape that runtimes ask for, and store each weight once."""
    weights: dict[bytes, TensorProto] = {}

    def visit(graph: Any, renamed: dict[str, str]) -> None:
        for tensor in [t for t in graph.initializer if len(t.raw_data) > _SMALL_BYTES]:
            name, tensor.name = tensor.name, ""
            shared = weights.setdefault(tensor.SerializeToString(), copy(tensor))
            shared.name = shared.name or f"weights_{len(weights)}"
            renamed = renamed | {name: shared.name}
            graph.initializer.remove(tensor)
        for node in graph.node:
            node.input[:] = [renamed.get(name, name) for name in node.input]
            for body in (attribute.g for attribute in node.attribute if attribute.HasField("g")):
                if node.op_type == "Loop":
                    body.input[0].type.tensor_type.shape.SetInParent()
                visit(body, renamed)

    visit(model.graph, {})
    model.graph.initializer.extend(weights.values())


def _is_one(graph: Any, steps: str) -> np.ndarray:
    return np.array(graph.get_tensor_value(steps)) == 1
