"""Fine-tune on 200 crops of an unseen style and script: what is gained, lost and waited for."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from new_region import SCRIPTS, write_crops

import alpr_tf
from alpr_tf.data.labels import read_labels
from alpr_tf.evaluation.evaluate import evaluate
from alpr_tf.training.history import read_history

_LATIN_SETS = ("openalpr", "malaysia", "tight-crops", "two-row")


def by_train(start: str, data: Path, out: Path, minutes: str) -> None:
    began, command = time.monotonic(), ["train", data, "--from", start, "--out", out]
    subprocess.run(
        [sys.executable, "-m", "alpr_tf", *map(str, command), "--minutes", minutes], check=True
    )
    took, last = time.monotonic() - began, read_history(out / "logs")[-1]
    print(f"{took:.0f} s, {last['step']} steps, {last['input_wait']:.1%} waiting for input")


def by_fit(start: str, data: Path, out: Path, epochs: int) -> None:
    known = alpr_tf.PlateReader(start).config.alphabet
    written = {c for sample in read_labels(data) for c in sample.plates[0].text or ""}
    model = alpr_tf.create_model(start, alphabet=known + "".join(sorted(written - set(known))))
    model.fit(alpr_tf.load_dataset(data, model), epochs=epochs, shuffle=False, verbose=2)
    alpr_tf.save_preset(model, out, data=data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds dev/")
    parser.add_argument("--model", default="spotter", help="the start")
    parser.add_argument("--script", choices=SCRIPTS, default="cyrillic")
    parser.add_argument("--font", type=Path, help="for the plates; Thai needs one")
    parser.add_argument("--minutes", default="5", help="for `train`")
    parser.add_argument("--fit", type=int, metavar="EPOCHS", help="a plain `fit` in its place")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        own, others = (
            write_crops(Path(scratch, name), count, args.script, args.font, seed)
            for seed, (name, count) in enumerate((("own", 200), ("others", 500)), 100)
        )
        out = Path(scratch, "model")
        if args.fit:
            by_fit(args.model, own, out, args.fit)
        else:
            by_train(args.model, own, out, args.minutes)
        readers = alpr_tf.PlateReader(args.model), alpr_tf.PlateReader(out)
        before, after = (evaluate(r, read_labels(others))["all"].exact or 0 for r in readers)
        print(f"other crops misread: {100 - before:.1f}% before, {100 - after:.1f}% after")
        latin = {name: read_labels(args.data / "dev" / name) for name in _LATIN_SETS}
        latin["those four"] = [sample for samples in latin.values() for sample in samples]
        for name, samples in latin.items():
            before, after = (evaluate(r, samples)["all"].folded or 0 for r in readers)
            print(f"{name} folded: {before:.1f}% before, {after:.1f}% after")


if __name__ == "__main__":
    main()
