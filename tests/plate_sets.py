"""Small labelled sets to train on."""

import json
import random

import keras
from PIL import Image, ImageDraw
from scenes import plate, scene

from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.families.weights import named_weights
from alpr_tf.io.fonts import bundled_fonts, sized_font

TINY = SpotterConfig(detector_filters=(4, 4, 4, 4), reader_filters=(4, 4, 4, 8))


def write_set(folder, whole, first="A", count=24):
    rng, rows = random.Random(0), []
    (folder / "images").mkdir(parents=True)
    for i in range(count):
        label = {"text": f"{first}B{rng.randrange(1000, 9999)}"}
        photo = plate(label["text"], 120)
        if whole:
            photo = scene((320, 240), {label["text"]: (90, 99, 100)})
            label["box"] = [90, 99, 190, 121]
        photo.save(folder / f"images/{i}.png")
        rows.append(json.dumps({"image": f"images/{i}.png", "plates": [label]}))
    (folder / "labels.jsonl").write_text("\n".join(rows))
    return folder


def write_characters(folder, names):
    for name in names:
        (folder / name).mkdir(parents=True)
        for i in range(20):
            picture = Image.new("L", (30, 44), 230)
            font = sized_font(bundled_fonts()[i % 4], 30 + i // 4)
            ImageDraw.Draw(picture).text((15, 22), name, 20, font, "mm")
            picture.save(folder / name / f"{i}.png")
    return folder


def values(network):
    return [variable.numpy() for variable in named_weights(network).values()]


class AtStep(keras.callbacks.Callback):
    """Notes the optimiser's steps. At the last one it stops training, or raises `error`."""

    def __init__(self, last, error=None):
        super().__init__()
        self.last, self.error, self.seen = last, error, []

    def on_train_batch_end(self, batch, logs=None):
        self.seen.append(int(self.model.optimizer.iterations.numpy()))
        if self.seen[-1] >= self.last:
            if self.error:
                raise self.error
            self.model.stop_training = True
