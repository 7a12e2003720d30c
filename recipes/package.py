"""Turn a plate model's trained weights into a preset: fit its confidence, and record scores."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from holdout import hold_out
from joint_calibration import calibrated
from study import cornered

from alpr_tf import PlateReader, save_preset
from alpr_tf.data.labels import read_labels
from alpr_tf.evaluation.evaluate import evaluate
from alpr_tf.families.loading import build_model
from alpr_tf.families.registry import open_preset
from alpr_tf.families.spotter.calibration import calibrate
from alpr_tf.families.spotter.text_layouts import script_patterns
from alpr_tf.families.weights import assign_weights, read_weights
from alpr_tf.io.images import load_image
from alpr_tf.pipelines.corpus import scenes_of
from alpr_tf.synth.world import LAYOUTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="a weights.npz")
    parser.add_argument("--model", default="spotter", help="the preset whose config it takes")
    parser.add_argument("--data", type=Path, required=True, help="the training sets")
    parser.add_argument("--score", nargs="*", type=Path, default=[], help="sets to score on")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    train, validation = hold_out(read_labels(args.data))
    preset = replace(open_preset(args.model), folder=args.out, scores={})
    if preset.architecture == "spotter":
        layouts = script_patterns(p for layout in LAYOUTS for p in layout.text_patterns)
        preset = replace(preset, config=replace(preset.config, layouts=layouts))
    model = build_model(preset.config)
    # Kernels rounded to 16 bits score the same, and compress to half the size.
    arrays = {
        name: array.astype(np.float16).astype(np.float32) if name.endswith("kernel") else array
        for name, array in read_weights(args.weights).items()
    }
    assign_weights(model, arrays)
    save_preset(model, args.out, data=train, overwrite=True)
    if preset.architecture == "spotter":
        fitted = {"calibration": calibrate(PlateReader(args.out).spotting, validation)}
        preset = replace(preset, config=replace(preset.config, **fitted))
    else:
        spotting, validation = PlateReader().spotting, scenes_of(validation)
        outlined = [cornered(spotting, load_image(sample.image), sample) for sample in validation]
        preset = replace(preset, config=calibrated(preset, outlined))
    preset.write_config()
    reader, scores = PlateReader(args.out), {}
    print("held out:", evaluate(reader, validation)["all"])
    for data in args.score:
        values = asdict(evaluate(reader, read_labels(data))["all"])
        keys = ("recall", "exact", "folded", "detection_only")
        scores[data.name] = {key: round(values[key], 1) for key in keys if values[key] is not None}
    replace(preset, scores=scores).write_config()
    print(preset.config, scores)


if __name__ == "__main__":
    main()
