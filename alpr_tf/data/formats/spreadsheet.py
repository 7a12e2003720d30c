"""CSV: a row a plate, with the photo's path and its text, its box, or both."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from alpr_tf.core.alphabet import clean
from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats.names import TEXT_FIELD, plate_classes
from alpr_tf.data.formats.tree import Tree, is_photo, numbers, read_text
from alpr_tf.data.samples import MODEL, Label, Sample, plate_box, typed_plate_text

SUFFIXES = (".csv", ".tsv")
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_COLUMNS = {  # Of a column's patterns, the earlier wins.
    "image": (
        "(IMAGE|IMG|PHOTO|FILE|PICTURE)(FILE)?(PATH|NAME)|PATH",
        "(IMAGE|IMG|PHOTO)(ID)?|FILE|SOURCE",
    ),
    "text": ("PLATETEXT", TEXT_FIELD.pattern, "WORDS?"),
    "x1": ("(B?BOX)?(X1|XMIN|MINX|LEFT|XTL)", "(B?BOX)?X"),
    "y1": ("(B?BOX)?(Y1|YMIN|MINY|TOP|YTL)", "(B?BOX)?Y"),
    "x2": ("(B?BOX)?(X2|XMAX|MAXX|RIGHT|XBR)",),
    "y2": ("(B?BOX)?(Y2|YMAX|MAXY|BOTTOM|YBR)",),
    "w": ("(B?BOX)W(IDTH)?|W", "WIDTH"),
    "h": ("(B?BOX)H(EIGHT)?|H", "HEIGHT"),
    "box": ("B?BOX",),
    "class": ("CLASS(NAME)?", "LABELS?"),
    "subset": ("SUBSET",),
    "rows": ("ROWS",),
    "source": ("TEXTSOURCE",),
    "confidence": ("CONFIDENCE",),
    "error": ("ERROR",),
}
_PLACE = ("x1", "y1", "x2", "y2", "w", "h")
_OTHER_PLACE = re.compile(r"(B?BOX)?([XY]([034]|C|CENT[ER]+)|(C|CENT[ER]+)[XY])")
_THOUSANDS = re.compile(r"[1-9]([.,])\d{3}")
_EXPONENT = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)

_Row = dict[str, str]


def read(tree: Tree) -> Iterator[Sample]:
    for file in tree.files(*SUFFIXES):
        yield from read_file(tree, file)


def read_file(tree: Tree, file: str) -> Iterator[Sample]:
    rows: list[tuple[str, _Row]] = []
    with tree.reading(file):
        rows = _kept(tree, file, list(_rows(tree, file)))
    photos: dict[str, tuple[str, _Row, dict[tuple[str, ...], Label]]] = {}
    for origin, row in rows:
        try:
            photo = tree.locate(row["image"], file)
            if not is_photo(photo) and not os.path.isfile(photo):
                raise LabelError(f"the row names no photo, but {row['image']!r}")
            tree.claimed.add(photo)
            plates = photos.setdefault(photo, (origin, row, {}))[2]
            label = _label(row, origin)
            # What `read --csv` prints for a photo without plates.
            if label.text or label.box is not None or "confidence" not in row:
                plates.setdefault((label.text or "", *(row.get(k, "") for k in _PLACE)), label)
        except LabelError as error:
            tree.fault(origin, error)
    for photo, (origin, row, plates) in photos.items():
        source = MODEL if "confidence" in row and not plates else None
        yield Sample(Path(photo), tuple(plates.values()), row.get("subset") or None, origin, source)


def _rows(tree: Tree, file: str) -> Iterator[tuple[str, _Row]]:
    """The rows below the header that hold something, by our names for their columns."""
    text = read_text(file)
    try:
        if not (layout := _layout(text)):
            if file == tree.named or any(map(is_photo, re.split(r'[\n,;\t|"]', text[:10_000]))):
                raise LabelError("needs a header row such as image_path,plate_text")
            return
        separator, skipped, width, columns = layout
        if "error" in columns and file != tree.named:
            tree.warn(file, "left out: these are a model's readings; name the file to use them")
            return
        reader = _reader(text, separator)
        header = [*islice(reader, skipped)][-1:]
        if not text.strip(separator + " \n").count("\n") and skipped:
            tree.warn(file, "there is no row below the header")
        for cells in reader:
            origin = f"{file}:{reader.line_num}"
            row = {name: "".join(cells[at : at + 1]).strip() for name, at in columns.items()}
            if any(cell.strip() for cell in cells[width:]):
                tree.fault(
                    origin, f"more cells than the header; quote any with {separator!r} in it"
                )
            elif row.get("error"):
                tree.warn(origin, f"left out: {row['error']}")
            elif any(row.values()) and [cells] != header and not row["image"].startswith("#"):
                yield origin, row
    except csv.Error as error:
        raise LabelError(f"not a sound CSV file ({error})") from None


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _layout(text: str) -> tuple[str, int, int, dict[str, int]] | None:
    """The separator, the count of rows above the data, the count of columns, and their places."""
    for separator in _SEPARATORS:
        for number, cells in enumerate(islice(_reader(text[:100_000], separator), _TITLE_ROWS)):
            if any(is_photo(cell.strip()) for cell in cells):
                if not number and len(cells) == 2 and is_photo(cells[0].strip()):
                    return separator, 0, 2, {"image": 0, "text": 1}
                break
            if columns := _columns(cells):
                return separator, number + 1, len(cells), columns
    return None


def _columns(header: list[str]) -> dict[str, int]:
    names, columns = [clean(re.sub(r"\(.*\)|\[.*\]", "", cell)) for cell in header], {}
    for column, patterns in _COLUMNS.items():
        for pattern in patterns:
            if found := [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]:
                columns[column] = found
                break
    if "image" not in columns or not columns.keys() & {"text", "class", "x1", "box"}:
        return {}
    for found in columns.values():
        if len(found) > 1:
            raise LabelError(f"keep one of the columns {', '.join(header[at] for at in found)}")
    is_box = any(columns.keys() >= {"x1", "y1", *rest} for rest in (("x2", "y2"), ("w", "h")))
    if any(map(_OTHER_PLACE.fullmatch, names)) or (
        not is_box and columns.keys() & {"x1", "y1", "x2", "y2", "box"}
    ):
        raise LabelError("name the box's columns x1, y1, x2, y2, or x, y, width, height")
    unused = ("w", "h") if "x2" in columns or not is_box else ()
    return {column: found[0] for column, found in columns.items() if column not in unused}


def _kept(tree: Tree, file: str, rows: list[tuple[str, _Row]]) -> list[tuple[str, _Row]]:
    """Beside a box, a class may be a plate, another thing or a text. Without one, it is a text."""
    names = [row["class"] for _, row in rows if row.get("class")]
    if names and "x1" in rows[0][1]:
        texts = plate_classes(tree, file, names, may_be_texts=True)
    else:
        texts = {name: None if "text" in rows[0][1] else name for name in names}
    kept = [(origin, row) for origin, row in rows if not row.get("class") or row["class"] in texts]
    for _, row in kept:
        row["text"] = row.get("text") or texts.get(row.get("class", "")) or ""
    return kept


def _label(row: _Row, origin: str) -> Label:
    text = row.get("text", "")
    if _EXPONENT.fullmatch(text) or (text.startswith("#") and text.endswith(("!", "?", "N/A"))):
        raise LabelError(f"a spreadsheet made {text} of this plate; format the column as text")
    if row.get("rows", "") not in ("", "1", "2"):
        raise LabelError(f"rows must be 1 or 2, not {row['rows']!r}")
    confidence = numbers([row["confidence"]])[0] if row.get("confidence") else None
    return Label(
        typed_plate_text(text),
        _box({column: row[column] for column in _PLACE if column in row}),
        rows=int(row["rows"]) if row.get("rows") else None,
        text_source=row.get("source") or (None if confidence is None else MODEL),
        confidence=confidence,
        origin=origin,
    )


def _box(cells: dict[str, str]) -> np.ndarray | None:
    if not any(cells.values()):
        return None
    x1, y1, x2, y2 = (_number(name, cell, cells.values()) for name, cell in cells.items())
    box = plate_box(x1, y1, x2 + x1, y2 + y1) if "w" in cells else plate_box(x1, y1, x2, y2)
    if min(box[2] - x1, box[3] - y1) < 2:
        raise LabelError(f"the box {' '.join(cells.values())} must be in pixels")
    return box


def _number(column: str, cell: str, row: Iterable[str]) -> float:
    """1,240.5 and 1.240,5 are clear. So is 1,240, if the row has other decimal commas."""
    if not cell.isdigit():
        cell = re.sub(r"(?<=\d)[\s'](?=\d{3})|,(?=\d{3}\.)|\.(?=\d{3},)", "", cell)
        others = (other for other in row if not _THOUSANDS.fullmatch(other))
        if (mark := _THOUSANDS.fullmatch(cell)) and not any(mark[1] in other for other in others):
            raise LabelError(f"{column} may have decimals or thousands in {cell}; write it without")
    try:
        return numbers([cell])[0]
    except LabelError:
        raise LabelError(f"{column} must be a number, not {cell!r}") from None
