"""A preset's int8 graphs and the float step between them, as signatures of one LiteRT file."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import flatbuffers  # type: ignore[import-untyped]
import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from alpr_tf.core.ctc import softmax
from alpr_tf.core.files import atomic
from alpr_tf.core.presets import Preset
from alpr_tf.exporters.checks import Check
from alpr_tf.exporters.descriptions import describe
from alpr_tf.families.base import ZooModel
from alpr_tf.families.folders import int8_graphs
from alpr_tf.families.graph import Tensors
from alpr_tf.families.registry import OpenModel
from alpr_tf.runtimes import LiteNetwork


def write_litert(source: OpenModel, model: ZooModel, check: Check, file: Path) -> None:
    """Writes `file`, and its description beside it as JSON. `model` is a copy of `source`."""
    steps = model.lite_steps()
    float_graph = _converted(steps.function, **steps.inputs)
    content = _merged(_int8_graphs(source, model) | {steps.name: float_graph})
    lite = Interpreter(model_content=content)

    def run(name: str, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        outputs = lite.get_signature_runner(name)(**inputs)
        return {"probabilities": softmax(outputs["logits"])} if "logits" in outputs else outputs

    check.networks(lambda name, pixels: run(name, pixels=pixels))
    steps.check(run, check)
    description = describe(model.config, **steps.notes)
    with atomic(file) as draft, atomic(file.with_suffix(".json")) as notes:
        draft.write_bytes(content)
        notes.write_text(json.dumps(description, indent=2, ensure_ascii=False) + "\n", "utf-8")


def _int8_graphs(source: OpenModel, model: ZooModel) -> dict[str, bytes]:
    """A preset's own, whose ranges were set on its training data, or else new ones."""
    if not isinstance(source, Preset):
        return int8_graphs(source)
    if not all(file.is_file() for file in source.graphs.values()):
        return int8_graphs(model)
    for file in source.graphs.values():
        LiteNetwork(file)  # Names a damaged graph.
    return {name: file.read_bytes() for name, file in source.graphs.items()}


def _converted(function: Callable[..., Tensors], **inputs: tf.TensorSpec) -> bytes:
    traced = tf.function(function, autograph=False).get_concrete_function(**inputs)
    return bytes(tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module()).convert())


class _AlignedBuilder(flatbuffers.Builder):
    """LiteRT uses weights where they lie, if they are aligned."""

    def CreateNumpyVector(self, x: np.ndarray) -> Any:
        self.Prep(16, x.nbytes)
        return super().CreateNumpyVector(x)


def _merged(graphs: Mapping[str, bytes]) -> bytes:
    """Graphs without control flow, each as a named signature. Their bits stay as they are."""
    whole = schema.ModelT()
    whole.buffers, whole.operatorCodes, whole.subgraphs, whole.signatureDefs = [], [], [], []
    for name, content in graphs.items():
        part = schema.ModelT.InitFromPackedBuf(content, 0)
        (subgraph,), (signature,) = part.subgraphs, part.signatureDefs
        for tensor in subgraph.tensors:
            tensor.buffer += len(whole.buffers)
        for operator in subgraph.operators:
            operator.opcodeIndex += len(whole.operatorCodes)
        signature.signatureKey, signature.subgraphIndex = name, len(whole.subgraphs)
        whole.version = part.version
        whole.buffers += part.buffers
        whole.operatorCodes += part.operatorCodes
        whole.subgraphs.append(subgraph)
        whole.signatureDefs.append(signature)
    builder = _AlignedBuilder()
    builder.Finish(whole.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
