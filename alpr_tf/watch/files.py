"""Watch-list files as people type them, or save them from a spreadsheet."""

import csv
import io
import re
from pathlib import Path

from alpr_tf.core.alphabet import clean
from alpr_tf.core.errors import AlprError

_LONGEST = 13
_HEADER = re.compile(
    r"(CAR|VEHICLE|NUMBER|LICEN[CS]E)*(PLATES?|REG|REGISTRATIONS?|LICEN[CS]E|VRM|VRN)(NUMBERS?|NO|TEXT)?"
    r"|TEXT|KENNZEICHEN|IMMATRICULATION|MATR[IÍ]CULA|PLACA|TARGA|KENTEKEN|车牌号?码?"
)
_PROSE = re.compile(r"\b[A-Z][a-z]{3,}|[a-z]{5,}.*[a-z]{5,}|[a-z]'s\b|[():/@]")

Row = tuple[int, list[str]]


def read_watch_file(file: Path) -> dict[str, str]:
    """Each listed plate, and the rest of its row as a note."""
    try:
        rows = _rows(file.read_text("utf-8-sig"))
    except OSError as error:
        raise AlprError(f"{file}: {(error.strerror or str(error)).lower()}") from None
    except (UnicodeDecodeError, csv.Error):
        raise AlprError(f"{file}: not UTF-8 text; save it as text or as CSV UTF-8") from None
    if len(rows) == 1 and all(map(_typical, filter(None, rows[0][1]))):  # All on one line.
        return {clean(cell): "" for cell in rows[0][1] if cell}
    column, rows = _plate_column(file, rows)
    entries = {}
    for number, cells in rows:
        cell = cells[column] if column < len(cells) else ""
        if cell and not _possible(cell):
            raise AlprError(
                f"{file}:{number}: {cell!r} is no plate; put a comma before a note, "
                "or # before a comment"
            )
        if cell:
            entries[clean(cell)] = ", ".join(c for i, c in enumerate(cells) if c and i != column)
    return entries


def _rows(text: str) -> list[Row]:
    """The rows that hold something, with their line numbers. `#` starts a comment."""
    lines = [line for line in text.split("\n") if not line.lstrip().startswith("#")]
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = []
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if any(cells) and not cells[0].startswith("sep="):
            is_header = any(_HEADER.fullmatch(clean(cell)) for cell in cells)
            if not cells[0].startswith("#") or (cells[0] == "#" and is_header):
                rows.append((reader.line_num, [re.sub(r"\s+#(\s.*|\D.*|)$", "", c) for c in cells]))
    return rows


def _possible(cell: str) -> bool:
    """Also refuses what a spreadsheet made of a plate such as 12E34."""
    prose = _PROSE.search(cell) and (" " in cell or not cell.isalnum())
    return 2 <= len(clean(cell)) <= _LONGEST and not prose and "E+" not in cell.upper()


def _typical(cell: str) -> bool:
    text = clean(cell)
    return _possible(cell) and len(text) > 3 and not text.isalpha() and not text.isdigit()


def _plate_column(file: Path, rows: list[Row]) -> tuple[int, list[Row]]:
    """The plates' column, and the rows below any title and header."""
    for i, (number, cells) in enumerate(rows):
        if any(map(_typical, cells)) and any(c.isdigit() for c in cells[0]):
            break
        named = [column for column, cell in enumerate(cells) if _HEADER.fullmatch(clean(cell))]
        if len(named) > 1:
            raise AlprError(f"{file}:{number}: several columns are named as plates; keep one")
        below = rows[i + 1][1] if i + 1 < len(rows) else []
        if named and not any(_HEADER.fullmatch(clean(cell)) for cell in below):
            return named[0], rows[i + 1 :]
    counts = [
        sum(_typical(cells[column]) for _, cells in rows if column < len(cells))
        for column in range(max((len(cells) for _, cells in rows), default=1))
    ]
    likely = [column for column, count in enumerate(counts) if count > max(counts) / 2]
    if len(likely) != 1 and len(counts) > 1:
        raise AlprError(f"{file}: can't tell which column holds the plates; head it 'plate'")
    column = likely[0] if likely else 0
    if len(rows) > 1:
        first = "".join(rows[0][1][column : column + 1])
        wordy = first.istitle() and clean(first).isalpha()
        if wordy or not (_possible(first) or _typical(first.split(" ")[0])):
            return column, rows[1:]
    return column, rows
