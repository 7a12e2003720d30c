"""The first paper's comparison: train its three slim models alike, and score them.

Each sees the same batches for the same number of steps, and is scored at one scale. The same
command resumes.
"""

import argparse
import time
from pathlib import Path

from joint import add_training_arguments, train

from alpr_tf import PlateReader
from alpr_tf.cli.terminal import table
from alpr_tf.core.presets import WEIGHTS
from alpr_tf.data.labels import read_labels
from alpr_tf.evaluation.evaluate import evaluate
from alpr_tf.families.registry import open_preset

_MODELS = ("joint_small", "two_stage_small", "detector_small")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_training_arguments(parser)
    parser.add_argument("--score", nargs="+", type=Path, required=True, help="sets to score on")
    args = parser.parse_args()
    for name in _MODELS:
        if not (args.out / name / WEIGHTS).exists():
            train(name, args)
    samples = [sample for data in args.score for sample in read_labels(data)]
    rows, scores = [["model", "end to end", "recall", "detection only", "precision", "CPU ms"]], {}
    for name in _MODELS:
        reader = PlateReader(args.out / name, scales=[open_preset(name).config.train_side])
        start = time.process_time()
        s = scores[name] = evaluate(reader, samples)["all"]
        spent = 1000 * (time.process_time() - start) / len(samples)
        reading = None if name == "detector_small" else s.end_to_end
        values = (reading, s.recall, s.detection_only, s.precision, spent)
        rows.append([name, *("-" if value is None else f"{value:.1f}" for value in values)])
    print(table(rows))
    joint, two_stage, detector = (scores[name] for name in _MODELS)
    for question, ours, theirs in (
        ("Does joint training beat two stages?", joint.end_to_end, two_stage.end_to_end),
        ("Does the recognition loss help recall?", joint.recall, detector.recall),
    ):
        gain = (ours or 0) - (theirs or 0)
        print(f"{question} {'Yes' if gain > 0 else 'No'}: {gain:+.1f} points.")


if __name__ == "__main__":
    main()
