"""Each country's score, what a sure reading is worth, and cut, hidden, small and many plates."""

import argparse
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from alpr_tf import PlateReader
from alpr_tf.cli.terminal import table
from alpr_tf.core.alphabet import fold
from alpr_tf.core.plate import SURE, Plate
from alpr_tf.data.labels import Label, Sample, read_labels
from alpr_tf.evaluation.evaluate import read_samples
from alpr_tf.evaluation.metrics import match, score
from alpr_tf.io.images import load_image
from alpr_tf.synth.paste import backdrop

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from holdout import hold_out

SETS = ("world", "openalpr", "two-row", "ccpd", "malaysia", "tight-crops")
_CLEAR_WIDTH = 80
_FRAME, _SMALL_WIDTH = (3840, 2160), 60

Spoil = Callable[[np.ndarray, np.ndarray], np.ndarray]
ClearPlate = tuple[np.ndarray, Label]


def is_right(plate: Plate | None, label: Label) -> bool:
    return plate is not None and fold(plate.text) == fold(label.text or "")


def _behind_post(image: np.ndarray, box: np.ndarray, start: float, end: float) -> np.ndarray:
    left, right = (max(0, round(box[0] + share * (box[2] - box[0]))) for share in (start, end))
    image = image.copy()
    image[:, left:right] = 60
    return image


SPOILS: dict[str, Spoil] = {
    "right quarter cut off": lambda image, box: image[:, : round(0.25 * box[0] + 0.75 * box[2])],
    "left quarter cut off": lambda image, box: image[:, round(0.75 * box[0] + 0.25 * box[2]) :],
    "right 30% behind a post": lambda image, box: _behind_post(image, box, 0.7, 1.1),
    "left 30% behind a post": lambda image, box: _behind_post(image, box, -0.1, 0.3),
    "middle 30% behind a post": lambda image, box: _behind_post(image, box, 0.35, 0.65),
    "upside down": lambda image, _: image[::-1, ::-1],
    "mirrored": lambda image, _: image[:, ::-1],
}


def never_sure_and_wrong(reader: PlateReader, clear: Sequence[ClearPlate], spoil: Spoil) -> float:
    """The share of photos without a sure text other than those of the unspoilt photo."""
    safe = 0
    for image, label in clear:
        true_texts = {fold(plate.text) for plate in reader.read(image)}
        plates = reader.read(np.ascontiguousarray(spoil(image, np.array(label.box))))
        safe += all(p.confidence < SURE or fold(p.text) in true_texts for p in plates)
    return 100 * safe / len(clear)


def _shrunk(image: np.ndarray, label: Label, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The photo and the box, with the plate `width` pixels wide."""
    box = np.array(label.box)
    scale = width / (box[2] - box[0])
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), box * scale


def read_small(reader: PlateReader, clear: Sequence[ClearPlate]) -> float:
    """The share that is read right when its photo is shrunk into a 4K frame."""
    rng, right = random.Random(0), 0
    for image, label in clear:
        small = _shrunk(image, label, _SMALL_WIDTH)[0][: _FRAME[1], : _FRAME[0]]
        frame = cv2.resize(backdrop(rng, (320, 180)), _FRAME)
        y, x = (rng.randint(0, room) for room in np.subtract(frame.shape, small.shape))
        frame[y : y + small.shape[0], x : x + small.shape[1]] = small
        right += any(is_right(plate, label) for plate in reader.read(frame))
    return 100 * right / len(clear)


def read_crowd(reader: PlateReader, clear: Sequence[ClearPlate], size: tuple[int, int]) -> int:
    """How many of 100 plates are read right in one photo. Each fills half of its tile's width."""
    width, height = size[0] // 10, size[1] // 10
    photo, chosen = np.zeros(size[::-1], np.uint8), [clear[i % len(clear)] for i in range(100)]
    for i, (image, label) in enumerate(chosen):
        small, box = _shrunk(image, label, width // 2)
        tile = cv2.getRectSubPix(small, (width, height), ((box[:2] + box[2:]) / 2).tolist())
        photo[i // 10 * height :, i % 10 * width :][:height, :width] = tile
    plates = reader.read(photo)
    return sum(any(is_right(plate, label) for plate in plates) for _, label in chosen)


def score_sets(reader: PlateReader, folder: Path, errors: bool) -> list[Sample]:
    """Prints the scores, and returns the OpenALPR photos whose plate is wide, sure and right."""
    rows, clear = [["set", "subset", "photos", "plates", "recall", "folded", "sure"]], []
    plates = sure = sure_and_right = 0
    for name in SETS:
        photos = [
            (s, result.plates) for s, result in read_samples(reader, read_labels(folder / name))
        ]
        sure_by_subset: dict[str | None, list[bool]] = {"all": []}
        for sample, found in photos:
            for label, plate in zip(sample.plates, match(sample.plates, found), strict=True):
                if not label.text:
                    continue
                is_sure = plate is not None and plate.confidence >= SURE
                plates, sure = plates + 1, sure + is_sure
                sure_and_right += is_sure and is_right(plate, label)
                for subset in {sample.subset, "all"}:
                    sure_by_subset.setdefault(subset, []).append(is_sure)
                if errors and not is_right(plate, label):
                    print(sample.image.stem, label.text, plate and (plate.text, plate.confidence))
                if name == "openalpr" and is_sure and is_right(plate, label):
                    clear.append(sample)
        for subset, s in score(photos).items():
            shares = s.recall, s.folded, 100 * np.mean(sure_by_subset[subset])
            rows.append([name, subset, str(s.photos), str(s.plates), *(f"{v:.1f}" for v in shares)])
    print(table(rows))
    print(f"plates with a sure reading: {sure} of {plates}, {100 * sure / plates:.1f}%")
    print(f"of those, right: {sure_and_right}, {100 * sure_and_right / sure:.1f}%")
    return [s for s in clear if np.ptp(np.array(s.plates[0].box)[::2]) >= _CLEAR_WIDTH]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and dev/")
    parser.add_argument("--model", default="spotter")
    parser.add_argument("--errors", action="store_true", help="list the plates that are misread")
    parser.add_argument("--sets-only", action="store_true", help="leave out the spoilt photos")
    args = parser.parse_args()
    reader = PlateReader(args.model)
    samples = score_sets(reader, args.data / "dev", args.errors)
    held = hold_out(read_labels(args.data / "train"))[1]
    for name in ("no-plates", "not-plates"):
        empty = [s.image for s in held if s.image.parent.parent.name == name]
        alarms = sum(bool(result.plates) for result in reader.read_many(empty))
        print(f"held-out {name} that give a plate: {alarms} of {len(empty)}")
    if args.sets_only:
        return
    clear = [(load_image(sample.image), sample.plates[0]) for sample in samples]
    print(f"{len(clear)} clear OpenALPR plates, never sure and wrong:")
    for name, spoil in SPOILS.items():
        print(f"  {name}: {never_sure_and_wrong(reader, clear, spoil):.1f}%")
    print(f"read right at {_SMALL_WIDTH} px in a 4K frame: {read_small(reader, clear):.1f}%")
    for size in ((1920, 1080), _FRAME):
        print(f"read right of 100 in {size[0]} x {size[1]}: {read_crowd(reader, clear, size)}")


if __name__ == "__main__":
    main()
