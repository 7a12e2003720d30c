"""Finding the photos among the files and folders that a user names."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from alpr_tf.io.images import SUFFIXES

WRITABLE_VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".ts")
VIDEO_SUFFIXES = frozenset(
    {
        *WRITABLE_VIDEO_SUFFIXES,
        ".webm",
        ".avi",
        ".mts",
        ".m2ts",
        ".mpg",
        ".mpeg",
        ".flv",
        ".wmv",
        ".3gp",
    }
)
MEDIA_SUFFIXES = SUFFIXES | VIDEO_SUFFIXES
OUTPUT_MARKER = ".alpr-tf-output"
"""A folder that holds this file holds our own pictures, and is not searched."""


@dataclass(frozen=True, slots=True)
class Input:
    """A file to read: its path as the user would write it, and the folder it was found in."""

    path: str
    root: str | None = None


def is_video(path: str | Path) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def find_inputs(paths: Iterable[str], suffixes: frozenset[str] = SUFFIXES) -> Iterator[Input]:
    """Named files as they are, and the photos below named folders in order of name."""
    for path in paths:
        if os.path.isdir(path):
            yield from (Input(file, path) for file in _walk(path, suffixes, frozenset()))
        else:
            yield Input(path)


def _walk(folder: str, suffixes: frozenset[str], above: frozenset[str]) -> Iterator[str]:
    """Follows links, but not in circles. An unlistable folder is yielded, to fail later."""
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if os.path.isdir(entry):
            if not Path(entry, OUTPUT_MARKER).exists():
                yield from _walk(entry.path, suffixes, above | {real})
        # Opening a pipe would block. A broken link is kept, so that it is reported.
        elif Path(entry).suffix.lower() in suffixes and (
            os.path.isfile(entry) or not os.path.exists(entry)
        ):
            yield entry.path
