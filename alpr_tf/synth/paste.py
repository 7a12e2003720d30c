"""Putting pieces into scenes, in perspective, with exact corners."""

import math
import random

import cv2
import numpy as np

from alpr_tf.core.geometry import UNIT, box_corners, homography, image_corners, project
from alpr_tf.core.resample import warp
from alpr_tf.synth.plates import Piece


def outline_of(piece: Piece) -> np.ndarray:
    """Where the plate lies in its piece: as labelled, or else all over it."""
    outline = piece.label.outline()
    return image_corners(piece.pixels) if outline is None else outline


def random_pose(rng: random.Random, width: float, aspect: float) -> np.ndarray:
    """The corners of a plate about the origin, seen from the side, from above and turned."""
    wild = rng.random() < 0.4
    yaw = rng.uniform(-1.1, 1.1) if wild else rng.gauss(0, 0.25)
    pitch = rng.uniform(-0.6, 0.6) if wild else rng.gauss(0, 0.15)
    roll = rng.triangular(-0.65, 0.65) if wild else rng.gauss(0, 0.05)
    x, y = ((UNIT - 0.5) * (1, 1 / aspect)).T
    x, z = x * math.cos(yaw), x * math.sin(yaw)
    y, z = y * math.cos(pitch) - z * math.sin(pitch), y * math.sin(pitch) + z * math.cos(pitch)
    points = (x + 1j * y) / (1 + z / rng.uniform(3, 12)) * complex(math.cos(roll), math.sin(roll))
    corners = np.stack([points.real, points.imag], axis=1)
    return (corners * width / np.ptp(corners[:, 0])).astype(np.float32)


def footprint(piece: Piece, corners: np.ndarray) -> np.ndarray:
    """The corners of the whole piece, when its plate lands on `corners`."""
    return project(image_corners(piece.pixels), homography(outline_of(piece), corners))


def paste(scene: np.ndarray, piece: Piece, corners: np.ndarray, gain: float = 1.0) -> bool:
    """Draw `piece` into `scene` so that its plate lands on `corners`, `gain` times as bright.

    Returns whether it was drawn, which it is not if outside the scene or behind the camera.
    """
    to_scene = homography(outline_of(piece), corners)
    extent = footprint(piece, corners)
    left, top = np.maximum(extent.min(axis=0) - 1, 0).astype(int).tolist()
    right, bottom = np.minimum(extent.max(axis=0) + 2, scene.shape[1::-1]).astype(int).tolist()
    if right <= left or bottom <= top or not cv2.isContourConvex(extent):
        return False
    size = (right - left, bottom - top)
    view = project(box_corners((left, top, right, bottom)), np.linalg.inv(to_scene))
    alpha = np.full(piece.pixels.shape[:2], 255, np.uint8) if piece.alpha is None else piece.alpha
    weight = warp(alpha, view, size, fill=0).astype(np.float32) / 255
    pixels = cv2.convertScaleAbs(warp(piece.pixels, view, size), alpha=gain)
    region = scene[top:bottom, left:right]
    region[:] = cv2.blendLinear(pixels, region, weight, 1 - weight).reshape(region.shape)
    return True


def backdrop(rng: random.Random, size: tuple[int, int]) -> np.ndarray:
    """A grey scene of panels, edges and grilles, for when there is no photo to paste into."""
    width, height = size
    scene = cv2.resize(np.frombuffer(rng.randbytes(20), np.uint8).reshape(4, 5), size)
    for _ in range(rng.randint(4, 24)):
        x, y, shade = rng.randrange(width), rng.randrange(height), rng.randrange(256)
        across, down = rng.randint(4, width // 2), rng.randint(2, height // 3)
        if rng.random() < 0.3:
            scene[y : y + down : rng.randint(2, 6), x : x + across] = shade
        else:
            cv2.ellipse(
                scene, (x, y), (across, down), rng.gauss(0, 20), 0, 360, shade, rng.choice((-1, 2))
            )
    return cv2.GaussianBlur(scene, (3, 3), 0)
