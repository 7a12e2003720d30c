"""From the detector's cells to plates. The fast path and the Keras layers both run this code."""

from enum import IntEnum
from typing import Any

import numpy as np

from alpr_tf.core.geometry import UNIT, enclosing_box, iou

STRIDE = 8
SAME_PLATE_IOU = 0.35
_TYPICAL_SIZE = np.array([64, 24], np.float32)
_PAIRS = np.arange(8, dtype=np.int32).reshape(2, 4).T.copy()
_AROUND = UNIT - 0.5


class Target(IntEnum):
    """What an outline in a training batch teaches the cells."""

    NONE = 0
    CORNERS = 1
    BOX = 2
    IGNORED = 3


def cell_centres(index: Any, columns: Any, xp: Any = np) -> Any:
    """Pixel positions `(..., 2)` of cells numbered in raster order."""
    return (xp.stack([index % columns, index // columns], axis=-1) + 0.5) * STRIDE


def cell_sizes(log_sizes: Any, xp: Any = np) -> Any:
    return xp.multiply(xp.exp(xp.clip(log_sizes, -4.0, 4.0)), _TYPICAL_SIZE)


def cell_corners(centres: Any, log_sizes: Any, offsets: Any, xp: Any = np) -> Any:
    """Corners `(..., 4, 2)` from centres `(..., 2)`, sizes `(..., 2)` and offsets `(..., 8)`.

    Offsets count in plate sizes, so int8 rounds a small plate as finely as a large one.
    """
    offsets = xp.add(xp.take(offsets, _PAIRS, axis=-1), _AROUND)
    return centres[..., None, :] + offsets * cell_sizes(log_sizes, xp)[..., None, :]


def fuse(scores: Any, corners: Any, xp: Any = np) -> tuple[Any, Any]:
    """Merge the cells that saw one plate.

    Takes scores `(..., N)` in falling order and corners `(..., N, 4, 2)`, and returns the same
    shapes. A plate's best cell keeps its score and gets the weighted mean of the plate's corners.
    The other cells score 0.
    """
    boxes = enclosing_box(corners, xp)
    same = iou(boxes[..., :, None, :], boxes[..., None, :, :], xp) > SAME_PLATE_IOU
    rank = xp.arange(xp.shape(scores)[-1])
    beaten = xp.any(xp.logical_and(same, rank[None, :] < rank[:, None]), axis=-1)
    weights = xp.where(same, scores[..., None, :] ** 2, 0.0)
    weights = weights / (xp.sum(weights, axis=-1, keepdims=True) + 1e-12)
    fused = xp.stack([xp.matmul(weights, corners[..., axis]) for axis in (0, 1)], axis=-1)
    return xp.where(beaten, 0.0, scores), fused
