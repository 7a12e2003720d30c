"""Renders the fixtures in datasets/*/dummy_data: `python tests/tfds_fixtures.py`."""

import random
import shutil
from pathlib import Path

import label_sets
from label_sets import SIZE, ccpd_name, put
from PIL import Image, ImageDraw
from scenes import scene

from alpr_tf.data.labels import Sample, write_labels
from alpr_tf.io.fonts import bundled_fonts, sized_font
from alpr_tf.io.images import save_image
from alpr_tf.synth.characters import CharacterRenderer
from alpr_tf.synth.photos import render_photos
from alpr_tf.synth.plates import PlateRenderer

DATASETS = Path(__file__).parents[1] / "datasets"
CCPD = {
    "皖AVH823": "ccpd_base",
    "京N84E28": "ccpd_base",
    "沪AXL600": "ccpd_base",
    "浙AST758": "ccpd_base",
    "沪AD12345": "ccpd_green/test",
}


def ccpd(root):
    for text, folder in CCPD.items():
        file = root / folder / ccpd_name(text, (80, 100, 230, 133))
        file.parent.mkdir(parents=True, exist_ok=True)
        scene(SIZE, {text: (80, 100, 150)}).save(file)
        if text == "浙AST758":
            put(root / "splits" / "val.txt", f"{folder}/{file.name}\n")


def chars74k(root):
    for number, character in ((8, "7"), (11, "A"), (37, "a")):
        folder = root / "English" / "Fnt" / f"Sample{number:03}"
        folder.mkdir(parents=True)
        for font, file in zip((1, 850, 851), bundled_fonts(), strict=False):
            image = Image.new("L", (128, 128), 255)
            ImageDraw.Draw(image).text((64, 64), character, 0, sized_font(file, 110), anchor="mm")
            image.save(folder / f"img{number:03}-{font:05}.png")


def synthetic_plates(root):
    """The first examples, to notice when the renderer changes and the version must too."""
    samples = []
    for index, (pixels, label) in enumerate(render_photos(PlateRenderer(), 3)):
        save_image(pixels, file := root / "images" / f"0-{index:06}.jpg")
        samples.append(Sample(file, (label,)))
    write_labels(samples, root)


def synthetic_characters(root):
    render, rng = CharacterRenderer(), random.Random(0)
    for name in "012":
        save_image(render(name, rng), root / name / "0.png")


WRITERS = {
    "aolp": label_sets.aolp,
    "ccpd": ccpd,
    "chars74k": chars74k,
    "openalpr": lambda root: label_sets.openalpr(root / "endtoend"),
    "pku_data": label_sets.pku,
    "synthetic_characters": synthetic_characters,
    "synthetic_plates": synthetic_plates,
}

if __name__ == "__main__":
    for name, write in WRITERS.items():
        shutil.rmtree(folder := DATASETS / name / "dummy_data", ignore_errors=True)
        write(folder)
