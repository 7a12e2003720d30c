"""Pairing a photo's labels with its readings."""

from collections.abc import Sequence

import numpy as np

from alpr_tf.core.geometry import iou
from alpr_tf.core.plate import Plate
from alpr_tf.data.labels import Label

MATCH_IOU = 0.5


def match(labels: Sequence[Label], plates: Sequence[Plate]) -> list[Plate | None]:
    """For each label, the most confident unused plate that overlaps it, or any if it has no box."""
    left = sorted(plates, key=lambda plate: -plate.confidence)
    matches: list[Plate | None] = []
    for label in labels:
        near = (
            i
            for i, plate in enumerate(left)
            if label.box is None or iou(np.array(plate.box), label.box) > MATCH_IOU
        )
        index = next(near, None)
        matches.append(None if index is None else left.pop(index))
    return matches
