"""CCPD: the box, corners and characters are in the photo's name."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from alpr_tf.core.alphabet import PROVINCES
from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats.tree import Tree, stem
from alpr_tf.data.samples import Label, Sample, plate_box

FIRST_CHARACTERS = PROVINCES + "警学"
OTHER_CHARACTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ0123456789"
_POINT = r"(-?\d+)[&,_](-?\d+)"  # Some hosts rewrite the ampersands.
_NAME = re.compile(
    rf"[\d.]+-\d+_\d+-{_POINT}_{_POINT}-{'_'.join([_POINT] * 4)}"
    r"-(\d+(?:_\d+){6,7})-\d+-\d+(\D.*)?"
)
_SUBSET = re.compile(r".*\bccpd_([a-z]+)", re.IGNORECASE | re.DOTALL)
_NO_PLATES = "np"


def read(tree: Tree) -> Iterator[Sample]:
    for folder, photos in tree.unclaimed().items():
        named = _SUBSET.match(os.sep.join(os.path.abspath(folder).split(os.sep)[-2:]))
        subset = named[1].lower() if named else None
        for photo in photos:
            if subset == _NO_PLATES:
                yield Sample(Path(photo), (), subset, photo)
            elif found := _NAME.fullmatch(stem(photo)):
                tree.claimed.add(photo)
                with tree.reading(photo):
                    yield Sample(Path(photo), (_label(found),), subset, photo)


def _label(name: re.Match[str]) -> Label:
    values = [float(value) for value in name.groups()[:12]]
    text = ""
    for at, index in enumerate(map(int, name[13].split("_"))):
        characters = OTHER_CHARACTERS if at else FIRST_CHARACTERS
        if index > len(characters):
            raise LabelError(f"CCPD has no character {index}")
        text += characters[index : index + 1]
    corners = np.array(values[8:] + values[4:8]).reshape(4, 2)
    return Label(text or None, plate_box(*values[:4]), corners, 1, text_source="publisher")
