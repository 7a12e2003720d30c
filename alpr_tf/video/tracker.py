"""From readings of frames to one event a vehicle."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from alpr_tf.core.errors import AlprError
from alpr_tf.core.plate import SURE, Plate
from alpr_tf.inference.reader import PlateReader
from alpr_tf.io.images import Source, load_image
from alpr_tf.video.events import Event
from alpr_tf.video.timeline import Timeline
from alpr_tf.video.tracks import Moment, Track, centre

_GLIMPSE = 0.19
_LONGEST_WAIT = 5.0
_LONGEST_HIDDEN = 600.0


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
        costs = (
            (track.cost(plate, now.time, self._gap), t, p)
            for t, track in enumerate(self._tracks)
            for p, plate in enumerate(plates)
        )
        tracks, unclaimed = dict(enumerate(self._tracks)), dict(enumerate(plates))
        for _, t, p in sorted((cost, t, p) for cost, t, p in costs if cost is not None):
            if t in tracks and p in unclaimed:
                tracks.pop(t).add(unclaimed.pop(p), now)
        for track in tracks.values():
            track.miss(now)
        self._tracks += [Track(plate, now) for plate in unclaimed.values()]
        gone = [track for track in self._tracks if self._has_left(track, now.time)]
        events = self._announce([t for t in self._tracks if t in gone or self._is_due(t, now.time)])
        self._tracks = [track for track in self._tracks if track not in gone]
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

    def _has_left(self, track: Track, time: float) -> bool:
        absent = track.is_lost(time, self._gap) and time - track.present_at > self._gap
        return absent or track.is_lost(time, _LONGEST_HIDDEN)

    def _is_due(self, track: Track, time: float) -> bool:
        """A moving plate is waited for, since its best view may be yet to come."""
        if track.is_lost(time, self._gap):
            return True
        waited = track.last_seen - track.first_seen
        if track.confidence >= SURE:
            return track.stable and (track.standing or waited > _LONGEST_WAIT)
        return track.stable and track.last_seen - track.moved_at > 2.0

    def _announce(self, tracks: Sequence[Track]) -> list[Event]:
        events = []
        for track in tracks:
            if not track.announced and not track.is_caption and self._is_vehicle(track):
                events.append(track.announce())
        return events

    def _is_vehicle(self, track: Track) -> bool:
        """A few frames are a mere glimpse, unless frames are far apart.

        A plate that reads poorly is still a vehicle if it moves, which a sign does not.
        """
        legible = track.evidence >= 0.8 and track.evidence / track.frames > 0.25
        lasted = track.frames >= 5 or track.last_seen - track.first_seen > _GLIMPSE
        if legible:
            return lasted or self._timeline.interval > _GLIMPSE
        return lasted and track.moves >= 2
