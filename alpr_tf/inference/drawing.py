"""Drawing readings on a photo."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from alpr_tf.core.plate import Plate
from alpr_tf.io.captions import caption_width, draw_caption

_COLOUR = (60, 230, 110)
_BASELINE = 0.85  # Of the font's size, from the top of a line.


def draw_plates(photo: np.ndarray, plates: Sequence[Plate]) -> np.ndarray:
    """A copy of an upright RGB photo, with each plate outlined and captioned."""
    picture = Image.fromarray(photo)
    pen = ImageDraw.Draw(picture)
    size = max(12, round(max(picture.size) / 45))
    pad = size // 4
    for plate in reversed(plates):
        outline = [*plate.corners, *plate.corners[:2]]
        pen.line(outline, _COLOUR, width=max(1, size // 9), joint="curve")
        caption = f"{plate.formatted}  {plate.confidence:.0%}"
        width, height = caption_width(caption, size) + 2 * pad, size + 2 * pad
        x = max(0, min(plate.box[0], picture.width - width))
        y = plate.box[1] - height - pad
        if y < 0:
            y = max(0, min(plate.box[3] + pad, picture.height - height))
        pen.rectangle((x, y, x + width, y + height), _COLOUR)
        draw_caption(pen, (x + pad, y + pad + _BASELINE * size), caption, size, "black")
    return np.asarray(picture)
