"""An architecture of your own, in one file: python examples/own_architecture.py my-crops out CROP

`crop_reader` is a small CTC network for pictures that are already cut to a plate of one row.
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
from keras import layers, ops

import alpr_tf
from alpr_tf.core.alphabet import DIGITS, LETTERS, Alphabet
from alpr_tf.families.spotter.batches import training_batches, validation_batches
from alpr_tf.layers import CTCLoss
from alpr_tf.models import Feed, ModelConfig, PlateModel


@dataclass(frozen=True)
class CropReaderConfig(ModelConfig):
    architecture = "crop_reader"

    alphabet: str = DIGITS + LETTERS
    filters: int = 16


class CropFeed(Feed):
    """`spotter`'s augmented crops, real and rendered, without its whole photos."""

    def batches(self, seed: int) -> Iterator[Any]:
        for inputs, targets in training_batches(self.corpus, 0, self.batch_size or 32, seed):
            yield inputs["crops"], {"text": targets["text"]}

    def validation(self) -> Iterator[Any]:
        size = self.batch_size or 32
        steps = math.ceil(len(self.corpus.crops) / size)
        for inputs, targets in validation_batches(self.corpus, steps, size):
            yield inputs["crops"], {"text": targets["text"]}

    @property
    def training_steps(self) -> int:
        return 100


class WholePicture(layers.Layer):
    """Stands in for a detector: one box a picture, which is all of it, with the score 1."""

    def call(self, pictures: Any) -> dict[str, Any]:
        count, height, width, _ = ops.shape(pictures)
        score = ops.ones((count, 1))
        box = ops.cast(ops.stack([0, 0, width, height]), "float32")
        return {"score": score, "box": score[..., None] * box}


@alpr_tf.register_model
class CropReader(PlateModel):
    config_class = CropReaderConfig
    feed_class = CropFeed

    def __init__(self, config: CropReaderConfig, **options: Any) -> None:
        pictures = keras.Input((None, None, 1))
        x = layers.Rescaling(1 / 128, -1.0)(layers.Resizing(32, 128)(pictures))
        # Weights are saved under their layers' names, so each such layer gets one.
        for i, pooling in enumerate([(2, 2), (2, 2), (2, 1)]):
            x = layers.Conv2D(config.filters * 2**i, 3, padding="same", name=f"conv{i}")(x)
            x = layers.BatchNormalization(momentum=0.9, name=f"norm{i}")(x)
            x = layers.MaxPooling2D(pooling)(layers.ReLU()(x))
        x = layers.Conv2D(8 * config.filters, (4, 3), activation="relu", name="columns")(x)
        text = layers.Dense(Alphabet(config.alphabet).classes, dtype="float32", name="text")(x)
        outputs = WholePicture()(pictures) | {"text": text}  # One plate of 30 steps.
        super().__init__(config, pictures, outputs, **options)
        self.ctc = CTCLoss()

    @property
    def class_layer(self) -> Any:
        return self.get_layer("text")

    def compute_loss(self, x: Any, y: Any, y_pred: Any, *others: Any, **options: Any) -> Any:
        losses, _ = self.ctc(y["text"], y_pred["text"][:, 0])
        return self.per_replica(ops.mean(losses))


if __name__ == "__main__":
    data, out, crop = sys.argv[1], Path(sys.argv[2]), sys.argv[3]

    model = alpr_tf.create_model("crop_reader", pretrained=False)
    model.fit(alpr_tf.load_dataset(data, model), epochs=5, shuffle=False)
    alpr_tf.save_preset(model, out / "fitted")

    print(alpr_tf.train(data, out / "fitted", out / "trained", minutes=1).after)
    print(alpr_tf.PlateReader(out / "trained").read(crop))
    print(alpr_tf.export(out / "trained", out / "served"))
