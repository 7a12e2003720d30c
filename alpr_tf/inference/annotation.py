"""Writing annotated copies of photos into a folder that mirrors the inputs."""

import os
from collections.abc import Sequence
from pathlib import Path

from alpr_tf.core.errors import AlprError
from alpr_tf.core.files import atomic
from alpr_tf.core.folders import OUTPUT_MARKER, Input
from alpr_tf.core.images import SUFFIXES, load_image
from alpr_tf.core.plate import Plate
from alpr_tf.inference.drawing import draw_plates

_KEPT_SUFFIXES = (".jpg", ".jpeg", ".png")


class Annotator:
    """Gives each input its own picture below `folder`, and never writes over a user's photo."""

    def __init__(self, folder: Path, inputs: Sequence[Input]) -> None:
        if folder.exists() and not folder.is_dir():
            raise AlprError(f"{folder} is a file; --annotate needs a folder")
        real = folder.resolve()
        for place in {item.root or item.path for item in inputs}:
            if Path(place).resolve().is_relative_to(real):
                raise AlprError(f"{place} lies in {folder}; annotate into another folder")
        ours = (folder / OUTPUT_MARKER).exists()
        if not ours and any(file.suffix.lower() in SUFFIXES for file in folder.rglob("*")):
            raise AlprError(f"{folder} holds other photos; annotate into a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / OUTPUT_MARKER).touch()
        self._targets = _targets(folder, inputs)
        self._inputs = {os.path.realpath(item.path) for item in inputs}

    def write(self, source: str, plates: Sequence[Plate]) -> None:
        target = self._targets[source]
        if os.path.realpath(target) in self._inputs:
            raise AlprError(f"{target} is an input too, and is left as it is")
        picture = draw_plates(load_image(source, "RGB"), plates)
        with atomic(target) as draft:
            picture.save(draft, quality=90, compress_level=1)


def _targets(folder: Path, inputs: Sequence[Input]) -> dict[str, Path]:
    """Paths below the deepest folder that holds all inputs. Other formats get `.jpg` added."""
    places = {
        os.path.abspath(i.root or os.path.dirname(i.path)) for i in inputs if os.path.exists(i.path)
    }
    base = os.path.commonpath(places) if places else os.curdir
    targets: dict[str, Path] = {}
    taken: set[str] = set()
    for item in inputs:
        if item.path not in targets:
            name = os.path.relpath(item.path, base)
            while not name.lower().endswith(_KEPT_SUFFIXES) or name.casefold() in taken:
                name += ".jpg"
            taken.add(name.casefold())
            targets[item.path] = folder / name
    return targets
