"""The files below a folder, for the formats to pick from, and the problems met among them."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from alpr_tf.core.errors import ImageError, LabelError
from alpr_tf.data.samples import Problem
from alpr_tf.io.folders import OUTPUT_MARKER
from alpr_tf.io.images import SUFFIXES

LABEL_FILE = "labels.jsonl"
_LABEL_FOLDER = re.compile(r"ann(ot.*|s)?|labels?|xmls?|jsons?|csvs?|meta.*", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/|\w+://")


class Tree:
    """Paths are strings here, because making a `Path` costs more than reading a label.

    `named` is the label file that the user gave in place of a folder. `claimed` holds the photos
    that a format has read, or has found a fault with.
    """

    def __init__(self, path: Path) -> None:
        self.named = None if path.is_dir() else str(path)
        self.root = str(path.parent if self.named else path)
        self.problems: list[Problem] = []
        self.claimed: set[str] = set()
        self._scopes: dict[str, str] = {}
        self._in_use: dict[str, bool] = {}
        self._indexes: dict[str, dict[str, list[str]]] = {}

    @cached_property
    def _by_suffix(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file in [self.named] if self.named else self._walk(self.root, prune=True):
            suffix = file[file.rfind(".") :].lower()
            found["photo" if suffix in SUFFIXES else suffix].append(file)
        return found

    def files(self, *suffixes: str) -> list[str]:
        return [file for suffix in suffixes for file in self._by_suffix[suffix]]

    @property
    def photos(self) -> list[str]:
        return self._by_suffix["photo"]

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The photos, by folder."""
        folders = defaultdict(list)
        for photo in self.photos:
            folders[photo.rpartition(os.sep)[0]].append(photo)
        return dict(folders)

    def unclaimed(self) -> dict[str, list[str]]:
        """The photos that no format has taken yet, by folder."""
        left = {f: [p for p in found if p not in self.claimed] for f, found in self.folders.items()}
        return {folder: photos for folder, photos in left.items() if photos}

    def _walk(self, top: str, prune: bool) -> Iterator[str]:
        """With `prune`, a native set is its label file alone. Each linked folder is seen once."""
        seen = set()

        def unlistable(error: OSError) -> None:
            self.problems.append(Problem(error.filename, str(error.strerror).lower()))

        if prune and os.path.isfile(file := joined(top, LABEL_FILE)):
            yield file
            return
        for folder, below, names in os.walk(top, onerror=unlistable, followlinks=True):
            real = os.path.realpath(folder)
            if real in seen or OUTPUT_MARKER in names:
                below[:], names = [], []
            elif prune and LABEL_FILE in names:
                below[:], names = [], [LABEL_FILE]
            seen.add(real)
            below[:] = sorted(name for name in below if not name.startswith((".", "@eaDir")))
            prefix = joined(folder, "_")[:-1]
            yield from (prefix + name for name in sorted(names) if not name.startswith("."))

    def locate(self, name: str, label_file: str, hint: str = "") -> str:
        """The photo that a label file means, although its set has moved or came from Windows.

        Among several, one in a folder whose name is part of `hint` is taken. A photo that is
        missing gets the path as written, for the checks to report.
        """
        folder, name = label_file.rpartition(os.sep)[0], name.strip().replace("\\", "/")
        written = joined(folder, name)
        if os.path.lexists(written):
            return written
        wanted = _parts(name)
        scope = self.scope(label_file)
        if wanted and not is_photo(name):  # Some lists leave out the suffix.
            suffixes = {Path(p).suffix for p in self._index(scope).get(wanted[-1] + "/", [])}
            if len(suffixes) == 1:
                return self.locate(name + suffixes.pop(), label_file, hint)
        namesakes = self._index(scope).get(wanted[-1], []) if wanted else []
        depth = len(_parts(scope))
        tails = {photo: _parts(photo)[depth:] for photo in namesakes}
        matches = [p for p, tail in tails.items() if _share_an_end(tail, wanted)]
        if _ABSOLUTE.match(name):
            matches = matches or namesakes
        elif self._holds_photos(os.path.dirname(written)):  # A namesake elsewhere is another photo.
            matches = [photo for photo in matches if _key(photo) == _key(written)]
        if len(matches) > 1:
            matches = [
                p for p in matches if any(_hinted(f, hint) for f in tails[p][:-1])
            ] or matches
        if len(matches) > 1:
            raise LabelError(f"{name} may be {matches[0]} or {matches[1]}; give its folder too")
        return matches[0] if matches else written

    def _holds_photos(self, folder: str) -> bool:
        """More than a stray preview or two."""
        if folder not in self._in_use:
            names = os.listdir(folder or os.curdir) if os.path.isdir(folder or os.curdir) else []
            self._in_use[folder] = sum(is_photo(n) and not n.startswith(".") for n in names) > 2
        return self._in_use[folder]

    def beside(self, label_file: str) -> list[str]:
        """The photos of the same name as a label file, the nearest ones only."""
        scope = self.scope(label_file)
        namesakes = self._index(scope).get(_key(stem(label_file)) + "/", [])
        if len(namesakes) < 2:
            return namesakes
        own = set(_parts(label_file)[:-1])
        shared = {p: (len(own & {*_parts(p)[:-1]}), -p.count(os.sep)) for p in namesakes}
        nearest = max(shared.values())
        return [photo for photo in namesakes if shared[photo] == nearest]

    def scope(self, label_file: str) -> str:
        """Where a label file's photos may be: below it, or beside its `annotations` folder."""
        folder = label_file.rpartition(os.sep)[0] or os.curdir
        if folder not in self._scopes:
            names = os.path.abspath(folder).split(os.sep)[:-3:-1]
            ups = (up for up, name in enumerate(names, 1) if _LABEL_FOLDER.fullmatch(name))
            self._scopes[folder] = joined(folder, *[os.pardir] * next(ups, 0))
        return self._scopes[folder]

    def _index(self, scope: str) -> dict[str, list[str]]:
        """Photos by name, and by stem with a slash added."""
        if scope not in self._indexes:
            index = self._indexes[scope] = defaultdict(list)
            for file in self._walk(scope, prune=False):
                if is_photo(file):
                    index[_key(os.path.basename(file))].append(file)
                    index[_key(stem(file)) + "/"].append(file)
        return self._indexes[scope]

    @contextmanager
    def reading(self, origin: str) -> Iterator[None]:
        """Note a fault at `origin`, and carry on after the block."""
        try:
            yield
        except (LabelError, ImageError, OSError, UnicodeDecodeError) as error:
            self.fault(origin, error)

    def fault(self, origin: str, error: Exception | str) -> None:
        if isinstance(error, UnicodeDecodeError):
            error = "not UTF-8 text; save it as UTF-8, or as CSV UTF-8 from a spreadsheet"
        elif isinstance(error, OSError):
            error = str(error.strerror).lower()
        self.problems.append(Problem(origin, str(error)))

    def warn(self, origin: str, message: str) -> None:
        self.problems.append(Problem(origin, message, is_fault=False))


