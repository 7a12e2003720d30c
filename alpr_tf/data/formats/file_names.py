"""Crops named after their text: `AB123CD.jpg`, `AB123CD_2.jpg`, `AB123CD (2).jpg`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from alpr_tf.data.formats.tree import Tree, stem
from alpr_tf.data.samples import Label, Sample, plate_text, typed_plate_text

_COPY = re.compile(r"(_\d+| ?\(\d+\)|( -)? copy( \d+)?)+$", re.IGNORECASE)
_NO_TEXT = re.compile(
    r"(IMG|PIC|DJI)(\d{4,}|\d{0,2})|P\d{7}|(19|20)\d{6}|\d{10,}|.?|.{17,}"
    r"|(DSC[NF]?|PXL|GOPR|[CM]V?IMG|IMGP|PICT|IMAGE|PHOTO|PICTURE|FRAME|CARS|PLATE|CROP|SAMPLE|TEST"
    r"|TRAIN|SCAN|SNAPSHOT|SCREENSHOT|UNTITLED|DOWNLOAD|PREVIEW|THUMB|THUMBNAIL|FOLDER)\d*"
)
_USUAL_LENGTHS = range(3, 13)
_NUMBERED = re.compile(r"(.*?)(\d+)(\D?)")
_LEAST_SHARE = 0.7
_SHORTEST_RUN = 5


def read(tree: Tree) -> Iterator[Sample]:
    """A folder counts if no other format uses it, and its names are plates, not serials."""
    classes = class_folders(tree)
    for folder, photos in tree.unclaimed().items():
        if len(photos) < len(tree.folders[folder]) or folder in classes:
            continue
        texts = {photo: text for photo in photos if (text := _text(stem(photo)))}
        if _are_plates(texts, len(photos)):
            for photo, text in texts.items():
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
    text = typed_plate_text(name) or ""
    is_word = text.isalpha() and name != name.upper()
    return None if is_word or "_" in name or _NO_TEXT.fullmatch(text) else text


def _are_plates(names: dict[str, str], photos: int) -> bool:
    """`names` has each photo's text. Plates in capitals may be issued in a row."""
    texts = set(names.values())
    usual = sum(len(text) in _USUAL_LENGTHS for text in names.values())
    if usual < _LEAST_SHARE * photos or all(text.isalpha() for text in texts):
        return False
    runs = defaultdict(set)
    for name, text in names.items():
        if found := _NUMBERED.fullmatch(text):
            is_registration = stem(name).isupper() and len(found[2]) > 2
            runs[found[1], found[3]].update([] if is_registration else [int(found[2])])
    serials = sum(len(run) for run in runs.values() if run and _is_counting(sorted(run)))
    padded = sum(text.isdigit() and text.startswith("0") for text in texts)
    return serials <= len(texts) / 2 and padded <= max(2, len(texts) / 2)


def _is_counting(run: list[int]) -> bool:
    """Whether most numbers follow closely on another. A short run must start at 0 or 1."""
    close = sum(b - a <= 2 for a, b in pairwise(run))
    return close >= len(run) // 2 and (len(run) >= _SHORTEST_RUN or run[0] <= 1)
