"""What tracking gives, and the vote across frames that settles its text."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from alpr_tf.core.alphabet import fold
from alpr_tf.core.plate import Plate

_MOST_TEXTS = 24


@dataclass(frozen=True)
class Event:
    """One vehicle.

    Times are seconds of video. For a vehicle announced while still in view, `last_seen` is the
    time of the announcement. `box` and the RGB `snapshot` are those of its best frame. Frames that
    come with the time of day add `id` and the UTC times.
    """

    text: str
    confidence: float
    first_seen: float
    last_seen: float
    frames: int
    box: tuple[float, float, float, float]
    runners_up: tuple[tuple[str, float], ...] = ()
    hinted: bool = False
    id: str | None = None
    first_seen_utc: datetime | None = None
    last_seen_utc: datetime | None = None
    snapshot: np.ndarray | None = field(default=None, compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        keys = ("text", "confidence", "first_seen", "last_seen", "frames")
        row = {key: getattr(self, key) for key in keys} | {"box": list(self.box)}
        row["runners_up"] = [{"text": text, "confidence": c} for text, c in self.runners_up]
        if self.hinted:
            row["hinted"] = True
        if self.id:
            row["id"] = self.id
            for key in ("first_seen_utc", "last_seen_utc"):
                row[key] = getattr(self, key).isoformat(timespec="milliseconds")
        return row


@dataclass
class _Tally:
    weight: float = 0.0
    confidence: float = 0.0
    hinted: bool = False


class Vote:
    """Readings of one plate, weighted by their odds: one sure frame outweighs many poor ones."""

    def __init__(self) -> None:
        self._tallies: dict[str, _Tally] = {}

    def add(self, plate: Plate) -> None:
        if plate.text not in self._tallies and len(self._tallies) >= _MOST_TEXTS:
            del self._tallies[min(self._tallies, key=lambda text: self._tallies[text].weight)]
        tally = self._tallies.setdefault(plate.text, _Tally())
        tally.weight += (plate.confidence + 1e-3) / (1.03 - plate.confidence)
        if plate.confidence >= tally.confidence:
            tally.confidence, tally.hinted = plate.confidence, plate.hinted

    def ranking(self) -> list[tuple[str, float]]:
        """Texts with their confidences, best first.

        Texts of one length vote character by character, so frames that are wrong in different
        places still agree on the right one. A text's confidence is that of its best frame, times
        the share of the vote that its most disputed character won.
        """
        support: dict[tuple[int, int, str], float] = defaultdict(float)
        for text, tally in self._tallies.items():
            for place, character in enumerate(text):
                support[len(text), place, character] += tally.weight
        total = sum(tally.weight for tally in self._tallies.values())
        shares = {
            text: min(support[len(text), i, c] for i, c in enumerate(text)) / total
            for text in self._tallies
        }
        order = sorted(shares, key=lambda t: (shares[t], self._tallies[t].weight), reverse=True)
        return [(text, round(shares[text] * self._tallies[text].confidence, 4)) for text in order]

    def was_hinted(self, text: str) -> bool:
        return self._tallies[text].hinted

    def agreement(self, text: str) -> float:
        """The share of the vote for `text`, with O as 0 and I as 1."""
        weights = [(fold(other) == fold(text), t.weight) for other, t in self._tallies.items()]
        return sum(weight for same, weight in weights if same) / sum(w for _, w in weights)
