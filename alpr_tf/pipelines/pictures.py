"""Decoded photos and plates, kept within a fixed amount of memory."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import cv2
import numpy as np

from alpr_tf.core.errors import ImageError
from alpr_tf.core.resample import shrink
from alpr_tf.data.labels import Label, Sample
from alpr_tf.io.images import Mode, load_image
from alpr_tf.synth.plates import Piece

_LARGEST_SCENE = 2_100_000
_WIDEST_PLATE = 256
_SURROUNDINGS = (0.3, 0.8)

T = TypeVar("T")


class LruCache(Generic[T]):
    """Keeps the pictures that were used last, up to a number of bytes."""

    def __init__(self, capacity: int, size: Callable[[T], int]) -> None:
        self.capacity, self.held, self._size = capacity, 0, size
        self._items: OrderedDict[Hashable, T] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Any, make: Callable[[Any], T]) -> T:
        with self._lock:
            if key in self._items:
                self._items.move_to_end(key)
                return self._items[key]
        item = make(key)
        with self._lock:
            if key not in self._items:
                self._items[key] = item
                self.held += self._size(item)
            while self.held > self.capacity:
                self.held -= self._size(self._items.popitem(last=False)[1])
        return item


def reduction(pixels: int) -> int:
    """By how much a photo's sides are divided. The detector never sees more than is left."""
    return math.ceil(math.sqrt(pixels / _LARGEST_SCENE))


def reduced_image(path: Path, mode: Mode = "L") -> np.ndarray:
    image = _load(path, mode)
    if (factor := reduction(image.shape[0] * image.shape[1])) == 1:
        return image
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def reduced_sample(sample: Sample, pixels: int) -> Sample:
    """The labels of `reduced_image`."""
    if (factor := reduction(pixels)) == 1:
        return sample
    plates = (_moved(plate, np.zeros(2), np.full(2, factor)) for plate in sample.plates)
    return replace(sample, plates=tuple(plates))


def cut_out(crop: tuple[Sample, Label]) -> Piece:
    """A plate and its surroundings, from the full-size photo, no finer than the reader needs."""
    image, label = _load(crop[0].image), crop[1]
    extent = np.array(image.shape[::-1])
    box = np.array([0, 0, *extent]) if label.box is None else label.box
    margin = (box[2:] - box[:2]) * _SURROUNDINGS
    start = np.clip(box[:2] - margin, 0, extent - 1).astype(int)
    end = np.clip(np.ceil(box[2:] + margin), start + 1, extent).astype(int)
    zoom = min(1.0, _WIDEST_PLATE / (box[2] - box[0]))
    width, height = np.maximum(1, np.rint((end - start) * zoom)).astype(int).tolist()
    pixels, back = shrink(image[start[1] : end[1], start[0] : end[0]], (width, height))
    return Piece(pixels, _moved(label, start, back))


def _moved(label: Label, origin: np.ndarray, unit: np.ndarray) -> Label:
    if label.box is None:
        return label
    box = ((label.box.reshape(2, 2) - origin) / unit).ravel()
    corners = None if label.corners is None else (label.corners - origin) / unit
    return replace(label, box=box, corners=corners)


def _load(path: Path, mode: Mode = "L") -> np.ndarray:
    try:
        return load_image(path, mode)
    except ImageError as error:
        raise ImageError(f"{path}: {error}") from None
