"""Shows that `joint_vgg16` learns: from its ImageNet start, it fits a few small rendered photos."""

import argparse
import random
import tempfile
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np

import alpr_tf
from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.geometry import box_corners, side_lengths
from alpr_tf.data.labels import Label, Sample
from alpr_tf.evaluation.metrics import score
from alpr_tf.families.joint.batches import joint_batches
from alpr_tf.families.joint.optimizer import PaperAdam
from alpr_tf.io.images import save_image
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.synth.paste import backdrop, outline_of, paste
from alpr_tf.synth.plates import PlateRenderer
from alpr_tf.synth.world import LAYOUTS

_SIZE, _PLATE_WIDTH = (256, 256), 210
_TRAIN_SIDE = 128


def render(folder: Path, count: int) -> list[Sample]:
    rng, samples = random.Random(0), []
    renderer = PlateRenderer(layouts=[layout for layout in LAYOUTS if layout.name == "germany"])
    for i in range(count):
        photo, piece = np.dstack([backdrop(rng, _SIZE)] * 3), renderer.render(rng)
        width, height = side_lengths(outline_of(piece))
        x, y = rng.randint(8, 38), rng.randint(20, 180)
        box = np.array([x, y, x + _PLATE_WIDTH, y + _PLATE_WIDTH * height / width])
        paste(photo, piece, box_corners(box))
        save_image(photo, folder / f"{i}.png")
        samples.append(Sample(folder / f"{i}.png", (Label(piece.label.text, box),)))
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=3)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--bfloat16", action="store_true", help="mixed precision")
    args = parser.parse_args()
    keras.config.set_dtype_policy("mixed_bfloat16" if args.bfloat16 else "float32")
    keras.utils.set_random_seed(0)
    model = alpr_tf.create_model("joint_vgg16", pretrained=False)
    model.config = replace(
        model.config, train_side=_TRAIN_SIDE, test_sides=(_TRAIN_SIDE,), max_plates=1
    )
    # So few photos give the same regions at every step, and the head would learn only those.
    model.merging.jitter = (0.04, 0.1)
    model.compile(PaperAdam(halving_steps=args.steps // 4))  # The schedule, shortened.
    with tempfile.TemporaryDirectory() as folder:
        samples = render(Path(folder), args.photos)
        batches = joint_batches(Corpus(samples, Alphabet(model.config.alphabet)), model.config)
        model.fit(batches, epochs=args.steps // 25, steps_per_epoch=25, shuffle=False, verbose=2)
        reader = alpr_tf.PlateReader(alpr_tf.save_preset(model, Path(folder, "model")))
        read = [reader.read(sample.image) for sample in samples]
    for sample, plates in zip(samples, read, strict=True):
        print(sample.plates[0].text, [(plate.text, plate.confidence) for plate in plates])
    print("end to end:", score(zip(samples, read, strict=True))["all"].end_to_end)


if __name__ == "__main__":
    main()
