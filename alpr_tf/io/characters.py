"""Any picture of one character, as the 28 x 28 light-on-black input of a classifier.

The clearest colour is taken, and dark lettering is inverted. The ground becomes black, and the ink
is centred with its longer side at `config.extent`. `frame_characters` says all that in array
operations, for graphs. `load_character` and `frame_all` are its fast twin.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol

import cv2
import numpy as np

from alpr_tf.io.images import load_image
from alpr_tf.io.sources import Source

SIDE = 28
MAX_SIDE = 448
"""`load_character` shrinks larger pictures to this."""

# Brightness, and each colour alone. A colour wins only where brightness hides the lettering.
_VIEWS = np.array([[0.299, 0.587, 0.114], [1, 0, 0], [0, 1, 0], [0, 0, 1]], np.float32)
_FAVOUR = np.array([2, 1, 1, 1], np.float32)
_STEPS = np.arange(SIDE, dtype=np.float32)[:, None] - (SIDE - 1) / 2
_MIN_CONTRAST = 16.0
_INK = 0.3


class Framing(Protocol):
    """The two settings of a classifier's config that say how it sees a character."""

    @property
    def extent(self) -> float: ...

    @property
    def widening(self) -> float: ...


def frame_characters(pixels: Any, config: Framing, xp: Any = np) -> Any:
    """Float32 pictures `(N, H, W, 1 or 3)` to `(N, 28, 28, 1)`, both from 0 to 255.

    `xp` is NumPy or `keras.ops`.
    """
    grey = pixels[..., 0] if pixels.shape[-1] == 1 else _clearest_view(pixels, xp)
    rim = [xp.mean(edge, axis=1) for edge in (grey[:, 0], grey[:, -1], grey[..., 0], grey[..., -1])]
    lift = _lift(*(reduce(grey, axis=(1, 2)) for reduce in (xp.min, xp.max, xp.mean)), *rim)
    sign = xp.where(lift < 0, -xp.ones_like(lift), xp.ones_like(lift))
    ground = xp.min(sign * xp.stack(rim), axis=0)
    ink = xp.maximum(sign[:, None, None] * grey - ground[:, None, None], 0.0)
    rows, columns = xp.max(ink, axis=2), xp.max(ink, axis=1)
    peak = xp.max(rows, axis=1, keepdims=True)
    spans = [_span(side >= _INK * peak, xp) for side in (rows, columns)]
    longer = xp.maximum(spans[0][1], spans[1][1])
    down, across = (
        _weights(offsets, _step(length, longer, config)[..., None], xp) for offsets, length in spans
    )
    framed = xp.matmul(xp.matmul(down, ink), xp.swapaxes(across, 1, 2))
    return (framed * (255 / xp.maximum(peak, _MIN_CONTRAST))[..., None])[..., None]


def _clearest_view(pixels: Any, xp: Any) -> Any:
    spread = xp.std(xp.matmul(pixels, _VIEWS.T), axis=(1, 2))
    mix = xp.take(_VIEWS, xp.argmax(spread * _FAVOUR, axis=1), axis=0)
    return xp.round(xp.sum(pixels * mix[:, None, None, :], axis=-1))


def _lift(low: Any, high: Any, mean: Any, top: Any, bottom: Any, left: Any, right: Any) -> Any:
    """Positive for light lettering: the rim is darker than the mean and the middle grey."""
    return 0.3 * (low + high - top - bottom) + 0.2 * (2 * mean - left - right)


def _span(inked: Any, xp: Any) -> tuple[Any, Any]:
    """For flags `(N, L)`: each place's offset from the middle of the set ones, and their span."""
    places = xp.cumsum(xp.ones_like(inked, dtype="float32"), axis=1)
    first = xp.min(xp.where(inked, places, places[:, -1:]), axis=1, keepdims=True)
    last = xp.max(xp.where(inked, places, first), axis=1, keepdims=True)
    return (places - (first + last) / 2)[:, None, :], last - first + 1


def _step(length: Any, longer: Any, config: Framing) -> Any:
    """Input pixels to an output pixel, along a side of the ink."""
    return longer * (length / longer) ** config.widening / config.extent


def _weights(offsets: Any, step: Any, xp: Any = np) -> Any:
    """`(..., 28, L)`: the share of each output pixel that each input pixel fills."""
    width = xp.maximum(step, 1.0)
    overlap = (width + 1) / 2 - xp.abs(offsets - step * _STEPS)
    return xp.minimum(xp.maximum(overlap, 0.0), 1.0) / width


def load_character(source: Source) -> np.ndarray:
    """A small grey copy of a picture, `(H, W)` uint8. Raises `ImageError` with the reason."""
    is_grey = isinstance(source, np.ndarray) and source.shape[2:] in ((), (1,))
    pixels = load_image(source, "L" if is_grey else "RGB")
    if (scale := MAX_SIDE / max(pixels.shape[:2])) < 1:
        size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    if is_grey:
        return pixels.copy()
    views = (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), *cv2.split(pixels))
    return views[(_FAVOUR * [cv2.meanStdDev(view)[1].item() for view in views]).argmax()]


def frame_all(pictures: Sequence[np.ndarray], config: Framing) -> np.ndarray:
    """Grey uint8 pictures of any sizes as uint8 `(N, 28, 28, 1)`."""
    frames = np.zeros((len(pictures), SIDE, SIDE), np.uint8)
    for picture, frame in zip(pictures, frames, strict=True):
        low, high = cv2.minMaxLoc(picture)[:2]
        edges = (picture[:1], picture[-1:], picture[:, :1], picture[:, -1:])
        rim = [cv2.mean(edge)[0] for edge in edges]
        if _lift(low, high, cv2.mean(picture)[0], *rim) < 0:
            picture, high, rim = ~picture, 255 - low, [255 - level for level in rim]
        ground = min(rim)
        ink = np.maximum(picture, ground, dtype=np.float32) - ground
        x, y, width, height = cv2.boundingRect((ink >= _INK * (high - ground)).view(np.uint8))
        if not (longer := max(width, height)):
            continue
        down = _side_weights(ink.shape[0], y, height, _step(height, longer, config))
        across = _side_weights(ink.shape[1], x, width, _step(width, longer, config))
        gain = 255 / max(high - ground, _MIN_CONTRAST)
        cv2.convertScaleAbs(down @ ink @ across.T, frame, gain)
    return frames[..., None]


@lru_cache(maxsize=1024)
def _side_weights(size: int, start: int, length: int, step: float) -> np.ndarray:
    return _weights(
        np.arange(size, dtype=np.float32) - (start + (length - 1) / 2), np.float32(step)
    )
