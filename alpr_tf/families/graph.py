"""What the exporters ask of a family, and the graph that any plate model can be read by."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import tensorflow as tf

from alpr_tf.core.alphabet import BLANK
from alpr_tf.graph_ops.loops import each, falling_order, rows_at, rows_where
from alpr_tf.graph_ops.texts import text_probability
from alpr_tf.layers.ctc import best_path

if TYPE_CHECKING:
    from alpr_tf.exporters.checks import Check

Tensors = dict[str, Any]
RunSignature = Callable[..., dict[str, np.ndarray]]
"""Takes the name of a LiteRT file's signature, and its inputs as keywords."""


@dataclass(frozen=True)
class PhotoGraph:
    """A model as an export runs it.

    Attributes:
        read: Takes pixels `(H, W, channels)`, from 0 to 255. A plate model gives a row a plate,
            most confident first: `classes` and `gaps (N, T)`, `confidence`, `partial`,
            `detection_score`, `box` and `corners`. A classifier gives `probabilities (C,)`.
        networks: The parts that `read` runs, under the names of `ZooModel.lite_networks`.
        read_batch: A classifier's `read` for pictures of one size, `(N, H, W, 3)`.
        is_frozen: Whether the weights are constants of the graph, and not the model's variables.
    """

    channels: int
    read: Callable[[Any], Tensors]
    networks: dict[str, Callable[[Any], Tensors]] = field(default_factory=dict)
    read_batch: Callable[[Any], Tensors] | None = None
    is_frozen: bool = False


@dataclass(frozen=True)
class LiteSteps:
    """The float step that a LiteRT export holds beside a family's int8 graphs.

    Attributes:
        name, function, inputs: Its signature's name, what it computes, and from what.
        notes: How to use the signatures, for the description beside the file.
        check: Runs the exported signatures from pictures to results, and hands those to the check.
    """

    name: str
    function: Callable[..., Tensors]
    inputs: dict[str, tf.TensorSpec]
    notes: dict[str, Any]
    check: Callable[[RunSignature, "Check"], None]


def compiled(function: Callable[..., Any], xla: bool) -> Any:
    """`function` as a graph, which is traced once for each shape."""
    return tf.function(function, jit_compile=xla or None, autograph=False)


def plate_rows(found: Tensors) -> Tensors:
    """The twin of `reading.plates_of`: what `PhotoGraph.read` gives for `read_photo`'s outputs."""
    found = rows_where(found, found["score"] > 0)
    plates = {
        "classes": tf.fill((tf.size(found["score"]), 1), BLANK),
        "confidence": found["score"],
        "detection_score": found["score"],
        "box": found["box"],
        "corners": tf.gather(found["box"], [[0, 1], [2, 1], [2, 3], [0, 3]], axis=1),
    }
    if "text" in found:
        plates["classes"] = best_path(found["text"])
        texts = tf.nn.softmax(found["text"]), plates["classes"]
        plates["confidence"] *= each(lambda text: text_probability(*text), texts, tf.TensorSpec(()))
        plates = rows_where(plates, plates["classes"][:, 0] != BLANK)
    plates["gaps"] = tf.zeros_like(plates["classes"])
    plates["partial"] = tf.zeros_like(plates["confidence"], tf.bool)
    return rows_at(plates, falling_order(plates["confidence"]))
