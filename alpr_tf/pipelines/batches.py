"""NumPy batches, made in this process or in several."""

import multiprocessing
import os
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np

from alpr_tf.core.errors import AlprError

Batch = tuple[Any, dict[str, np.ndarray]]
"""A model's inputs, which are an array or a dict of arrays, and its targets."""
Source = Callable[[int], Iterator[Batch]]
"""Endless batches for a seed."""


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
