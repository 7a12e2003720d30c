"""Telling the text that a camera writes into its picture from a plate that it sees.

Cameras write near an edge, exactly level, in pure white or pure black. A plate has come through a
lens, and lies on a panel of its own.
"""

import math

import numpy as np

from alpr_tf.core.plate import Plate

_EDGE_STRIP = 0.2
"""The share of the picture's height, at the top and at the bottom, in which cameras write."""
_CORNER = 0.06
"""Text that comes this close to a side of the picture too, as a share of it, is in a corner."""
_MOST_DEGREES = 2.5
_WHITE, _LIGHT, _BLACK = 240, 200, 16
_LEAST_INK, _MOST_INK = 0.05, 0.45
"""The share of their box that characters cover. A plate's panel covers more."""
_BLACK_BOX = 0.35
"""The share of pure black that shows a box behind the characters."""
_WHITE_BOX = 252
"""A plate that is lit to this grey level has no pure black left in its characters."""
_SAME_SHADE = 30
_OPEN_SHARE = 0.75
"""If this much of a text's surroundings has its background's shade, it has no panel."""


def looks_burnt_in(plate: Plate, grey: np.ndarray) -> bool:
    """Whether a reading looks like a caption in this one frame."""
    height, width = grey.shape
    x1, y1, x2, y2 = plate.box
    if y2 > _EDGE_STRIP * height and y1 < (1 - _EDGE_STRIP) * height:
        return False
    text = _pixels(grey, plate, margin=-0.1)
    if not text.size or not _is_level(plate):
        return False
    if _is_white_writing(text):
        return True
    darkest, background = np.percentile(text, (3, 50))
    if darkest > _BLACK or background - darkest < _SAME_SHADE:
        return False
    is_in_corner = x1 < _CORNER * width or x2 > (1 - _CORNER) * width
    return is_in_corner or background >= _WHITE_BOX or not _has_panel(plate, grey, background)


def _is_white_writing(text: np.ndarray) -> bool:
    """Pure white on anything, or light on pure black."""
    light, white = (text >= _LIGHT).mean(), (text >= _WHITE).mean()
    if not _LEAST_INK < light < _MOST_INK:
        return False
    return bool(white > light / 2 or (text <= _BLACK).mean() > _BLACK_BOX)


def _is_level(plate: Plate) -> bool:
    top_left, top_right, bottom_right, bottom_left = (complex(*point) for point in plate.corners)
    along = top_right - top_left + bottom_right - bottom_left
    return abs(math.degrees(math.atan2(along.imag, along.real))) < _MOST_DEGREES


def _has_panel(plate: Plate, grey: np.ndarray, background: float) -> bool:
    """Whether the background ends around the text, as a plate does."""
    outer, inner = (_pixels(grey, plate, margin).astype(int) for margin in (0.5, 0.0))
    outer_alike, inner_alike = ((abs(p - background) < _SAME_SHADE).sum() for p in (outer, inner))
    return bool(outer_alike - inner_alike < _OPEN_SHARE * (outer.size - inner.size))


def _pixels(grey: np.ndarray, plate: Plate, margin: float) -> np.ndarray:
    """The plate's box, grown on each side by a share of its height."""
    x1, y1, x2, y2 = plate.box
    grow = margin * (y2 - y1)
    left, top, right, bottom = (
        max(round(e), 0) for e in (x1 - grow, y1 - grow, x2 + grow, y2 + grow)
    )
    return grey[top:bottom, left:right]
