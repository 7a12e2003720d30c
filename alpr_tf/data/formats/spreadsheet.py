"""CSV: a row a plate, with the photo's path and its text, its box, or both."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from alpr_tf.core.alphabet import clean
from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats.names import TEXT_FIELD, plate_classes
from alpr_tf.data.formats.tree import Tree, is_photo, numbers, read_text
from alpr_tf.data.samples import MODEL, Label, Sample, plate_box, plate_text

SUFFIXES = (".csv", ".tsv")
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_COLUMNS = {  # Of a column's patterns, the earlier wins.
    "image": (
        "(IMAGE|IMG|PHOTO|FILE|PICTURE)(FILE)?(PATH|NAME)|PATH",
        "IMAGE|IMG|PHOTO|FILE|SOURCE",
    ),
    "text": ("PLATETEXT", TEXT_FIELD.pattern, "LABELS?|WORDS?"),
    "x1": ("(B?BOX)?(X1|XMIN|MINX|LEFT|XTL)", "(B?BOX)?X"),
    "y1": ("(B?BOX)?(Y1|YMIN|MINY|TOP|YTL)", "(B?BOX)?Y"),
    "x2": ("(B?BOX)?(X2|XMAX|MAXX|RIGHT|XBR)",),
    "y2": ("(B?BOX)?(Y2|YMAX|MAXY|BOTTOM|YBR)",),
    "w": ("(B?BOX)W(IDTH)?|W", "WIDTH"),
    "h": ("(B?BOX)H(EIGHT)?|H", "HEIGHT"),
    "box": ("B?BOX",),
    "class": ("CLASS(NAME)?",),
    "subset": ("SUBSET",),
    "rows": ("ROWS",),
    "source": ("TEXTSOURCE",),
    "confidence": ("CONFIDENCE",),
    "error": ("ERROR",),
}
_PLACE = ("x1", "y1", "x2", "y2", "w", "h")
_OTHER_PLACE = re.compile(r"(B?BOX)?([XY]([034]|C|CENT[ER]+)|(C|CENT[ER]+)[XY])")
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
            if not row["image"]:
                raise LabelError("the row names no photo")
            photo = tree.locate(row["image"], file)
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


def _reader(text: str, separator: str) -> "csv._reader":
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
    if "image" not in columns or not columns.keys() & {"text", "x1", "box"}:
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
    """Without the boxes of other things. A text that is a class name is no text."""
    if not rows or "x1" not in rows[0][1]:
        return rows
    column = "class" if "class" in rows[0][1] else "text"
    names = [row[column] for _, row in rows if row.get(column)]
    classes = plate_classes(tree, file, names, may_be_texts=True, are_texts=column == "text")
    kept = [(origin, row) for origin, row in rows if not row.get(column) or row[column] in classes]
    for _, row in kept:
        if row.get(column) and (column == "text" or not row.get("text")):
            row["text"] = classes[row[column]] or ""
    return kept


def _label(row: _Row, origin: str) -> Label:
    text = row.get("text", "")
    if _EXPONENT.fullmatch(text) or (text.startswith("#") and text.endswith(("!", "?", "N/A"))):
        raise LabelError(f"a spreadsheet made {text} of this plate; format the column as text")
    if row.get("rows", "") not in ("", "1", "2"):
        raise LabelError(f"rows must be 1 or 2, not {row['rows']!r}")
    confidence = numbers([row["confidence"]])[0] if row.get("confidence") else None
    return Label(
        plate_text(text),
        _box([row[column] for column in _PLACE if column in row], sized="w" in row),
        rows=int(row["rows"]) if row.get("rows") else None,
        text_source=row.get("source") or (None if confidence is None else MODEL),
        confidence=confidence,
        origin=origin,
    )


def _box(cells: list[str], sized: bool) -> np.ndarray | None:
    if not any(cells):
        return None
    x1, y1, x2, y2 = numbers(cells)
    box = plate_box(x1, y1, x2 + x1 * sized, y2 + y1 * sized)
    if min(box[2] - x1, box[3] - y1) < 2:
        raise LabelError(
            f"the box {' '.join(cells)} must be in pixels, with no thousands separator"
        )
    return box
