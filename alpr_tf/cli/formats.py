"""Photos' results and vehicles' events as lines of a table, of JSON or of CSV."""

import argparse
import csv
import io
import json
import re
from dataclasses import asdict
from typing import Any

from alpr_tf.cli.terminal import pad, printable, say
from alpr_tf.core.normalise import for_display
from alpr_tf.core.plate import Result
from alpr_tf.watch.lists import WatchList
from alpr_tf.watch.matcher import Reading

Row = dict[str, Any]
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_PLATE_COLUMNS = ("text", "formatted", "others", "watch_plate")
_PLATE_TEXT = re.compile(r"\w[\w ]*")
_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel takes UTF-8 for the system's code page.


def add_output_arguments(parser: argparse.ArgumentParser, each: str) -> None:
    formats = parser.add_mutually_exclusive_group()
    for name, text in (
        ("json", f"one JSON line a {each}"),
        ("csv", "one CSV row a plate"),
        ("spreadsheet", "CSV that keeps a plate such as 0123 as text in a spreadsheet"),
    ):
        formats.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, help=text
        )
    parser.set_defaults(format="table")


def _csv_line(row: Row, for_spreadsheet: bool) -> str:
    """An apostrophe keeps a spreadsheet from running a cell that looks like a formula.

    A spreadsheet makes a number of `0123` or `12E45` even in quotes, but not of `="0123"`.
    """
    cells = []
    for name, cell in row.items():
        if for_spreadsheet and name in _PLATE_COLUMNS and _PLATE_TEXT.fullmatch(cell):
            cell = f'="{for_display(cell)}"'
        elif isinstance(cell, str) and _FORMULA.match(cell):
            cell = f"'{cell}"
        cells.append(cell)
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


class Printer:
    """Prints as results come, so a table's columns have fixed widths. Starts with the header."""

    csv_columns: tuple[str, ...]
    last_csv_columns: tuple[str, ...] = ()
    table_columns: dict[str, int]

    def __init__(self, format: str, watch: WatchList | None) -> None:
        self._format, self._watch = format, watch
        if watch:
            self.csv_columns += ("watch_match", "watch_plate", "watch_note", "formatted")
            self.csv_columns += ("watch_lists", "watch_ban")
            *first, last = self.table_columns.items()
            self.table_columns = dict([*first, ("watch", 28), last])
        else:
            self.csv_columns += ("formatted",)
        self.csv_columns += self.last_csv_columns
        if format == "csv":
            say(",".join(self.csv_columns))
        elif format == "spreadsheet":
            say(_BYTE_ORDER_MARK + ",".join(self.csv_columns))
        elif format == "table":
            self._table_row({name: name.upper() for name in self.table_columns})

    def watched(self, reading: Reading) -> Row:
        """The "watch" key of a plate or event, if there is a list."""
        if not self._watch:
            return {}
        match = self._watch.match(reading)
        return {"watch": match and asdict(match)}

    def _print(self, whole: Row, rows: list[Row]) -> None:
        if self._format == "json":
            return say(json.dumps(whole, ensure_ascii=False))
        for row in rows:
            row = {"formatted": row.get("text", "")} | row
            if self._format != "table":
                row |= _watch_cells(row.get("watch"))
                if "text" in row:
                    row["partial"] = _true_or_false(row.get("partial", False))
                cells = {name: row.get(name, "") for name in self.csv_columns}
                say(_csv_line(cells, self._format == "spreadsheet"))
            elif "error" not in row:
                shown = {
                    "plate": for_display(row["formatted"]) if "text" in row else "(no plate)",
                    "others": " ".join(map(for_display, row.get("others", "").split())),
                    "watch": self._watch_words(row.get("watch")),
                }
                self._table_row(row | shown)

    def _watch_words(self, match: Row | None) -> str:
        """A match for the table. Its lists are named if there is a choice."""
        if not match or not self._watch:
            return ""
        kind = "near banned" if match["ban"] and match["match"] == "near" else match["match"]
        words = [kind, for_display(match["plate"]), match["note"]]
        if len(self._watch.summaries()) > 1:
            words.append(f"({', '.join(match['lists'])})")
        return " ".join(filter(None, words))

    def _table_row(self, row: Row) -> None:
        cells = (pad(printable(_shown(row.get(n, ""))), w) for n, w in self.table_columns.items())
        say("  ".join(cells).rstrip())


def _true_or_false(flag: bool) -> str:
    return "true" if flag else "false"


def _watch_cells(match: Row | None) -> Row:
    if not match:
        return {}
    cells = match | {"lists": "; ".join(match["lists"]), "ban": _true_or_false(match["ban"])}
    return {f"watch_{key}": value for key, value in cells.items()}


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(f"{number:.0f}" for number in value)
    return f"{value:.2f}" if isinstance(value, float) else str(value)


class PhotoPrinter(Printer):
    csv_columns = ("source", "text", "confidence", "x1", "y1", "x2", "y2", "error")
    last_csv_columns = ("page", "partial")
    table_columns = {"plate": 16, "confidence": 10, "box": 19, "source": 0}  # noqa: RUF012

    def print(self, result: Result) -> None:
        whole = result.to_dict()
        rows = []
        for plate, row in zip(result.plates, whole.get("plates", ()), strict=True):
            row |= self.watched(plate)
            rows.append(whole | row | dict(zip(("x1", "y1", "x2", "y2"), plate.box, strict=True)))
        self._print(whole, rows or [whole])


class EventPrinter(Printer):
    csv_columns = (
        *("text", "confidence", "first_seen", "last_seen", "frames", "others"),
        *("id", "first_seen_utc", "last_seen_utc", "snapshot"),
    )
    last_csv_columns = ("partial",)
    table_columns = {"plate": 16, "confidence": 10, "from": 19, "to": 19, "others": 0}  # noqa: RUF012

    def print(self, event: Row) -> None:
        more = {"others": " ".join(other["text"] for other in event["runners_up"])}
        for name, key in (("from", "first_seen"), ("to", "last_seen")):
            moment = event.get(f"{key}_utc")
            more[name] = moment[:19] if moment else event[key]
        self._print(event, [event | more])
