"""Each family's way from one upright photo to its results, as a graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import tensorflow as tf
from keras import ops

from alpr_tf.core.alphabet import BLANK
from alpr_tf.core.geometry import enclosing_box
from alpr_tf.families.base import ZooModel
from alpr_tf.families.spotter.graph import GraphSpotting
from alpr_tf.graph_ops.frozen import frozen
from alpr_tf.graph_ops.loops import each, falling_order, rows_at, rows_where
from alpr_tf.graph_ops.resampling import size_of
from alpr_tf.graph_ops.texts import text_probability
from alpr_tf.io import characters
from alpr_tf.layers.ctc import best_path

Tensors = dict[str, Any]


@dataclass(frozen=True)
class PhotoGraph:
    """`read` takes pixels `(H, W, channels)`, from 0 to 255.

    A plate model gives a row a plate, most confident first: `classes` and `gaps (N, T)`,
    `confidence`, `partial`, `detection_score`, `box` and `corners`.
    A classifier gives `probabilities (C,)`.
    `networks` are the parts that `read` runs, under the names of `bare_networks`.
    """

    channels: int
    read: Callable[[Any], Tensors]
    networks: dict[str, Callable[[Any], Tensors]]


def bare_networks(model: ZooModel) -> dict[str, Any]:
    """The Keras networks that a preset also holds as LiteRT graphs."""
    return {name: getattr(model, name, model) for name in model.config.graphs}


def photo_graph(model: ZooModel, xla: bool = False) -> PhotoGraph:
    """With `xla`, the networks are compiled. What surrounds them has no fixed shapes."""
    compiled = partial(tf.function, jit_compile=xla or None, autograph=False)
    config = model.config
    if config.architecture == "spotter":
        networks = {name: compiled(frozen(net)) for name, net in bare_networks(model).items()}
        spotting = GraphSpotting(config, **networks)
        return PhotoGraph(1, lambda pixels: _with_box(spotting(pixels)), networks)
    if config.architecture == "classifier":
        network = compiled(lambda frames: {"probabilities": model(frames, training=False)})
        return PhotoGraph(3, partial(_classify, network, config), {"classifier": network})
    if xla:
        backbone = model.parts.backbone
        backbone.call = compiled(backbone.call)
    return PhotoGraph(config.channels, partial(_read_jointly, model), {})


def _with_box(plates: Tensors) -> Tensors:
    return {**plates, "box": enclosing_box(plates["corners"], ops)}


def _classify(network: Callable[[Any], Tensors], config: Any, pixels: Any) -> Tensors:
    def shrunk() -> Any:
        size = tf.cast(tf.maximum(tf.round(size_of(pixels) * scale), 1), tf.int32)
        return tf.image.resize(pixels, size[::-1], "area")

    scale = characters.MAX_SIDE / tf.reduce_max(size_of(pixels))
    small = tf.cond(scale < 1, shrunk, lambda: tf.cast(pixels, tf.float32))
    return rows_at(classify_batch(network, config, small[None]), 0)


def classify_batch(network: Callable[[Any], Tensors], config: Any, pixels: Any) -> Tensors:
    """Pictures `(N, H, W, 3)` of one size to `probabilities (N, C)`."""
    return network(framed(pixels, config))


def framed(pixels: Any, config: Any) -> Any:
    # Keras's argmax takes a float's bits apart, which neither LiteRT nor ONNX can.
    xp = SimpleNamespace(**{**vars(ops), "argmax": tf.argmax})
    return tf.round(characters.frame_characters(tf.cast(pixels, tf.float32), config, xp))


def _read_jointly(model: Any, pixels: Any) -> Tensors:
    """The twin of `families.joint.reading.JointReading`."""
    found = model.read_photo(pixels)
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
