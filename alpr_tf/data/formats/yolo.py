"""YOLO: a text file a photo, with a line a box or polygon, in shares of the photo's size."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from alpr_tf.core.errors import ImageError, LabelError
from alpr_tf.data.formats.names import plate_classes
from alpr_tf.data.formats.tree import Tree, joined, numbers, read_text, stem
from alpr_tf.data.samples import Label, Sample, outlined, plate_box
from alpr_tf.data.sizes import image_size

SUFFIXES = (".yaml", ".yml")
_NAME_LISTS = ("classes.txt", "obj.names", "classes.names")
_LINE = re.compile(r"^\s*\d+([.,]0*)?([ \t]+[-+\d.,eE]+){4,}[ \t]*$", re.MULTILINE)
_NAMES = re.compile(rb"\bnames\W{0,3}:")
_MOST_SHARE = 2.0

_Line = tuple[str, int, list[float]]
"""Its origin, its class and the numbers after that."""


def read(tree: Tree, settings: str | None = None) -> Iterator[Sample]:
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    for file in tree.files(".txt"):
        labels[os.path.dirname(file)][stem(file)] = file
    sets: dict[str, list[tuple[str, str | None]]] = defaultdict(list)
    for folder, photos in tree.folders.items():
        for place in (_labels_folder(folder), folder):
            files = [labels[place].get(stem(photo)) for photo in photos] if labels[place] else []
            is_apart = place != folder and os.path.isdir(place)
            if (is_apart and (any(files) or _settings_file(place))) or _any_yolo(files):
                pairs = zip_longest(photos, files)
                origin = settings or _settings_file(place) or place or os.curdir
                sets[origin] += [pair for pair in pairs if pair[1] or pair[0] not in tree.claimed]
                tree.claimed.update(photos)
                for file in sorted({*labels[place].values()} - {*files}):
                    if _any_yolo([file]):
                        tree.fault(file, f"no photo of this name in {folder or os.curdir}")
                if not any(files):
                    tree.warn(folder, f"{place} has no label files for it, which means no plates")
                break
    for origin, entries in sets.items():
        with tree.reading(origin):
            yield from _samples(tree, origin, entries)


def set_folder(settings: str) -> Path:
    """The folder that a `data.yaml` describes: its `path` if that is here, or else its own."""
    own = Path(settings).parent
    with suppress(LabelError, UnicodeDecodeError):
        given = _yaml(settings).get("path")
        if isinstance(given, str) and os.path.isdir(own / given):
            return Path(joined(str(own), given))
    return own


def _labels_folder(folder: str) -> str:
    parts = folder.split(os.sep)
    for at in reversed(range(len(parts))):
        if parts[at].lower() == "images":
            labels = "Labels" if parts[at] == "Images" else "labels"
            return os.sep.join([*parts[:at], labels, *parts[at + 1 :]])
    return folder


def _any_yolo(files: Iterable[str | None]) -> bool:
    for file in filter(None, files):
        with suppress(LabelError, OSError, UnicodeDecodeError):
            if _LINE.search(read_text(file)[:2000]):
                return True
    return False


def _settings_file(place: str) -> str | None:
    """The nearest file that names the classes: in the labels' folder, or up to two above it."""
    for up in range(3):
        folder = Path(joined(place, *[os.pardir] * up))
        files = sorted(folder.glob("[!.]*.y*ml"), key=lambda file: file.stem != "data")
        for file in (*files, *(folder / name for name in _NAME_LISTS)):
            if file.is_file() and (file not in files or _NAMES.search(file.read_bytes())):
                return str(file)
    return None


def _settings(origin: str) -> tuple[dict[int, str], int]:
    """The classes' names, and how many numbers a keypoint has, if there are keypoints."""
    if not os.path.isfile(origin):
        return {}, 0
    if not origin.endswith(SUFFIXES):
        return dict(enumerate(read_text(origin).splitlines())), 0
    content = _yaml(origin)
    names = content.get("names")
    listed = dict(enumerate(names)) if isinstance(names, list) else names
    with suppress(TypeError, ValueError, LookupError):
        if isinstance(listed, dict) and all(isinstance(name, str) for name in listed.values()):
            keypoint = int(content.get("kpt_shape", "00")[1])
            return {int(key): name for key, name in listed.items()}, keypoint
    raise LabelError("needs `names`, a list of the classes")


def _yaml(file: str) -> dict[str, Any]:
    """The base loader builds nothing but strings, lists and mappings, whatever the tags say."""
    import yaml

    try:
        content = yaml.load(read_text(file), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise LabelError(f"not sound YAML ({' '.join(str(error).split())})") from None
    return content if isinstance(content, dict) else {}


def _samples(tree: Tree, origin: str, pairs: list[tuple[str, str | None]]) -> Iterator[Sample]:
    names, keypoint = _settings(origin)
    lines = [_lines(tree, file, names) if file else [] for _, file in pairs]
    used = {kind: names.get(kind, f"class {kind}") for found in lines for _, kind, _ in found}
    classes = plate_classes(tree, origin, used.values(), names.values())
    wanted = {kind for kind, name in used.items() if name in classes}
    for (photo, file), found in zip(pairs, lines, strict=True):
        plates = []
        try:
            size = image_size(photo) if found else (0, 0)
        except ImageError:  # The checks, or reading it, will say what is wrong with the photo.
            size = (1000, 1000)
        for where, kind, values in found:
            with tree.reading(where):
                plates += [_label(values, size, keypoint, where)] if kind in wanted else []
        yield Sample(Path(photo), tuple(plates), None, file or photo)


def _lines(tree: Tree, file: str, names: dict[int, str]) -> list[_Line]:
    lines = []
    with tree.reading(file):
        for number, line in enumerate(read_text(file).split("\n"), 1):
            if words := line.partition("#")[0].split():
                with tree.reading(origin := f"{file}:{number}"):
                    kind, *values = numbers(words)
                    if not kind.is_integer() or (names and kind not in names):
                        raise LabelError(f"the set names no class {words[0]}")
                    lines.append((origin, int(kind), values))
    return lines


def _label(values: list[float], size: tuple[int, int], keypoint: int, origin: str) -> Label:
    is_box = len(values) in (4, 5) or (keypoint and len(values) > 4)
    if not is_box and (len(values) < 6 or (len(values) % 2 and len(values) != 9)):
        raise LabelError("expected a class, and then x y width height, or a polygon's points")
    if not all(abs(value) <= _MOST_SHARE for value in values):
        raise LabelError("the numbers must be shares of the photo's size, from 0 to 1")
    if not is_box:
        points = np.reshape(values[: len(values) // 2 * 2], (-1, 2))
        return Label(None, *outlined(points * size), origin=origin)
    x, y, width, height = (value * side for value, side in zip(values, size * 2, strict=False))
    box, corners = plate_box(x - width / 2, y - height / 2, x + width / 2, y + height / 2), None
    if keypoint > 1 and len(values) == 4 + 4 * keypoint:
        points = np.reshape(values[4:], (4, keypoint))[:, :2]
        corners = outlined(points * size)[1] if points.any(axis=1).all() else None
    return Label(None, box, corners, origin=origin)
