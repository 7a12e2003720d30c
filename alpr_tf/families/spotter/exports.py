"""`spotter` as graphs: in int8 for a preset, and from a photo to its plates for an export."""

import random
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import tensorflow as tf
from keras import ops

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.geometry import enclosing_box
from alpr_tf.core.resample import CROP_MARGIN, CROP_SIZE, SIZE_STEP
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.graph import LiteSteps, PhotoGraph, RunSignature, Tensors, compiled
from alpr_tf.families.spotter.batches import training_batches
from alpr_tf.families.spotter.graph import GraphSpotting
from alpr_tf.families.spotter.reading import Spotting
from alpr_tf.graph_ops.frozen import frozen
from alpr_tf.graph_ops.quantize import to_int8
from alpr_tf.pipelines.corpus import Corpus

if TYPE_CHECKING:
    from alpr_tf.exporters.checks import Check

_PHOTOS, _CROPS = 96, 256  # The examples that set the int8 ranges.
_MOST_SAMPLES, _MOST_LARGE_SAMPLES, _LARGE_PIXELS = 2000, 24, 2_000_000
_LITE_NOTES = {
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


def int8_graphs(
    model: ZooModel,
    names: Sequence[str],
    samples: Sequence[Sample],
    pixels: Mapping[Sample, int] | None,
) -> dict[str, bytes]:
    chosen = random.Random(0).sample(list(samples), min(len(samples), _MOST_SAMPLES))
    if pixels and sum(pixels[sample] for sample in chosen) > _LARGE_PIXELS * len(chosen):
        chosen = chosen[:_MOST_LARGE_SAMPLES]  # Decoding more would take longer than converting.
    corpus = Corpus(chosen, Alphabet(model.config.alphabet), pixels=pixels)
    photos, crops = _PHOTOS if "detector" in names else 0, _CROPS if "reader" in names else 0
    examples, _ = next(training_batches(corpus, photos, crops, seed=0))
    graphs = {}
    if photos:
        graphs["detector"] = to_int8(model.detector, list(examples["photos"]))
    if crops:
        # Character logits reach far below zero, which would leave int8 steps of 2 near the top.
        graphs["reader"] = to_int8(model.reader, list(examples["crops"]), ["characters"])
    return graphs


def photo_graph(model: ZooModel, xla: bool) -> PhotoGraph:
    networks = {name: compiled(frozen(half), xla) for name, half in model.lite_networks().items()}
    spotting = GraphSpotting(model.config, **networks)

    def read(pixels: Any) -> Tensors:
        plates = spotting(pixels)
        return {**plates, "box": enclosing_box(plates["corners"], ops)}

    return PhotoGraph(1, read, networks, is_frozen=True)


def lite_steps(model: ZooModel) -> LiteSteps:
    def fuse(score: Any, size: Any, offsets: Any) -> Tensors:
        cells = {"score": score, "size": size, "offsets": offsets}
        scores, corners, _ = model.get_layer("fusion")(cells)
        return {"score": scores, "corners": corners}

    def check_whole(run: RunSignature, check: "Check") -> None:
        def network(name: str, images: Any) -> list[dict[str, np.ndarray]]:
            outputs = (run(name, pixels=image[None, ..., None]) for image in images)
            return [{key: values[0] for key, values in one.items()} for one in outputs]

        spotting = Spotting(model.config, partial(network, "detector"), partial(network, "reader"))
        check.plates(spotting(check.grey_pictures))
        cells = run("detector", pixels=check.grey_pictures[0][None, ..., None])
        check.numbers("the fused scores", run("fusion", **cells)["score"], fuse(**cells)["score"])

    inputs = {name: tf.TensorSpec((1, *v.shape[1:])) for name, v in model.detector.output.items()}
    return LiteSteps("fusion", fuse, inputs, _LITE_NOTES, check_whole)
