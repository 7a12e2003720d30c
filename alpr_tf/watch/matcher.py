"""Matching a reading against lists of entries."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from typing import Literal, Protocol

from alpr_tf.core.alphabet import edit_distance, fold
from alpr_tf.core.normalise import Translation, capitals, normalise, plain_character, without_marks
from alpr_tf.core.plate import SURE
from alpr_tf.core.spellings import NEEDS_SPELLING, spellings
from alpr_tf.watch.entries import Entry

_END_OF_LATIN = "\u0250"
_ENTRIES_AT_ONCE = 10_000


class Reading(Protocol):
    """A `Plate` or an `Event`."""

    @property
    def text(self) -> str: ...
    @property
    def confidence(self) -> float: ...
    @property
    def hinted(self) -> bool: ...
    @property
    def formatted(self) -> str: ...
    @property
    def partial(self) -> bool: ...


@dataclass(frozen=True)
class Match:
    """A listed `plate`, the `note`s of all its rows, and the names of the `lists` that have it.

    Only an "exact" `match` should open a gate. A banned plate never gives one: it gives "banned",
    or "near" with `ban` set.
    """

    plate: str
    match: Literal["exact", "near", "banned"]
    note: str
    lists: tuple[str, ...] = ()
    ban: bool = False


class PlateList:
    """Entries, ready for `best_match`.

    Args:
        entries: From `parse_list`, or from anywhere else.
        name: What a match calls the list.
        ban: Whether every entry is banned, and not only those that say so.
    """

    def __init__(self, entries: Sequence[Entry], name: str = "", ban: bool = False) -> None:
        self.name, self.ban = name, ban
        self.has_bans = ban or any(entry.banned for entry in entries)
        # Most keys have one entry, and a list for each would double the memory.
        self._first: dict[str, Entry] = {}
        self._more: dict[str, list[Entry]] = {}
        for start in range(0, len(entries), _ENTRIES_AT_ONCE):
            for key, entry in _keyed(entries[start : start + _ENTRIES_AT_ONCE]):
                if self._first.setdefault(key, entry) is not entry:
                    self._more.setdefault(key, []).append(entry)
        self._characters = set("".join(self._first))

    def similar(self, text: str) -> Iterator[Entry]:
        """The entries with a spelling that is at most one character from `text`."""
        key = _key(text)
        keys = {key}
        for place in range(len(key) + 1):
            before, after = key[:place], key[place:]
            keys.add(before + after[1:])
            for character in self._characters:
                keys.update((before + character + after, before + character + after[1:]))
        for found in sorted(keys & self._first.keys()):
            yield self._first[found]
            yield from self._more.get(found, ())


def _key_character(character: str) -> str:
    """A key has no gaps or accents, and is folded."""
    if character == "\n":
        return character
    plain = plain_character(character).strip()
    if plain and plain < _END_OF_LATIN:
        plain = unicodedata.normalize("NFD", plain)[0].replace("Đ", "D")
    return fold(plain)


_KEYS = Translation(_key_character)


def _key(text: str) -> str:
    return capitals(text).translate(_KEYS)


def _keyed(entries: Sequence[Entry]) -> Iterator[tuple[str, Entry]]:
    """Each entry with the key of each of its spellings. One long text translates fastest."""
    joined = _key("\n".join([entry.typed.replace("\n", " ") for entry in entries]))
    keyed = zip(joined.split("\n"), entries, strict=False)
    if joined.isascii() or not NEEDS_SPELLING.search(joined):
        yield from keyed
        return
    for key, entry in keyed:
        if NEEDS_SPELLING.search(key):
            sure, possible = spellings(entry.typed)
            yield from ((other, entry) for other in {_key(text) for text in (*sure, *possible)})
        else:
            yield key, entry


@dataclass(frozen=True)
class _Candidate:
    """An entry beside a reading. `text` is its closest spelling, and `gaps` are those that tell.

    `same_text` says that the entry surely means the reading's folded text, and `same_groups` that
    the reading's gaps don't speak against it.
    """

    entry: Entry
    list_name: str
    banned: bool
    text: str
    gaps: frozenset[int]
    distance: int
    same_text: bool
    same_groups: bool

    @property
    def is_same(self) -> bool:
        return self.same_text and self.same_groups

    @property
    def remoteness(self) -> tuple[bool, bool, int, str]:
        return not self.is_same, not self.same_text, self.distance, self.text


def best_match(reading: Reading, lists: Iterable[PlateList]) -> Match | None:
    """The listed plate that `reading` is or may be. A ban wins, even if it is only near.

    >>> allowed = PlateList(parse_list("AB123CD, Ann").entries, "allowed")
    >>> best_match(plate, [allowed])
    Match(plate='AB123CD', match='exact', note='Ann', lists=('allowed',), ban=False)
    """
    candidates = [
        _compare(reading, entry, plates)
        for plates in lists
        for entry in plates.similar(reading.text)
    ]
    if not candidates:
        return None
    bans = [candidate for candidate in candidates if candidate.banned]
    best = min(bans or candidates, key=lambda candidate: candidate.remoteness)
    rows = [
        candidate
        for candidate in candidates
        if candidate.remoteness == best.remoteness and _may_be_one_plate(candidate, best)
    ]
    rows.sort(key=lambda row: not row.banned)
    match: Literal["exact", "near", "banned"] = "near"
    if best.is_same and _is_sure(reading) and not _has_twins(candidates):
        if best.banned:
            match = "banned"
        elif any(row.entry.until is None or row.entry.until >= date.today() for row in rows):
            match = "exact"
    notes = dict.fromkeys(row.entry.note for row in rows if row.entry.note)
    names = dict.fromkeys(row.list_name for row in rows)
    return Match(best.text, match, "; ".join(notes), tuple(names), best.banned)


def _is_sure(reading: Reading) -> bool:
    return reading.confidence >= SURE and not reading.partial and not reading.hinted


def _compare(reading: Reading, entry: Entry, plates: PlateList) -> _Candidate:
    read = normalise(reading.formatted)
    sure, possible = spellings(entry.typed)
    if without_marks(entry.typed) in (reading.text, reading.formatted):  # Copied from our output.
        sure = (*sure, normalise(entry.typed))
    read_key = _key(read)
    distance, _, spelling = min(
        (edit_distance(read_key, _key(spelling)), place, spelling)
        for place, spelling in enumerate((*sure, *possible))
    )
    text, gaps = spelling.replace(" ", ""), _telling_gaps(spelling)
    return _Candidate(
        entry,
        plates.name,
        plates.ban or entry.banned,
        text,
        gaps,
        distance,
        same_text=spelling in sure and fold(text) == fold(read.replace(" ", "")),
        same_groups=" " not in read or gaps <= _gaps(read),
    )


def _gaps(formatted: str) -> set[int]:
    """For each gap, the count of characters before it."""
    spaces = [place for place, character in enumerate(formatted) if character == " "]
    return {place - earlier for earlier, place in enumerate(spaces)}


def _telling_gaps(formatted: str) -> frozenset[int]:
    """The gaps between two letters or two digits. People put the others in or leave them out."""
    text = formatted.replace(" ", "")
    return frozenset(
        gap for gap in _gaps(formatted) if text[gap - 1].isdigit() == text[gap].isdigit()
    )


def _may_be_one_plate(a: _Candidate, b: _Candidate) -> bool:
    return a.text == b.text and (a.gaps <= b.gaps or b.gaps <= a.gaps)


def _has_twins(candidates: list[_Candidate]) -> bool:
    """Whether the reading fits two listed plates, which differ by O for 0 or in unseen gaps."""
    same = {(c.text, c.gaps): c for c in candidates if c.is_same}
    return not all(_may_be_one_plate(a, b) for a, b in combinations(same.values(), 2))
