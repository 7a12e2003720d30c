"""Where an export goes. It takes its final name only when it is whole and checked."""

import tempfile
from pathlib import Path

from alpr_tf.core.errors import AlprError
from alpr_tf.core.presets import CONFIG, WEIGHTS
from alpr_tf.io.outputs import check_outputs

_SAVEDMODEL_ENTRIES = {"saved_model.pb", "fingerprint.pb", "variables", "assets", "assets.extra"}


def _refuse_a_preset(folder: Path) -> None:
    if (folder / CONFIG).exists() and (folder / WEIGHTS).exists():
        raise AlprError(f"{folder} is a model's own folder; export to another")


def check_base(base: Path) -> None:
    """Refuse what can't hold a SavedModel's numbered versions."""
    if base.exists() and not base.is_dir():
        raise AlprError(f"{base} is a file; a SavedModel goes into a folder")
    if (base / "saved_model.pb").exists():
        raise AlprError(f"{base} is one version; name the folder above, which holds the versions")
    _refuse_a_preset(base)


def check_savedmodel_folder(folder: Path, overwrite: bool) -> None:
    """Refuse to put one SavedModel in the place of anything but another."""
    if not folder.exists():
        return
    if not folder.is_dir() or {entry.name for entry in folder.iterdir()} - _SAVEDMODEL_ENTRIES:
        raise AlprError(f"{folder} holds something that is no SavedModel; choose a new folder")
    if any(folder.iterdir()) and not overwrite:
        raise AlprError(f"{folder} already holds a model; pass overwrite=True to replace it")


def hidden_folder(base: Path) -> tempfile.TemporaryDirectory[str]:
    """The server ignores a name that is no number, so a killed export is never loaded."""
    base.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(prefix=".draft-", dir=base)


def publish_version(draft: Path, base: Path) -> Path:
    """Rename `draft` to the next number in `base`, whatever other exports do meanwhile."""
    while True:
        names = (entry.name for entry in base.iterdir())
        taken = [int(name) for name in names if name.isascii() and name.isdigit()]
        version = base / str(max(taken, default=0) + 1)
        try:
            return draft.rename(version)
        except OSError:
            if not version.exists():
                raise


def model_file(out: Path, suffix: str, beside: str | None, overwrite: bool) -> Path:
    """`out` if it ends in `suffix`, and otherwise a file in that folder.

    `beside` is the suffix of a second file that goes with it.
    """
    is_file = out.suffix.lower() == suffix and not out.is_dir()
    file = out if is_file else out / f"model{suffix}"
    if file.parent.is_file():
        raise AlprError(f"{file.parent} is a file; name a folder, or a file that ends in {suffix}")
    _refuse_a_preset(file.parent)
    check_outputs([file, file.with_suffix(beside)] if beside else [file], overwrite=overwrite)
    return file
