"""Drawing readings on a photo."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from alpr_tf.core.plate import Plate
from alpr_tf.io.fonts import bundled_fonts, font_characters, sized_font

_COLOUR = (60, 230, 110)


def draw_plates(photo: np.ndarray, plates: Sequence[Plate]) -> np.ndarray:
    """A copy of an upright RGB photo, with each plate outlined and captioned."""
    picture = Image.fromarray(photo)
    pen = ImageDraw.Draw(picture)
    size = max(12, round(max(picture.size) / 45))
    pad, files = size // 4, bundled_fonts()
    for plate in reversed(plates):
        outline = [*plate.corners, *plate.corners[:2]]
        pen.line(outline, _COLOUR, width=max(1, size // 9), joint="curve")
        caption = f"{plate.text}  {plate.confidence:.0%}"
        file = max(files, key=lambda f: len(font_characters(f).intersection(caption)))
        font = sized_font(file, size)
        width, height = font.getlength(caption) + 2 * pad, size + 2 * pad
        x = max(0, min(plate.box[0], picture.width - width))
        y = plate.box[1] - height - pad
        if y < 0:
            y = max(0, min(plate.box[3] + pad, picture.height - height))
        pen.rectangle((x, y, x + width, y + height), _COLOUR)
        pen.text((x + pad, y + height / 2), caption, "black", font, anchor="lm")
    return np.asarray(picture)
