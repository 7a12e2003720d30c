"""One plate followed across frames: where it is going, and whether a reading is of it."""

import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from alpr_tf.core.alphabet import edit_distance, fold
from alpr_tf.core.geometry import box_corners
from alpr_tf.core.plate import SURE, Plate
from alpr_tf.core.resample import warp
from alpr_tf.video.events import Event, Vote

_UNSURE = 0.6
_STEP = 0.15
"""A move of this many plate widths is more than the jitter of a standing plate."""


@dataclass(frozen=True, eq=False)
class Moment:
    """One frame. `picture` makes its RGB pixels, if snapshots are wanted."""

    grey: np.ndarray
    time: float
    utc: datetime | None = None
    picture: Callable[[], np.ndarray] | None = None


def centre(plate: Plate) -> complex:
    x1, y1, x2, y2 = plate.box
    return complex(x1 + x2, y1 + y2) / 2


def _width(plate: Plate) -> float:
    return max(plate.box[2] - plate.box[0], 1.0)


class Track:
    def __init__(self, plate: Plate, now: Moment) -> None:
        self.first_seen, self._first_utc = now.time, now.utc
        self.announced, self.frames, self.evidence = False, 0, 0.0
        self.plate, self.last_seen, self.moved_at = plate, now.time, now.time
        self._vote, self._velocity, self._anchor, self.moves = Vote(), 0j, centre(plate), 0
        self._best, self._picture, self._on_rim = plate, now.picture, True
        self._surroundings: np.ndarray | None = None
        self.add(plate, now)

    def add(self, plate: Plate, now: Moment) -> None:
        if now.time > self.last_seen:
            velocity = (centre(plate) - centre(self.plate)) / (now.time - self.last_seen)
            self._velocity = velocity if self.frames == 1 else (velocity + self._velocity) / 2
        if abs(centre(plate) - self._anchor) > _STEP * _width(plate):
            self._anchor, self.moved_at, self.moves = centre(plate), now.time, self.moves + 1
        self.plate, self.last_seen, self._last_utc = plate, now.time, now.utc
        self.present_at, self.missed = now.time, 0
        self.frames, self.evidence = self.frames + 1, self.evidence + plate.confidence
        self._vote.add(plate)
        self.text, self.confidence = self._vote.ranking()[0]
        height = now.grey.shape[0]
        self._on_rim &= plate.box[3] < 0.1 * height or plate.box[1] > 0.92 * height
        if not self.announced and _quality(plate) > _quality(self._best):
            self._best, self._picture = plate, now.picture
        self._surroundings = self._look_around(now.grey) if self.standing else None

    @property
    def standing(self) -> bool:
        return self.last_seen - self.moved_at >= 0.7

    @property
    def stable(self) -> bool:
        return self.evidence >= 3 and self._vote.agreement(self.text) > 0.7

    @property
    def is_caption(self) -> bool:
        """Cameras write along the top and bottom of the picture, and what they write stays put."""
        return self._on_rim and self.moves < 4

    def is_lost(self, time: float, seconds: float) -> bool:
        """Unseen for that long, and for so many frames that a pause is not the cause."""
        return self.missed > 2 and time - self.last_seen > seconds

    def cost(self, plate: Plate, time: float, gap: float) -> float | None:
        """How badly `plate` fits this track, or None if it is another vehicle's."""
        unseen = time - self.last_seen
        ahead = centre(self.plate) + self._velocity * min(unseen, 1.0)
        nearest = min(abs(centre(plate) - at) for at in (ahead, centre(self.plate)))
        distance, lesser = nearest / _width(plate), min(plate.confidence, self.confidence)
        text, known = fold(plate.text), {fold(self.text)}
        if unseen < 0.5 and distance < 1.5:
            known.add(fold(self.plate.text))
        if distance > 4 and all(len(set(text) - set(other)) > 2 for other in known):
            return None
        edits = min(edit_distance(text, other) for other in known)
        longer = max(len(text), len(self.text))
        unlike = edits / longer
        if lesser < _UNSURE and distance < 3:  # A poor view may jumble two rows.
            shared = (Counter(text) & Counter(fold(self.text))).total()
            unlike = min(unlike, 1.1 - shared / longer)
        in_part = any(_within(text, other) or _within(other, text) for other in known)
        if self.is_lost(time, gap):
            # Only a vehicle that never left is remembered for so long.
            same = distance < 0.5 and (in_part or (unlike < 0.5 and lesser < SURE))
        elif edits == 0 or (in_part and distance < 1.5):
            same = True
        elif lesser >= SURE:  # Two sure, different texts: a fleet's plates differ by one digit.
            reach = 0.7 if self.frames > 1 else 5  # One frame gives no speed.
            same = edits <= 2 and distance < reach and unseen < 0.5
        else:
            same = (
                unlike < 0.3
                or (unlike < 0.6 and distance < 3)
                or (lesser < _UNSURE and distance < 0.7 and unseen < 1)
            )
        return 4 * unlike + 0.2 * min(distance, 2) if same else None

    def miss(self, now: Moment) -> None:
        """A standing vehicle is there, hidden plate or not, while part of it looks the same."""
        self.missed += 1
        if self._surroundings is not None:
            then, seen = self._surroundings, self._look_around(now.grey)
            lengths = np.linalg.norm(then, axis=1)
            marked = lengths > 60
            alike = (then * seen).sum(axis=1) > 0.85 * lengths * np.linalg.norm(seen, axis=1)
            if marked.any() and alike[marked].mean() > 0.3:
                self.present_at = now.time

    def _look_around(self, grey: np.ndarray) -> np.ndarray:
        """The vehicle around the plate, as 24 patches of 64 pixels without their brightness."""
        at, width = self._anchor, _width(self._best)
        box = (
            at.real - 1.2 * width,
            at.imag - 0.9 * width,
            at.real + 1.2 * width,
            at.imag + 0.4 * width,
        )
        view = warp(grey, box_corners(box), (48, 32)).astype(np.float32)
        patches = view.reshape(4, 8, 6, 8).swapaxes(1, 2).reshape(24, 64)
        return patches - patches.mean(axis=1, keepdims=True)

    def announce(self) -> Event:
        picture, self._picture, self.announced = self._picture, None, True
        return Event(
            self.text,
            self.confidence,
            round(self.first_seen, 3),
            round(self.last_seen, 3),
            self.frames,
            self._best.box,
            tuple(self._vote.ranking()[1:4]),
            self._vote.was_hinted(self.text),
            str(uuid.uuid4()) if self._first_utc else None,
            self._first_utc,
            self._last_utc,
            picture() if picture else None,
        )


def _within(part: str, whole: str) -> bool:
    """Whether `part` is `whole` with characters left out, as when some of a plate is hidden."""
    rest = iter(whole)
    return all(character in rest for character in part)


def _quality(plate: Plate) -> float:
    return plate.confidence**4 * _width(plate)
