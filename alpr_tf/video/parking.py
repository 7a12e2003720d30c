"""Telling a parked vehicle that has gone from one that is hidden, or in the dark.

Where a picture has changed because something was taken away, the outline of the change was an edge
before and is none now. Where something has come in front, it is the other way round.
"""

from collections import deque

import cv2
import numpy as np

from alpr_tf.core.plate import Plate
from alpr_tf.video.moment import Moment
from alpr_tf.video.motion import centre

_CHANGED = 20
"""Grey levels by which a pixel must differ."""
_WIDEST_VEHICLE = 0.8
"""A change across more of the picture's width is the light, or something close to the camera."""
_DARK = 40
"""Below this mean grey level, nothing can be told."""
_SAME_PATTERN = 0.6
"""With this correlation, a place shows what it did, in another light."""
_SAME_SCENE = 0.8
"""The rest of the picture must correlate so well, or else it is hidden too."""
_OFF_THE_BORDER = np.s_[2:-2, 2:-2]
"""Where an outline runs along the picture's border, it outlines nothing."""
_EDGES_LOST = 3.0
"""How many times more edge the outline must have lost than gained."""
_SECONDS_BETWEEN_LOOKS = 0.25
_SECONDS_BETWEEN_SCENES = 30.0
_CLOSING = np.ones((5, 5), np.uint8)


class ParkingSpot:
    """Where a vehicle stood when its whole `plate` was last read, and how the scene looked.

    The last scene may already show half of the lorry that then hides all. So earlier scenes are
    kept too, and the vehicle must be gone from each.
    """

    def __init__(self, plate: Plate, now: Moment) -> None:
        self._earlier, self._kept_at = deque([now.thumbnail], maxlen=2), now.time
        self.confirm(plate, now)

    def confirm(self, plate: Plate, now: Moment) -> None:
        """Note that the vehicle is still there."""
        self.plate, self._latest = plate, now.thumbnail
        if now.time - self._kept_at > _SECONDS_BETWEEN_SCENES:
            self._earlier.append(now.thumbnail)
            self._kept_at = now.time
        at = centre(plate) * self._latest.shape[1] / now.grey.shape[1]
        self._point = (at.real, at.imag)
        self._looked_at = self._occupied_at = now.time

    def seconds_empty(self, now: Moment) -> float:
        """Look at the spot, and say for how long it has been seen to be empty."""
        if now.time - self._looked_at >= _SECONDS_BETWEEN_LOOKS:
            self._looked_at = now.time
            scenes = (self._latest, *self._earlier)
            if not all(was_taken_away(scene, now.thumbnail, self._point) for scene in scenes):
                self._occupied_at = now.time
        return self._looked_at - self._occupied_at


def was_taken_away(before: np.ndarray, after: np.ndarray, point: tuple[float, float]) -> bool:
    """Whether the thing at `point` of one small grey picture is plainly gone from another."""
    if before.shape != after.shape:
        return False
    hull = _change_around(before, after, point)
    if hull is None or cv2.boundingRect(hull)[2] > _WIDEST_VEHICLE * before.shape[1]:
        return False
    inside = cv2.fillPoly(np.zeros_like(before), [hull], 1) > 0
    if after[inside].mean() < _DARK or _correlation(before[inside], after[inside]) > _SAME_PATTERN:
        return False
    if _correlation(before[~inside], after[~inside]) < _SAME_SCENE:
        return False
    outline = cv2.polylines(np.zeros_like(before), [hull], True, 1) > 0
    change = (_edges(after) - _edges(before))[_OFF_THE_BORDER][outline[_OFF_THE_BORDER]]
    gained, lost = change[change > 0].sum(), -change[change < 0].sum()
    return bool(lost > _EDGES_LOST * gained)


def _change_around(
    before: np.ndarray, after: np.ndarray, point: tuple[float, float]
) -> np.ndarray | None:
    """The convex outline of the largest changed area that surrounds `point`."""
    changed = (cv2.absdiff(before, after) > _CHANGED).astype(np.uint8)
    areas = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, _CLOSING)
    contours, _ = cv2.findContours(areas, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hulls = (cv2.convexHull(contour) for contour in contours)
    around = [hull for hull in hulls if cv2.pointPolygonTest(hull, point, False) >= 0]
    return max(around, key=cv2.contourArea, default=None)


def _edges(picture: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).astype(int)


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1.0))
