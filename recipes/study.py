"""Revise the training labels with a trained model, for the next stage. Validation is left out.

- A box gets the corners that the model finds in it. These are model-labelled.
- What the detector proposes away from any plate is cut out, to teach the reader what is none.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from holdout import hold_out
from PIL import Image

from alpr_tf import PlateReader
from alpr_tf.core.geometry import (
    box_corners,
    enclosing_box,
    intersection,
    iou,
    side_lengths,
    with_margin,
)
from alpr_tf.core.resample import warp
from alpr_tf.data.labels import Label, Sample, read_labels, write_labels
from alpr_tf.families.spotter.looks import Candidate
from alpr_tf.families.spotter.reading import Spotting
from alpr_tf.io.images import load_image
from alpr_tf.pipelines.corpus import SCENE_PIXELS


def with_corners(spotting: Spotting, image: np.ndarray, label: Label) -> Label:
    """Follow the reader's corners from the box, and keep them if they settle near it."""
    if label.box is None or label.corners is not None:
        return label
    plate = Candidate(image, box_corners(label.box), 0.5)
    spotting.look([(plate, plate.corners)])
    for _ in range(2):
        spotting.look([(plate, plate.looks[-1].corners)])
    first, last = (look.corners for look in plate.looks[-2:])
    settled = np.abs(first - last).max() < 0.2 * side_lengths(last)[1]
    corners = (first + last) / 2
    if settled and plate.plate_logit > 2 and iou(enclosing_box(corners), label.box) > 0.55:
        return replace(label, corners=corners)
    return label


def cornered(spotting: Spotting, image: np.ndarray, sample: Sample) -> Sample:
    return replace(sample, plates=tuple(with_corners(spotting, image, p) for p in sample.plates))


def false_alarms(spotting: Spotting, image: np.ndarray, sample: Sample) -> list[np.ndarray]:
    """In a photo of traffic, a convincing one is more likely a plate that was not labelled."""
    crops = []
    for found in spotting.candidates([image])[0]:
        box = enclosing_box(found.corners)
        apart = all(intersection(box, plate.box) == 0 for plate in sample.plates)
        width, height = side_lengths(found.corners)
        doubtful = not sample.plates or found.evidence < -0.5
        if apart and doubtful and width >= 24 and height >= 6 and found.plate_logit > -2:
            scale = min(1.1, 150 / width)
            size = (round(width * scale), min(90, max(8, round(height * scale))))
            crops.append(warp(image, with_margin(found.corners, (0.05, 0.05)), size))
    return crops


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    spotting = PlateReader(args.model).spotting
    spotting.config = replace(spotting.config, proposal_threshold=0.0)
    (args.out / "images").mkdir(parents=True, exist_ok=True)
    revised, counts = [], Counter[str]()
    for sample in hold_out(read_labels(args.data))[0]:
        image = load_image(sample.image)
        revised.append(cornered(spotting, image, sample))
        for old, new in zip(sample.plates, revised[-1].plates, strict=True):
            counts["corners added"] += old.corners is not new.corners
        if image.size >= SCENE_PIXELS:
            for crop in false_alarms(spotting, image, sample):
                counts["false alarms"] += 1
                file = args.out / "images" / f"{counts['false alarms']}.webp"
                Image.fromarray(crop).save(file, quality=90)
                revised.append(Sample(file, ()))
    write_labels(revised, args.out)
    print(dict(counts))


if __name__ == "__main__":
    main()
