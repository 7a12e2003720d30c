"""A model's scores in int8 and in float, on the development sets and on held-out photos."""

import argparse
import sys
from pathlib import Path

from alpr_tf import PlateReader
from alpr_tf.cli.terminal import table
from alpr_tf.data.labels import read_labels
from alpr_tf.evaluation.evaluate import evaluate, read_samples
from alpr_tf.evaluation.metrics import score

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from holdout import hold_out

_DEVELOPMENT = ("world", "openalpr", "two-row", "ccpd", "malaysia", "tight-crops")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and dev/")
    parser.add_argument("--model", default="spotter")
    args = parser.parse_args()
    int8, floats = PlateReader(args.model), PlateReader(args.model, runtime="keras")
    held = hold_out(read_labels(args.data / "train"))[1]
    sets = {f"dev/{name}": read_labels(args.data / "dev" / name) for name in _DEVELOPMENT}
    for name in ("scenes", "crops", "crops/easypr"):
        folder = args.data / "train" / name
        sets[f"held-out {name}"] = [s for s in held if s.plates and folder in s.image.parents]
    rows = [["set", "subset", "plates", "recall", "exact", "folded", "float folded", "extra"]]
    for name, samples in sets.items():
        photos = [(sample, result.plates) for sample, result in read_samples(int8, samples)]
        in_float = evaluate(floats, samples)
        for subset, s in score(photos).items():
            shares = (f"{v:.1f}" for v in (s.recall, s.exact, s.folded, in_float[subset].folded))
            rows.append([name, subset, str(s.plates), *shares, f"{s.extra:.2f}"])
    print(table(rows))
    pku = evaluate(int8, read_labels(args.data / "dev" / "pku"))["all"]
    print(f"dev/pku: recall {pku.recall:.1f}, detection only {pku.detection_only:.1f}")


if __name__ == "__main__":
    main()
