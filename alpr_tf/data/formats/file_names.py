"""Crops named after their text: `AB123CD.jpg`, `AB123CD_2.jpg`, `AB123CD (2).jpg`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from alpr_tf.data.formats.tree import Tree, stem
from alpr_tf.data.samples import Label, Sample, plate_text

_COPY = re.compile(r"(_\d+| ?\(\d+\)|( -)? copy( \d+)?)+$", re.IGNORECASE)
_NO_TEXT = re.compile(
    r"(IMG|IMAGE|DSC[NF]?|PXL|GOPR|DJI|MVIMG|PHOTO|PIC|PICTURE|FRAME|CARS|PLATE|CROP|SAMPLE|TEST"
    r"|TRAIN|SCAN|SNAPSHOT|UNTITLED|DOWNLOAD|PREVIEW|THUMB|THUMBNAIL|FOLDER)(\d{4,}|\d{0,2})"
    r"|(IMAGE|PHOTO|FRAME|CARS|PLATE|CROP|SAMPLE|SCREENSHOT)\d*|(19|20)\d{6}|.{0,1}|.{17,}"
)
_NUMBERED = re.compile(r"(.*?)(\d+)")
_LEAST_SHARE = 0.7
_SHORTEST_RUN = 5


def read(tree: Tree) -> Iterator[Sample]:
    """A folder counts if no other format uses it, and its names are plates, not serials."""
    classes = class_folders(tree)
    for folder, photos in tree.unclaimed().items():
        if len(photos) < len(tree.folders[folder]) or folder in classes:
            continue
        texts = [_text(stem(photo)) for photo in photos]
        if _are_plates([text for text in texts if text], len(photos)):
            for photo, text in zip(photos, texts, strict=True):
                if text:
                    yield Sample(Path(photo), (Label(text),), None, photo)


def class_folders(tree: Tree) -> set[str]:
    """The folders that, like most of their neighbours, are named after one character."""
    families = defaultdict(list)
    for folder in tree.folders:
        families[os.path.dirname(folder)].append(folder)
    return {
        folder
        for family in families.values()
        if sum(len(plate_text(os.path.basename(f)) or "") == 1 for f in family)
        >= max(2, len(family) / 2)
        for folder in family
    }


def _text(name: str) -> str | None:
    name = _COPY.sub("", name)
    text = plate_text(name) or ""
    is_word = text.isalpha() and name != name.upper()
    return None if is_word or "_" in name or _NO_TEXT.fullmatch(text) else text


def _are_plates(texts: list[str], photos: int) -> bool:
    distinct = set(texts)
    if len(texts) < _LEAST_SHARE * photos or all(text.isalpha() for text in distinct):
        return False
    runs = defaultdict(list)
    for found in filter(None, map(_NUMBERED.fullmatch, distinct)):
        runs[found[1]].append(int(found[2]))
    serials = sum(len(run) for run in runs.values() if _is_counting(sorted(run)))
    return serials <= len(distinct) / 2


def _is_counting(run: list[int]) -> bool:
    """Whether most numbers follow closely on another. A short run must start at 0 or 1."""
    close = sum(b - a <= 2 for a, b in pairwise(run))
    return close >= len(run) // 2 and (len(run) >= _SHORTEST_RUN or run[0] <= 1)
