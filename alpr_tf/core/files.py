"""Writing files so that a crash never leaves half of one."""

import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic(path: Path, original: Path | None = None) -> Iterator[Path]:
    """Yield a hidden name beside `path`, and rename it to `path` if all goes well.

    The new file keeps the permissions of the file that it replaces, and of the `original` that it
    is made from. If there are both, it allows only what both allow.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(6)}{path.suffix}")
    models = [file.stat() for file in (original, path) if file and file.is_file()]
    try:
        if models:
            draft.touch(mode=0o600)
        yield draft
        if models:
            _copy_permissions(models, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty, hidden folder, which takes the place of `path` if all goes well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        draft, old = Path(scratch, "new"), Path(scratch, "old")
        draft.mkdir()
        yield draft
        if path.exists():
            path.rename(old)
        try:
            draft.rename(path)
        finally:
            if old.exists() and not path.exists():
                shutil.move(old, path)


def _copy_permissions(models: Sequence[os.stat_result], file: Path) -> None:
    mode, group = 0o777, models[0].st_gid
    for model in models:
        mode &= model.st_mode
    if file.stat().st_gid != group:
        try:
            os.chown(file, -1, group)
        except OSError:  # Our own group must not gain what was meant for another.
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(PermissionError):  # A memory card's file system has no permissions.
        file.chmod(mode)


def is_same_file(a: str | os.PathLike[str], b: str | os.PathLike[str]) -> bool:
    return os.path.exists(a) and os.path.exists(b) and os.path.samefile(a, b)
