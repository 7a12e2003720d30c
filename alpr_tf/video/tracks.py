"""One plate followed across frames."""

from collections import defaultdict, deque

import numpy as np

from alpr_tf.core.alphabet import fold
from alpr_tf.core.plate import SURE, Plate
from alpr_tf.video.captions import looks_burnt_in
from alpr_tf.video.events import Event
from alpr_tf.video.moment import Moment
from alpr_tf.video.motion import centre, shift, width
from alpr_tf.video.parking import ParkingSpot
from alpr_tf.video.vote import Verdict, Vote, is_within

SAME_SPOT = 0.3
"""A parked vehicle's plate is found again within this many plate widths."""
_STEP = 0.15
"""A move of this many plate widths is more than the jitter of a standing plate."""
_TRAVELLING_STEPS = 4
"""The box of a caption or a sign may jump about, but not this often."""
_STANDING_SECONDS = 0.7
_STABLE_EVIDENCE, _STABLE_AGREEMENT = 3.0, 0.7
_FEWEST_MISSES = 3
_TELLING_CHARACTERS = 3
"""So many characters of a half-hidden plate are more than a scrap."""
_PARTIAL_EVIDENCE = 0.3
"""What they count for as evidence of a vehicle, however low their confidence."""
_VEHICLE_WIDTHS = 3.0
"""Lettering on a vehicle is within this many plate widths of its plate."""
_RIGID_WIDTHS, _RIGID_SHARE, _RIGID_FRAMES = 0.25, 0.7, 5
"""Two texts on one vehicle keep their distance this closely, in this share of so many frames."""
_OFFSETS_KEPT = 50


class Track:
    """The readings of one plate so far.

    Attributes:
        plate: The latest reading.
        verdict: What the readings add up to.
        evidence: The sum of their confidences.
        moves: How many steps the plate has moved.
        spot: Where the vehicle is parked, if it is.
        announced: The verdict that its event gave, if it has had one.
    """

    def __init__(self, plate: Plate, now: Moment) -> None:
        self.first_seen = self.last_seen = self.moved_at = now.time
        self.plate, self.velocity = plate, 0j
        self.frames, self.evidence, self.moves = 0, 0.0, 0
        self.spot: ParkingSpot | None = None
        self.announced: Verdict | None = None
        self._first_utc, self._vote, self._anchor = now.utc, Vote(), plate
        self._best, self._picture, self._burnt_in_frames = plate, now.picture, 0
        self._offsets: dict[Track, deque[complex]] = defaultdict(
            lambda: deque(maxlen=_OFFSETS_KEPT)
        )
        self.add(plate, now)

    def add(self, plate: Plate, now: Moment) -> None:
        self._move(plate, now.time)
        self.plate, self.last_seen, self._last_utc, self.missed = plate, now.time, now.utc, 0
        self.frames += 1
        shows_enough = plate.partial and len(plate.text) >= _TELLING_CHARACTERS
        self.evidence += max(plate.confidence, _PARTIAL_EVIDENCE if shows_enough else 0.0)
        self._vote.add(plate)
        self.verdict = self._vote.verdict()
        if self._has_come_clear():
            self.announced, self._best, self._picture = None, plate, now.picture
        if not self.announced:
            if _quality(plate) > _quality(self._best):
                self._best, self._picture = plate, now.picture
            if self.moves < _TRAVELLING_STEPS:
                self._burnt_in_frames += looks_burnt_in(plate, now.grey)
        self._park(plate, now)

    def _move(self, plate: Plate, time: float) -> None:
        if time > self.last_seen:
            velocity = (centre(plate) - centre(self.plate)) / (time - self.last_seen)
            self.velocity = velocity if self.frames == 1 else (velocity + self.velocity) / 2
        if shift(self._anchor, plate) > _STEP:
            self._anchor, self.moved_at, self.moves = plate, time, self.moves + 1
        elif len(plate.text) > len(self._anchor.text):
            self._anchor = plate

    def _park(self, plate: Plate, now: Moment) -> None:
        is_still = self.standing or (self.frames > 1 and not self.moves)
        text, voted = fold(plate.text), fold(self.verdict.text)
        is_whole = len(text) >= len(voted)
        is_an_end = voted.startswith(text) or voted.endswith(text)
        tells_place = is_whole or (is_an_end and len(text) >= _TELLING_CHARACTERS)
        if self.spot and tells_place and shift(self.spot.plate, plate) > SAME_SPOT:
            self.spot = None
        if is_still and is_whole:
            self.spot = self.spot or ParkingSpot(plate, now)
            self.spot.confirm(plate, now)

    def _has_come_clear(self) -> bool:
        """Whether the event gave only part of the plate, and the whole has now been read."""
        before, now = self.announced, self.verdict
        if not before or now.partial:
            return False
        is_longer = len(now.text) > len(before.text)
        if now.confidence < SURE:
            return before.partial and is_longer
        was_part = before.confidence < SURE or is_within(fold(before.text), fold(now.text))
        return before.partial or (is_longer and was_part)

    def note_neighbour(self, other: "Track") -> None:
        """Remember where another text of the same frame was, in case both are on one vehicle."""
        offset = (centre(self.plate) - centre(other.plate)) / width(other.plate)
        if abs(offset) < _VEHICLE_WIDTHS:
            self._offsets[other].append(offset)

    def forget_neighbours(self) -> None:
        self._offsets.clear()

    @property
    def standing(self) -> bool:
        return self.last_seen - self.moved_at >= _STANDING_SECONDS

    @property
    def stable(self) -> bool:
        return self.evidence >= _STABLE_EVIDENCE and self.verdict.agreement > _STABLE_AGREEMENT

    @property
    def is_caption(self) -> bool:
        return self.moves < _TRAVELLING_STEPS and self._burnt_in_frames > self.frames / 2

    @property
    def is_lettering(self) -> bool:
        """Whether this is unsure text that travels with a sure plate, as a phone number does."""
        if self.verdict.confidence >= SURE or self.moves < _TRAVELLING_STEPS:
            return False
        return any(
            other.verdict.confidence >= SURE and _is_rigid(np.array(offsets))
            for other, offsets in self._offsets.items()
        )

    def is_lost(self, time: float, seconds: float) -> bool:
        """Unseen for that long, and for so many frames that a pause is not the cause."""
        return self.missed >= _FEWEST_MISSES and time - self.last_seen > seconds

    def announce(self) -> Event:
        picture, self._picture, self.announced = self._picture, None, self.verdict
        self.forget_neighbours()
        return Event(
            text=self.verdict.text,
            formatted=self.verdict.formatted,
            confidence=self.verdict.confidence,
            first_seen=round(self.first_seen, 3),
            last_seen=round(self.last_seen, 3),
            frames=self.frames,
            box=self._best.box,
            runners_up=self.verdict.runners_up,
            hinted=self.verdict.hinted,
            partial=self.verdict.partial,
            first_seen_utc=self._first_utc,
            last_seen_utc=self._last_utc,
            snapshot=picture() if picture else None,
        )


def _is_rigid(offsets: np.ndarray) -> bool:
    usual = complex(np.median(offsets.real), np.median(offsets.imag))
    steady = np.abs(offsets - usual) < _RIGID_WIDTHS
    return bool(steady.sum() >= _RIGID_FRAMES and steady.mean() > _RIGID_SHARE)


def _quality(plate: Plate) -> float:
    return plate.confidence**4 * width(plate)
