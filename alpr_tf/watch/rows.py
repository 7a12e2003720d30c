"""A list's text as rows of cells."""

import csv
import io
import re
from collections.abc import Iterator

from alpr_tf.watch.cells import is_typical
from alpr_tf.watch.columns import names_plates
from alpr_tf.watch.entries import LineError

Row = tuple[int, list[str]]
"""The number of a row's first line, and its cells."""

SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(VALUE|REF|NUM|NULL|DIV/0)!)")
_SEPARATORS = "\t;|,\u061b\u060c\uff1b\uff0c\u3001"  # Also the Arabic and the full-width ones.
_COMMENT = re.compile(r'^[ \t]*(#|"?sep=).*', re.MULTILINE)
_SAMPLE = 100_000


def split_rows(text: str) -> Iterator[Row]:
    """The rows that hold something, but for comments. Cells are stripped."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if "#" in text or "sep=" in text:
        text = _COMMENT.sub(_unless_comment, text)
    separator = _separator(text)
    # StringIO would take four bytes for each character of a large list.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    del text
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _check_quotes(cells, separator, line)
            cells = list(map(str.strip, cells))
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise LineError("a quotation mark is never closed, or the line is too long", line) from None


def _unless_comment(found: re.Match[str]) -> str:
    """A header may start with a column named #, and a spreadsheet's error is no comment."""
    first, *rest = re.split(f"[{_SEPARATORS}]", found[0].strip())
    is_header = first.strip() == "#" and any(map(names_plates, rest))
    return found[0] if is_header or SPREADSHEET_ERROR.fullmatch(first) else ""


def _separator(text: str) -> str:
    """The mark that most lines have. A Moroccan plate has bars around its letter."""
    sample = re.sub(r'"[^"\n]*"|\| ?[\u0621-\u06d3] ?\|', "", text[:_SAMPLE])
    lines = [line.strip(" ") for line in sample.split("\n")]
    counts = {mark: sum(mark in line for line in lines) for mark in _SEPARATORS}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _check_quotes(cells: list[str], separator: str, line: int) -> None:
    """A note in quotes may take several lines, but a stray quote must not swallow rows."""
    for cell in cells:
        first, *below = cell.split("\n")
        parts = [part.strip(' "') for text in below for part in text.split(separator)]
        is_ditto = below and not first.split(separator)[0].strip()
        is_unclosed = cell.endswith("\n") and len(below) > 1
        if is_ditto or is_unclosed or any(map(is_typical, parts)):
            raise LineError(
                'a quotation mark (") here takes in the lines below; remove it or close it', line
            )
