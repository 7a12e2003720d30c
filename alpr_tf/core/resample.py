"""Shrinking and warping with OpenCV, the same way in training and in reading."""

from typing import Any

import cv2
import numpy as np

from alpr_tf.core.geometry import box_corners, homography, side_lengths, with_margin

SIZE_STEP = 32
CROP_SIZE = (160, 48)
CROP_MARGIN = (0.06, 0.10)


def detector_size(
    width: Any, height: Any, detail: float, xp: Any = np, zoom: Any = 1.0
) -> tuple[Any, Any]:
    """The detector's input for a photo: about `detail` times the root of its area, in pixels.

    `zoom` multiplies its sides.
    """
    scale = xp.minimum(2.0, (detail / (width * height) ** 0.5) ** 0.5) * zoom / SIZE_STEP
    columns, rows = (xp.maximum(1.0, xp.round(side * scale)) for side in (width, height))
    return columns * SIZE_STEP, rows * SIZE_STEP


def _halve(image: np.ndarray, x_factor: float, y_factor: float) -> tuple[np.ndarray, int, int]:
    """Average pixel pairs along each axis until less than 2 of its factor is left."""
    x_done = y_done = 1
    while True:
        height, width = image.shape[:2]
        x = 2 if x_factor >= 2 * x_done and width > 1 else 1
        y = 2 if y_factor >= 2 * y_done and height > 1 else 1
        if x == y == 1:
            return image, x_done, y_done
        # At exactly 2, bilinear sampling is the mean of each pair.
        image = cv2.resize(image[: height // y * y, : width // x * x], (width // x, height // y))
        x_done, y_done = x_done * x, y_done * y


def shrink(image: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The image at `size`, and the x and y factors that take its positions back."""
    image, x, y = _halve(image, image.shape[1] / size[0], image.shape[0] / size[1])
    back = np.array([x * image.shape[1] / size[0], y * image.shape[0] / size[1]], np.float32)
    return cv2.resize(image, size), back


def warp(
    image: np.ndarray, corners: np.ndarray, size: tuple[int, int], fill: int | None = None
) -> np.ndarray:
    """Sample a quadrilateral upright. Past the image lies `fill`, or else its edge repeated."""
    width, height = side_lengths(corners)
    x_factor, y_factor = 1.25 * width / size[0], 1.25 * height / size[1]
    if max(x_factor, y_factor) >= 2:
        last = (image.shape[1] - 1, image.shape[0] - 1)
        left, top = np.clip(corners.min(axis=0) - 2, 0, last).astype(int)
        right, bottom = np.clip(corners.max(axis=0) + 2, 0, last).astype(int)
        image, x, y = _halve(image[top : bottom + 1, left : right + 1], x_factor, y_factor)
        corners = (corners - (left, top)) / (x, y)
    return cv2.warpPerspective(
        image,
        homography(box_corners((0, 0, *size)) - 0.5, corners - 0.5),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT,
        borderValue=(fill or 0,) * 4,
    )


def stretch(crop: np.ndarray) -> np.ndarray:
    """Spread a crop over 0 to 255, so that a dark plate keeps its detail in int8."""
    return cv2.normalize(crop, crop.copy(), 0, 255, cv2.NORM_MINMAX)


def crop_plate(image: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The reader's input for a plate, the twin of `layers.resample.RoIWarp`."""
    return stretch(warp(image, with_margin(corners, CROP_MARGIN), CROP_SIZE))
