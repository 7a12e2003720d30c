"""A classifier as an int8 LiteRT graph."""

import random
from collections.abc import Sequence
from dataclasses import replace

import keras

from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.characters.batches import load_pictures, rendered_batch
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.graph_ops.quantize import to_int8
from alpr_tf.io.characters import frame_all
from alpr_tf.synth.characters import CharacterRenderer

_EXAMPLES = 256


def classifier_graph(model: ZooModel, samples: Sequence[Sample]) -> bytes:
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
