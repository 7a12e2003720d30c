"""What tracking gives."""

import uuid
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Event:
    """One vehicle.

    Times are seconds of video. For a vehicle announced while still in view, `last_seen` is the
    time of the announcement. `box` and the RGB `snapshot` are those of its best frame. Frames that
    come with the time of day add the UTC times. `id` is a UUID. `formatted`, `hinted` and
    `partial` mean what they do for a `Plate`.
    """

    text: str
    confidence: float
    first_seen: float
    last_seen: float
    frames: int
    box: tuple[float, float, float, float]
    runners_up: tuple[tuple[str, float], ...] = ()
    hinted: bool = False
    id: str = field(default_factory=lambda: str(uuid.uuid4()), compare=False)
    first_seen_utc: datetime | None = None
    last_seen_utc: datetime | None = None
    snapshot: np.ndarray | None = field(default=None, compare=False, repr=False)
    formatted: str = ""
    partial: bool = False

    def __post_init__(self) -> None:
        if not self.formatted:
            object.__setattr__(self, "formatted", self.text)

    def to_dict(self) -> dict[str, Any]:
        keys = ("text", "formatted", "confidence", "first_seen", "last_seen", "frames")
        row = {key: getattr(self, key) for key in keys} | {"box": list(self.box)}
        row["runners_up"] = [{"text": text, "confidence": c} for text, c in self.runners_up]
        row |= {flag: True for flag in ("hinted", "partial") if getattr(self, flag)}
        row["id"] = self.id
        for key in ("first_seen_utc", "last_seen_utc"):
            if moment := getattr(self, key):
                row[key] = moment.isoformat(timespec="milliseconds")
        return row
