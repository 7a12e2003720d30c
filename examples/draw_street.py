"""Draw `street.jpg`, the example photo, and `docs/result.jpg`, the model's reading of it."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from alpr_tf import PlateReader
from alpr_tf.inference.drawing import draw_plates
from alpr_tf.io.images import load_image
from alpr_tf.synth.paste import paste
from alpr_tf.synth.plates import PlateRenderer
from alpr_tf.synth.world import LAYOUTS

HERE = Path(__file__).parent
VEHICLES = (
    ("europe", (150, 32, 38), [[125, 332], [315, 332], [315, 374], [125, 374]]),
    ("china", (200, 204, 210), [[565, 322], [715, 336], [713, 385], [563, 370]]),
    ("vietnam", (34, 70, 120), [[1005, 312], [1112, 304], [1117, 382], [1010, 390]]),
)


def draw_vehicle(pen: ImageDraw.ImageDraw, x: int, paint: tuple[int, int, int]) -> None:
    """A car from behind, centred on `x`."""
    pen.ellipse((x - 200, 440, x + 200, 486), (44, 46, 50))
    pen.polygon([(x - 120, 105), (x + 120, 105), (x + 165, 230), (x - 165, 230)], paint)
    pen.polygon([(x - 108, 120), (x + 108, 120), (x + 138, 210), (x - 138, 210)], (38, 50, 62))
    for side in (-1, 1):
        pen.rounded_rectangle((x + side * 140 - 30, 390, x + side * 140 + 30, 468), 12, "#151515")
    pen.rounded_rectangle((x - 185, 218, x + 185, 425), 36, paint)
    pen.rounded_rectangle((x - 185, 400, x + 185, 432), 14, (32, 33, 36))
    for side in (-1, 1):
        pen.rounded_rectangle((x + side * 135 - 40, 252, x + side * 135 + 40, 282), 9, "#f0503c")


def main() -> None:
    picture = Image.new("RGB", (1280, 520), (196, 212, 226))
    pen, rng = ImageDraw.Draw(picture), random.Random(4)
    pen.rectangle((0, 290, 1280, 520), (92, 94, 100))
    for i, (_, paint, _) in enumerate(VEHICLES):
        draw_vehicle(pen, 220 + 420 * i, paint)
    scene = np.array(picture)
    for name, _, corners in VEHICLES:
        layout = next(layout for layout in LAYOUTS if layout.name == name)
        layout = replace(layout, patterns=layout.patterns.split("|")[0], colours=layout.colours[:1])
        piece = PlateRenderer(layouts=[layout]).render(rng, 320)
        paste(scene, piece, np.array(corners, np.float32))
        print("drew", piece.label.text)
    photo = HERE / "street.jpg"
    Image.fromarray(scene).filter(ImageFilter.GaussianBlur(0.6)).save(photo, quality=88)
    result = draw_plates(load_image(photo, "RGB"), PlateReader().read(photo))
    Image.fromarray(result).save(HERE.parent / "docs" / "result.jpg", quality=88)


if __name__ == "__main__":
    main()
