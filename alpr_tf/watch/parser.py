"""From a list as people type it, or save it from a spreadsheet, to its entries."""

import re
from itertools import chain, islice

from alpr_tf.core.errors import AlprError
from alpr_tf.core.normalise import without_marks
from alpr_tf.core.spellings import spellings
from alpr_tf.watch import statuses
from alpr_tf.watch.cells import has_typical_shape, is_plate, is_unmistakable
from alpr_tf.watch.columns import Columns, find_columns
from alpr_tf.watch.entries import Entry, LineError, ParsedList, Remark
from alpr_tf.watch.rows import SPREADSHEET_ERROR, Row, split_rows

_ROWS_FOR_LAYOUT = 500
_LONGEST_SHOWN = 60
_SHORTEST_COUNT = 3
_NUMBERING = re.compile(r"\d{1,6}(\. +|\) *)|[-*•] +")
_NUMBER_PLATE = re.compile(r"\d[\d -]{3,}")
_AS_TEXT = re.compile(r'="(.*)"')
_AS_NUMBER = re.compile(r"\d([.,]\d+)?E[+]\d+|\d+\.0", re.IGNORECASE)
_NO_VALUE = {"", "-", "--", "?", "n/a", "none", "null", "nan", "tba", "tbc", "tbd", "unknown"}
_MAY_BE_ARABIC = re.compile("[\u0621-\u06d3\ufb50-\ufefc]")


def parse_list(text: str, name: str = "list") -> ParsedList:
    """Understand a list of plates. No row is dropped in silence, but for comments.

    Args:
        text: A plate on each line, or CSV.
        name: What errors call the list.

    Returns:
        The entries in the list's order, and remarks on titles and on rows that gave none.

    Raises:
        AlprError: A line is unclear. The message names it and the cause.

    >>> parse_list("name,plate\\nAnn,ab-123 cd").entries
    [Entry(typed='ab-123 cd', note='Ann', line=2, banned=False, until=None)]
    """
    line = 0
    try:
        rows = split_rows(text)
        top = list(islice(rows, _ROWS_FOR_LAYOUT))
        columns, above = find_columns(top)
        reader = _RowReader(columns)
        for line, cells in top[: above - bool(columns.header)]:
            reader.remark(line, f"{_shown(cells)} is taken for a title")
        _refuse_counting(top[above:], columns.plates[0])
        for line, cells in chain(top[above:], rows):
            reader.read(line, cells)
    except LineError as error:
        raise AlprError(f"{name}:{error.line or line}: {error}") from None
    return reader.parsed


