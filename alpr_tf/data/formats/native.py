"""The native format: `labels.jsonl`, one JSON object a photo."""

import json
import math
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from alpr_tf.core.errors import LabelError
from alpr_tf.core.files import atomic
from alpr_tf.core.geometry import enclosing_box
from alpr_tf.data.formats.tree import LABEL_FILE, Tree
from alpr_tf.data.samples import Label, Sample, plate_box, plate_text

__all__ = ["LABEL_FILE", "read", "read_file", "write_labels"]


def read(tree: Tree) -> Iterator[Sample]:
    for file in tree.files(".jsonl"):
        if file == tree.named or os.path.basename(file) == LABEL_FILE:
            yield from read_file(tree, file)


def read_file(tree: Tree, file: str) -> Iterator[Sample]:
    with tree.reading(file), open(file, encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                origin = f"{file}:{number}"
                try:
                    yield _sample(json.loads(line), tree, file, origin)
                except LabelError as error:
                    tree.fault(origin, error)
                except (ValueError, RecursionError) as error:
                    reason = getattr(error, "msg", error)
                    tree.fault(origin, f"not one JSON object a line ({reason})")


def _sample(row: Any, tree: Tree, file: str, origin: str) -> Sample:
    if not isinstance(row, dict) or not isinstance(row.get("image"), str):
        raise LabelError('needs "image", the path of a photo')
    plates = row.get("plates")
    if not isinstance(plates, list) or not all(isinstance(plate, dict) for plate in plates):
        raise LabelError('needs "plates", a list of objects that may be empty')
    image = Path(tree.locate(row["image"], file))
    labels = tuple(map(_label, plates))
    return Sample(image, labels, _name(row.get("subset")), origin, _name(row.get("text_source")))


def _name(value: Any) -> str | None:
    return None if value is None else str(value)


def _label(plate: dict[str, Any]) -> Label:
    if "text" not in plate and "box" not in plate and "corners" not in plate:
        raise LabelError('a plate needs "text", "box" or "corners"')
    text, rows, confidence = plate.get("text"), plate.get("rows"), plate.get("confidence")
    if text is not None and not isinstance(text, str):
        raise LabelError(f'"text" must be in quotes, or null, not {text!r}')
    if rows not in (None, 1, 2):
        raise LabelError(f'"rows" must be 1 or 2, not {rows!r}')
    box = _numbers(plate, "box", (4,), "[x1, y1, x2, y2]")
    corners = _numbers(plate, "corners", (4, 2), "four [x, y] pairs")
    if box is None and corners is not None:
        box = enclosing_box(corners)
    return Label(
        plate_text(text),
        None if box is None else plate_box(*box.tolist()),
        corners,
        rows,
        text_source=_name(plate.get("text_source")),
        confidence=confidence if isinstance(confidence, int | float) else None,
    )


def _numbers(
    plate: dict[str, Any], key: str, shape: tuple[int, ...], form: str
) -> np.ndarray | None:
    if plate.get(key) is None:
        return None
    try:
        values = np.array(plate[key], np.float64)
        if values.shape == shape and math.isfinite(sum(values.ravel().tolist())):
            return values
    except (TypeError, ValueError, OverflowError):
        pass
    raise LabelError(f'"{key}" must be {form}, not {plate[key]!r}')


def write_labels(samples: Iterable[Sample], folder: Path) -> None:
    """Write `folder/labels.jsonl`, with paths relative to it. The photos stay where they are."""

    @cache
    def way_to(place: str) -> Path:
        """Links are resolved where `..` would otherwise lead out of their targets."""
        way = os.path.relpath(place or os.curdir, folder)
        if os.path.realpath(folder / way) != os.path.realpath(place):
            way = os.path.relpath(os.path.realpath(place), os.path.realpath(folder))
        return Path(way)

    with (
        atomic(folder / LABEL_FILE) as draft,
        # A file name that is not UTF-8 becomes a JSON escape, which reads back as it was.
        draft.open("w", encoding="utf-8", errors="backslashreplace") as out,
    ):
        for sample in samples:
            place, name = os.path.split(sample.image)
            row: dict[str, Any] = {"image": (way_to(place) / name).as_posix()}
            row |= _given(subset=sample.subset, text_source=sample.text_source)
            row["plates"] = [_plate_row(plate) for plate in sample.plates]
            out.write(json.dumps(row, ensure_ascii=False) + "\n")


def _plate_row(plate: Label) -> dict[str, Any]:
    row: dict[str, Any] = {"text": plate.text}
    row |= _given(text_source=plate.text_source, confidence=plate.confidence)
    for key, points in (("box", plate.box), ("corners", plate.corners)):
        row |= {} if points is None else {key: points.astype(float).round(1).tolist()}
    return row | _given(rows=plate.rows)


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, "")}
