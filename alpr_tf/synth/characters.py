"""Single characters as a segmenter cuts them from plates, and pictures that hold none."""

import math
import random
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np

from alpr_tf.core.alphabet import BACKGROUND
from alpr_tf.io.fonts import bundled_fonts, font_characters
from alpr_tf.synth.camera import photograph
from alpr_tf.synth.fonts import Face, Fonts, glyph
from alpr_tf.synth.strokes import SKELETONS

_PAD = 6
_NEIGHBOURS = tuple(SKELETONS)
_SYMBOLS = '+*#%@?=<>~^"•■●▲★'
_MALAYSIAN_FACES = ("", "", "", "", "", "Sans", "Franklin")


@cache
def _bundled_font(character: str) -> Path | None:
    return next((font for font in bundled_fonts() if character in font_characters(font)), None)


@lru_cache(maxsize=32768)
def _mask(face: Face, character: str) -> tuple[np.ndarray, np.ndarray]:
    """A glyph with room round it, and the corners `(N, 2)` of its convex hull."""
    mask = np.pad(np.asarray(glyph(face, character)), _PAD)
    if not mask.any():  # Some fonts list characters that they leave blank.
        mask = np.pad(np.asarray(glyph(_bundled_font(character) or face, character)), _PAD)
    return mask, cv2.convexHull(cv2.findNonZero(mask))[:, 0].astype(np.float64)


def can_render(name: str) -> bool:
    """Whether a class is the background, or one character that the bundled fonts have."""
    if name == BACKGROUND:
        return True
    return name.isalnum() and _bundled_font(name) is not None


