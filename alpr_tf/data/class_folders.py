"""Labelled characters: a folder with one sub-folder a class."""

import os
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from alpr_tf.core.alphabet import BACKGROUND
from alpr_tf.core.errors import LabelError
from alpr_tf.data.labels import LABEL_FILE, VALIDATION_SHARE, Label, Sample
from alpr_tf.io.folders import find_inputs

_ARCHIVE_LITTER = "__MACOSX"


def read_class_folders(folder: str | os.PathLike[str]) -> list[Sample]:
    """Every picture below each sub-folder, with the sub-folder's name as its one label's text.

    `a` is the class `A`, unless both are there. Hidden and stray files are passed over.
    """
    root = Path(folder)
    if not root.is_dir():
        raise LabelError(f"{root}: {'not a' if root.exists() else 'no such'} folder")
    if (root / LABEL_FILE).exists():
        raise LabelError(f"{root} holds plates; a character classifier takes one folder a class")
    found: dict[str, list[Path]] = defaultdict(list)
    for item in find_inputs([str(root)]):
        name, *below = Path(item.path).relative_to(root).parts
        if below and name != _ARCHIVE_LITTER:
            found[unicodedata.normalize("NFC", name)].append(Path(item.path))
    if not found:
        raise LabelError(f"{root}: no pictures in sub-folders; make one folder a class, as in A/")
    spellings = Counter(name.casefold() for name in found)
    labels = {n: Label(n if spellings[n.casefold()] > 1 else _usual_case(n)) for n in found}
    return [
        Sample(file, (labels[name],), origin=str(file))
        for name, files in found.items()
        for file in files
    ]


def _usual_case(name: str) -> str:
    if name.casefold() == BACKGROUND:
        return BACKGROUND
    return name.upper() if len(name.upper()) == 1 else name


def class_of(sample: Sample, classes: Sequence[str] = ()) -> str:
    """A sample's class, spelt as in `classes` if it is there in any case."""
    name = sample.plates[0].text or ""
    if name in classes:
        return name
    return next((known for known in classes if known.casefold() == name.casefold()), name)


def split_classes(samples: Iterable[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Training and validation pictures: a tenth of each class, by a hash of the file's name.

    A class of two pictures or more is on both sides.
    """
    groups = defaultdict(list)
    for sample in samples:
        groups[class_of(sample)].append(sample)
    train, validation = [], []
    for group in groups.values():
        group.sort(key=lambda sample: zlib.crc32(os.fsencode(sample.image.name)))
        held = max(round(len(group) * VALIDATION_SHARE), len(group) > 1)
        validation += group[:held]
        train += group[held:]
    return train, validation
