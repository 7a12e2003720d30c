"""Photos' results and vehicles' events as lines of a table, of JSON or of CSV."""

import argparse
import csv
import io
import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from alpr_tf.cli.terminal import pad, printable, say
from alpr_tf.core.plate import Result
from alpr_tf.watch.lists import Reading, WatchList

Row = dict[str, Any]
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_WATCH_KEYS = ("match", "plate", "note")


def add_output_arguments(parser: argparse.ArgumentParser, each: str) -> None:
    formats = parser.add_mutually_exclusive_group()
    for name, text in (("json", f"one JSON line a {each}"), ("csv", "one CSV row a plate")):
        formats.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, help=text
        )
    parser.set_defaults(format="table")


def _csv_line(cells: Iterable[object]) -> str:
    """An apostrophe keeps a spreadsheet from running a cell that looks like a formula."""
    line = io.StringIO()
    safe = (f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in cells)
    csv.writer(line).writerow(safe)
    return line.getvalue().removesuffix("\r\n")


class Printer:
    """Prints as results come, so a table's columns have fixed widths. Starts with the header."""

    csv_columns: tuple[str, ...]
    table_columns: dict[str, int]

    def __init__(self, format: str, watch: WatchList | None) -> None:
        self._format, self._watch = format, watch
        if watch:
            self.csv_columns += tuple(f"watch_{key}" for key in _WATCH_KEYS)
            *first, last = self.table_columns.items()
            self.table_columns = dict([*first, ("watch", 28), last])
        if format == "csv":
            say(",".join(self.csv_columns))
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
            watch = {f"watch_{key}": (row.get("watch") or {}).get(key, "") for key in _WATCH_KEYS}
            if self._format == "csv":
                say(_csv_line((row | watch).get(name, "") for name in self.csv_columns))
            elif "error" not in row:
                shown = {"plate": row.get("text", "(no plate)"), "watch": " ".join(watch.values())}
                self._table_row(row | shown)

    def _table_row(self, row: Row) -> None:
        cells = (pad(printable(_shown(row.get(n, ""))), w) for n, w in self.table_columns.items())
        say("  ".join(cells).rstrip())


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(f"{number:.0f}" for number in value)
    return f"{value:.2f}" if isinstance(value, float) else str(value)


class PhotoPrinter(Printer):
    csv_columns = ("source", "text", "confidence", "x1", "y1", "x2", "y2", "error")
    table_columns = {"plate": 13, "confidence": 10, "box": 19, "source": 0}  # noqa: RUF012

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
    table_columns = {"plate": 13, "confidence": 10, "from": 19, "to": 19, "others": 0}  # noqa: RUF012

    def print(self, event: Row) -> None:
        more = {"others": " ".join(other["text"] for other in event["runners_up"])}
        for name, key in (("from", "first_seen"), ("to", "last_seen")):
            more[name] = event[f"{key}_utc"][:19] if "id" in event else event[key]
        self._print(event, [event | more])
