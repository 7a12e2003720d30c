"""A preset's int8 graphs and the float step between them, as signatures of one LiteRT file."""

import json
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import flatbuffers  # type: ignore[import-untyped]
import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

import alpr_tf
from alpr_tf.core.ctc import softmax
from alpr_tf.core.files import atomic
from alpr_tf.core.presets import Preset
from alpr_tf.core.resample import CROP_MARGIN, CROP_SIZE, SIZE_STEP
from alpr_tf.exporters.checks import Check
from alpr_tf.exporters.descriptions import describe
from alpr_tf.exporters.photos import Tensors, framed
from alpr_tf.families.base import ZooModel
from alpr_tf.families.registry import open_preset
from alpr_tf.families.spotter.reading import Spotting
from alpr_tf.runtimes import LiteNetwork

_SPOTTER = {
    "signatures": {
        "detector": "pixels: the grey photo, uint8 (1, height, width, 1), resized to about detail "
        "times the root of its area in pixels, with sides a multiple of size_step. "
        "Gives score, size and offsets for each cell.",
        "fusion": "Takes those. Gives score (1, max_plates), 0 for padding, and corners "
        "(1, max_plates, 4, 2) as shares of the photo's size, clockwise from the top left.",
        "reader": "pixels: a plate warped to crop_size with crop_margin on each side and spread "
        "over 0 to 255, uint8 (1, 48, 160, 1). Gives text (1, 40, classes), CTC logits with the "
        "blank at 0 and then the alphabet; plate, a logit; and corners, their shifts in the crop. "
        "With part_and_gaps, also the logits part, that characters are cut off or hidden, and "
        "gaps (1, 40), that the character which starts at a step starts a new group.",
    },
    "size_step": SIZE_STEP,
    "crop_size": CROP_SIZE,
    "crop_margin": CROP_MARGIN,
}
_CLASSIFIER = {
    "signatures": {
        "framing": "pixels: an RGB picture of one character, of any size, colour and polarity, "
        "uint8 (1, height, width, 3). Gives pixels, uint8 (1, 28, 28, 1).",
        "classifier": "Takes any number of those. Gives logits (N, classes).",
    }
}


def write_litert(preset: Preset, model: ZooModel, check: Check, file: Path) -> None:
    """Writes `file`, and its description beside it as JSON."""
    graphs = _int8_graphs(preset, model)
    content = _merged(graphs | _float_graphs(model, check.is_classifier))
    lite = Interpreter(model_content=content)

    def run(name: str, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        outputs = lite.get_signature_runner(name)(**inputs)
        return {"probabilities": softmax(outputs["logits"])} if name == "classifier" else outputs

    def network(name: str, images: Any) -> list[dict[str, np.ndarray]]:
        outputs = (run(name, pixels=image[None, ..., None]) for image in images)
        return [{key: values[0] for key, values in one.items()} for one in outputs]

    check.networks(lambda name, pixels: run(name, pixels=pixels))
    if check.is_classifier:
        frames = [run("framing", pixels=picture[None])["pixels"] for picture in check.pictures]
        check.probabilities(run("classifier", pixels=np.concatenate(frames))["probabilities"])
    else:
        spotting = Spotting(model.config, partial(network, "detector"), partial(network, "reader"))
        check.plates(spotting(check.grey_pictures))
        cells = run("detector", pixels=check.grey_pictures[0][None, ..., None])
        check.numbers(
            "the fused scores", run("fusion", **cells)["score"], _fuse(model, cells)["score"]
        )
    description = describe(model.config, **(_CLASSIFIER if check.is_classifier else _SPOTTER))
    with atomic(file) as draft, atomic(file.with_suffix(".json")) as notes:
        draft.write_bytes(content)
        notes.write_text(json.dumps(description, indent=2, ensure_ascii=False) + "\n", "utf-8")


def _int8_graphs(preset: Preset, model: ZooModel) -> dict[str, bytes]:
    """A preset's own, whose ranges were set on its training data, or else new ones."""
    with tempfile.TemporaryDirectory() as scratch:
        if not all(file.is_file() for file in preset.graphs.values()):
            preset = open_preset(alpr_tf.save_preset(model, scratch))
        for file in preset.graphs.values():
            LiteNetwork(file)  # Names a damaged graph.
        return {name: file.read_bytes() for name, file in preset.graphs.items()}


def _fuse(model: ZooModel, cells: Tensors) -> Tensors:
    score, corners, _ = model.get_layer("fusion")(cells)
    return {"score": score, "corners": corners}


def _float_graphs(model: ZooModel, is_classifier: bool) -> dict[str, bytes]:
    def frame(pixels: Any) -> Tensors:
        return {"pixels": tf.cast(framed(pixels, model.config), tf.uint8)}

    def fuse(score: Any, size: Any, offsets: Any) -> Tensors:
        return _fuse(model, {"score": score, "size": size, "offsets": offsets})

    if is_classifier:
        return {"framing": _converted(frame, pixels=tf.TensorSpec((1, None, None, 3), tf.uint8))}
    cells = model.detector.output.items()
    return {"fusion": _converted(fuse, **{k: tf.TensorSpec((1, *v.shape[1:])) for k, v in cells})}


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
