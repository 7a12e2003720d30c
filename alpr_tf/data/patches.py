"""Character-sized pieces of photos, away from their plates."""

import math
import random
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from alpr_tf.core.geometry import intersection
from alpr_tf.data.labels import Sample
from alpr_tf.io.images import load_image

_HEIGHTS, _SHAPES, _KEPT_HEIGHT = (16, 160), (0.35, 1.2), 64


def background_patches(samples: Iterable[Sample], each: int, seed: int = 0) -> Iterator[np.ndarray]:
    """Up to `each` random grey patches a photo. Photos with a plate but no box give none.

    A patch may still hold a sign's lettering, or a plate that has no label.
    """
    rng = random.Random(seed)
    for sample in samples:
        if any(plate.box is None for plate in sample.plates):
            continue
        photo = load_image(sample.image)
        plates = np.array([plate.box for plate in sample.plates]).reshape(-1, 4)
        for _ in range(each):
            height = min(len(photo), round(math.exp(rng.uniform(*map(math.log, _HEIGHTS)))))
            width = min(photo.shape[1], math.ceil(height * rng.uniform(*_SHAPES)))
            x, y = rng.randint(0, photo.shape[1] - width), rng.randint(0, len(photo) - height)
            if not intersection(np.array([x, y, x + width, y + height]), plates).any():
                scale = min(1.0, _KEPT_HEIGHT / height)
                size = (math.ceil(width * scale), round(height * scale))
                patch = photo[y : y + height, x : x + width]
                yield cv2.resize(patch, size, interpolation=cv2.INTER_AREA)
