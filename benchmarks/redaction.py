"""How many labelled plates `redact` covers, upright and turned, and how much else."""

import argparse
import time
from collections import Counter
from pathlib import Path

import cv2
from redaction_scores import score_redaction

import alpr_tf
from alpr_tf.core.presets import DEFAULT_MODEL
from alpr_tf.data.labels import Sample, read_labels
from alpr_tf.io.images import load_image

RUNS = ["openalpr:0,45,60,90,180", "world:0", "two-row:0"]


def measure(redactor: alpr_tf.Redactor, name: str, samples: list[Sample], degrees: int) -> None:
    scores = [score_redaction(redactor, sample, degrees) for sample in samples]
    total = sum(scores, Counter[str]())
    missed = [
        s.image.name for s, n in zip(samples, scores, strict=True) if n["hidden"] < n["plates"]
    ]
    print(
        f"{name} at {degrees}: {total['hidden']} of {total['plates']} plates covered "
        f"({total['hidden'] / total['plates']:.1%}), {total['covered']} of them with under a tenth "
        f"of the rest; {total['changed_ppm'] / 1e6 / total['photos']:.1%} of the rest on average; "
        f"{total['readable']} readable; missed: {' '.join(missed) or 'none'}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="the folder of development sets")
    parser.add_argument("runs", nargs="*", default=RUNS, metavar="SET:DEGREES,...")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth photo")
    args = parser.parse_intermixed_args()
    cv2.setNumThreads(1)
    redactor = alpr_tf.Redactor(alpr_tf.PlateReader(args.model, threads=1))
    for run in args.runs:
        name, angles = run.split(":")
        labelled = read_labels(args.dev / name)
        samples = [s for s in labelled if any(p.box is not None for p in s.plates)][:: args.every]
        for degrees in map(int, angles.split(",")):
            measure(redactor, name, samples, degrees)
    photos = [load_image(s.image, "RGB") for s in read_labels(args.dev / "openalpr")[::10]]
    start = time.process_time()
    for photo in photos:
        redactor.redact(photo)
    seconds = (time.process_time() - start) / len(photos)
    print(f"CPU time for a decoded openalpr photo: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
