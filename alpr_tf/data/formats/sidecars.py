"""A text file beside each photo: the OpenALPR benchmark, UFPR-ALPR and RodoSol-ALPR."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats.tree import Tree, numbers, read_text
from alpr_tf.data.samples import Label, Sample, outlined, plate_box, plate_text

_OPENALPR = re.compile(
    r"^.*\.[A-Za-z]{3,4}((?:[ \t;,]+-?\d+(?:[.,]\d+)?){4})(?:[ \t;,](.*))?$", re.M
)
_UFPR = re.compile(r"^\s*(plate|corners|position_plate)\s*:", re.MULTILINE | re.IGNORECASE)
_SNIFFED_FILES = 10

_Parser = Callable[[Tree, str], tuple[Label, ...]]


def read_openalpr(tree: Tree) -> Iterator[Sample]:
    return _read(tree, _OPENALPR, _openalpr, has_subsets=True)


def read_ufpr(tree: Tree) -> Iterator[Sample]:
    return _read(tree, _UFPR, _ufpr, has_subsets=False)


def _read(tree: Tree, mark: re.Pattern[str], parse: _Parser, has_subsets: bool) -> Iterator[Sample]:
    texts: dict[str, dict[str, str]] = {}
    for file in tree.files(".txt"):
        texts.setdefault(os.path.dirname(file), {})[file[:-4]] = file
    for folder, files in texts.items():
        photos = {photo.rpartition(".")[0]: photo for photo in tree.folders.get(folder, ())}
        paired = [files[key] for key in photos if key in files]
        if not any(_shows(mark, file) for file in paired[:_SNIFFED_FILES]):
            continue
        subset = os.path.basename(folder) if has_subsets and folder != tree.root else None
        for key, file in files.items():
            if key in photos:
                tree.claimed.add(photos[key])
                with tree.reading(file):
                    yield Sample(Path(photos[key]), parse(tree, file), subset or None, file)
            elif _shows(mark, file) and not tree.beside(file):
                tree.fault(file, "no photo of this name beside it")


def _shows(mark: re.Pattern[str], file: str) -> bool:
    with suppress(LabelError, OSError, UnicodeDecodeError):
        return bool(mark.search(read_text(file)[:2000]))
    return False


def _sized_box(words: list[str]) -> np.ndarray:
    if len(words) != 4:
        raise LabelError(f"expected x, y, width and height, not {' '.join(words)!r}")
    x, y, width, height = numbers(words)
    return plate_box(x, y, x + width, y + height)


def _openalpr(tree: Tree, file: str) -> tuple[Label, ...]:
    plates, text = [], read_text(file)
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip():
            with tree.reading(origin := f"{file}:{number}"):
                if not (found := _OPENALPR.match(line)):
                    raise LabelError("expected the photo's name, x, y, width, height and text")
                words = re.findall(
                    r"[^\s;]+" if re.search(r"[\s;]", found[1]) else "[^,]+", found[1]
                )
                box = _sized_box([word.strip(",") for word in words if word != ","])
                plates.append(Label(plate_text(found[2]), box, origin=origin))
    if not text.strip():
        raise LabelError("the file is empty")
    return tuple(plates)


def _ufpr(tree: Tree, file: str) -> tuple[Label, ...]:
    values, origins = {}, {}
    for number, line in enumerate(read_text(file).split("\n"), 1):
        key, _, value = line.lower().partition(":")
        if key.strip() == "plate" and "plate" in values:
            raise LabelError(f"a second plate on line {number}; this format holds one")
        values[key.strip()], origins[key.strip()] = value.strip(), f"{file}:{number}"
    key = next((key for key in ("corners", "position_plate", "plate") if key in values), "")
    if not key:
        raise LabelError("needs `plate:`, with `corners:` or `position_plate:`")
    with tree.reading(origins[key]):
        words, box, corners = re.findall(r"[^\s,]+", values[key]), None, None
        if key == "position_plate":
            box = _sized_box(words)
        elif key == "corners":
            if len(words) != 8:
                raise LabelError(f"expected four x,y pairs, not {values[key]!r}")
            box, corners = outlined(np.reshape(numbers(words), (4, 2)))
        rows = 2 if values.get("type") == "motorcycle" else None
        return (Label(plate_text(values.get("plate")), box, corners, rows, origin=origins[key]),)
    return ()
