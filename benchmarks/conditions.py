"""Ways to make a labelled photo harder, step by step."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import simplejpeg

from alpr_tf.core.geometry import box_corners, enclosing_box, project

Spoil = Callable[[np.ndarray, np.ndarray, float], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Condition:
    """`spoil` takes an RGB photo, its plate's box and a step, and gives the new photo and box."""

    name: str
    unit: str
    steps: tuple[float, ...]
    spoil: Spoil


def _warp(photo: np.ndarray, box: np.ndarray, about: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Apply a homography whose origin is the plate's centre."""
    shift = np.eye(3)
    shift[:2, 2] = (box[:2] + box[2:]) / 2
    matrix = shift @ about @ np.linalg.inv(shift)
    warped = cv2.warpPerspective(photo, matrix, photo.shape[1::-1], borderValue=(110,) * 3)
    return warped, enclosing_box(project(box_corners(box), matrix))


def _rotate(photo: np.ndarray, box: np.ndarray, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    return _warp(photo, box, np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), (0, 0, 1)]))


def _side(photo: np.ndarray, box: np.ndarray, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    angle, distance = math.radians(degrees), 2 * photo.shape[1]
    about = np.array([[math.cos(angle), 0, 0], [0, 1, 0], [math.sin(angle) / distance, 0, 1]])
    return _warp(photo, box, about)


def _shrink(photo: np.ndarray, box: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    zoom = min(1.0, width / (box[2] - box[0]))
    return cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), box * zoom


def _smear(photo: np.ndarray, box: np.ndarray, percent: float) -> tuple[np.ndarray, np.ndarray]:
    return cv2.blur(photo, (max(1, round((box[2] - box[0]) * percent / 100)), 1)), box


def _noisy(values: np.ndarray, deviation: float) -> np.ndarray:
    noise = np.random.default_rng(0).normal(0, deviation, values.shape)
    return np.clip(values + noise, 0, 255).astype(np.uint8)


def _darken(photo: np.ndarray, box: np.ndarray, percent: float) -> tuple[np.ndarray, np.ndarray]:
    return _noisy(photo * (percent / 100), 2), box


def _infrared(photo: np.ndarray, box: np.ndarray, percent: float) -> tuple[np.ndarray, np.ndarray]:
    """The red channel as grey, with the plate lit and its surroundings dimmed."""
    light = np.full(photo.shape[:2], percent / 100, np.float32)
    cv2.fillConvexPoly(light, box_corners(box).astype(np.int32), 1.2)
    return np.dstack([_noisy(photo[..., 0] * cv2.blur(light, (5, 5)), 4)] * 3), box


def _compress(photo: np.ndarray, box: np.ndarray, quality: float) -> tuple[np.ndarray, np.ndarray]:
    return simplejpeg.decode_jpeg(simplejpeg.encode_jpeg(photo.copy(), int(quality))), box


CONDITIONS = (
    Condition("Rotation", "degrees", (10, 20, 30), _rotate),
    Condition("Side view", "degrees", (30, 45, 60), _side),
    Condition("Small plates", "plate width, px", (80, 65, 50), _shrink),
    Condition("Motion blur", "% of the plate's width", (3, 5, 7), _smear),
    Condition("Darkness", "% of the light, with noise", (25, 12, 6), _darken),
    Condition("Grey infrared", "% of the light off the plate", (100, 40, 10), _infrared),
    Condition("Heavy JPEG", "quality", (20, 10, 5), _compress),
)
