"""NumPy batches for `spotter`."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np

from alpr_tf.families.spotter.crops import Example, plain_crop, random_crop, unlabelled
from alpr_tf.families.spotter.scenes import plain_scene, random_scene
from alpr_tf.pipelines.batches import Batch
from alpr_tf.pipelines.corpus import Corpus

_INPUTS = ("photos", "crops")


def collate(*groups: Sequence[Example]) -> Batch:
    """Stack scene examples and crop examples into Keras's inputs and targets."""
    arrays = {
        key: np.stack([e[key] for e in group]) for group in groups if group for key in group[0]
    }
    arrays = {k: v.astype(np.float32) if v.dtype == np.float64 else v for k, v in arrays.items()}
    return {key: arrays.pop(key) for key in _INPUTS if key in arrays}, arrays


def training_batches(corpus: Corpus, photos: int, crops: int, seed: int) -> Iterator[Batch]:
    """Endless augmented batches. A count of 0 leaves that half of the model untouched."""
    rng = random.Random(seed)
    while True:
        yield collate(
            [random_scene(corpus, rng) for _ in range(photos)],
            [random_crop(corpus, rng) for _ in range(crops)],
        )


def validation_batches(corpus: Corpus, steps: int, size: int) -> Iterator[Batch]:
    """Every real scene and crop, unaugmented. The scarcer kind repeats if it would run out.

    Crops without a text fill each batch up to `size`, so that CTC is compiled for one shape.
    """
    scenes, crops = corpus.scenes.items, corpus.crops.items
    for step in range(steps):
        read = [plain_crop(corpus, corpus.piece(c)) for c in _share(crops, step, steps)]
        read += [unlabelled(example) for example in islice(cycle(read), size - len(read))]
        yield collate([plain_scene(corpus, s) for s in _share(scenes, step, steps)], read)


def _share(items: list[Any], step: int, steps: int) -> list[Any]:
    return items[step % len(items) :: steps] if items else []
