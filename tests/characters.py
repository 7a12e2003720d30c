"""Pictures of characters for the tests, in a font that no shipped model has seen."""

import cv2
import numpy as np
from PIL import Image

from alpr_tf.io.fonts import bundled_fonts
from alpr_tf.synth.fonts import lettering

FONT = bundled_fonts()[0].with_name("cmss10.ttf")


def character(text, size=60, margin=6, ink=(255, 255, 255), ground=(0, 0, 0)):
    """An RGB array."""
    mask = np.pad(np.asarray(lettering(FONT, text, size)), margin)[..., None] / 255
    return (mask * ink + (1 - mask) * ground).round().astype(np.uint8)


def texture(seed):
    cells = np.random.default_rng(seed).integers(0, 255, (14, 10), np.uint8)
    return cv2.resize(cells, (30, 48), interpolation=cv2.INTER_CUBIC)


def write_classes(folder, names, each=2):
    for name in names:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for i in range(each):
            is_background = name.lower() == "background"
            pixels = texture(i) if is_background else character(name.upper(), 40 + 4 * i)
            Image.fromarray(pixels).save(folder / name / f"{i}.png")
    return folder
