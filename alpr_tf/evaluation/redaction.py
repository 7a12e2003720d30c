"""Scoring redaction against labelled boxes."""

from collections import Counter

import numpy as np

from alpr_tf.data.labels import Sample
from alpr_tf.io.images import load_image
from alpr_tf.redaction.photos import GREY, Redactor


def score_redaction(redactor: Redactor, sample: Sample) -> Counter[str]:
    """A plate counts as covered if 95% of its box is, and under a tenth of the rest changed."""
    before, (after, _) = load_image(sample.image, "RGB"), redactor.redact(sample.image)
    flat, outside = (after == GREY).all(axis=2), np.ones(before.shape[:2], bool)
    shares = []
    for label in sample.plates:
        assert label.box is not None
        x1, y1, x2, y2 = np.maximum(label.box, 0).astype(int)
        shares.append(flat[y1:y2, x1:x2].mean())
        outside[y1:y2, x1:x2] = False
    modest = (before != after).any(axis=2)[outside].mean() < 0.1
    return Counter(
        plates=len(shares),
        covered=sum(bool(share >= 0.95 and modest) for share in shares),
        readable=len(redactor.reader.read(after)),
    )
