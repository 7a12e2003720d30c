"""AOLP: `Image/`, `groundtruth_localization/` and `groundtruth_recognition/` in each subset."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats.tree import Tree, numbers, read_text, stem
from alpr_tf.data.samples import Label, Sample, plate_box, plate_text

_TRUTH = re.compile(r"(.*?)groundtruth_(locali[sz]ation|recognition)[/\\]", re.IGNORECASE)


def read(tree: Tree) -> Iterator[Sample]:
    subsets: dict[str, dict[str, dict[bool, str]]] = defaultdict(lambda: defaultdict(dict))
    for file in tree.files(".txt"):
        if found := _TRUTH.match(file):
            subsets[found[1]][stem(file)][found[2].lower() == "recognition"] = file
    for root, truths in subsets.items():
        photos = {stem(p): p for p in tree.photos if p.lower().startswith(f"{root}image".lower())}
        subset = re.sub("(?i)^subset_", "", os.path.basename(os.path.abspath(root)))
        plates = defaultdict(list)
        for name, files in sorted(truths.items()):
            photo = photos.get(name) or photos.get(name.rpartition("_")[0])
            with tree.reading(files[min(files)]):
                if photo is None:
                    raise LabelError("no photo of this name under Image")
                tree.claimed.add(photo)
                plates[photo].append(_label(files.get(False), files.get(True)))
        for photo, labels in plates.items():
            if labels:
                yield Sample(Path(photo), tuple(labels), subset, labels[0].origin)


def _label(box_file: str | None, text_file: str | None) -> Label:
    box = None
    if box_file:
        values = numbers(read_text(box_file).split())
        if len(values) != 4:
            raise LabelError(f"expected x1, y1, x2 and y2, not {len(values)} numbers")
        (x1, x2), (y1, y2) = sorted(values[::2]), sorted(values[1::2])
        box = plate_box(x1, y1, x2, y2)
    return Label(
        plate_text(text_file and read_text(text_file)), box, origin=box_file or text_file or ""
    )
