"""NumPy batches for `spotter`, made in this process or in several."""

import multiprocessing
import os
import queue
import random
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any

import cv2
import numpy as np

from alpr_tf.core.errors import AlprError
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.pipelines.crops import Example, plain_crop, random_crop, unlabelled
from alpr_tf.pipelines.scenes import plain_scene, random_scene

Batch = tuple[dict[str, np.ndarray], dict[str, np.ndarray]]
Source = Callable[[int], Iterator[Batch]]
"""Endless batches for a seed."""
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


def _end_with_parent() -> None:
    """A parent that is killed can't end its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _work(out: Any, source: Source, seed: int) -> None:
    cv2.setNumThreads(0)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        for batch in source(seed):
            out.put(batch)
    except Exception as error:
        out.put(error)


@contextmanager
def forked_batches(source: Source, seed: int, workers: int) -> Iterator[Iterator[Batch]]:
    """Batches from `workers` processes, or from this one if that is 0.

    Enter it before Keras touches a GPU, since it forks.
    """
    if not workers:
        yield source(seed)
        return
    context = multiprocessing.get_context("fork")
    made: Any = context.Queue(8 * workers)
    processes = [
        context.Process(target=_work, args=(made, source, seed * 1000 + worker), daemon=True)
        for worker in range(workers)
    ]
    for process in processes:
        process.start()
    is_open = True

    def batches() -> Iterator[Batch]:
        while is_open:
            try:
                batch = made.get(timeout=1)
            except queue.Empty:
                if is_open and not all(process.is_alive() for process in processes):
                    raise AlprError("a process that makes batches has died") from None
                continue
            if isinstance(batch, Exception):
                raise batch
            yield batch

    try:
        yield batches()
    finally:
        is_open = False
        for process in processes:
            process.terminate()
