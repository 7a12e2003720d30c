"""Telling from the files which formats a folder holds, and reading them all."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats import (
    aolp,
    ccpd,
    coco,
    file_names,
    native,
    pku,
    sidecars,
    spreadsheet,
    voc,
    yolo,
)
from alpr_tf.data.formats.tree import Tree, is_photo
from alpr_tf.data.samples import Problem, Sample

NATIVE, CLASS_FOLDERS = "native", "class folders"
_Reader = Callable[[Tree], Iterator[Sample]]
# Where two describe one photo, the earlier wins.
_FORMATS: dict[str, _Reader] = {
    NATIVE: native.read,
    "CSV": spreadsheet.read,
    "PKUData": pku.read,
    "AOLP": aolp.read,
    "OpenALPR": sidecars.read_openalpr,
    "UFPR-ALPR": sidecars.read_ufpr,
    "CCPD": ccpd.read,
    "COCO": coco.read,
    "Pascal VOC": voc.read,
    "YOLO": yolo.read,
    "file names": file_names.read,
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
    tree, readers = _readers(Path(data))
    samples: list[Sample] = []
    places: dict[str, int] = {}
    formats: Counter[str] = Counter()
    for name, read in readers.items():
        repeated = []
        for sample in read(tree):
            at = places.setdefault(photo := str(sample.image), len(samples))
            tree.claimed.add(photo)
            if at == len(samples) or name == NATIVE:
                samples.append(sample)
                formats[name] += 1
            elif merged := _merged(samples[at], sample):
                samples[at] = merged
            else:
                repeated.append((sample.origin, samples[at].origin))
        if repeated:
            (origin, first), count = repeated[0], len(repeated)
            tree.warn(origin, f"left out, since {first} labels this photo too ({count} such)")
    if (
        not samples
        and not tree.problems
        and tree.root in map(_parent, file_names.class_folders(tree))
    ):
        from alpr_tf.data.class_folders import read_class_folders  # It builds on `labels`.

        samples = read_class_folders(data)
        return LabelSet(samples, [], {CLASS_FOLDERS: len(samples)})
    if not samples and not any(problem.is_fault for problem in tree.problems):
        raise LabelError("\n".join([*map(str, tree.problems), f"{data}: {_why_none(tree)}"]))
    for folder, photos in tree.unclaimed().items():
        example = os.path.basename(photos[0])
        tree.warn(
            folder or os.curdir, f"no label for {len(photos)} of its photos, such as {example}"
        )
    return LabelSet(samples, tree.problems, dict(formats))


def read_sets(paths: Iterable[str | os.PathLike[str]]) -> LabelSet:
    sets = [read_set(path) for path in dict.fromkeys(paths)]
    return LabelSet(
        [sample for found in sets for sample in found.samples],
        [problem for found in sets for problem in found.problems],
        dict(sum((Counter(found.formats) for found in sets), Counter())),
    )


def _readers(path: Path) -> tuple[Tree, dict[str, _Reader]]:
    """A named file is one format, whatever it is called, and a folder may hold any."""
    file, suffix = str(path), path.suffix.lower()
    if path.is_dir() or is_photo(file) or suffix == ".xml":
        return Tree(path), _FORMATS
    if suffix in yolo.SUFFIXES:
        return Tree(yolo.set_folder(file)), {"YOLO": lambda tree: yolo.read(tree, file)}
    if suffix == ".json" and coco.is_coco(file):
        return Tree(path), {"COCO": coco.read}
    if suffix in spreadsheet.SUFFIXES or (suffix == ".txt" and b"{" not in path.read_bytes()[:9]):
        return Tree(path), {"CSV": lambda tree: spreadsheet.read_file(tree, file)}
    return Tree(path), {NATIVE: lambda tree: native.read_file(tree, file)}


def _merged(first: Sample, second: Sample) -> Sample | None:
    """One file may give a photo's only plate its text, and another its box."""
    if len(first.plates) == len(second.plates) == 1 and first.plates[0].box is None:
        named, boxed = first.plates[0], second.plates[0]
        if boxed.box is not None and boxed.text in (None, named.text):
            return replace(first, plates=(replace(named, box=boxed.box, corners=boxed.corners),))
    return None


def _parent(folder: str) -> str:
    return os.path.dirname(folder) or os.curdir


def _why_none(tree: Tree) -> str:
    if tree.named or tree.files(".jsonl"):
        return "no photos are listed"
    if not tree.photos:
        return "no labels and no photos in this folder or below it"
    return (
        f"no labels in a known format, and the names of its {len(tree.photos)} photos don't look "
        "like plates. List them in a CSV file with the header image_path,plate_text, or draft "
        "labels with `alpr-tf data label`"
    )
