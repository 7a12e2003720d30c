"""What a labelled set holds: counts, characters and sizes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from alpr_tf.data.samples import MODEL, Sample


def summarise(samples: Sequence[Sample], sizes: np.ndarray, by_class: bool) -> dict[str, Any]:
    """`sizes` is from `check_samples`. With `by_class`, each text counts as one character."""
    plates = [plate for sample in samples for plate in sample.plates]
    texts = [plate.text for plate in plates if plate.text]
    boxes = np.array([p.box for p in plates if p.box is not None]).reshape(-1, 4)
    known = sizes[sizes.any(axis=1)]
    return {
        "photos": len(samples),
        "photos_without_plates": sum(not sample.plates for sample in samples),
        "plates": len(plates),
        "with_text": len(texts),
        "distinct_texts": len(set(texts)),
        "with_box": len(boxes),
        "with_corners": sum(plate.corners is not None for plate in plates),
        "two_row": sum(plate.rows == 2 for plate in plates),
        "model_labelled": sum(plate.text_source == MODEL for plate in plates),
        "subsets": dict(sorted(Counter(s.subset for s in samples if s.subset).items())),
        "characters": dict(sorted(Counter(texts if by_class else "".join(texts)).items())),
        "text_length": _spread(np.array([len(text) for text in texts])),
        "photo_width": _spread(known[:, 0]),
        "photo_height": _spread(known[:, 1]),
        "plate_width": _spread(boxes[:, 2] - boxes[:, 0]),
        "plate_height": _spread(boxes[:, 3] - boxes[:, 1]),
    }


def _spread(values: np.ndarray) -> dict[str, int]:
    if not len(values):
        return {}
    return {
        "least": round(values.min()),
        "median": round(np.median(values)),
        "most": round(values.max()),
    }
