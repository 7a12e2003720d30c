"""Boxes and quadrilaterals.

A box is x1, y1, x2, y2. Corners are `(4, 2)`: top left, top right, bottom right, bottom left.
Coordinates are continuous, so the first pixel covers 0 to 1. A function that takes `xp` runs on
NumPy or on `keras.ops`, which lets the fast path and the Keras layers share it.
"""

from typing import Any

import cv2
import numpy as np

UNIT = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
_BESIDE, _ABOVE = np.array([[1, 0, 3, 2], [3, 2, 1, 0]], np.int32)


def box_corners(box: Any) -> np.ndarray:
    x1, y1, x2, y2 = box
    return np.array([[x1, y1], [x2, y1], [x2, y2], [x1, y2]], np.float32)


def image_corners(image: np.ndarray) -> np.ndarray:
    return box_corners((0, 0, image.shape[1], image.shape[0]))


def enclosing_box(corners: Any, xp: Any = np) -> Any:
    """`(..., 4, 2)` to `(..., 4)`."""
    return xp.concatenate([xp.min(corners, axis=-2), xp.max(corners, axis=-2)], axis=-1)


def area(boxes: Any) -> Any:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def intersection(a: Any, b: Any, xp: Any = np) -> Any:
    """The area that boxes `(..., 4)` share, broadcast against each other."""
    width, height = (
        xp.maximum(xp.minimum(a[..., i + 2], b[..., i + 2]) - xp.maximum(a[..., i], b[..., i]), 0.0)
        for i in (0, 1)
    )
    return width * height


def iou(a: Any, b: Any, xp: Any = np) -> Any:
    shared = intersection(a, b, xp)
    return shared / xp.maximum(area(a) + area(b) - shared, 1e-9)


def side_lengths(corners: np.ndarray) -> tuple[float, float]:
    """The width and height of a quadrilateral, along its own edges."""
    a, b, c, d = (complex(x, y) for x, y in corners.tolist())
    return (abs(b - a) + abs(c - d)) / 2, (abs(d - a) + abs(c - b)) / 2


def homography(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 3 x 3 matrix that takes one quadrilateral to another."""
    return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))


def project(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Points `(N, 2)` through a homography."""
    return cv2.perspectiveTransform(points.astype(np.float32)[None], matrix)[0]


def with_margin(corners: Any, margin: tuple[float, float], xp: Any = np) -> Any:
    """Grow `(..., 4, 2)` on each side, by shares of its width and of its height."""
    across = corners - xp.take(corners, _BESIDE, axis=-2)
    down = corners - xp.take(corners, _ABOVE, axis=-2)
    return corners + margin[0] * across + margin[1] * down
