"""The vote across frames that settles a plate's text."""

from collections import defaultdict
from dataclasses import dataclass, field

from alpr_tf.core.alphabet import fold
from alpr_tf.core.plate import SURE, Plate

_MOST_TEXTS = 24
_DOUBTED = 0.5
"""The highest confidence of a text that may be only part of its plate."""
_CLEAR_RUN = 5
"""So many whole readings in a row show that a plate is clear, however long it was not."""
_NARROWER = 0.93
"""A box this much narrower than another, for its height, has lost a character's width."""


@dataclass(frozen=True)
class Verdict:
    """The text that won. `agreement` is its share of the vote, with O as 0 and I as 1."""

    text: str
    formatted: str
    confidence: float
    agreement: float
    hinted: bool
    partial: bool
    runners_up: tuple[tuple[str, float], ...]


@dataclass
class _Tally:
    """All the readings of one text."""

    best: Plate
    weight: float = 0.0
    weighted_confidence: float = 0.0
    whole_frames: int = 0
    partial_frames: int = 0
    sure_frames: int = 0
    whole_run: int = 0
    was_clear: bool = False
    groupings: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, plate: Plate) -> None:
        odds = (plate.confidence + 1e-3) / (1.03 - plate.confidence)
        self.weight += odds
        self.weighted_confidence += odds * plate.confidence
        self.groupings[plate.formatted] += odds
        if plate.confidence >= self.best.confidence:
            self.best = plate
        if plate.partial:
            self.partial_frames += 1
            self.whole_run = 0
        else:
            self.whole_frames += 1
            self.whole_run += 1
            self.sure_frames += plate.confidence >= SURE
            self.was_clear |= self.whole_run >= _CLEAR_RUN

    @property
    def partial(self) -> bool:
        return self.partial_frames >= self.whole_frames and not self.was_clear

    @property
    def confidence(self) -> float:
        return self.weighted_confidence / self.weight

    def is_outshown_by(self, other: "_Tally") -> bool:
        """Whether `other` is the whole plate, of which this is a view with some of it hidden."""
        missing = len(other.best.text) - len(self.best.text)
        if missing <= 0 or other.partial:
            return False
        if self.partial:
            return other.best.confidence > _DOUBTED
        is_narrower = _aspect(self.best) < _NARROWER * _aspect(other.best)
        return other.sure_frames > 1 and (missing > 1 or is_narrower) and self.is_part_of(other)

    def is_part_of(self, other: "_Tally") -> bool:
        part, whole = fold(self.best.text), fold(other.best.text)
        return len(part) < len(whole) and is_within(part, whole)


class Vote:
    """Readings of one plate, weighted by their odds: one sure frame outweighs many poor ones."""

    def __init__(self) -> None:
        self._tallies: dict[str, _Tally] = {}

    def add(self, plate: Plate) -> None:
        if plate.text not in self._tallies and len(self._tallies) >= _MOST_TEXTS:
            del self._tallies[min(self._tallies, key=lambda text: self._tallies[text].weight)]
        self._tallies.setdefault(plate.text, _Tally(plate)).add(plate)

    def verdict(self) -> Verdict:
        """Count the vote.

        Views of part of the plate abstain once the whole has been seen. Texts of one length vote
        character by character, so frames that are wrong in different places still agree on the
        right one. A text's confidence is the weighted mean of its frames', times the share of the
        vote that its most disputed character won. So no number of unsure frames adds up to sure.
        """
        everyone = self._tallies.values()
        voters = {
            text: tally
            for text, tally in self._tallies.items()
            if not any(tally.is_outshown_by(other) for other in everyone)
        }
        support: dict[tuple[int, int, str], float] = defaultdict(float)
        for text, tally in voters.items():
            for place, character in enumerate(text):
                support[len(text), place, character] += tally.weight
        total = sum(tally.weight for tally in voters.values())
        shares = {
            text: min(support[len(text), i, c] for i, c in enumerate(text)) / total
            for text in voters
        }
        text, *others = sorted(shares, key=lambda t: (shares[t], voters[t].weight), reverse=True)
        winner = voters[text]
        partial = winner.partial or any(t.sure_frames and winner.is_part_of(t) for t in everyone)
        confidence = shares[text] * winner.confidence
        return Verdict(
            text=text,
            formatted=max(winner.groupings, key=winner.groupings.__getitem__),
            confidence=round(min(confidence, _DOUBTED) if partial else confidence, 4),
            agreement=sum(t.weight for k, t in voters.items() if fold(k) == fold(text)) / total,
            hinted=winner.best.hinted,
            partial=partial,
            runners_up=tuple((t, round(shares[t] * voters[t].confidence, 4)) for t in others[:3]),
        )


def is_within(part: str, whole: str) -> bool:
    """Whether `part` is `whole` with characters left out, as when some of a plate is hidden."""
    rest = iter(whole)
    return all(character in rest for character in part)


def _aspect(plate: Plate) -> float:
    x1, y1, x2, y2 = plate.box
    return (x2 - x1) / max(y2 - y1, 1.0)