def joined(folder: str, *names: str) -> str:
    """One spelling for each file. `..` is left to the system if a link might change its meaning."""
    path = os.path.join(folder, *names)
    plain = os.path.normpath(path)
    if os.pardir in path and os.path.realpath(path) != os.path.realpath(plain):
        return os.path.realpath(path)
    return plain


def stem(file: str) -> str:
    return file.rpartition(os.sep)[2].rpartition(".")[0]


def is_photo(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUFFIXES


def read_text(file: str) -> str:
    if not os.path.isfile(file):  # Opening a pipe would block.
        raise LabelError("not a file")
    with open(file, encoding="utf-8-sig") as stream:
        return stream.read()


def read_bytes(file: str) -> bytes:
    """Nothing for what is no file."""
    if not os.path.isfile(file):
        return b""
    with open(file, "rb") as stream:
        return stream.read()


def numbers(words: list[str]) -> list[float]:
    """A decimal comma counts as a point."""
    try:
        return [float(word.replace(",", ".")) for word in words]
    except ValueError:
        raise LabelError(f"expected numbers, not {' '.join(words)!r}") from None


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _parts(path: str) -> list[str]:
    return [
        part for part in _key(path).replace("\\", "/").split("/") if part not in ("", ".", "..")
    ]


def _share_an_end(a: list[str], b: list[str]) -> bool:
    return all(x == y for x, y in zip(reversed(a), reversed(b), strict=False))


def _hinted(folder: str, hint: str) -> bool:
    return folder != "images" and folder in _key(hint)
