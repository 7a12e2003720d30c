"""One ONNX file from pixels to results, with its alphabet in its metadata."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
import tf2onnx

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.exporters.checks import Check, as_plates
from alpr_tf.exporters.decoding import LUMA
from alpr_tf.exporters.descriptions import describe
from alpr_tf.exporters.onnx_ops import mend, strided_slice
from alpr_tf.exporters.photos import Tensors, classify_batch, photo_graph
from alpr_tf.models.base import ZooModel

_OPSET = 18
_SPOTTER = {
    "input": "pixels: one upright RGB photo of any size, uint8 (height, width, 3)",
    "output": "A row a plate, best first. classes: 0 is padding, and 1 the alphabet's first "
    "character. box: x1, y1, x2, y2. corners: clockwise from the top left. Both are in pixels.",
}
_CLASSIFIER = {
    "input": "pixels: RGB pictures of one character each, of any one size, colour and polarity, "
    "uint8 (N, height, width, 3)",
    "output": "probabilities: (N, classes)",
}


def write_onnx(model: ZooModel, check: Check, file: Path) -> None:
    graph, config = photo_graph(model), model.config

    def run(pixels: Any) -> Tensors:
        if check.is_classifier:
            return classify_batch(graph.networks["classifier"], config, pixels)
        return graph.read(tf.round(tf.tensordot(tf.cast(pixels, tf.float32), LUMA, 1)))

    pixels = tf.TensorSpec((*[None] * (2 + check.is_classifier), 3), tf.uint8, "pixels")
    function = tf.function(run, autograph=False)
    logging.getLogger("tf2onnx").setLevel(logging.ERROR)  # It warns of each loop's shapes.
    proto, _ = tf2onnx.convert.from_function(
        function, [pixels], opset=_OPSET, custom_op_handlers={"StridedSlice": (strided_slice, [])}
    )
    mend(proto)
    description = describe(config, **(_CLASSIFIER if check.is_classifier else _SPOTTER))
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
