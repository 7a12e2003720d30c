"""Cut out what a joint model takes for plates in the training photos, to teach it what is none."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from holdout import hold_out
from PIL import Image

from alpr_tf import PlateReader
from alpr_tf.core.geometry import box_corners, intersection, side_lengths, with_margin
from alpr_tf.core.resample import warp
from alpr_tf.data.labels import Sample, read_labels, write_labels
from alpr_tf.families.loading import load_model
from alpr_tf.families.registry import open_preset
from alpr_tf.families.spotter.looks import Candidate
from alpr_tf.families.spotter.reading import Spotting
from alpr_tf.io.images import load_image
from alpr_tf.pipelines.corpus import scenes_of

_LEAST_SCORE = 0.3
_CONTEXT = (0.2, 0.4)
_LONGEST_SIDE = 200


def is_no_plate(spotting: Spotting, image: np.ndarray, box: np.ndarray) -> bool:
    """`spotter`'s second opinion, since street photos hold plates that were not labelled."""
    found = Candidate(image, box_corners(box), 0.5)
    spotting.look([(found, found.corners)])
    return found.plate_logit < 0


def with_context(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    view = with_margin(box_corners(box), _CONTEXT)
    sides = np.array(side_lengths(view))
    width, height = np.ceil(sides * min(1, _LONGEST_SIDE / sides.max())).astype(int).tolist()
    return warp(image, view, (width, height))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="joint_small")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    preset, spotting = open_preset(args.model), PlateReader().spotting
    read = load_model(preset, replace(preset.config, score_threshold=_LEAST_SCORE)).photo_reader()
    (args.out / "images").mkdir(parents=True, exist_ok=True)
    mined: list[Sample] = []
    for sample in scenes_of(hold_out(read_labels(args.data))[0]):
        image = load_image(sample.image)
        found = read(image[..., None])
        for box in found["box"][found["score"] > 0]:
            apart = all(intersection(box, plate.box) == 0 for plate in sample.plates)
            if apart and box[2] - box[0] >= 32 and is_no_plate(spotting, image, box):
                mined.append(Sample(args.out / "images" / f"{len(mined)}.webp", ()))
                Image.fromarray(with_context(image, box)).save(mined[-1].image, quality=90)
    write_labels(mined, args.out)
    print(len(mined), "false alarms")


if __name__ == "__main__":
    main()
