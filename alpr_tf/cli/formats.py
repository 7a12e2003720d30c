"""Results as lines of a table, of JSON or of CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from alpr_tf.cli.common import pad, printable
from alpr_tf.core.plate import Result

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


@dataclass(frozen=True)
class Format:
    header: str | None
    lines: Callable[[Result], list[str]]


def _table_line(text: str, confidence: str, box: str, source: str) -> str:
    return f"{pad(text, 13)}  {confidence:>10}  {box:19}  {printable(source)}"


def _table_lines(result: Result) -> list[str]:
    source = str(result.source)
    if result.error is not None:
        return []
    return [
        _table_line(p.text, f"{p.confidence:.2f}", " ".join(f"{v:.0f}" for v in p.box), source)
        for p in result.plates
    ] or [_table_line("(no plate)", "", "", source)]


def _csv_line(cells: Iterable[object]) -> str:
    """An apostrophe keeps a spreadsheet from running a cell that looks like a formula."""
    line = io.StringIO()
    safe = (f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in cells)
    csv.writer(line).writerow(safe)
    return line.getvalue().removesuffix("\r\n")


def _csv_lines(result: Result) -> list[str]:
    rows = [[plate.text, plate.confidence, *plate.box] for plate in result.plates] or [[""] * 6]
    return [_csv_line((result.source, *row, result.error or "")) for row in rows]


FORMATS = {
    "table": Format(_table_line("PLATE", "CONFIDENCE", "BOX", "SOURCE"), _table_lines),
    "json": Format(None, lambda result: [json.dumps(result.to_dict(), ensure_ascii=False)]),
    "csv": Format("source,text,confidence,x1,y1,x2,y2,error", _csv_lines),
}
