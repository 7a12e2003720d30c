"""An output folder that mirrors the inputs, and never writes over a user's photo."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from alpr_tf.core.errors import AlprError
from alpr_tf.io.folders import MEDIA_SUFFIXES, OUTPUT_MARKER, Input, is_video


class OutputFolder:
    """Gives each input its own path below `folder`.

    `purpose` is written into the folder's marker, so that annotated photos never land among
    redacted ones. An input whose suffix is not in `kept` gets `.jpg` added, or `.mkv` if a video.
    """

    def __init__(
        self, folder: Path, inputs: Sequence[Input], purpose: str, kept: Collection[str]
    ) -> None:
        if folder.exists() and not folder.is_dir():
            raise AlprError(f"{folder} is a file; {purpose} into a folder")
        real, marker = folder.resolve(), folder / OUTPUT_MARKER
        for place in {item.root or item.path for item in inputs}:
            if Path(place).resolve().is_relative_to(real):
                raise AlprError(f"{place} lies in {folder}; {purpose} into another folder")
        ours = marker.exists() and marker.read_bytes() == purpose.encode()
        if not ours and any(file.suffix.lower() in MEDIA_SUFFIXES for file in folder.rglob("*")):
            raise AlprError(f"{folder} holds other photos; {purpose} into a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
        marker.write_bytes(purpose.encode())
        self._targets = _targets(folder, inputs, kept)
        self._inputs = {os.path.realpath(item.path) for item in inputs}

    def target(self, source: str) -> Path:
        target = self._targets[source]
        if os.path.realpath(target) in self._inputs:
            raise AlprError(f"{target} is an input too, and is left as it is")
        return target


def _targets(folder: Path, inputs: Sequence[Input], kept: Collection[str]) -> dict[str, Path]:
    """Paths below the deepest folder that holds all the inputs."""
    places = {
        os.path.abspath(item.root or os.path.dirname(item.path))
        for item in inputs
        if os.path.exists(item.path)
    }
    base = os.path.commonpath(places) if places else os.curdir
    targets: dict[str, Path] = {}
    taken: set[str] = set()
    for item in inputs:
        if item.path not in targets:
            name = os.path.relpath(item.path, base)
            added = ".mkv" if is_video(name) else ".jpg"
            while Path(name).suffix.lower() not in kept or name.casefold() in taken:
                name += added
            taken.add(name.casefold())
            targets[item.path] = folder / name
    return targets
