"""Labelled photos, and the native format: `labels.jsonl` beside `images/`."""

import json
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from alpr_tf.core.alphabet import clean, fold
from alpr_tf.core.errors import LabelError
from alpr_tf.core.files import atomic
from alpr_tf.core.geometry import box_corners, enclosing_box

LABEL_FILE = "labels.jsonl"
VALIDATION_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Label:
    """One plate. With neither box nor corners, it is somewhere in the image.

    `first_row` counts the characters of the top row. Only rendered plates know it.
    """

    text: str | None = None
    box: np.ndarray | None = None
    corners: np.ndarray | None = None
    rows: int | None = None
    first_row: int | None = None

    def outline(self) -> np.ndarray | None:
        """The best known corners: the true ones, or else the box's."""
        if self.corners is not None or self.box is None:
            return self.corners
        return box_corners(self.box)


@dataclass(frozen=True, eq=False)
class Sample:
    """One photo and its plates. `origin` is the file and line that describe it."""

    image: Path
    plates: tuple[Label, ...]
    subset: str | None = None
    origin: str = ""


def label_files(data: str | os.PathLike[str]) -> list[Path]:
    """A label file itself, a set's label file, or those of all the sets below a folder."""
    path = Path(data)
    if not path.exists():
        raise LabelError(f"{path}: no such file or folder")
    for candidate in (path, path / LABEL_FILE):
        if candidate.is_file():
            return [candidate]
    if found := sorted(path.rglob(LABEL_FILE)):
        return found
    raise LabelError(f"{path}: no {LABEL_FILE} in this folder or below it")


def read_labels(data: str | os.PathLike[str]) -> list[Sample]:
    """Every labelled photo of `data`. Raises `LabelError` naming the file and line of a fault."""
    samples = [sample for file in label_files(data) for sample in _read_file(file)]
    if not samples:
        raise LabelError(f"{data}: no photos are listed")
    return samples


def write_labels(samples: Iterable[Sample], folder: Path) -> None:
    """Write `folder/labels.jsonl`, with paths relative to it. The photos stay where they are."""
    lines = []
    for sample in samples:
        row: dict[str, Any] = {"image": Path(os.path.relpath(sample.image, folder)).as_posix()}
        row |= {"subset": sample.subset} if sample.subset else {}
        row["plates"] = [_plate_row(plate) for plate in sample.plates]
        lines.append(json.dumps(row, ensure_ascii=False) + "\n")
    with atomic(folder / LABEL_FILE) as draft:
        draft.write_text("".join(lines), "utf-8")


def _plate_row(plate: Label) -> dict[str, Any]:
    row: dict[str, Any] = {"text": plate.text}
    for key, points in (("box", plate.box), ("corners", plate.corners)):
        row |= {} if points is None else {key: points.astype(float).round(1).tolist()}
    return row | ({"rows": plate.rows} if plate.rows else {})


def split(
    samples: Iterable[Sample], share: float = VALIDATION_SHARE
) -> tuple[list[Sample], list[Sample]]:
    """Training and validation photos, divided by a hash of the plate text.

    A text is always on the same side, in every set. A photo with any validation text is a
    validation photo, and one without text goes by its file name.
    """
    sides: tuple[list[Sample], list[Sample]] = ([], [])
    for sample in samples:
        keys = [fold(p.text) for p in sample.plates if p.text] or [sample.image.name]
        sides[any(zlib.crc32(os.fsencode(key)) % 1000 < 1000 * share for key in keys)].append(
            sample
        )
    return sides


def _read_file(file: Path) -> Iterable[Sample]:
    try:
        lines = file.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise LabelError(f"{file}: not UTF-8 text") from None
    for number, line in enumerate(lines, 1):
        if line.strip():
            origin = f"{file}:{number}"
            try:
                yield _sample(json.loads(line), file.parent, origin)
            except json.JSONDecodeError as error:
                raise LabelError(f"{origin}: not one JSON object a line ({error.msg})") from None
            except LabelError as error:
                raise LabelError(f"{origin}: {error}") from None


def _sample(row: Any, folder: Path, origin: str) -> Sample:
    if not isinstance(row, dict) or not isinstance(row.get("image"), str):
        raise LabelError('needs "image", the path of a photo')
    plates = row.get("plates")
    if not isinstance(plates, list) or not all(isinstance(plate, dict) for plate in plates):
        raise LabelError('needs "plates", a list of objects that may be empty')
    subset = row.get("subset")
    image = folder / row["image"].replace("\\", "/")
    return Sample(
        image, tuple(map(_label, plates)), None if subset is None else str(subset), origin
    )


def _label(plate: dict[str, Any]) -> Label:
    if "text" not in plate and "box" not in plate and "corners" not in plate:
        raise LabelError('a plate needs "text", "box" or "corners"')
    text, rows = plate.get("text"), plate.get("rows")
    if not isinstance(text, str | None):
        raise LabelError(f'"text" must be in quotes, or null, not {text!r}')
    if rows not in (None, 1, 2):
        raise LabelError(f'"rows" must be 1 or 2, not {rows!r}')
    box = _numbers(plate, "box", (4,), "[x1, y1, x2, y2]")
    corners = _numbers(plate, "corners", (4, 2), "four [x, y] pairs")
    if box is None and corners is not None:
        box = enclosing_box(corners)
    if box is not None and not (box[:2] < box[2:]).all():
        raise LabelError(f'"box" must be [x1, y1, x2, y2] with x1 < x2 and y1 < y2, not {box}')
    return Label(clean(text or "") or None, box, corners, rows)


def _numbers(
    plate: dict[str, Any], key: str, shape: tuple[int, ...], form: str
) -> np.ndarray | None:
    if plate.get(key) is None:
        return None
    try:
        values = np.array(plate[key], np.float64)
        if values.shape == shape and np.isfinite(values).all():
            return values
    except (TypeError, ValueError):
        pass
    raise LabelError(f'"{key}" must be {form}, not {plate[key]!r}')
