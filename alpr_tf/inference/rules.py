"""How `spotter` judges its readings. `read` and the exported graphs both run this code.

A function that takes `xp` runs on Python's numbers or NumPy's arrays, and on `keras.ops`.
"""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from alpr_tf.core.alphabet import fold
from alpr_tf.core.geometry import UNIT, area, enclosing_box, intersection
from alpr_tf.core.resample import CROP_MARGIN

MAX_CELLS = 2048
DOUBT = 1.0
MOVES = 2
THIRD_MARGIN = (0.03, 0.08)
MIN_LENGTH = 2

_CODE_EVIDENCE = 3.0
_PLAY = (0.06, 0.25)
_CENTRED = (UNIT + CROP_MARGIN) / (1 + 2 * np.array(CROP_MARGIN))
# NumPy takes ten times as long over a single number.
_NUMBERS = SimpleNamespace(
    exp=math.exp,
    log=math.log,
    maximum=max,
    minimum=min,
    where=lambda condition, yes, no: yes if condition else no,
)


def logit(p: Any, xp: Any = _NUMBERS) -> Any:
    p = xp.minimum(xp.maximum(p, 1e-4), 1 - 1e-4)
    return xp.log(p / (1 - p))


def has_crop_shape(width: Any, height: Any) -> Any:
    """Whether an image may be one plate and no more."""
    return (width > 0.7 * height) & (width < 10 * height) & (width >= 16)


def fills_a_crop(corners: Any, pixels: Any, xp: Any = np) -> Any:
    """Whether a plate is so large in its image that it may be only a part of one."""
    return area(enclosing_box(corners, xp)) > 0.1 * pixels


def crop_prior(width: Any, height: Any, xp: Any = _NUMBERS) -> Any:
    """Stands in for the detector's score. Few photos are as small or as wide as a plate's crop."""
    return xp.where((width * height < 50_000) | (width > 1.85 * height), 0.6, 0.15)


def is_off_centre(seen: Any, xp: Any = np) -> Any:
    """Whether corners `(4, 2)`, as shares of their crop, call for a new crop."""
    return xp.any(xp.abs(seen - _CENTRED) > _PLAY)


def tally(text: str) -> tuple[int, int, int]:
    """How many characters a text has, how many may be digits, and how many surely are."""
    return len(text), sum(map(str.isdigit, fold(text))), sum(c in "23456789" for c in text)


def is_code(length: Any, digits: Any, sure_digits: Any, probability: Any) -> Any:
    """Whether a text with this `tally` is a clear mix of letters and digits."""
    return (sure_digits > 0) & (digits < length) & (length >= 5) & (probability > 0.3)


def evidence(plate_logit: Any, score: Any, code: Any, xp: Any = _NUMBERS) -> Any:
    """How strongly both networks hold something to be a plate.

    Signs mostly hold words or numbers, so a text that `is_code` counts as well.
    """
    return plate_logit + 2 * logit(score, xp) + xp.where(code, _CODE_EVIDENCE, 0.0)


def features(probability: Any, evidence: Any, xp: Any = _NUMBERS) -> tuple[Any, Any, float]:
    """What `SpotterConfig.calibration` weighs."""
    return logit(probability, xp), xp.minimum(evidence, 8.0), 1.0


def confidence(calibration: Sequence[float], features: Sequence[Any], xp: Any = _NUMBERS) -> Any:
    return 1 / (1 + xp.exp(-sum(w * x for w, x in zip(calibration, features, strict=True))))


def precedence(plate_logit: Any, probability: Any, xp: Any = _NUMBERS) -> Any:
    """Of readings that `overlap`, the highest by this is kept."""
    return plate_logit + logit(probability, xp)


def overlap(outlines: Any, xp: Any = np) -> Any:
    """Which pairs `(N, N)` of outlines `(N, 4, 2)` can't both be plates."""
    boxes = enclosing_box(outlines, xp)
    sizes = area(boxes)
    return intersection(boxes[:, None], boxes, xp) > 0.5 * xp.minimum(sizes[:, None], sizes)
