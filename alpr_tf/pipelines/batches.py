"""NumPy batches for `spotter`, made in this process or in several."""

import multiprocessing
import random
from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np

from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.pipelines.crops import Example, plain_crop, random_crop
from alpr_tf.pipelines.scenes import plain_scene, random_scene

Batch = tuple[dict[str, np.ndarray], dict[str, np.ndarray]]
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


def validation_batches(corpus: Corpus, steps: int) -> Iterator[Batch]:
    """Every real scene and crop, unaugmented. The scarcer kind repeats if it would run out."""
    scenes, crops = corpus.scenes.items, corpus.crops.items
    for step in range(steps):
        yield collate(
            [plain_scene(corpus, s) for s in _share(scenes, step, steps)],
            [plain_crop(corpus, corpus.piece(c)) for c in _share(crops, step, steps)],
        )


def _share(items: list[Any], step: int, steps: int) -> list[Any]:
    return items[step % len(items) :: steps] if items else []


def _work(out: Any, corpus: Corpus, photos: int, crops: int, seed: int) -> None:
    cv2.setNumThreads(0)
    try:
        for batch in training_batches(corpus, photos, crops, seed):
            out.put(batch)
    except Exception as error:
        out.put(error)
        raise


def forked_batches(
    corpus: Corpus, photos: int, crops: int, seed: int, workers: int
) -> Iterator[Batch]:
    """Batches from `workers` processes. Call it before Keras touches a GPU, since it forks."""
    context = multiprocessing.get_context("fork")
    made: Any = context.Queue(8 * workers)
    for worker in range(workers):
        arguments = (made, corpus, photos, crops, seed * 1000 + worker)
        context.Process(target=_work, args=arguments, daemon=True).start()

    def batches() -> Iterator[Batch]:
        while not isinstance(batch := made.get(), Exception):
            yield batch
        raise batch

    return batches()
