"""Where results go, and the one rule for it: no file is replaced unasked, and no input ever."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from alpr_tf.core.errors import AlprError
from alpr_tf.io.folders import MEDIA_SUFFIXES, OUTPUT_MARKER, Input, is_video
from alpr_tf.io.images import TIFF_SUFFIXES, has_several_pages

PathName = str | os.PathLike[str]


def check_outputs(
    outputs: Iterable[PathName], *, inputs: Iterable[PathName] = (), overwrite: bool = False
) -> None:
    """Raise `AlprError` unless all `outputs` may be written. Call it before the work starts.

    Args:
        outputs: The files that the work will write. Their folders need not exist yet.
        inputs: The files that it reads. They are never replaced, under any name or link.
        overwrite: Whether other files may be replaced.

    Example:
        check_outputs([args.report], inputs=[args.data], overwrite=args.overwrite)
    """
    paths = [Path(output) for output in outputs]
    for folder in dict.fromkeys(path.parent for path in paths):
        check_folder(folder)
    existing = [path for path in paths if os.path.lexists(path)]
    if not existing:
        return
    protected = {_identity(path) for path in inputs if os.path.exists(path)}
    for path in filter(Path.exists, existing):
        if _identity(path) in protected:
            raise AlprError(f"{path} is an input too, and is left as it is")
        if not path.is_file():
            raise AlprError(f"{path} exists, and is no file that could be replaced")
    if not overwrite:
        others = f" (and {len(existing) - 1} more)" if len(existing) > 1 else ""
        raise AlprError(f"{existing[0]} exists{others}; choose another name, or pass --overwrite")


def check_folder(folder: Path) -> None:
    """Raise `AlprError` unless files can be made in `folder`, which need not exist yet."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise AlprError(f"{nearest} is a file, and a folder is needed there")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise AlprError(f"{nearest}: no permission to write in this folder")


def _identity(path: PathName) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


class OutputFolder:
    """Gives each input its own path below `folder`, or refuses before anything is written.

    `purpose` is written into the folder's marker, so that annotated photos never land among
    redacted ones. An input whose suffix is not in `kept` gets `.jpg` added, or `.mkv` if a video.
    A TIFF of several pages stays one.
    """

    def __init__(
        self,
        folder: Path,
        inputs: Sequence[Input],
        purpose: str,
        kept: Collection[str],
        overwrite: bool = False,
    ) -> None:
        if folder.exists() and not folder.is_dir():
            raise AlprError(f"{folder} is a file; {purpose} into a folder")
        real, marker = folder.resolve(), folder / OUTPUT_MARKER
        for place in {item.root or item.path for item in inputs}:
            if Path(place).resolve().is_relative_to(real):
                raise AlprError(f"{place} lies in {folder}; {purpose} into another folder")
        is_ours = marker.exists() and marker.read_bytes() == purpose.encode()
        holds_others = not is_ours and any(
            file.suffix.lower() in MEDIA_SUFFIXES for file in folder.rglob("*")
        )
        if holds_others and (marker.exists() or not overwrite):
            raise AlprError(f"{folder} holds other photos; {purpose} into a new or empty folder")
        self.targets = _targets(folder, inputs, kept)
        check_outputs(self.targets.values(), inputs=self.targets, overwrite=overwrite)
        if not holds_others:  # The marker would hide a user's own photos from later searches.
            folder.mkdir(parents=True, exist_ok=True)
            marker.write_bytes(purpose.encode())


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
            allowed, added = kept, ".mkv" if is_video(name) else ".jpg"
            if name.lower().endswith(TIFF_SUFFIXES) and has_several_pages(item.path):
                allowed, added = TIFF_SUFFIXES, ".tif"
            while Path(name).suffix.lower() not in allowed or name.casefold() in taken:
                name += added
            taken.add(name.casefold())
            targets[item.path] = folder / name
    return targets
