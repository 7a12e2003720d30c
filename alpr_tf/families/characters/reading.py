"""A classifier's network, in the runtime that was asked for."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from alpr_tf.core.ctc import softmax
from alpr_tf.core.presets import Preset
from alpr_tf.io.characters import SIDE
from alpr_tf.runtimes import LiteNetwork

if TYPE_CHECKING:
    from alpr_tf.families.registry import OpenModel

Classify = Callable[[np.ndarray], np.ndarray]
"""Framed uint8 pictures `(N, 28, 28, 1)` to probabilities `(N, classes)`."""
_BATCH = 16


def open_classifier(model: "OpenModel", runtime: str) -> Classify:
    """Only a preset has an int8 graph, so a Keras model always runs through Keras."""
    if isinstance(model, Preset) and runtime == "litert":
        return _lite_classifier(model.graphs["classifier"])
    from alpr_tf.families.loading import load_model

    network = load_model(model)
    return lambda frames: np.asarray(network(frames, training=False))


def _lite_classifier(file: Path) -> Classify:
    in_batches, one_by_one = LiteNetwork(file), LiteNetwork(file)  # Each keeps to one shape.

    def classify(frames: np.ndarray) -> np.ndarray:
        whole, rest = np.split(frames, [len(frames) - len(frames) % _BATCH])
        outputs = in_batches.run(whole.reshape(-1, _BATCH, SIDE, SIDE, 1))
        outputs += one_by_one.run(rest[:, None])
        return softmax(np.concatenate([one["logits"] for one in outputs]))

    return classify
