"""Matching readings to labels, and the scores that follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from alpr_tf.core.alphabet import WILDCARD, edit_distance, fold
from alpr_tf.core.geometry import iou
from alpr_tf.core.plate import Plate
from alpr_tf.data.labels import Sample
from alpr_tf.data.matching import MATCH_IOU, match

ALL = "all"


@dataclass(frozen=True)
class Scores:
    """Percentages, but for the counts and `extra`. None where there was nothing to score.

    `end_to_end` and `detection_only` are the protocols of Li, Wang and Shen.
    """

    photos: int
    plates: int
    recall: float | None
    precision: float | None
    exact: float | None
    folded: float | None
    cer: float | None
    extra: float
    end_to_end: float | None
    detection_only: float | None


def score(photos: Iterable[tuple[Sample, Sequence[Plate]]]) -> dict[str, Scores]:
    """Scores for each subset, and last for "all"."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for sample, plates in photos:
        counts = Counter(photos=1, plates=len(sample.plates), predictions=len(plates))
        counts["readings"] = len(plates)
        for label, plate in zip(sample.plates, match(sample.plates, plates), strict=True):
            counts["found"] += plate is not None
            if label.box is not None:
                counts.update(boxes=1, enclosed=any(_encloses(p, label.box) for p in plates))
            counts["readings"] -= plate is not None and not label.text
            if label.text:
                read = plate.text if plate else ""
                counts.update(texts=1, characters=len(label.text))
                counts["exact"] += read == label.text
                counts["folded"] += fold(read) == fold(label.text)
                counts["agreed"] += _agrees(read, label.text)
                counts["edits"] += edit_distance(read, label.text)
        for subset in {sample.subset or ALL, ALL}:
            totals[subset].update(counts)
    return {name: _scores(totals[name]) for name in sorted(totals, key=lambda n: (n == ALL, n))}


def _encloses(plate: Plate, box: np.ndarray) -> bool:
    found = np.array(plate.box)
    inside = (found[:2] <= box[:2]).all() and (found[2:] >= box[2:]).all()
    return bool(inside and iou(found, box) > MATCH_IOU)


def _agrees(read: str, text: str) -> bool:
    """Equal texts, where the paper's `*` stands for any character that is not Latin."""
    return len(read) == len(text) and all(
        a == b or (a == WILDCARD and not b.isascii()) for a, b in zip(read, text, strict=True)
    )


def _f_measure(right: int, wanted: int, given: int) -> float | None:
    return 200 * right / (wanted + given) if wanted else None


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
        end_to_end=_f_measure(counts["agreed"], counts["texts"], counts["readings"]),
        detection_only=share("enclosed", "boxes"),
    )
