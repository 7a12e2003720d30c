"""Finding all that may be a plate: at any angle, in any script, legible or not."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from alpr_tf.core.geometry import enclosing_box, image_corners, side_lengths
from alpr_tf.core.resample import shrink
from alpr_tf.families.spotter import rules
from alpr_tf.families.spotter.reading import Candidate, Spotting
from alpr_tf.redaction.suspicion import (
    cover_of,
    is_certain,
    is_small,
    is_suspect,
    looks_like_a_plate,
    loose_cover_of,
)

_CLOSER = 3.0
"""How many times as many pixels the detector gets when it looks for small plates."""

# The detector sees a plate that is tilted by up to about 40 degrees, upside down too.
_TURNED_VIEWS = ((90, 1.0), (90, _CLOSER), (45, 1.0), (135, 1.0))
"""Each further view's angle, and its share of the detector's usual number of pixels."""

_LEAST_TURNED_SCORE = {90: 0.3, 45: 0.4, 135: 0.4}
"""Few plates stand on end, so a faint sign of one is not worth a look."""


class PlateSearch:
    """Finds the places to cover in a grey picture. Threads may share it."""

    def __init__(self, spotting: Spotting) -> None:
        self._usual = spotting
        self._with_detail = lru_cache(maxsize=32)(self._new_spotting)
        self._near = self._with_detail(spotting.config.detail)
        self._far = self._with_detail(spotting.config.detail * _CLOSER)

    def _new_spotting(self, detail: float) -> Spotting:
        config = replace(self._usual.config, proposal_threshold=0.0, detail=detail)
        return Spotting(config, self._usual.detector, self._usual.reader)

    def find(self, grey: np.ndarray) -> np.ndarray:
        """Boxes `(N, 4)` to cover, with their margins."""
        upright = self._near.candidates([grey])[0]
        plates = [c for c in self._near.choose(upright) if self._near.is_legible(c)]
        certain = [c.outline for c in plates if is_certain(c)]
        if certain:
            upright = [c for c in upright if c in plates or not c.is_whole_image]
        covers = [cover_of(c) for c in upright if c in plates or is_suspect(c)]
        others = [*self._far.propose([grey])[0], *self._turned_candidates(grey)]
        for candidate in sorted(others, key=lambda c: c.score, reverse=True):
            if _is_covered(candidate, covers) or _is_centred_on(candidate, certain):
                continue
            self._usual.look([(candidate, candidate.corners)])
            if is_suspect(candidate):
                covers.append(cover_of(candidate))
                if is_certain(candidate):
                    certain.append(candidate.outline)
        if not certain and self._is_a_turned_crop(grey):
            covers.append(enclosing_box(image_corners(grey)))
        if not covers:  # The reader's word alone is then enough.
            covers = [loose_cover_of(c) for c in upright if looks_like_a_plate(c)]
        return np.array(covers).reshape(-1, 4)

    def _turned_candidates(self, grey: np.ndarray) -> Iterator[Candidate]:
        """What the detector sees in turned copies, with corners in `grey`."""
        height, width = grey.shape
        usual_pixels = self._usual.config.detail * math.sqrt(grey.size)
        scale = min(1.0, math.sqrt(_CLOSER * usual_pixels / grey.size))
        smaller, back = shrink(grey, (math.ceil(width * scale), math.ceil(height * scale)))
        for degrees, share in _TURNED_VIEWS:
            view, to_smaller = turned(smaller, degrees)
            # The detector's input has `detail` times the root of the view's area, in pixels.
            pixels = share * usual_pixels * view.size / smaller.size
            for found in self._with_detail(pixels / math.sqrt(view.size)).propose([view])[0]:
                corners = cv2.transform(found.corners[None], to_smaller)[0] * back
                candidate = replace(found, image=grey, corners=corners)
                is_likely = found.score > _LEAST_TURNED_SCORE[degrees]
                if is_likely and (share < _CLOSER or is_small(candidate)):
                    yield candidate

    def _is_a_turned_crop(self, grey: np.ndarray) -> bool:
        """Whether the whole picture is one plate, on end or upside down."""
        for quarter_turns in (1, 2, 3):
            corners = np.roll(image_corners(grey), quarter_turns, axis=0)
            width, height = side_lengths(corners)
            if rules.has_crop_shape(width, height):
                whole = Candidate(grey, corners, float(rules.crop_prior(width, height)), True)
                self._usual.look([(whole, corners)])
                if is_suspect(whole):
                    return True
        return False


def turned(image: np.ndarray, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    """All of `image`, turned anticlockwise, and the 2 x 3 matrix that takes positions back."""
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    corners = cv2.transform(image_corners(image)[None], matrix)[0]
    matrix[:, 2] -= corners.min(axis=0)
    width, height = np.ptp(corners, axis=0).round().astype(int).tolist()
    of_pixels = matrix.copy()  # OpenCV counts from the first pixel's centre, and we from its edge.
    of_pixels[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5
    view = cv2.warpAffine(image, of_pixels, (width, height), borderValue=(128, 128, 128))
    return view, cv2.invertAffineTransform(matrix)


def _is_covered(candidate: Candidate, covers: list[np.ndarray]) -> bool:
    box = enclosing_box(candidate.corners)
    return any((cover[:2] <= box[:2]).all() and (cover[2:] >= box[2:]).all() for cover in covers)


def _is_centred_on(candidate: Candidate, outlines: list[np.ndarray]) -> bool:
    """Then it is one of those plates again, seen less well."""
    centre = candidate.corners.mean(axis=0).tolist()
    return any(cv2.pointPolygonTest(o.astype(np.float32), centre, False) > 0 for o in outlines)