class CharacterRenderer:
    """Draws grey pictures of a class, turned, skewed, blurred and noisy, in both polarities.

    Args:
        fonts: The faces to draw with.
        patches: Pieces of photos with no character, for the background class and as texture.
        flush: Whether to draw upright characters with no margin at all, as a blob's box cuts
            them. Their rim is mostly ink, so the framing often takes the wrong polarity.
    """

    def __init__(
        self, fonts: Fonts | None = None, patches: Sequence[np.ndarray] = (), flush: bool = False
    ) -> None:
        self._fonts, self._patches, self._flush = fonts or Fonts(), patches, flush

    def __call__(self, name: str, rng: random.Random) -> np.ndarray:
        image = self._background(rng) if name == BACKGROUND else self._character(name, rng)
        return 255 - image if rng.random() < 0.5 else image

    def _character(self, character: str, rng: random.Random) -> np.ndarray:
        face: Face
        if character in SKELETONS:
            face = self._fonts.face(rng, 0.25, rng.choice(_MALAYSIAN_FACES))
        else:
            face = self._fonts.file(rng, character + "AZ09")
        alone = self._flush or rng.random() < 0.25
        mask, hull = _mask(face, character)
        if not alone:
            mask, hull = _among_neighbours(mask, hull, face, rng)
        mask = _reweighted(mask, rng)
        ink = _cut_flush(mask, rng) if self._flush else _cut_out(mask, hull, rng, alone)
        if alone and rng.random() < 0.3:
            return ink
        image = self._painted(ink, rng)
        if rng.random() < 0.5:
            scale = rng.uniform(0.25, 0.8)
            size = [max(3, round(side * scale)) for side in image.shape[::-1]]
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        if rng.random() < 0.5:
            image = 255 - image
        return photograph(image, rng, reach=min(image.shape) * 0.13, chance=0.7)

    def _painted(self, ink: np.ndarray, rng: random.Random) -> np.ndarray:
        """Light lettering on a dark ground that may have a picture, with relief and screws."""
        height, width = ink.shape
        ground = rng.uniform(10, 90)
        image = np.full(ink.shape, ground, np.float32)
        if rng.random() < 0.3:
            texture = cv2.resize(self._texture(rng), (width, height))
            image += rng.uniform(0.05, 0.4) * (texture - np.float32(texture.mean()))
        light = rng.uniform(170, 255)
        layers = [(ink, light)]
        if rng.random() < 0.35:
            shift = np.array([[1, 0, rng.gauss(0, 1.5)], [0, 1, rng.gauss(0, 1.5)]])
            side = cv2.warpAffine(ink, shift, (width, height))
            layers.insert(0, (side, rng.uniform(0, light)))
        for layer, level in layers:
            image += layer * np.float32(1 / 255) * (level - image)
        while rng.random() < 0.12:
            centre = (rng.randrange(width), rng.randrange(height))
            cv2.circle(image, centre, rng.randint(1, 2 + width // 14), rng.uniform(0, 255), -1)
        return image.clip(0, 255).astype(np.uint8)

    def _texture(self, rng: random.Random) -> np.ndarray:
        if self._patches and rng.random() < 0.93:
            patch = rng.choice(self._patches)
            return patch[:: rng.choice((1, 1, -1)), :: rng.choice((1, -1))].copy()
        height = rng.randint(12, 64)
        width = max(4, round(height * rng.uniform(0.35, 1.3)))
        rows, columns = (round(math.exp(rng.uniform(0, math.log(40)))) for _ in range(2))
        cells = np.frombuffer(rng.randbytes(rows * columns), np.uint8).reshape(rows, columns)
        cells = (cells * rng.choice((0.0, 0.05, 0.3, 1.0)) * 0.8).astype(np.uint8)
        return cv2.resize(cells + rng.randrange(50), (width, height))

    def _background(self, rng: random.Random) -> np.ndarray:
        if rng.random() < 0.04:
            return self._character(rng.choice(_SYMBOLS), rng)
        image = self._texture(rng)
        return photograph(image, rng, reach=3, chance=0.7) if rng.random() < 0.25 else image


def _among_neighbours(
    mask: np.ndarray, hull: np.ndarray, face: Face, rng: random.Random
) -> tuple[np.ndarray, np.ndarray]:
    """The glyph in its row, perhaps with the plate's edge or another row near it."""
    height, width = mask.shape
    reach, rim = 64, 20
    row = np.zeros((height + 2 * rim, width + 2 * reach), np.uint8)
    line = row[rim:-rim]
    line[:, reach:-reach] = mask
    gap = rng.uniform(2, 16) - 2 * _PAD
    for view, flip in ((line, 1), (line[:, ::-1], -1)):
        kind, start = rng.random(), reach + width + round(gap + rng.uniform(0, 3))
        if kind < 0.75:
            other = _mask(face, rng.choice(_NEIGHBOURS))[0][:, ::flip][:, : row.shape[1] - start]
            place = view[:, start : start + other.shape[1]]
            np.maximum(place, other, out=place)
        elif kind < 0.85:
            view[:, start + _PAD + 2 :][:, : rng.choice((3, 6, 60))] = rng.randint(90, 255)
    for view in (row, row[::-1]):
        kind, end = rng.random(), rim + _PAD - rng.randint(2, 14)
        if kind < 0.2:
            view[max(0, end - rng.choice((2, 4, 40))) : end] = rng.randint(90, 255)
        elif kind < 0.27:
            view[:end] = np.roll(line[_PAD : _PAD + end][::-1], rng.randrange(64), axis=1)
    return row, np.add(hull, (reach, rim))


def _reweighted(mask: np.ndarray, rng: random.Random) -> np.ndarray:
    """Bolder or lighter strokes with rounded corners, as paint and glare leave them."""
    if rng.random() < 0.5:
        return mask
    soft = cv2.GaussianBlur(mask, (7, 7), rng.uniform(0.8, 2.0))
    return cv2.addWeighted(soft, 4, soft, 0, 128 - 4 * rng.uniform(50, 150))


def _cut_out(mask: np.ndarray, hull: np.ndarray, rng: random.Random, alone: bool) -> np.ndarray:
    """Squeeze, skew and turn the row, and cut the upright box round the one glyph."""
    severity = rng.choice((0.25, 0.6, 1.0, 1.0))
    squeeze = math.exp(rng.uniform(-0.25, 0.25) - severity * rng.uniform(0, 0.65))
    slant, rise = severity * rng.gauss(0, 0.17), severity * rng.gauss(0, 0.3)
    turn = severity * rng.gauss(0, 0.14)
    rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
    linear = 0.75 * rotation @ np.array([[squeeze, slant * squeeze], [rise * squeeze, 1]])
    points = hull @ linear.T
    low, high = points.min(axis=0), points.max(axis=0)
    margin = rng.uniform(0.02, 0.4 if alone else 0.2) * rng.choice((0.5, 1.0))
    margins = (high - low)[1] * np.array([margin + rng.gauss(0, 0.025) for _ in range(4)])
    if rng.random() < (0.25 if alone else 0.06):
        margins[:] = -rng.random()
    margins = np.maximum(margins, -0.04 * np.tile(high - low, 2))
    low, high = low - margins[:2], high + margins[2:]
    size = np.maximum(np.ceil(high - low + 1), 4).astype(int).tolist()
    return cv2.warpAffine(mask, np.column_stack([linear, -low]), size)


def _cut_flush(mask: np.ndarray, rng: random.Random) -> np.ndarray:
    x, y, width, height = cv2.boundingRect((mask > mask.max() // 2).view(np.uint8))
    if width:
        mask = mask[y : y + height, x : x + width]
    scale = rng.uniform(0.5, 1.0)
    size = (math.ceil(mask.shape[1] * scale * rng.uniform(0.7, 1.15)), math.ceil(len(mask) * scale))
    return cv2.resize(mask, (max(4, size[0]), max(4, size[1])), interpolation=cv2.INTER_AREA)
