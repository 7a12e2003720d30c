"""Matching readings to labels, and the scores that follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from alpr_tf.core.alphabet import edit_distance, fold
from alpr_tf.core.geometry import iou
from alpr_tf.core.plate import Plate
from alpr_tf.data.labels import Label, Sample

ALL = "all"
_SAME_PLATE_IOU = 0.5


@dataclass(frozen=True)
class Scores:
    """Percentages, but for the counts and `extra`. None where there was nothing to score."""

    photos: int
    plates: int
    recall: float | None
    precision: float | None
    exact: float | None
    folded: float | None
    cer: float | None
    extra: float


def match(labels: Sequence[Label], plates: Sequence[Plate]) -> list[Plate | None]:
    """For each label, the most confident unused plate that overlaps it, or any if it has no box."""
    left = sorted(plates, key=lambda plate: -plate.confidence)
    matches: list[Plate | None] = []
    for label in labels:
        near = (
            i
            for i, plate in enumerate(left)
            if label.box is None or iou(np.array(plate.box), label.box) > _SAME_PLATE_IOU
        )
        index = next(near, None)
        matches.append(None if index is None else left.pop(index))
    return matches


def score(photos: Iterable[tuple[Sample, Sequence[Plate]]]) -> dict[str, Scores]:
    """Scores for each subset, and last for "all"."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for sample, plates in photos:
        counts = Counter(photos=1, plates=len(sample.plates), predictions=len(plates))
        for label, plate in zip(sample.plates, match(sample.plates, plates), strict=True):
            counts["found"] += plate is not None
            if label.text:
                read = plate.text if plate else ""
                counts.update(texts=1, characters=len(label.text))
                counts["exact"] += read == label.text
                counts["folded"] += fold(read) == fold(label.text)
                counts["edits"] += edit_distance(read, label.text)
        for subset in {sample.subset or ALL, ALL}:
            totals[subset].update(counts)
    return {name: _scores(totals[name]) for name in sorted(totals, key=lambda n: (n == ALL, n))}


def _scores(counts: Counter[str]) -> Scores:
    def share(part: str, whole: str) -> float | None:
        return 100 * counts[part] / counts[whole] if counts[whole] else None

    return Scores(
        photos=counts["photos"],
        plates=counts["plates"],
        recall=share("found", "plates"),
        precision=share("found", "predictions"),
        exact=share("exact", "texts"),
        folded=share("folded", "texts"),
        cer=share("edits", "characters"),
        extra=(counts["predictions"] - counts["found"]) / counts["photos"],
    )
