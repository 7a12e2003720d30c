"""Make new plates from the characters of real ones.

Each keeps its paint, light and surroundings, with its own characters in a new order, and some are
folded into two rows. Run it on the output of `study.py`, which has corners and no validation.
The cuts follow the ink, because the reader's CTC steps lie up to a character away from it.
"""

import argparse
import random
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from alpr_tf import PlateReader
from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.geometry import (
    box_corners,
    enclosing_box,
    image_corners,
    side_lengths,
    with_margin,
)
from alpr_tf.core.resample import CROP_MARGIN, warp
from alpr_tf.data.labels import Label, Sample, read_labels, write_labels
from alpr_tf.data.samples import MODEL
from alpr_tf.families.spotter.looks import Candidate
from alpr_tf.families.spotter.reading import Spotting
from alpr_tf.io.images import load_image
from alpr_tf.synth.paste import outline_of
from alpr_tf.synth.plates import Piece

_LEAST_WIDTH, _MOST_WIDTH = 80, 200
_TWO_ROW_SHARE, _MIXED_SHARE = 0.4, 0.4
_LEAST_ODDS = 0.02  # A splice that the reader finds less likely than this is mostly cut wrongly.


@dataclass
class Cut:
    """An upright plate with the reader's margin, and the columns that each character owns."""

    pixels: np.ndarray
    text: str
    spans: list[tuple[int, int]]


def characters(pixels: np.ndarray, count: int) -> np.ndarray | None:
    """The first and last columns `(count, 2)` of the inked shapes, if there are just that many."""
    height, width = pixels.shape
    middle = pixels[height // 4 : -height // 4, width // 8 : -width // 8]
    level = cv2.threshold(middle, 0, 255, cv2.THRESH_OTSU)[0]
    for sign, offset in product((-1, 1), (0, 0.3, 0.6)):
        ink = sign * (pixels - level) > offset * middle.std()
        shapes = cv2.connectedComponentsWithStats(ink.astype(np.uint8), connectivity=4)[2][1:]
        x, _, w, h, _ = shapes.T
        shapes = shapes[(h > 0.25 * height) & (h < 0.8 * height) & (w < 1.1 * h) & (x > 0)]
        if len(shapes) >= count:
            rows = shapes[:, [1, 3]]
            alike = np.abs(rows - np.median(rows, axis=0)).max(axis=1) < 0.15 * np.median(
                rows[:, 1]
            )
            spans = np.sort(shapes[alike][:, [0, 2]].cumsum(axis=1), axis=0)
            if len(spans) == count and (np.diff(spans.ravel()) >= 0).all():
                return spans
    return None


def cut(image: np.ndarray, text: str, corners: np.ndarray) -> Cut | None:
    """None unless the plate has one row of characters that stand apart."""
    view = with_margin(corners, CROP_MARGIN)
    size = np.array(side_lengths(view))
    width, height = np.rint(size * min(1, _MOST_WIDTH / size[0])).astype(int).tolist()
    pixels = warp(image, view, (width, height))
    if (inked := characters(pixels, len(text))) is None:
        return None
    gaps = inked[1:, 0] - inked[:-1, 1]
    usual = np.median(gaps)
    room = np.minimum([usual, *gaps, usual], usual) / 2  # A wider gap holds a dash, which stays.
    spans = np.ceil(inked + np.stack([-room[:-1], room[1:]], axis=1)).clip(0, width).astype(int)
    return Cut(pixels, text, [*map(tuple, spans.tolist())])


def odds(spotting: Spotting, pixels: np.ndarray, label: Label) -> float:
    plate, text = Candidate(pixels, outline_of(Piece(pixels, label)), 0.5), label.text or ""
    spotting.look([(plate, plate.corners)])
    return plate.looks[0].probability(Alphabet(spotting.config.alphabet).encode(text, len(text)))


def shuffled(plate: Cut, rng: random.Random) -> Cut:
    """The characters are drawn anew. O, 0, I and 1 keep to their kind, which tells them apart."""

    def source_for(old: str) -> int:
        mixed = rng.random() < _MIXED_SHARE
        return rng.choice(
            [
                i
                for i, new in enumerate(plate.text)
                if new.isdigit() == old.isdigit() or (mixed and new not in "O0I1")
            ]
        )

    order = [*map(source_for, plate.text)]
    parts, spans, done = [], [], 0
    for (start, end), source in zip(plate.spans, order, strict=True):
        parts += [plate.pixels[:, done:start], plate.pixels[:, slice(*plate.spans[source])]]
        reached, done = sum(part.shape[1] for part in parts), end
        spans.append((reached - parts[-1].shape[1], reached))
    pixels = np.hstack([*parts, plate.pixels[:, done:]])
    return Cut(pixels, "".join(plate.text[i] for i in order), spans)


def folded(plate: Cut, rng: random.Random) -> np.ndarray:
    """The first characters above the others, each row between the plate's own two ends."""
    pixels, spans, height = plate.pixels, plate.spans, len(plate.pixels)
    split = rng.randint(2, len(spans) // 2)
    left, right = pixels[:, : spans[0][0]], pixels[:, spans[-1][1] :]
    rows = [pixels[:, part[0][0] : part[-1][1]] for part in (spans[:split], spans[split:])]
    width = max(row.shape[1] for row in rows)
    for i, row in enumerate(rows):
        spare = width - row.shape[1]
        row = np.pad(row, ((0, 0), (spare // 2, spare - spare // 2)), "edge")
        rows[i] = np.hstack([left, row, right])
    rim = round(0.15 * height)
    return np.vstack([rows[0][:-rim], rows[1][rim:]])


def spliced(plate: Cut, rng: random.Random) -> tuple[np.ndarray, Label]:
    new, (height, width) = shuffled(plate, rng), plate.pixels.shape
    # The rows of a plate that is less wide than this have slogans between them.
    rows = 2 if width > 2.7 * height and rng.random() < _TWO_ROW_SHARE else 1
    pixels = folded(new, rng) if rows == 2 else new.pixels
    margin = np.array([width, height]) * CROP_MARGIN / (1 + 2 * np.array(CROP_MARGIN))
    corners = box_corners((*margin, *image_corners(pixels)[2] - margin))
    return pixels, Label(new.text, enclosing_box(corners), corners, rows, text_source=MODEL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--copies", type=int, default=3, help="new plates from each real one")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    spotting, rng, made = PlateReader(args.model).spotting, random.Random(0), list[Sample]()
    (args.out / "images").mkdir(parents=True, exist_ok=True)
    for sample in read_labels(args.data):
        for label in sample.plates:
            text = label.text or ""
            if len(text) < 5 or not text.isascii() or (label.box is None and sample.plates[1:]):
                continue
            image = load_image(sample.image)
            corners = outline_of(Piece(image, label))
            plate = side_lengths(corners)[0] >= _LEAST_WIDTH and cut(image, text, corners)
            for pixels, new in (spliced(plate, rng) for _ in range(args.copies) if plate):
                if odds(spotting, pixels, new) > _LEAST_ODDS:
                    file = args.out / "images" / f"{len(made)}.png"
                    Image.fromarray(pixels).save(file, compress_level=1)
                    exact = label.corners is not None
                    made.append(Sample(file, (new if exact else replace(new, corners=None),)))
    write_labels(made, args.out)
    print(len(made), "plates")


if __name__ == "__main__":
    main()
