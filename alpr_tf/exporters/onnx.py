"""One ONNX file from pixels to results, with its alphabet in its metadata."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import tensorflow as tf

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.exporters.checks import Check, as_plates
from alpr_tf.exporters.descriptions import describe
from alpr_tf.exporters.onnx_graphs import to_onnx
from alpr_tf.families.base import ZooModel
from alpr_tf.families.graph import Tensors
from alpr_tf.graph_ops.decoding import LUMA

_PLATES = {
    "input": "pixels: one upright grey or RGB photo of any size, uint8 (height, width, 1 or 3)",
    "output": "A row a plate, best first. classes: 0 is padding, and 1 the alphabet's first "
    "character. gaps: 1 where a character starts a new group. partial: characters may be cut off "
    "or hidden. box: x1, y1, x2, y2. corners: clockwise from the top left. Both are in pixels.",
}
_CHARACTERS = {
    "input": "pixels: RGB pictures of one character each, of any one size, colour and polarity, "
    "uint8 (N, height, width, 3)",
    "output": "probabilities: (N, classes)",
}


def write_onnx(model: ZooModel, check: Check, file: Path) -> None:
    graph, config = model.photo_graph(), model.config

    def run(pixels: Any) -> Tensors:
        if graph.read_batch:
            return graph.read_batch(pixels)
        photo = tf.cast(pixels, tf.float32)
        is_grey = tf.shape(photo)[2] == 1
        grey = tf.cond(is_grey, lambda: photo, lambda: tf.round(tf.tensordot(photo, LUMA, 1)))
        return graph.read(tf.expand_dims(tf.squeeze(grey, 2), 2))

    shape = (None, None, None, 3) if check.is_classifier else (None, None, None)
    pixels = tf.TensorSpec(shape, tf.uint8, "pixels")
    proto = to_onnx(tf.function(run, autograph=False).get_concrete_function(pixels))
    description = describe(config, **(_CHARACTERS if check.is_classifier else _PLATES))
    onnx.helper.set_model_props(proto, {key: _as_text(v) for key, v in description.items()})
    onnx.save(proto, file, "protobuf")

    session = onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])
    if check.is_classifier:
        return check.probabilities(run_onnx(session, check.pictures)["probabilities"])
    photos = [run_onnx(session, picture) for picture in check.pictures]
    spell = Alphabet(config.alphabet).decode
    check.plates([as_plates(list(map(spell, rows["classes"])), rows) for rows in photos])


def run_onnx(session: Any, pixels: np.ndarray) -> dict[str, np.ndarray]:
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, {"pixels": pixels}), strict=True))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
