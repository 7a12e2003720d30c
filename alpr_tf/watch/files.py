"""A list's file, read again when it has changed and come to rest."""

import gc
import hashlib
import logging
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from alpr_tf.core.errors import AlprError
from alpr_tf.watch.matcher import PlateList
from alpr_tf.watch.parser import parse_list

SETTLE_SECONDS = 1.5
"""How long a file must have been left alone before it is used."""

_MOST_TRIES_AT_START = 10
_MOST_BYTES = 200_000_000
_MOST_REMARKS = 10
_log = logging.getLogger(__name__)


class _Stamp(NamedTuple):
    """What changes when a file is written or replaced."""

    modified: float = 0.0
    changed: float = 0.0
    size: int = -1
    inode: int = 0


class _Content(NamedTuple):
    plates: PlateList
    digest: bytes
    summary: str
    warnings: list[str]


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """The collector would search a large list's entries for cycles again and again as it grows."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class ListFile:
    """The `plates` of a file as last read, and a `summary` of them for the user.

    `is_current` is false while the file is being written or can't be read. The edit may have
    revoked or banned a plate, so `plates` must then open no gate.
    """

    def __init__(self, file: Path, ban: bool = False, settle: float = SETTLE_SECONDS) -> None:
        self._file, self._ban, self._settle = file, ban, settle
        for _ in range(_MOST_TRIES_AT_START):
            self._notice(self._current_stamp())
            content = self._load()  # First, so that reading counts towards the wait.
            time.sleep(max(0.0, self._time_to_settle()))
            if self._current_stamp() == self._stamp:
                if isinstance(content, AlprError):
                    raise content
                self._use(content)
                return
        raise AlprError(f"{file}: it is still being written")

    def refresh(self) -> None:
        """Look at the file, and read it if it is due. This never waits for it."""
        if (stamp := self._current_stamp()) != self._stamp:
            self._notice(stamp)
            self.is_current = self._is_unchanged()
            self._is_pending = not self.is_current
        if not self._is_pending or self._time_to_settle() > 0:
            return
        content = self._load()
        if self._current_stamp() != self._stamp:
            return
        if self._stamp.size == 0 and self.plates.has_bans:  # As a slow or failed export leaves it.
            content = AlprError(
                f"{self._file}: it is empty; to lift all bans, leave a # line in it"
            )
        if isinstance(content, AlprError):
            self._is_pending = False
            scope = "every list" if self.plates.has_bans else "the old list"
            _log.warning("%s. Until it is mended, %s gives no exact match", content, scope)
        else:
            _log.info("%s", content.summary)
            self._use(content)

    def _use(self, content: _Content) -> None:
        self.plates, self._digest, self.summary, warnings = content
        self.is_current, self._is_pending = True, False
        for warning in warnings:
            _log.warning("%s", warning)

    def _notice(self, stamp: _Stamp) -> None:
        self._stamp, self._noticed = stamp, time.monotonic()

    def _time_to_settle(self) -> float:
        """Our own clock counts too, since that of a file server may be ahead."""
        at_rest = max(time.time() - self._stamp.modified, time.monotonic() - self._noticed)
        return self._settle - at_rest

    def _current_stamp(self) -> _Stamp:
        try:
            status = self._file.stat()
        except OSError:
            return _Stamp()
        if not stat.S_ISREG(status.st_mode):  # A pipe can be read only once.
            return _Stamp(size=0)
        return _Stamp(status.st_mtime, status.st_ctime, status.st_size, status.st_ino)

    def _is_unchanged(self) -> bool:
        """A program that writes the same list every minute must not hold up the gate."""
        try:
            return self._read()[1] == self._digest
        except AlprError:
            return False

    def _read(self) -> tuple[str, bytes]:
        """The file's text, and a digest of it."""
        try:
            with self._file.open("rb") as stream:
                data = stream.read(_MOST_BYTES + 1)
            if len(data) > _MOST_BYTES:
                raise AlprError(f"{self._file}: a list may have at most {_MOST_BYTES // 10**6} MB")
            return data.decode("utf-8-sig"), hashlib.sha256(data).digest()
        except OSError as error:
            raise AlprError(f"{self._file}: {(error.strerror or str(error)).lower()}") from None
        except UnicodeDecodeError:
            message = "not UTF-8 text; save it as text or as CSV UTF-8"
            raise AlprError(f"{self._file}: {message}") from None

    @_no_garbage_collection()
    def _load(self) -> _Content | AlprError:
        """An error is returned, since it counts only if the file then proves to be at rest."""
        name = str(self._file)
        try:
            text, digest = self._read()
            parsed = parse_list(text, name)
        except AlprError as error:
            return error
        del text
        count = len(parsed.entries)
        banned = count if self._ban else sum(entry.banned for entry in parsed.entries)
        summary = f"{name}: {count} {'plate' if count == 1 else 'plates'}"
        if banned:
            summary += f", {banned} banned"
        warnings = [f"{name}:{r.line}: {r.message}" for r in parsed.remarks[:_MOST_REMARKS]]
        if len(parsed.remarks) > _MOST_REMARKS:
            warnings.append(f"{name}: and {len(parsed.remarks) - _MOST_REMARKS} more such lines")
        if not count:
            warnings.append(f"{name}: the list is empty")
        return _Content(PlateList(parsed.entries, name, self._ban), digest, summary, warnings)
