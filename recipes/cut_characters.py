"""Cut real characters from labelled plate crops, into one folder a class.

A plate is used if it falls into exactly as many blobs as its text has characters, so these are
clearer than most. They validate the shipped classifiers, which never train on them.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from alpr_tf.core.alphabet import MALAYSIAN_CLASSES
from alpr_tf.data.labels import Sample, read_labels
from alpr_tf.io.images import load_image, save_image

PER_CLASS, PLATES = 150, 5000


def blobs(plate: np.ndarray) -> Iterator[np.ndarray]:
    """For each polarity, the x, y, width and height of the character-like blobs from the left."""
    for polarity in (cv2.THRESH_BINARY, cv2.THRESH_BINARY_INV):
        mask = cv2.threshold(plate, 0, 255, polarity | cv2.THRESH_OTSU)[1]
        boxes = cv2.connectedComponentsWithStats(mask)[2][1:, :4]
        x, width, height = boxes[:, 0], boxes[:, 2], boxes[:, 3]
        inside = (x > 0) & (x + width < plate.shape[1])
        boxes = boxes[inside & (height > max(14, 0.3 * len(plate))) & (width < 1.1 * height)]
        if len(boxes) and boxes[:, 3].min() > 0.8 * boxes[:, 3].max():
            yield boxes[np.argsort(boxes[:, 0])]


def characters(sample: Sample, rng: random.Random) -> Iterator[tuple[str, np.ndarray]]:
    plate, text = load_image(sample.image), sample.plates[0].text or ""
    for boxes in blobs(plate):
        if len(boxes) == len(text) > 4:
            for character, (x, y, width, height) in zip(text, boxes.tolist(), strict=True):
                margin = round(height * rng.uniform(0, 0.15))
                rows = slice(max(0, y - margin), y + height + margin)
                yield character, plate[rows, max(0, x - margin) : x + width + margin]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crops", type=Path, help="labelled plate crops")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    rng, counts = random.Random(0), Counter[str]()
    samples = [sample for sample in read_labels(args.crops) if len(sample.plates) == 1]
    for sample in rng.sample(samples, min(PLATES, len(samples))):
        for name, picture in characters(sample, rng):
            if name in MALAYSIAN_CLASSES and counts[name] < PER_CLASS:
                counts[name] += 1
                save_image(picture, args.out / name / f"{counts[name]}.png")
    print(f"{counts.total()} characters in {args.out}")


if __name__ == "__main__":
    main()
