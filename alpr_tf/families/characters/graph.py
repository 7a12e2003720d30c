"""A classifier as graphs: in int8 for a preset, and from any picture for an export."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import keras
import numpy as np
import tensorflow as tf

from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.characters.batches import load_pictures, rendered_batch
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.families.graph import LiteSteps, PhotoGraph, RunSignature, Tensors, compiled
from alpr_tf.graph_ops.loops import rows_at
from alpr_tf.graph_ops.quantize import to_int8
from alpr_tf.graph_ops.resampling import size_of
from alpr_tf.graph_ops.texts import GRAPH_OPS
from alpr_tf.io.characters import MAX_SIDE, frame_all, frame_characters
from alpr_tf.synth.characters import CharacterRenderer

if TYPE_CHECKING:
    from alpr_tf.exporters.checks import Check

_EXAMPLES = 256
_LITE_NOTES = {
    "signatures": {
        "framing": "pixels: an RGB picture of one character, of any size, colour and polarity, "
        "uint8 (1, height, width, 3). Gives pixels, uint8 (1, 28, 28, 1).",
        "classifier": "Takes any number of those. Gives logits (N, classes).",
    }
}


def int8_graph(model: ZooModel, samples: Sequence[Sample]) -> bytes:
    """uint8 `pixels (N, 28, 28, 1)` to float `logits (N, classes)`.

    Rendered characters set its ranges, with those of `samples` if there are any.
    """
    rng, config = random.Random(0), model.config
    usual = replace(config, classes=ClassifierConfig.classes)
    rendered, _ = rendered_batch(CharacterRenderer(), usual, _EXAMPLES, rng)
    chosen = rng.sample(list(samples), min(len(samples), _EXAMPLES))
    examples = [*rendered, *frame_all(load_pictures(chosen), config)]
    logits = keras.Model(model.input, {"logits": model.class_layer.output})
    return to_int8(logits, examples, [model.class_layer.name], batch=None)


def photo_graph(model: ZooModel, xla: bool) -> PhotoGraph:
    network = compiled(lambda frames: {"probabilities": model(frames, training=False)}, xla)

    def read_batch(pixels: Any) -> Tensors:
        return dict(network(_framed(pixels, model.config)))

    def read(pixels: Any) -> Tensors:
        return dict(rows_at(read_batch(_shrunk(pixels)[None]), 0))

    return PhotoGraph(3, read, {"classifier": network}, read_batch)


def lite_steps(config: ClassifierConfig) -> LiteSteps:
    def frame(pixels: Any) -> Tensors:
        return {"pixels": tf.cast(_framed(pixels, config), tf.uint8)}

    def check_whole(run: RunSignature, check: "Check") -> None:
        frames = [run("framing", pixels=picture[None])["pixels"] for picture in check.pictures]
        check.probabilities(run("classifier", pixels=np.concatenate(frames))["probabilities"])

    inputs = {"pixels": tf.TensorSpec((1, None, None, 3), tf.uint8)}
    return LiteSteps("framing", frame, inputs, _LITE_NOTES, check_whole)


def _shrunk(pixels: Any) -> Any:
    """One picture, no larger than `load_character` keeps it."""

    def resized() -> Any:
        size = tf.cast(tf.maximum(tf.round(size_of(pixels) * scale), 1), tf.int32)
        return tf.image.resize(pixels, size[::-1], "area")

    scale = MAX_SIDE / tf.reduce_max(size_of(pixels))
    return tf.cond(scale < 1, resized, lambda: tf.cast(pixels, tf.float32))


def _framed(pixels: Any, config: ClassifierConfig) -> Any:
    return tf.round(frame_characters(tf.cast(pixels, tf.float32), config, GRAPH_OPS))
