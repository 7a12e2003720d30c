"""Telling from the files which formats a folder holds, and reading them all."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats import native, pku
from alpr_tf.data.formats.tree import Tree
from alpr_tf.data.samples import Problem, Sample

# Where two describe one photo, the earlier wins.
_FORMATS: dict[str, Callable[[Tree], Iterator[Sample]]] = {
    "native": native.read,
    "PKUData": pku.read,
}


@dataclass(frozen=True)
class LabelSet:
    """What could be read, the problems met, and the count of photos in each format."""

    samples: list[Sample]
    problems: list[Problem]
    formats: dict[str, int]


def read_set(data: str | os.PathLike[str]) -> LabelSet:
    """Read a label file, or all the sets below a folder, without stopping at a fault."""
    if not os.path.exists(data):
        raise LabelError(f"{data}: no such file or folder")
    tree = Tree(Path(data))
    samples: list[Sample] = []
    formats: Counter[str] = Counter()
    for name, read in _FORMATS.items():
        for sample in read(tree):
            samples.append(sample)
            formats[name] += 1
            tree.claimed.add(str(sample.image))
    if not samples and not tree.problems:
        raise LabelError(f"{data}: no photos are listed")
    return LabelSet(samples, tree.problems, dict(formats))
