"""Which columns of a list hold plates, and which say whether those may enter."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from alpr_tf.core.normalise import normalise
from alpr_tf.watch import statuses
from alpr_tf.watch.cells import holds_plate, is_plate, is_typical, is_unmistakable
from alpr_tf.watch.entries import LineError

_PLATE_NAME = re.compile(
    r"(CAR|VEHICLE|NUMBER|LICEN[CS]E)*(PLATES?|REG|REGISTRATIONS?|LICEN[CS]E|VRM|VRN)(NUMBERS?|NO|TEXT)?"
    r"|TEXT|(KFZ)?KENNZEICHEN|IMMATRICULATION|MATR[IÍ]CULA|PLACA|TARGA|KENTEKEN|PLAKA|PLATNOMOR"
    r"|车牌号?码?|차량번호|ナンバ|車両番号|(เลข)?ทะเบยน(รถ)?|(رقم)?(ال)?لوح[ةه]|(شماره)?پلاک"
)
_VEHICLE_NAME = re.compile(r"(CAR|VEHICLE|AUTO)S?(NUMBER|NO)?|NUMBER")
_ORDINAL = re.compile(
    r"^(FIRST|SECOND(ARY)?|THIRD|1ST|2ND|3RD|MAIN|PRIMARY|OTHER|EXTRA|ADDITIONAL|SPARE|TRAILER"
    r"|SPOUSE|PARTNER|ALT(ERNATE|ERNATIVE)?)|\d$"
)
_CODE_NAME = re.compile(r".*(ID|NO|NUMBER|CODE|BADGE|PERMIT|FLAT|UNIT|SPACE|BAY|MODEL)")
_MOST_TITLE_ROWS = 30


@dataclass(frozen=True)
class Columns:
    """A list's layout. `header` is empty if it has none. The rest are places in a row."""

    header: list[str]
    plates: tuple[int, ...]
    statuses: tuple[int, ...] = ()
    until: int | None = None

    def holds_codes(self, place: int) -> bool:
        """Whether a column is headed as numbers that are no plates, such as `Staff ID`."""
        return place < len(self.header) and bool(_CODE_NAME.fullmatch(_name(self.header[place])))


def _name(cell: str) -> str:
    return normalise(re.sub(r"\(.*\)", "", cell[:100])).replace(" ", "")


def names_plates(cell: str) -> bool:
    """Whether `cell` is a header such as `Reg No.` or `plate 2`."""
    return bool(_PLATE_NAME.fullmatch(_ORDINAL.sub("", _name(cell))))


def find_columns(rows: Sequence[tuple[int, list[str]]]) -> tuple[Columns, int]:
    """The layout of a list that starts with `rows`, and how many of them are titles or header."""
    for i, (line, cells) in enumerate(rows[:_MOST_TITLE_ROWS]):
        if any(is_unmistakable(c) and c.isupper() and not names_plates(c) for c in cells):
            if sum(map(bool, cells)) > 1:
                break
        elif any(map(names_plates, cells)) and not _is_title_of_header(rows[i : i + 2]):
            _refuse_plates_above(rows[:i])
            return _with_header(cells, _named_columns(cells, line)), i + 1
    column = _likeliest_column(rows)
    titles = 0
    while titles < len(rows) - 1 and _is_title(rows[titles][1], column):
        titles += 1
    if titles and sum(map(bool, rows[titles - 1][1])) > 1:
        return _with_header(rows[titles - 1][1], (column,)), titles
    return Columns([], (column,)), titles


def _is_title_of_header(rows: Sequence[tuple[int, list[str]]]) -> bool:
    """A title such as `Plates` may stand above the true header."""
    return len(rows) == 2 and sum(map(bool, rows[0][1])) == 1 and any(map(names_plates, rows[1][1]))


def _refuse_plates_above(titles: Sequence[tuple[int, list[str]]]) -> None:
    for line, cells in titles:
        if plate := next(filter(is_unmistakable, cells), None):
            raise LineError(
                f"{plate!r} stands above the header; move it below, or put # before a title", line
            )


def _is_title(cells: list[str], column: int) -> bool:
    cell = cells[column] if column < len(cells) else ""
    if any(map(holds_plate, cells)) or cell[:1].isdigit():
        return False
    return not is_plate(cell) or bool(_VEHICLE_NAME.fullmatch(_name(cell)))


def _named_columns(header: list[str], line: int) -> tuple[int, ...]:
    named = tuple(place for place, cell in enumerate(header) if names_plates(cell))
    names = [_name(cell) for cell in header]
    if len({names[place] for place in named if not _ORDINAL.search(names[place])}) > 1:
        raise LineError(
            "several columns are named as plates; keep one, or name them plate and plate 2", line
        )
    for cell, name in zip(header, names, strict=True):
        if _ORDINAL.search(name) and _VEHICLE_NAME.fullmatch(_ORDINAL.sub("", name)):
            raise LineError(
                f"can't tell whether the column {cell!r} holds plates; name it 'plate 2' or 'note'",
                line,
            )
    return named


def _with_header(header: list[str], plates: tuple[int, ...]) -> Columns:
    def named(*patterns: re.Pattern[str]) -> list[int]:
        return [i for i, c in enumerate(header) if any(p.fullmatch(_name(c)) for p in patterns)]

    status = named(statuses.STATUS_HEADER, statuses.ALLOWED_HEADER, statuses.BANNED_HEADER)
    return Columns(header, plates, tuple(status), next(iter(named(statuses.UNTIL_HEADER)), None))


def _likeliest_column(rows: Sequence[tuple[int, list[str]]]) -> int:
    """The one column that looks like plates."""
    if all(not any(cells[1:]) for _, cells in rows):
        return 0
    likely = _columns_of(rows, is_typical) or _columns_of(rows, holds_plate)
    likely = likely or _columns_of(rows, lambda cell: is_plate(cell) and cell == cell.upper())
    if len(likely) > 1 and len(rows) == 1:
        likely = _columns_of(rows, is_unmistakable)
    if len(likely) != 1:
        raise LineError(
            "can't tell which column holds the plates; head it 'plate', "
            "and give each plate a line of its own",
            rows[0][0],
        )
    return likely[0]


def _columns_of(rows: Sequence[tuple[int, list[str]]], fits: Callable[[str], bool]) -> list[int]:
    """The columns in which `fits` is true over half as often as in the best one."""
    counts = [0] * max(len(cells) for _, cells in rows)
    for _, cells in rows:
        for place, cell in enumerate(cells):
            counts[place] += fits(cell.lstrip("#"))
    least = max(counts) / 2
    return [place for place, count in enumerate(counts) if count > least]
