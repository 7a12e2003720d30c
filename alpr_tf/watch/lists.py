"""Matching readings against a watch-list."""

import logging
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from alpr_tf.core.alphabet import edit_distance, fold
from alpr_tf.core.errors import AlprError
from alpr_tf.core.plate import SURE
from alpr_tf.watch.files import read_watch_file

_log = logging.getLogger(__name__)


class Reading(Protocol):
    """A `Plate` or an `Event`."""

    @property
    def text(self) -> str: ...
    @property
    def confidence(self) -> float: ...
    @property
    def hinted(self) -> bool: ...


@dataclass(frozen=True)
class Match:
    """The listed `plate` and its `note`. Only an "exact" `match` should open a gate."""

    plate: str
    match: Literal["exact", "near"]
    note: str


class WatchList:
    """A text or CSV file of plates. It is read again whenever it changes."""

    def __init__(self, file: str | os.PathLike[str]) -> None:
        self._file = Path(file)
        self._stamp = self._current_stamp()
        self._load()

    def match(self, reading: Reading) -> Match | None:
        """Exact if the text is listed, the confidence is at least 0.9 and no pattern changed it.

        Near if it falls short of that, or differs by O for 0, I for 1 and one other character.
        """
        self._refresh()
        (notes, index), text = self._content, reading.text
        if text in notes:
            sure = reading.confidence >= SURE and not reading.hinted and not self._stale
            return Match(text, "exact" if sure else "near", notes[text])
        similar = {plate for key in _keys(text) for plate in index.get(key, ())}
        distance, plate = min(
            ((edit_distance(fold(text), fold(plate)), plate) for plate in similar), default=(2, "")
        )
        return Match(plate, "near", notes[plate]) if distance <= 1 else None

    def _current_stamp(self) -> tuple[int, ...]:
        try:
            status = self._file.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino

    def _load(self) -> None:
        notes, index = read_watch_file(self._file), defaultdict(list)
        for plate in notes:
            for key in _keys(plate):
                index[key].append(plate)
        self._content, self._stale = (notes, index), False

    def _refresh(self) -> None:
        """The edit that broke a file may have revoked a plate, so the old list gives no "exact"."""
        if (stamp := self._current_stamp()) != self._stamp:
            self._stale, self._stamp = True, stamp
            try:
                self._load()
            except AlprError as error:
                _log.warning("%s. Until it is mended, the old list gives near matches only", error)


def _keys(text: str) -> set[str]:
    """Texts one edit apart share one of these."""
    text = fold(text)
    return {text[:i] + text[i + 1 :] for i in range(len(text) + 1)}
