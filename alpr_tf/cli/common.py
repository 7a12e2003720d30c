"""Options and terminal output that several commands share."""

import argparse
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TextIO, TypeVar

from alpr_tf.core.errors import AlprError
from alpr_tf.core.folders import Input, find_inputs
from alpr_tf.core.presets import DEFAULT_MODEL
from alpr_tf.core.urls import is_url, without_secrets
from alpr_tf.inference.reader import PlateReader
from alpr_tf.inference.runtimes import RUNTIMES

T = TypeVar("T")


def add_reader_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default=DEFAULT_MODEL, metavar="M", help="a model's name or folder (%(default)s)"
    )
    parser.add_argument("--threads", type=int, metavar="N", help="photos at once (one a core)")
    parser.add_argument(
        "--runtime",
        choices=RUNTIMES,
        default=RUNTIMES[0],
        help="litert is int8 on the CPU (the default); keras is float, on a GPU if there is one",
    )
    paper = parser.add_argument_group("for the first paper's models")
    paper.add_argument(
        "--scale",
        type=int,
        action="append",
        metavar="PX",
        help="the shorter side at which to look at a photo; repeat it for a multi-scale test",
    )
    paper.add_argument(
        "--one-plate", action="store_true", help="keep the best plate, preferring 7 characters"
    )


def add_pattern_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pattern",
        action="append",
        metavar="P",
        help="a layout to favour, such as LLDDLLL (L letter, D digit, A either); may be repeated",
    )


def add_output_arguments(parser: argparse.ArgumentParser, each: str) -> None:
    formats = parser.add_mutually_exclusive_group()
    for name, text in (("json", f"one JSON line a {each}"), ("csv", "one CSV row a plate")):
        formats.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, help=text
        )
    parser.set_defaults(format="table")
    parser.add_argument("--watch", metavar="LIST", help="a text or CSV file of plates to look for")


def inputs_of(paths: Sequence[str], suffixes: frozenset[str]) -> tuple[list[Input], bool]:
    """The files to work on, and whether a folder held none, which is reported."""
    for url in filter(is_url, paths):
        raise AlprError(f"{without_secrets(url)} is a URL; only track reads those")
    inputs = list(find_inputs(paths, suffixes))
    fruitful = {item.root or item.path for item in inputs}
    empty = [path for path in paths if path not in fruitful]
    for folder in empty:
        complain(f"{folder}: no photos in this folder")
    return inputs, bool(empty)


def open_reader(args: argparse.Namespace) -> PlateReader:
    patterns = [p for given in getattr(args, "pattern", None) or () for p in given.split(",")]
    with no_native_logs() if args.runtime == "litert" else nullcontext():
        return PlateReader(
            args.model,
            threads=args.threads,
            runtime=args.runtime,
            patterns=patterns,
            scales=args.scale or (),
            one_plate=args.one_plate,
        )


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
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def pad(text: str, width: int) -> str:
    return text + " " * (width - _columns(text))


def table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_columns, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(pad, row, widths)).rstrip() for row in cells)
