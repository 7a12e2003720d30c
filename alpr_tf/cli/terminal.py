"""Messages, tables and progress bars on the terminal."""

import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO, TypeVar

T = TypeVar("T")
_LEFT_TO_RIGHT_MARK = "\u200e"


@contextmanager
def no_native_logs() -> Iterator[None]:
    """LiteRT and TensorFlow report on their start to standard error, with no switch for that."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def progress(items: Iterable[T], total: int) -> Iterator[T]:
    """Show a bar on standard error, if that is a terminal."""
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm

    with tqdm(items, total=total, unit=" photos", leave=False) as bar:
        yield from bar


def say(line: str, stream: TextIO | None = None) -> None:
    """Print a line without breaking the progress bar."""
    stream = stream or sys.stdout
    if stream.isatty() and sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(line, stream)
    else:
        stream.write(line + "\n")


def complain(message: str) -> None:
    say(f"alpr-tf: {printable(message)}", sys.stderr)


def printable(text: str) -> str:
    """Escape control characters, so that a file name can't steer the terminal."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def _columns(text: str) -> int:
    """Chinese, Japanese and Korean characters take two, and accents and direction marks none."""
    composed = unicodedata.normalize("NFC", text)
    visible = (c for c in composed if unicodedata.category(c) not in ("Cf", "Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def pad(text: str, width: int) -> str:
    """Fill a table's cell. A mark keeps right-to-left text from drawing the next cell into it."""
    if any(unicodedata.bidirectional(c) in ("R", "AL") for c in text):
        text += _LEFT_TO_RIGHT_MARK
    return text + " " * (width - _columns(text))


def table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_columns, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(pad, row, widths)).rstrip() for row in cells)
