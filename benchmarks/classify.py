"""The character classifiers' accuracy and speed: python benchmarks/classify.py DATA

Speeds are characters a second of CPU time on one thread, the best of five passes.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Sized
from pathlib import Path

import cv2
import numpy as np

from alpr_tf import CharacterClassifier
from alpr_tf.cli.terminal import table
from alpr_tf.core.alphabet import BACKGROUND
from alpr_tf.data.class_folders import class_of, read_class_folders
from alpr_tf.data.labels import read_labels
from alpr_tf.data.patches import background_patches
from alpr_tf.families.characters.config import CLASSIFIERS
from alpr_tf.io.characters import frame_all
from alpr_tf.io.images import load_image

PHOTO_SETS = ("openalpr", "two-row", "ccpd")


def rate(work: Callable[[], Sized]) -> str:
    best = 0.0
    for _ in range(5):
        start = time.process_time()
        best = max(best, len(work()) / (time.process_time() - start))
    return f"{best:,.0f}"


def accuracy(classifier: CharacterClassifier, pictures: list[np.ndarray], names: list[str]) -> str:
    answers = [result.label for result in classifier.classify_many(pictures)]
    return f"{100 * np.mean(np.array(answers) == names):.2f}"


def speeds(classifier: CharacterClassifier, files: list[Path], grey: list[np.ndarray]) -> list[str]:
    frames = np.tile(frame_all(grey, classifier.config), (5, 1, 1, 1))
    return [
        rate(lambda: classifier.probabilities(frames)),
        rate(lambda: list(classifier.classify_many(grey))),
        rate(lambda: [classifier.classify(picture) for picture in grey]),
        rate(lambda: list(classifier.classify_many(files))),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds dev/")
    parser.add_argument("--models", nargs="+", default=CLASSIFIERS)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    samples = read_class_folders(args.data / "dev" / "malaysia-characters")
    files, names = [sample.image for sample in samples], [*map(class_of, samples)]
    grey = [load_image(file) for file in files]
    photos = [photo for name in PHOTO_SETS for photo in read_labels(args.data / "dev" / name)]
    patches = list(background_patches(photos, 10))
    print(f"{len(grey)} characters; {len(patches)} patches of {len(photos)} photos")
    rows = [["model", "as is", "inverted", "background", "framed", "arrays", "singly", "files"]]
    for model in args.models:
        classifier = CharacterClassifier(model)
        sets = [(grey, names), ([~p for p in grey], names), (patches, [BACKGROUND] * len(patches))]
        scores = [accuracy(classifier, *pair) for pair in sets]
        rows.append([model, *scores, *speeds(classifier, files, grey)])
    print(table(rows))
    start = time.perf_counter()
    command = [sys.executable, "-m", "alpr_tf", "classify", str(files[0])]
    subprocess.run(command, check=True, capture_output=True)
    print(f"alpr-tf classify on one picture: {time.perf_counter() - start:.2f} s of wall time")


if __name__ == "__main__":
    main()
