"""From readings of frames to one event a vehicle."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import permutations

from alpr_tf.core.alphabet import fold
from alpr_tf.core.errors import AlprError
from alpr_tf.core.plate import SURE, Plate
from alpr_tf.inference.reader import PlateReader
from alpr_tf.io.images import load_image
from alpr_tf.io.sources import Source
from alpr_tf.video.events import Event
from alpr_tf.video.matching import assign
from alpr_tf.video.moment import Moment
from alpr_tf.video.motion import centre, shift
from alpr_tf.video.timeline import Timeline
from alpr_tf.video.tracks import SAME_SPOT, Track

_GLIMPSE_SECONDS, _GLIMPSE_FRAMES = 0.19, 5
_UNSURE_WAIT = 2.0
"""Seconds for which a standing plate that reads poorly is watched for a better view."""
_LONGEST_WAIT = 5.0
"""The same for a half-hidden plate, and for a sure one that keeps moving."""
_LEGIBLE_EVIDENCE, _LEGIBLE_CONFIDENCE = 0.8, 0.25
_FEWEST_MOVES = 2
_MOST_HIDDEN = 100
"""How many parked vehicles are remembered while out of sight."""


class Tracker:
    """Follows plates through frames from anywhere. Use one for each camera.

    Args:
        reader: By default, the shipped model.
        region: x1, y1, x2, y2 in pixels, or in shares of the frame if none is over 1. Plates
            whose centre is outside it are passed over.
        gap: For how many seconds a plate may be unseen before its vehicle has left.
        snapshots: Whether events carry their best frame.
    """

    def __init__(
        self,
        reader: PlateReader | None = None,
        *,
        region: Sequence[float] | None = None,
        gap: float = 2.0,
        snapshots: bool = False,
    ) -> None:
        if region is not None and not (
            len(region) == 4 and 0 <= region[0] < region[2] and 0 <= region[1] < region[3]
        ):
            raise AlprError("a region is x1,y1,x2,y2, with x1 < x2 and y1 < y2")
        if not 0 < gap < math.inf:
            raise AlprError(f"the gap must be more than 0 seconds, not {gap}")
        self.reader, self.snapshots = reader or PlateReader(), snapshots
        self._region, self._gap = region, gap
        self._tracks: list[Track] = []
        self._timeline = Timeline()

    def update(self, frame: Source, time: float, utc: datetime | None = None) -> list[Event]:
        """Read a frame, taken at `time` seconds, and return the events that it completes."""
        picture = load_image(frame, "RGB").copy() if self.snapshots else None
        grey = load_image(frame if picture is None else picture)
        now = Moment(grey, time, utc, None if picture is None else lambda: picture)
        return self.observe(self.reader.read(grey), now)

    def observe(self, plates: Sequence[Plate], now: Moment) -> list[Event]:
        """`update` for a frame that is already read."""
        now = replace(now, time=self._timeline.place(now.time))
        plates = self.within_region(plates, now.grey.shape)
        owners = assign(self._tracks, plates, now.time, self._gap)
        for track in self._tracks:
            track.missed += 1
        for index, plate in enumerate(plates):
            if index in owners:
                owners[index].add(plate, now)
            else:
                self._tracks.append(Track(plate, now))
        seen = [track for track in self._tracks if not track.missed]
        for track, other in permutations(seen, 2):
            if not track.announced and track.moves and not track.standing:
                track.note_neighbour(other)
        events = self._announce([track for track in self._tracks if self._is_due(track, now.time)])
        self._forget_those_gone(seen, now)
        return events

    def flush(self) -> list[Event]:
        """The events of vehicles still in view. Call it at the end; tracking may also go on."""
        return self._announce(self._tracks)

    def within_region(self, plates: Sequence[Plate], shape: tuple[int, ...]) -> list[Plate]:
        if self._region is None:
            return list(plates)
        scale = (shape[1], shape[0]) * 2 if max(self._region) <= 1 else (1,) * 4
        x1, y1, x2, y2 = (edge * s for edge, s in zip(self._region, scale, strict=True))
        if x1 >= shape[1] or y1 >= shape[0]:
            raise AlprError(
                f"the region lies outside the picture, which is {shape[1]} x {shape[0]}"
            )
        return [p for p in plates if x1 <= centre(p).real <= x2 and y1 <= centre(p).imag <= y2]

    def _forget_those_gone(self, seen: Sequence[Track], now: Moment) -> None:
        in_view, hidden = [], []
        for track in self._tracks:
            if track.missed and track.spot and track.spot.seconds_empty(now) > self._gap / 2:
                track.spot = None
            if not track.is_lost(now.time, self._gap):
                in_view.append(track)
                continue
            track.forget_neighbours()
            if track.announced and track.spot and not any(_rules_out(t, track) for t in seen):
                hidden.append(track)
        hidden.sort(key=lambda track: track.last_seen)
        self._tracks = hidden[-_MOST_HIDDEN:] + in_view

    def _is_due(self, track: Track, time: float) -> bool:
        """A moving plate is waited for, since its best view may be yet to come."""
        if track.is_lost(time, self._gap):
            return True
        if not track.stable:
            return False
        if track.verdict.confidence >= SURE:
            return track.standing or track.last_seen - track.first_seen > _LONGEST_WAIT
        wait = _LONGEST_WAIT if track.verdict.partial else _UNSURE_WAIT
        return track.last_seen - track.moved_at > wait

    def _announce(self, tracks: Sequence[Track]) -> list[Event]:
        return [t.announce() for t in tracks if not t.announced and self._is_vehicle(t)]

    def _is_vehicle(self, track: Track) -> bool:
        """A few frames are a mere glimpse, unless frames are far apart.

        A plate that reads poorly is still a vehicle if it moves, which a sign does not.
        """
        if track.is_caption or track.is_lettering:
            return False
        seconds = track.last_seen - track.first_seen
        lasted = track.frames >= _GLIMPSE_FRAMES or seconds > _GLIMPSE_SECONDS
        mean_confidence = track.evidence / track.frames
        if track.evidence >= _LEGIBLE_EVIDENCE and mean_confidence > _LEGIBLE_CONFIDENCE:
            return lasted or self._timeline.interval > _GLIMPSE_SECONDS
        return lasted and track.moves >= _FEWEST_MOVES


def _rules_out(seen: Track, hidden: Track) -> bool:
    """Whether a plate in view shows that a parked vehicle has left its spot.

    It does if it is that vehicle's plate somewhere else, or another's that has taken its place.
    """
    assert hidden.spot
    is_on_spot = shift(hidden.spot.plate, seen.plate) <= SAME_SPOT
    if fold(seen.plate.text) == fold(hidden.verdict.text):
        return not is_on_spot
    return is_on_spot and seen.standing and seen.verdict.confidence >= SURE
