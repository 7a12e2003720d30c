"""Clips of passing vehicles whose plates and times are known, for testing a tracker."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from alpr_tf.core.geometry import enclosing_box, side_lengths
from alpr_tf.synth import camera
from alpr_tf.synth.paste import backdrop, outline_of, paste, random_pose
from alpr_tf.synth.plates import Piece, PlateRenderer

SIZE = (640, 360)
_FIELD_SECONDS = 0.02


@dataclass(frozen=True, eq=False)
class Vehicle:
    """It crosses a lane in `crossing` seconds, and stands half-way for another `wait`."""

    plate: Piece
    pose: np.ndarray
    arrival: float
    crossing: float
    wait: float
    lane: int
    paint: int

    @property
    def departure(self) -> float:
        return self.arrival + self.crossing + self.wait

    def corners(self, time: float) -> np.ndarray:
        """The plate's corners. It grows as it comes nearer, and the two lanes run opposite ways."""
        elapsed = time - self.arrival
        share = (elapsed - min(max(elapsed - self.crossing / 2, 0), self.wait)) / self.crossing
        x = SIZE[0] * (1.3 * (1 - share if self.lane else share) - 0.15)
        y = SIZE[1] * (0.25 + 0.42 * self.lane + 0.08 * share)
        return self.pose * (0.7 + 0.5 * share) + np.array([x, y], np.float32)


class Traffic:
    """Two lanes, posts that hide plates, a burnt-in clock, and faults that change each frame.

    A fifth of the vehicles move more than a plate's width a frame, and a fifth stop for a while.
    If `interlaced`, a frame's odd rows are taken a fiftieth of a second after its even ones.
    """

    def __init__(
        self, seed: int, vehicles: int, rate: float = 10.0, interlaced: bool = False
    ) -> None:
        rng, renderer = random.Random(seed), PlateRenderer()
        self.rate, self._seed, free = rate, seed, [0.0, 0.0]
        self._interlaced = interlaced
        self.vehicles: list[Vehicle] = []
        while len(self.vehicles) < vehicles:
            plate = renderer.render(rng).grey()
            width, height = side_lengths(outline_of(plate))
            if 5 <= len(plate.label.text or "") <= 9:
                kind, lane = rng.random(), free.index(min(free))
                pose = random_pose(rng, rng.uniform(70, 110), width / height)
                crossing = rng.uniform(0.65, 0.8) if kind < 0.2 else rng.uniform(1.5, 3.5)
                wait, arrival = rng.uniform(2, 6) * (kind > 0.8), free[lane] + rng.uniform(0, 1.5)
                if np.ptp(pose[:, 1]) < 80:
                    paint = rng.randint(20, 200)
                    self.vehicles.append(Vehicle(plate, pose, arrival, crossing, wait, lane, paint))
                    free[lane] = self.vehicles[-1].departure
        self.seconds = max(free) + 0.5

    def frames(self) -> Iterator[tuple[float, np.ndarray, list[tuple[Vehicle, np.ndarray]]]]:
        """Each frame's time and grey pixels, and each vehicle in it with its plate's box."""
        rng = random.Random(self._seed)
        road = backdrop(rng, SIZE)
        for index in range(int(self.seconds * self.rate)):
            time, faults = index / self.rate, rng.getstate()
            frame, shown = self._view(road, time, rng)
            if self._interlaced:
                rng.setstate(faults)
                frame[1::2] = self._view(road, time + _FIELD_SECONDS, rng)[0][1::2]
            clock = f"2024-05-17 08:{int(time) // 60:02}:{int(time) % 60:02}"
            cv2.putText(frame, clock, (8, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.65, 255, 2)
            yield time, camera.compress(frame, 60), shown

    def _view(
        self, road: np.ndarray, time: float, rng: random.Random
    ) -> tuple[np.ndarray, list[tuple[Vehicle, np.ndarray]]]:
        frame, shown = road.copy(), []
        for vehicle in self.vehicles:
            if vehicle.arrival <= time < vehicle.departure:
                corners = vehicle.corners(time)
                x, y = corners.mean(axis=0).astype(int).tolist()
                cv2.rectangle(frame, (x - 110, y - 75), (x + 110, y + 50), vehicle.paint, -1)
                for side in (-85, 85):
                    cv2.circle(frame, (x + side, y - 40), 16, 240, -1)
                paste(frame, vehicle.plate, corners)
                shown.append((vehicle, enclosing_box(corners)))
        frame[:, 130:160] = 70
        return camera.add_noise(camera.blur(frame, rng, reach=5), rng, rng.uniform(2, 9)), shown
