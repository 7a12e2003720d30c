"""Which candidates are covered, and how widely. The larger a place, the more evidence it takes."""

import math

import numpy as np

from alpr_tf.core.geometry import box_corners, enclosing_box, side_lengths, with_margin
from alpr_tf.core.plate import SURE
from alpr_tf.families.spotter.reading import Candidate

# Sizes are shares of the picture's area.
_TINY, _SMALL, _LARGE, _HUGE, _CLOSE_UP = 0.003, 0.012, 0.02, 0.04, 0.3

_LIKELY_SCORE, _CLEAR_SCORE = 0.45, 0.6
"""The detector's scores that are enough for a small place, and for a larger one."""
_VETO_LOGIT, _LARGE_VETO_LOGIT = -2.0, -1.3
"""Below this `plate_logit`, the reader overrules the detector on all but tiny places."""
_NEEDED_EVIDENCE = {0.0: -4.0, _TINY: -2.25, _SMALL / 2: -1.0, _SMALL: 0.0, _HUGE: 1.0}
"""By size, with straight lines between."""
_LIKELY_LOGIT = 1.0
_STRONG_EVIDENCE = 3.0
_OVERWHELMING_EVIDENCE = 6.0
_FEWEST_CHARACTERS = 3

_MARGIN = (0.17, 0.35)
"""Shares of a plate's width and height, on each side."""
_HIDDEN_ROW = 0.18
"""An outline may hold one row of a taller plate. Cover this share of its width above and below."""
_LOST_END = 0.5
"""A clear text that may not be whole goes on as far as this, in its own widths."""
_LEAST_MARGIN_SHARE = 0.5


def _size(candidate: Candidate) -> float:
    return math.prod(side_lengths(candidate.corners)) / candidate.image.size


def is_small(candidate: Candidate) -> bool:
    return _size(candidate) < _SMALL


def is_certain(candidate: Candidate) -> bool:
    """Whether it is surely a plate and clearly read, so that its outline can be trusted."""
    return candidate.evidence > _STRONG_EVIDENCE and candidate.probability > SURE


def is_suspect(candidate: Candidate) -> bool:
    """Whether a candidate that the reader has looked at may be a plate."""
    size, evidence = _size(candidate), candidate.evidence
    if candidate.is_whole_image:
        return evidence > _STRONG_EVIDENCE
    if size > _LARGE and _is_like_a_railing(candidate):
        return evidence > _OVERWHELMING_EVIDENCE
    if evidence > np.interp(size, [*_NEEDED_EVIDENCE], [*_NEEDED_EVIDENCE.values()]):
        return True
    # The reader can't vouch for a plate too small to read, and a tiny cover costs little.
    if size > _TINY and candidate.plate_logit < (
        _LARGE_VETO_LOGIT if size > _LARGE else _VETO_LOGIT
    ):
        return False
    return candidate.score > (_LIKELY_SCORE if size < _SMALL else _CLEAR_SCORE)


def _is_like_a_railing(candidate: Candidate) -> bool:
    """Bars read as a few characters over and over, such as `HHHH`. No text at all is no sign."""
    width, height = side_lengths(candidate.corners)
    return height > width or 0 < len(set(candidate.classes)) < _FEWEST_CHARACTERS


def cover_of(candidate: Candidate) -> np.ndarray:
    """The box to paint over: where either network puts the plate, and a margin."""
    across, down = candidate.corners[1] - candidate.corners[0]
    # The box around a tilted plate holds much of the margin already.
    share = 1 - math.sin(2 * math.atan2(down, across)) ** 2 / 2
    size = _size(candidate)
    if _LARGE < size < _CLOSE_UP and is_certain(candidate):
        share *= _LARGE / size  # A wide margin would take much of the photo.
    share = max(share, _LEAST_MARGIN_SHARE)
    outlines = [_widened(corners, share) for corners in (candidate.corners, candidate.outline)]
    if size < _LARGE and is_certain(candidate) and candidate.trust < SURE:
        outlines.append(with_margin(candidate.outline, (_LOST_END, 0)))
    return enclosing_box(np.concatenate(outlines))


def looks_like_a_plate(candidate: Candidate) -> bool:
    """Whether the reader takes it for one, whatever the detector's score and the text."""
    return candidate.plate_logit > _LIKELY_LOGIT and _size(candidate) < _HUGE


def loose_cover_of(candidate: Candidate) -> np.ndarray:
    """The box to paint over where the outline may hold only a piece of the plate."""
    return enclosing_box(with_margin(box_corners(cover_of(candidate)), (_LOST_END, _MARGIN[1])))


def _widened(corners: np.ndarray, share: float) -> np.ndarray:
    width, height = side_lengths(corners)
    down = max(_MARGIN[1], _HIDDEN_ROW * width / max(height, 1))
    return with_margin(corners, (share * _MARGIN[0], share * down))
