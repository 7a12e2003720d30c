"""Setting upright the picture of a camera that is mounted sideways, or looks into a mirror."""

from dataclasses import dataclass

import cv2
import numpy as np

from alpr_tf.core.errors import AlprError

_ROTATE_CODES = {
    90: cv2.ROTATE_90_CLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_COUNTERCLOCKWISE,
}
_FLIP_CODES = {"horizontal": 1, "vertical": 0}
ROTATIONS = (0, *_ROTATE_CODES)
FLIPS = tuple(_FLIP_CODES)


@dataclass(frozen=True)
class Orientation:
    """What to do to a picture so that its plates stand upright: first rotate, then flip.

    Args:
        rotate: 0, 90, 180 or 270 degrees, clockwise.
        flip: "horizontal" swaps left and right, and "vertical" top and bottom.

    Example:
        upright = Orientation(rotate=90).apply(frame)
    """

    rotate: int = 0
    flip: str | None = None

    def __post_init__(self) -> None:
        if self.rotate not in ROTATIONS:
            raise AlprError(f"rotate must be 0, 90, 180 or 270, not {self.rotate!r}")
        if self.flip is not None and self.flip not in FLIPS:
            raise AlprError(f"flip must be horizontal or vertical, not {self.flip!r}")

    def apply(self, image: np.ndarray) -> np.ndarray:
        """Pixels `(H, W)` or `(H, W, C)`, set upright. With nothing to do, `image` itself."""
        if self.rotate:
            image = cv2.rotate(image, _ROTATE_CODES[self.rotate])
        if self.flip:
            image = cv2.flip(image, _FLIP_CODES[self.flip])
        return image


EXIF_ORIENTATIONS: dict[object, Orientation] = {
    2: Orientation(0, "horizontal"),
    3: Orientation(180),
    4: Orientation(0, "vertical"),
    5: Orientation(90, "horizontal"),
    6: Orientation(90),
    7: Orientation(270, "horizontal"),
    8: Orientation(270),
}
"""What each value of EXIF's orientation tag asks for. Any other value asks for nothing."""
