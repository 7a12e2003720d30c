"""Readings as first-draft labels."""

from pathlib import Path

import numpy as np

from alpr_tf.core.alphabet import WILDCARD
from alpr_tf.core.plate import Result
from alpr_tf.data.samples import MODEL, Label, Sample


def draft(result: Result) -> Sample:
    """A photo's readings as labels, each marked as a model's. So is a photo without any."""
    size = (result.width, result.height)
    plates = tuple(
        Label(
            None if WILDCARD in plate.text else plate.text or None,
            np.clip(plate.box, 0, size * 2),
            np.array(plate.corners),
            text_source=MODEL,
            confidence=plate.confidence,
        )
        for plate in result.plates
    )
    return Sample(Path(str(result.source)), plates, text_source=None if plates else MODEL)


def sureness(sample: Sample) -> float:
    """That of the least sure plate. A photo without any may hide a missed one, and gets 0."""
    return min((plate.confidence or 0.0 for plate in sample.plates), default=0.0)
