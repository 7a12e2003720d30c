"""Labelled photos as `tf.data` batches for `fit`."""

import math
import os
from collections.abc import Iterable, Iterator
from itertools import count, islice

import tensorflow as tf

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.errors import AlprError, LabelError
from alpr_tf.data import labels
from alpr_tf.data.synth.fonts import Fonts
from alpr_tf.models.spotter import Spotter
from alpr_tf.pipelines.batches import Batch, training_batches, validation_batches
from alpr_tf.pipelines.corpus import Corpus

_CROPS_PER_PHOTO = 8


def load_dataset(
    data: str | os.PathLike[str],
    model: Spotter,
    split: str = "train",
    *,
    batch_size: int = 32,
    fonts: Iterable[str | os.PathLike[str]] = (),
    seed: int = 0,
) -> tf.data.Dataset:
    """Batches for `model.fit` from a set in the native format, or a folder of sets.

    Args:
        data: The folder that holds `labels.jsonl`, or one above it.
        model: The model to feed, for its alphabet.
        split: "train" is augmented, mixed with rendered plates and new in each epoch.
            "validation" is the tenth of the plate texts that "train" leaves out, unchanged.
        batch_size: Crops in a batch. If the set has whole photos, an eighth as many of those join
            them. If it has none, the detector is left as it is.
        fonts: More font files or folders for the rendered plates.
        seed: Fixes the augmentation.
    """
    if split not in ("train", "validation"):
        raise AlprError(f'split must be "train" or "validation", not {split!r}')
    if batch_size < 1:
        raise AlprError(f"batch_size must be at least 1, not {batch_size}")
    samples = labels.split(labels.read_labels(data))[split == "validation"]
    corpus = Corpus(samples, Alphabet(model.config.alphabet), Fonts(fonts))
    if not corpus.scenes and not corpus.crops:
        raise LabelError(f"{data}: the {split} split has no usable plate; label more photos")
    photos = math.ceil(batch_size / _CROPS_PER_PHOTO)
    steps = max(math.ceil(len(corpus.crops) / batch_size), math.ceil(len(corpus.scenes) / photos))
    if split == "train":
        steps *= 3  # Real plates are about a third of a batch.
    epochs = count(seed << 20)

    def epoch() -> Iterator[Batch]:
        if split == "validation":
            return validation_batches(corpus, steps)
        wanted = photos * bool(corpus.scenes)
        return islice(training_batches(corpus, wanted, batch_size, next(epochs)), steps)

    signature = tf.nest.map_structure(
        lambda array: tf.TensorSpec((None, *array.shape[1:]), array.dtype), next(epoch())
    )
    dataset = tf.data.Dataset.from_generator(epoch, output_signature=signature)
    return dataset.apply(tf.data.experimental.assert_cardinality(steps)).prefetch(4)
