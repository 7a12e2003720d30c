"""Scoring redaction against labelled boxes."""

from collections import Counter

import cv2
import numpy as np

from alpr_tf.core.geometry import box_corners
from alpr_tf.data.labels import Sample
from alpr_tf.io.images import load_image
from alpr_tf.redaction.photos import GREY, Redactor
from alpr_tf.redaction.search import turned

_COVERED_SHARE, _MODEST_SHARE = 0.95, 0.1


def score_redaction(redactor: Redactor, sample: Sample, degrees: float = 0) -> Counter[str]:
    """Redact one photo, turned anticlockwise by `degrees`, and count the outcome.

    Of its boxed `plates`, one is `hidden` if 95% of its box is painted over, and `covered` if also
    under a tenth of the other pixels changed. `readable` counts what the reader still finds, and
    `changed_ppm` is the share of those other pixels that changed, in millionths.
    """
    before, back = turned(load_image(sample.image, "RGB"), degrees)
    after, _ = redactor.redact(before)
    flat = cv2.inRange(after, np.full(3, GREY), np.full(3, GREY)) > 0
    outside, shares = np.ones_like(flat), []
    for box in (label.box for label in sample.plates if label.box is not None):
        corners = cv2.transform(box_corners(box)[None], cv2.invertAffineTransform(back))[0]
        inside = cv2.fillConvexPoly(np.zeros(flat.shape, np.uint8), corners.astype(int), 1) > 0
        shares.append(flat[inside].mean())
        outside &= ~inside
    differs = cv2.inRange(cv2.absdiff(before, after), np.zeros(3), np.zeros(3)) == 0
    changed = np.count_nonzero(differs & outside) / (np.count_nonzero(outside) or 1)
    hidden = sum(bool(share >= _COVERED_SHARE) for share in shares)
    return Counter(
        photos=1,
        plates=len(shares),
        hidden=hidden,
        covered=hidden if changed < _MODEST_SHARE else 0,
        readable=len(redactor.reader.read(after)),
        changed_ppm=round(changed * 1e6),
    )
