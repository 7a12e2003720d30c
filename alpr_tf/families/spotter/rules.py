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
"""A candidate whose evidence falls short by less than this gets further looks."""
MOVES = 2
CERTAIN = 0.98
"""A text that is less likely than this gets a second look."""
FURTHER_MARGINS = ((0.03, 0.08), (-0.025, -0.05))
"""A text that is still not sure gets a wider and a closer look."""
LEAST_LAYOUT_ODDS = 0.002
"""A text that fits a layout wins over one that fits none, down to these odds against it."""
WHOLE = -20.0
"""The `part` logit of a model that has no such output."""

_CODE_EVIDENCE, _ONE_CHARACTER_EVIDENCE = 3.0, -4.0
_CODE_LENGTH, _CODE_CHANCE = 5, 0.4
_PLAY = (0.06, 0.25)
_CENTRED = (UNIT + CROP_MARGIN) / (1 + 2 * np.array(CROP_MARGIN))

# A second, finer search for plates that are small in the detector's input.
_LEAST_SCALE = 0.33  # At which a plate of 60 pixels is still found.
_CLOSE_UP_SHARE, _CLEAR_SCORE = 0.1, 0.6
_CROWD, _SMALL_PLATE = 8, 48.0

_DOUBTED = 0.3
"""What is left of the confidence of a reading that may not be a whole, real plate's text."""
_EVEN_PART, _EVEN_PLATE = -1.5, -1.0  # The logits at which half of that doubt applies.
_PART_STEEPNESS = 2.0  # With it, a reading is not sure from a `part` of about 0.08.
_EDGE_GAP = 0.02  # A plate that is nearer to the edge, in its own sides, touches it.
_CROP_FILL = 0.7  # A picture that a plate fills as far as this was cut to the plate.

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


def _sigmoid(x: Any, xp: Any) -> Any:
    return 1 / (1 + xp.exp(xp.minimum(-x, 50.0)))


def finer_zoom(scores: Any, corners: Any, width: Any, scale: Any, xp: Any = np) -> Any:
    """How much larger the detector should see a photo next, or 1 if once was enough.

    It found `corners (N, 4, 2)` in a photo of `width` pixels, which it saw at `scale`. A large
    frame is searched again unless it is a close-up, and so is a crowd of small plates.
    """
    widths = corners[:, 1, 0] - corners[:, 0, 0]
    is_near = (scores > _CLEAR_SCORE) & (widths > _CLOSE_UP_SHARE * width)
    is_close_up = xp.sum(xp.where(is_near, 1.0, 0.0)) > 0
    small = xp.sum(xp.where(widths * scale < _SMALL_PLATE, 1.0, 0.0))
    for_frame = xp.where(is_close_up | (scale > _LEAST_SCALE), 1.0, 1.2 * _LEAST_SCALE / scale)
    return xp.maximum(for_frame, xp.where((small >= _CROWD) & (scale < 1), 2.0, 1.0))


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


def touches_edge(low: Any, high: Any, side: Any) -> Any:
    """Whether a plate from `low` to `high` may go on beyond a picture's `side` pixels."""
    gap = _EDGE_GAP * (high - low)
    return ((low < gap) | (high > side - gap)) & (high - low < _CROP_FILL * side)


def is_cut(box: Sequence[Any], width: Any, height: Any) -> Any:
    """Whether a plate's box touches the edge of a picture that is more than that plate."""
    x1, y1, x2, y2 = box
    is_scene = x2 - x1 < _CROP_FILL * width
    return touches_edge(x1, x2, width) | (touches_edge(y1, y2, height) & is_scene)


def tally(text: str) -> tuple[int, int, int]:
    """How many characters a text has, how many may be digits, and how many surely are."""
    return len(text), sum(map(str.isdigit, fold(text))), sum(c in "23456789" for c in text)


def is_code(length: Any, digits: Any, sure_digits: Any, probability: Any) -> Any:
    """Whether a text with this `tally` is a clear mix of letters and digits."""
    is_mixed = (sure_digits > 0) & (digits < length)
    return is_mixed & (length >= _CODE_LENGTH) & (probability > _CODE_CHANCE)


def evidence(plate_logit: Any, score: Any, code: Any, length: Any, xp: Any = _NUMBERS) -> Any:
    """How strongly both networks hold something to be a plate.

    Signs mostly hold words or numbers, so a text that `is_code` counts as well. Much looks like a
    single character.
    """
    for_text = xp.where(code, _CODE_EVIDENCE, xp.where(length < 2, _ONE_CHARACTER_EVIDENCE, 0.0))
    return plate_logit + 2 * logit(score, xp) + for_text


def rank(probability: Any, fits: Any, xp: Any = _NUMBERS) -> Any:
    """Of the texts that several looks gave, the highest by this is taken."""
    return probability * xp.where(fits, 1.0, LEAST_LAYOUT_ODDS)


def features(probability: Any, evidence: Any, xp: Any = _NUMBERS) -> tuple[Any, Any, float]:
    """What `SpotterConfig.calibration` weighs."""
    return logit(probability, xp), xp.minimum(evidence, 8.0), 1.0


def legibility(calibration: Sequence[float], features: Sequence[Any], xp: Any = _NUMBERS) -> Any:
    """The chance that the characters in view were read right."""
    return _sigmoid(sum(w * x for w, x in zip(calibration, features, strict=True)), xp)


def is_partial(part_logit: Any, cut: Any) -> Any:
    return (part_logit > _EVEN_PART) | cut


def trust(part_logit: Any, plate_logit: Any, cut: Any, fits: Any, xp: Any = _NUMBERS) -> Any:
    """What `legibility` is multiplied by, for the chance that the text is not a whole plate's.

    It `fits` the layouts of its script, and its plate `is_cut` by the picture's edge, or not.
    """
    is_whole = _sigmoid(_PART_STEEPNESS * (_EVEN_PART - part_logit), xp)
    belief = is_whole * _sigmoid(plate_logit - _EVEN_PLATE, xp)
    return _DOUBTED + (1 - _DOUBTED) * xp.where(cut, 0.0, xp.where(fits, belief, 0.0))


def group_starts(has_gap: Any, is_arabic: Any, xp: Any = np) -> Any:
    """Which characters `(L,)` get a space before them, as 0 or 1, from values that are 0 or 1.

    Arabic letters are one group. With spaces, they would pass for a typed text, which runs the
    other way.
    """
    after_arabic = xp.concatenate([is_arabic[:1], is_arabic[:-1]], axis=0)
    return xp.concatenate([has_gap[:1] * 0, (has_gap * (1 - is_arabic * after_arabic))[1:]], axis=0)


def precedence(plate_logit: Any, part_logit: Any, probability: Any, xp: Any = _NUMBERS) -> Any:
    """Of readings that `overlap`, the highest by this is kept."""
    return plate_logit - xp.maximum(part_logit, 0.0) + logit(probability, xp)


def overlap(outlines: Any, xp: Any = np) -> Any:
    """Which pairs `(N, N)` of outlines `(N, 4, 2)` can't both be plates."""
    boxes = enclosing_box(outlines, xp)
    sizes = area(boxes)
    return intersection(boxes[:, None], boxes, xp) > 0.5 * xp.minimum(sizes[:, None], sizes)
