"""Turn trained weights into a preset: convert to int8, calibrate confidence, record scores."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from alpr_tf import PlateReader, save_preset
from alpr_tf.data.labels import read_labels
from alpr_tf.evaluation.evaluate import evaluate
from alpr_tf.models.spotter import Spotter
from alpr_tf.models.weights import assign_weights, read_weights
from alpr_tf.training.calibration import calibrate
from alpr_tf.training.holdout import hold_out

DESCRIPTION = "Finds and reads plates of one or two rows, Latin and Chinese"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="a stage's weights.npz")
    parser.add_argument("--data", type=Path, required=True, help="the training sets")
    parser.add_argument("--score", nargs="*", type=Path, default=[], help="sets to score on")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    train, validation = hold_out(read_labels(args.data))
    model = Spotter()
    # Kernels rounded to 16 bits score the same, and compress to half the size.
    arrays = {
        name: array.astype(np.float16).astype(np.float32) if name.endswith("kernel") else array
        for name, array in read_weights(args.weights).items()
    }
    assign_weights(model, arrays)
    reader = PlateReader(save_preset(model, args.out, data=train, overwrite=True))
    config = replace(model.config, calibration=calibrate(reader.spotting, validation))
    preset = replace(reader.preset, config=config, description=DESCRIPTION)
    preset.write_config()
    reader, scores = PlateReader(args.out), {}
    for data in args.score:
        values = asdict(evaluate(reader, read_labels(data))["all"])
        scores[data.name] = {key: round(values[key], 1) for key in ("recall", "exact", "folded")}
    replace(preset, scores=scores, recipe={"script": "recipes/spotter.sh"}).write_config()
    print(config.calibration, scores)


if __name__ == "__main__":
    main()