class _RowReader:
    """Turns the rows below the header into entries."""

    def __init__(self, columns: Columns) -> None:
        self.parsed = ParsedList()
        self._columns = columns
        named = [place for place, name in enumerate(columns.header) if name]
        self._width = max([columns.plates[-1], *named]) + 1
        self._has_terms = bool(columns.statuses) or columns.until is not None

    def remark(self, line: int, message: str) -> None:
        self.parsed.remarks.append(Remark(line, message))

    def read(self, line: int, cells: list[str]) -> None:
        columns = self._columns
        if cells[0][:1] == "#" and not SPREADSHEET_ERROR.fullmatch(cells[0]):
            return  # A comment that a spreadsheet put in quotes.
        if cells == columns.header:
            return  # The header again, where two lists were joined.
        is_short = len(cells) < self._width
        if is_short:
            cells += [""] * (self._width - len(cells))
        elif len(cells) > self._width:
            self._check_extra_cells(line, cells)
        notes, plates = cells.copy(), []
        for place in columns.plates:
            plate, notes[place] = cells[place], ""
            if not has_typical_shape(plate) or ". " in plate:
                plate, notes[place] = self._unusual_plate(line, cells, place)
            if plate:
                plates.append(plate)
        if not plates:
            self._check_row_without_plate(line, cells, is_short)
            return
        note = ", ".join(filter(None, notes))
        banned, until = False, None
        if note and statuses.may_hold_bans(note):
            banned = any(map(statuses.note_bans, notes))
        if self._has_terms:
            for place in columns.statuses:
                banned |= statuses.status_bans(columns.header[place], cells[place])
            if columns.until is not None:
                until = statuses.last_day(cells[columns.until])
        for plate in plates:
            self.parsed.entries.append(Entry(plate, note, line, banned, until))
            if not plate.isascii() and _MAY_BE_ARABIC.search(plate) and not spellings(plate).sure:
                self.remark(
                    line,
                    f"the order of {plate!r} is unclear, so it gives near matches only; "
                    "type its letters first, and its number without spaces",
                )

    def _unusual_plate(self, line: int, cells: list[str], place: int) -> tuple[str, str]:
        """The plate in a cell that is not plainly one, or "" if it has none; and its comment."""
        cell = cells[place]
        if SPREADSHEET_ERROR.fullmatch(cell) or _AS_NUMBER.fullmatch(cell):
            raise LineError(f"a spreadsheet made {cell} of this plate; format the column as text")
        plate, _, comment = cell.partition("#")
        plate = plate.strip()
        if numbering := _NUMBERING.match(plate):
            plate = plate[numbering.end() :]
        if as_text := _AS_TEXT.fullmatch(plate):
            plate = as_text[1]
        if without_marks(plate).lower() in _NO_VALUE:
            return "", ""
        if not has_typical_shape(plate):
            self._check_not_shifted(cells, place)
        if not is_plate(plate) or statuses.note_bans(plate):
            raise LineError(
                f"{_shown([cell])} is no plate; give each plate a line of its own, in capitals, "
                "with a comma before a note or # before a comment"
            )
        return plate, comment.strip()

    def _check_not_shifted(self, cells: list[str], place: int) -> None:
        """A comma in a name moves half of the name into the plates' column."""
        if self._columns.header and (place == 0 or _NUMBER_PLATE.fullmatch(cells[place])):
            return
        for other, cell in enumerate(cells):
            is_suspect = other == place + 1 or not self._columns.header
            if is_suspect and other not in self._columns.plates and is_unmistakable(cell):
                raise LineError(
                    f"{cell!r} looks like the plate, but its column has {_shown([cells[place]])}; "
                    "keep the columns in order, and put quotes around a name with a comma"
                )

    def _check_extra_cells(self, line: int, cells: list[str]) -> None:
        """Cells past the last column are a note, unless they may have moved the columns."""
        columns, extra = self._columns, cells[self._width :]
        if not any(extra):
            return
        plate = next(filter(is_unmistakable, extra), None)
        if columns.header and (self._has_terms or (plate and columns.plates != (0,))):
            raise LineError("more cells than the header has; put quotes around a text with a comma")
        if plate:
            self.remark(line, f"{plate!r} is taken for a note; a plate needs a line of its own")

    def _check_row_without_plate(self, line: int, cells: list[str], is_short: bool) -> None:
        if any(cells[place].startswith("#") for place in self._columns.plates):
            return
        for place, cell in enumerate(cells):
            if is_unmistakable(cell) and (is_short or not self._columns.holds_codes(place)):
                raise LineError(f"{cell!r} is not in the plates' column; add the missing cells")
        self.remark(line, f"{_shown(cells)} has no plate, and is left out")


def _refuse_counting(rows: list[Row], place: int) -> None:
    """Some plates do start with a digit and a space, but not with 1, 2 and 3 in turn."""
    cells = [cells[place] for _, cells in rows[:_SHORTEST_COUNT] if place < len(cells)]
    counted = [cell for number, cell in enumerate(cells, 1) if cell.startswith(f"{number} ")]
    if len(counted) == _SHORTEST_COUNT:
        raise LineError("the lines seem numbered; put a comma after each number", rows[0][0])


def _shown(cells: list[str]) -> str:
    return repr(", ".join(filter(None, cells))[:_LONGEST_SHOWN])
