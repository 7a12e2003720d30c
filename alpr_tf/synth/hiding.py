"""Plates of which a part can't be seen. Positions are shares of the plate's width."""

import random
from dataclasses import replace

import cv2
import numpy as np

from alpr_tf.core.geometry import UNIT, homography, project
from alpr_tf.synth.paste import outline_of
from alpr_tf.synth.plates import Piece

_FEWEST_PLACES = 3
_MOST_LOST = 0.45


def end_of_view(piece: Piece, rng: random.Random, on_right: bool) -> float:
    """A position that leaves at least most of one character to its right, or else to its left."""
    if piece.places is None or len(piece.places) < _FEWEST_PLACES:
        lost = rng.uniform(0.2, _MOST_LOST)
        return 1 - lost if on_right else lost
    places = piece.places[np.argsort(piece.places[:, 0])]
    index = rng.randrange(max(1, int(_MOST_LOST * len(places))))
    left, _, right, _ = places[-1 - index if on_right else index]
    shown = (right - left) * rng.uniform(-0.6, 0.35)
    return float(left + shown if on_right else right - shown)


def span_of_a_character(piece: Piece, rng: random.Random) -> tuple[float, float]:
    """Two positions with a character between them."""
    if piece.places is None:
        left = rng.uniform(0.25, 0.6)
        return left, left + rng.uniform(0.17, 0.25)
    left, _, right, _ = piece.places[rng.randrange(len(piece.places))]
    return left - rng.uniform(0, 0.05), right + rng.uniform(0, 0.05)


def behind_post(
    piece: Piece, left: float, right: float, cover: np.ndarray, rng: random.Random
) -> Piece:
    """`cover` is the post's picture, as large as the piece."""
    lean = rng.gauss(0, 0.015)
    outline = [(left + lean, -2), (right + lean, -2), (right - lean, 3), (left - lean, 3)]
    return _covered(piece, [np.array(outline)], cover)


def behind_tow_ball(
    piece: Piece, left: float, right: float, cover: np.ndarray, rng: random.Random
) -> Piece:
    middle, radius, turn = (left + right) / 2, (right - left) / 2, np.linspace(0, 2 * np.pi, 16)
    height, top = rng.uniform(0.65, 1.2), rng.uniform(0, 0.25)
    ball = np.stack([middle + radius * np.cos(turn), top + height * (1 + np.sin(turn)) / 2], axis=1)
    neck = UNIT * (0.8 * radius, 2) + (middle - 0.4 * radius, 0.6)
    return _covered(piece, [ball, neck], cover)


def _covered(piece: Piece, shapes: list[np.ndarray], cover: np.ndarray) -> Piece:
    to_piece, mask = homography(UNIT, outline_of(piece)), np.zeros(piece.pixels.shape[:2], np.uint8)
    for shape in shapes:
        points = project(shape.astype(np.float32), to_piece)
        cv2.fillConvexPoly(mask, np.rint(points).clip(-1e4, 1e4).astype(np.int32), 1)
    return replace(piece, pixels=cv2.copyTo(cover, mask, piece.pixels.copy()))


def cut_by_edge(piece: Piece, position: float, on_right: bool) -> Piece:
    """As the reader sees a plate at the picture's edge, where the last column repeats."""
    point = project(np.array([[position, 0.5]], np.float32), homography(UNIT, outline_of(piece)))
    pixels, column = piece.pixels.copy(), int(np.clip(point[0, 0], 0, piece.pixels.shape[1] - 1))
    beyond = slice(column, None) if on_right else slice(column)
    pixels[:, beyond] = pixels[:, column : column + 1]
    return replace(piece, pixels=pixels)
