"""What light and cameras do to a grey picture: shadow, night, blur, noise and JPEG."""

import math
import random
from functools import cache

import cv2
import numpy as np

_LEVELS = np.arange(256, dtype=np.float32) / 255


def shade(image: np.ndarray, rng: random.Random) -> np.ndarray:
    """Uneven light, or the hard shadow of a boot lid."""
    height, width = image.shape
    if rng.random() < 0.6:
        rows, columns = rng.randint(1, 4), rng.randint(2, 7)
        cells = np.frombuffer(rng.randbytes(rows * columns), np.uint8).reshape(rows, columns)
        light = cv2.resize(255 - (cells * rng.uniform(0.2, 0.65)).astype(np.uint8), (width, height))
    else:
        light = np.full_like(image, 255)
        left, right = (round(height * rng.uniform(0.05, 0.75)) for _ in range(2))
        start = rng.choice((0, 0, rng.randrange(width)))
        shadow = np.array([[start, 0], [width, 0], [width, right], [start // 2, left]])
        cv2.fillConvexPoly(light, shadow, rng.randint(70, 190))
        light = cv2.blur(light, (3, 3))
    return cv2.multiply(image, light, scale=1 / 255)


def glare(image: np.ndarray, rng: random.Random) -> np.ndarray:
    """A patch or streak of reflected light, or of grime, through which a little still shows."""
    height, width = image.shape
    patch = np.zeros_like(image)
    axes = (round(width * rng.uniform(0.04, 0.3)), round(height * rng.uniform(0.1, 0.6)))
    centre = (rng.randrange(width), rng.randrange(height))
    tilt, cover, softness = rng.gauss(0, 30), rng.randint(110, 205), rng.randint(2, 2 + height // 3)
    if rng.random() < 0.5:  # Along a crease.
        axes = (round(width * rng.uniform(0.2, 0.7)), round(height * rng.uniform(0.015, 0.05)))
        tilt, cover, softness = tilt / 6, rng.randint(150, 240), 2
    cv2.ellipse(patch, centre, axes, tilt, 0, 360, cover, -1)
    weight = cv2.blur(patch, (softness, softness)).astype(np.float32) / 255
    tone = np.full_like(image, rng.choice((255, 255, 30)))
    return cv2.blendLinear(tone, image, weight, 1 - weight)


def chip(image: np.ndarray, rng: random.Random, reach: float) -> np.ndarray:
    """Spots about `reach` pixels in radius where the paint is gone, or burnt out by light."""
    height, width = image.shape
    spots = np.zeros_like(image)
    for _ in range(rng.randint(2, 8)):
        centre = (round(width * rng.uniform(0.1, 0.9)), round(height * rng.uniform(0.15, 0.85)))
        axes = (round(reach * rng.uniform(0.4, 1.5)), round(reach * rng.uniform(0.2, 0.7)))
        cv2.ellipse(spots, centre, axes, rng.gauss(0, 40), 0, 360, 255, -1)
    weight = cv2.blur(spots, (2, 2)).astype(np.float32) / 255
    paper = np.median(image[height // 5 : height - height // 5, width // 8 : width - width // 8])
    return cv2.blendLinear(np.full_like(image, paper), image, weight, 1 - weight)


def bend(image: np.ndarray, rng: random.Random, reach: float) -> np.ndarray:
    """Dents and bows that move pixels by as much as `reach`."""
    height, width = image.shape
    shape = rng.randint(2, 4), rng.randint(3, 6), 2
    knots = np.frombuffer(rng.randbytes(math.prod(shape)), np.int8).reshape(shape)
    moves = cv2.resize(
        knots * np.float32(reach / 128), (width, height), None, 0, 0, cv2.INTER_CUBIC
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
    return cv2.remap(image, moves, None, flags, borderMode=cv2.BORDER_REPLICATE)


def expose(image: np.ndarray, rng: random.Random) -> np.ndarray:
    """A tone curve: ordinary, night, haze or burnt out."""
    kind, black, gain = rng.random(), rng.uniform(-0.05, 0.08), rng.uniform(0.75, 1.2)
    if kind < 0.15:
        black, gain = rng.uniform(0, 0.08), rng.uniform(0.14, 0.5)
    elif kind < 0.27:
        black, gain = rng.uniform(0.2, 0.5), rng.uniform(0.25, 0.6)
    elif kind < 0.37:
        gain = rng.uniform(1.2, 1.7)
    curve = black + gain * _LEVELS ** math.exp(rng.gauss(0, 0.25))
    return cv2.LUT(image, np.clip(curve * 255, 0, 255).astype(np.uint8))


def blur(image: np.ndarray, rng: random.Random, reach: float) -> np.ndarray:
    """Defocus, or motion over as many as `reach` pixels."""
    if rng.random() < 0.55 or reach < 2:
        return cv2.GaussianBlur(image, (0, 0), 0.3 + rng.random() * reach * 0.27)
    length, angle = rng.uniform(1.5, reach), rng.gauss(0, 0.7)
    middle = math.ceil(length / 2)
    kernel = np.zeros((2 * middle + 1, 2 * middle + 1), np.uint8)
    step = 8 * length * np.array([math.cos(angle), math.sin(angle)])
    start, end = ((16 * middle + sign * step).astype(int).tolist() for sign in (-1, 1))
    cv2.line(kernel, start, end, 255, shift=4)
    return cv2.filter2D(image, -1, kernel.astype(np.float32) / int(kernel.sum()))


def sharpen(image: np.ndarray, rng: random.Random) -> np.ndarray:
    """The halos of a surveillance camera's edge enhancement."""
    amount = rng.uniform(0.4, 2.2)
    soft = cv2.GaussianBlur(image, (5, 5), rng.uniform(0.7, 1.6))
    return cv2.addWeighted(image, 1 + amount, soft, -amount, 0)


@cache
def _grain() -> np.ndarray:
    return np.random.default_rng(0).normal(128, 32, 1 << 21).clip(0, 255).astype(np.uint8)


def add_noise(image: np.ndarray, rng: random.Random, sigma: float) -> np.ndarray:
    start = rng.randrange(len(_grain()) - image.size)
    grain = _grain()[start : start + image.size].reshape(image.shape)
    return cv2.addWeighted(image, 1, grain, sigma / 32, -4 * sigma)


def compress(image: np.ndarray, quality: int) -> np.ndarray:
    encoded = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))


def photograph(image: np.ndarray, rng: random.Random, reach: float, chance: float) -> np.ndarray:
    """A random run of faults. `reach` bounds blur in pixels, and `chance` scales their odds."""
    if rng.random() < 0.45 * chance:
        image = shade(image, rng)
    if rng.random() < 0.55 * chance:
        image = blur(image, rng, reach)
    if rng.random() < 0.85:
        image = expose(image, rng)
    contrast = float(cv2.meanStdDev(image)[1].item())
    if rng.random() < 0.6 * chance:
        image = add_noise(image, rng, contrast * 0.3 * rng.random() ** 2 + 0.5)
    if rng.random() < 0.25 * chance:
        image = sharpen(image, rng)
    if rng.random() < 0.6 * chance:
        image = compress(image, rng.randint(18 if contrast > 25 else 55, 92))
    return image
