"""Fine-tune on 200 crops of an unseen style and script: what is gained, lost and waited for."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from new_region import SCRIPTS, write_crops

from alpr_tf import PlateReader
from alpr_tf.data.labels import read_labels
from alpr_tf.evaluation.evaluate import evaluate
from alpr_tf.training.history import read_history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds dev/")
    parser.add_argument("--script", choices=SCRIPTS, default="cyrillic")
    parser.add_argument("--font", type=Path, help="for the plates; Thai needs one")
    parser.add_argument("--minutes", default="5")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        own, others = (
            write_crops(Path(scratch, name), count, args.script, args.font, seed)
            for seed, (name, count) in enumerate((("own", 200), ("others", 500)), 100)
        )
        out, began = Path(scratch, "model"), time.monotonic()
        command = ["train", own, "--from", "spotter", "--out", out, "--minutes", args.minutes]
        subprocess.run([sys.executable, "-m", "alpr_tf", *map(str, command)], check=True)
        took, last = time.monotonic() - began, read_history(out / "logs")[-1]
        print(f"{took:.0f} s, {last['step']} steps, {last['input_wait']:.1%} waiting for input")
        readers = PlateReader(), PlateReader(out)
        before, after = (evaluate(r, read_labels(others))["all"].exact or 0 for r in readers)
        print(f"other crops misread: {100 - before:.1f}% before, {100 - after:.1f}% after")
        photos = read_labels(args.data / "dev" / "openalpr")
        before, after = (evaluate(r, photos)["all"].folded or 0 for r in readers)
        print(f"dev/openalpr folded: {before:.1f}% before, {after:.1f}% after")


if __name__ == "__main__":
    main()
