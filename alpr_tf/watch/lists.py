"""Lists of allowed and banned plates, kept in files."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from alpr_tf.watch.files import SETTLE_SECONDS, ListFile
from alpr_tf.watch.matcher import Match, Reading, best_match

File = str | os.PathLike[str]


class WatchList:
    """Text or CSV files of plates. Each is read again when it changes.

    Args:
        file: A list of plates to look for or to let in, or several.
        ban: A list of banned plates, or several. A ban wins over all else.
        settle: The seconds for which a file must have been left alone before it is used.

    Raises:
        AlprError: A file can't be read, or a line of it is unclear.

    >>> lists = WatchList(["staff.csv", "guests.txt"], ban="banned.txt")
    >>> match = lists.match(plate)
    >>> may_enter = match is not None and match.match == "exact"
    """

    def __init__(
        self,
        file: File | Iterable[File] = (),
        *,
        ban: File | Iterable[File] = (),
        settle: float = SETTLE_SECONDS,
    ) -> None:
        self._files = [ListFile(path, False, settle) for path in _paths(file)]
        self._files += [ListFile(path, True, settle) for path in _paths(ban)]

    def summaries(self) -> list[str]:
        """A line for each file, such as `staff.csv: 12 plates, 1 banned`."""
        return [file.summary for file in self._files]

    def match(self, reading: Reading) -> Match | None:
        """The listed plate that a `Plate` or an `Event` is or may be, or None.

        While a file is being written or can't be read, its plates are not "exact". If it has
        bans, no plate is.
        """
        for file in self._files:
            file.refresh()
        match = best_match(reading, [file.plates for file in self._files])
        if match is None or match.match != "exact":
            return match
        for file in self._files:
            if not file.is_current and (file.plates.has_bans or file.plates.name in match.lists):
                return replace(match, match="near")
        return match


def _paths(files: File | Iterable[File]) -> list[Path]:
    if isinstance(files, str | os.PathLike):
        return [Path(files)]
    return list(dict.fromkeys(map(Path, files)))
