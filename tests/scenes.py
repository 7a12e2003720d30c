"""Plain test photos, drawn without the renderer that the model trained on."""

import numpy as np
from PIL import Image, ImageDraw

from alpr_tf.core.geometry import iou
from alpr_tf.io.fonts import bundled_fonts, sized_font


def plate(text, width):
    """Black on white. A "/" starts a second row."""
    rows = text.split("/")
    size = (1000, 220) if len(rows) == 1 else (1000, 640)
    image = Image.new("RGB", size, (235, 235, 230))
    ImageDraw.Draw(image).rounded_rectangle((6, 6, 993, size[1] - 7), 24, outline="black", width=10)
    for i, row in enumerate(rows):
        font = sized_font(bundled_fonts()[2 if row.isascii() else -1], 200)
        mask = Image.new("L", (3000, 400))
        ImageDraw.Draw(mask).text((10, 10), row, 255, font, stroke_width=3 * (not row.isascii()))
        step = size[1] // len(rows)
        across = min(880, len(row) * (125 if len(rows) == 1 else 190))
        mask = mask.crop(mask.getbbox()).resize((across, int(step * 0.68)))
        image.paste("black", ((1000 - across) // 2, int(step * (i + 0.16))), mask)
    return image.resize((width, round(width * size[1] / 1000)), Image.Resampling.LANCZOS)


def scene(size, plates):
    """A grey wall with a dark bumper behind each of {text: (x, y, width)}."""
    ramp = Image.linear_gradient("L").resize(size).point(lambda v: 170 - v // 3)
    image = Image.merge("RGB", (ramp, ramp, ramp.point(lambda v: v + 12)))
    for text, (x, y, width) in plates.items():
        drawn = plate(text, width)
        bumper = (x - width // 3, y - width // 6, x + 4 * width // 3, y + drawn.height + width // 6)
        ImageDraw.Draw(image).rounded_rectangle(bumper, width // 10, (45, 48, 60))
        image.paste(drawn, (x, y))
    return image


def assert_is_the_car(plates):
    assert [p.text for p in plates] == ["AB123CD"]
    assert iou(np.array(plates[0].box), np.array([220, 300, 420, 344])) > 0.7
