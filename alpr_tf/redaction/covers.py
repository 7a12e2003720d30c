"""Carrying redaction across the frames in which a plate was not found."""

from collections.abc import Sequence

import numpy as np

from alpr_tf.core.geometry import area, intersection

_BRIDGE_SECONDS, _LINGER_SECONDS = 1.0, 0.5


def bridge(times: Sequence[float], found: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each frame's boxes `(N, 4)`, plus boxes where a plate must have been although it was missed.

    A gap between two sightings is filled along the line between them. Before a plate's first
    sighting and after its last, the box goes on at its speed for a moment, and grows.
    """
    added: list[list[np.ndarray]] = [[] for _ in found]
    for direction in (1, -1):
        for i, boxes in enumerate(found):
            for box in boxes:
                ahead = _frames_near(times, i, direction, _BRIDGE_SECONDS)
                behind = _next_sighting(
                    box, found, _frames_near(times, i, -direction, 0.3), times, i
                )
                speed = np.zeros(4)
                if behind:
                    speed = (box - behind[1]) / (times[i] - times[behind[0]])
                    speed = np.tile((speed[:2] + speed[2:]) / 2, 2)
                if sighting := _next_sighting(box, found, ahead, times, i, speed):
                    j, other = sighting
                    ahead = range(i + direction, j, direction)
                    for k in ahead:
                        share = (times[k] - times[i]) / (times[j] - times[i])
                        added[k].append(_grown(box + share * (other - box), 0.1))
                for k in ahead:
                    if abs(step := times[k] - times[i]) <= _LINGER_SECONDS:
                        added[k].append(_grown(box + speed * step, 0.05 + 0.4 * abs(step)))
    return [np.array([*own, *more]).reshape(-1, 4) for own, more in zip(found, added, strict=True)]


def _frames_near(times: Sequence[float], i: int, direction: int, seconds: float) -> range:
    end = i + direction
    while 0 <= end < len(times) and (abs(times[end] - times[i]) <= seconds or abs(end - i) < 3):
        end += direction
    return range(i + direction, end, direction)


def _next_sighting(
    box: np.ndarray,
    found: Sequence[np.ndarray],
    frames: range,
    times: Sequence[float],
    i: int,
    speed: np.ndarray | None = None,
) -> tuple[int, np.ndarray] | None:
    """The first of `frames` with a box of like size where this one could be by then.

    With no speed known, that is anywhere within a plate's width, and more as time passes.
    """
    for j in frames:
        if len(others := found[j]):
            step = times[j] - times[i]
            expected = box if speed is None else box + speed * step
            reach = _grown(expected, 1 + 6 * abs(step) if speed is None else 2 * abs(step))
            sizes = area(others) / area(box)
            near = (intersection(reach, others) > 0) & (sizes > 0.4) & (sizes < 2.5)
            if near.any():
                return j, others[near][np.abs(others[near] - expected).sum(axis=1).argmin()]
    return None


def _grown(box: np.ndarray, share: float) -> np.ndarray:
    return box + share * (box[2] - box[0]) * np.array([-1, -0.6, 1, 0.6])
