"""Class folders and rendered characters as `tf.data` batches for a classifier's `fit`."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import count

import cv2
import numpy as np
import tensorflow as tf

from alpr_tf.core.alphabet import BACKGROUND
from alpr_tf.core.errors import ImageError, LabelError
from alpr_tf.data.class_folders import class_of, split_classes
from alpr_tf.data.labels import Sample
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.io.characters import SIDE, frame_all, load_character
from alpr_tf.pipelines.dataset import DatasetOptions
from alpr_tf.synth.camera import photograph
from alpr_tf.synth.characters import CharacterRenderer, can_render
from alpr_tf.synth.fonts import Fonts

_BATCH_SIZE = 128
_BACKGROUND_SHARE = 0.15

Batch = tuple[np.ndarray, np.ndarray]
"""Framed pictures `(N, 28, 28, 1)` as uint8, and their class numbers."""


def character_dataset(
    everything: Sequence[Sample], config: ClassifierConfig, options: DatasetOptions
) -> tf.data.Dataset:
    """Batches of framed pictures and one-hot classes, from a folder with one sub-folder a class.

    "validation" is a tenth of each class, unchanged. "train" is the rest, augmented anew in each
    epoch. As many rendered characters join it, so that classes with few pictures aren't forgotten.
    """
    split, batch_size = options.split, options.batch_size or _BATCH_SIZE
    if unknown := {class_of(s, config.classes) for s in everything} - {*config.classes}:
        raise LabelError(
            f"the model has no class {', '.join(sorted(unknown))}; "
            "name all its classes with create_model(..., classes=[...])"
        )
    training, validation = split_classes(everything)
    samples = validation if split == "validation" else training
    if not samples:
        raise LabelError(f"the {split} split is empty; a class needs two pictures or more")
    pictures = load_pictures(samples)
    numbers = np.array([config.classes.index(class_of(s, config.classes)) for s in samples])
    if split == "validation":
        dataset = tf.data.Dataset.from_tensor_slices((frame_all(pictures, config), numbers))
        return for_fit(dataset.batch(batch_size), config)
    renderer, epochs = CharacterRenderer(Fonts(options.fonts)), count(options.seed << 20)
    can_render_some = any(can_render(c) for c in config.classes if c != BACKGROUND)
    total = 2 * len(samples) if can_render_some else len(samples)

    def epoch() -> Iterator[Batch]:
        rng = random.Random(next(epochs))
        order = rng.sample(range(total), total)
        for start in range(0, total, batch_size):
            chosen = order[start : start + batch_size]
            real = [i for i in chosen if i < len(samples)]
            frames = frame_all([_augmented(pictures[i], rng) for i in real], config)
            more = rendered_batch(renderer, config, len(chosen) - len(real), rng)
            yield np.concatenate([frames, more[0]]), np.concatenate([numbers[real], more[1]])

    signature = (tf.TensorSpec((None, SIDE, SIDE, 1), tf.uint8), tf.TensorSpec((None,), tf.int64))
    dataset = tf.data.Dataset.from_generator(epoch, output_signature=signature)
    steps = math.ceil(total / batch_size)
    return for_fit(dataset.apply(tf.data.experimental.assert_cardinality(steps)), config)


def for_fit(batches: tf.data.Dataset, config: ClassifierConfig) -> tf.data.Dataset:
    """`Batch`es with float pictures and one-hot classes."""
    classes = len(config.classes)
    return batches.map(lambda x, y: (tf.cast(x, tf.float32), tf.one_hot(y, classes))).prefetch(4)


def rendered_batch(
    renderer: CharacterRenderer, config: ClassifierConfig, size: int, rng: random.Random
) -> Batch:
    """Random pictures of those classes that can be drawn."""
    drawn = [name for name in config.classes if can_render(name)] if size else []
    weights = [
        max(1.0, _BACKGROUND_SHARE * len(drawn)) if name == BACKGROUND else 1.0 for name in drawn
    ]
    names = rng.choices(drawn, weights, k=size) if drawn else []
    frames = frame_all([renderer(name, rng) for name in names], config)
    return frames, np.array([config.classes.index(name) for name in names], np.int64)


def load_pictures(samples: Sequence[Sample]) -> list[np.ndarray]:
    """Raises `LabelError` naming a picture that can't be decoded."""
    pictures = []
    for sample in samples:
        try:
            pictures.append(load_character(sample.image))
        except ImageError as error:
            raise LabelError(f"{sample.image}: {error}") from None
    return pictures


def _augmented(picture: np.ndarray, rng: random.Random) -> np.ndarray:
    """Turned, skewed, shifted and photographed anew, in either polarity."""
    height, width = picture.shape
    middle = np.array([width - 1, height - 1]) / 2
    matrix = cv2.getRotationMatrix2D(middle.tolist(), rng.gauss(0, 4), rng.uniform(0.9, 1.02))
    skew = np.array([[0, rng.gauss(0, 0.06)], [rng.gauss(0, 0.08), 0]])
    matrix[:, :2] += skew
    matrix[:, 2] += middle * (rng.gauss(0, 0.04), rng.gauss(0, 0.04)) - skew @ middle
    picture = cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    picture = photograph(picture, rng, reach=min(height, width) * 0.06, chance=0.5)
    return 255 - picture if rng.random() < 0.5 else picture
