"""What a run of `train` is told, and what it reports. This module loads no TensorFlow."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from alpr_tf.core.errors import AlprError

DEFAULT_MINUTES = 10.0
PRECISIONS = ("auto", "float32", "bfloat16", "float16")

Scores = dict[str, float]
"""Percentages by name: those of `alpr-tf evaluate` that the labels allow."""

Settings = dict[str, float | None]
"""The numbers that tell one run from another, under the names that a message shows."""

Recipe = TypedDict(
    "Recipe",
    {
        "from": str,
        "minutes": float,
        "settings": Settings,
        "steps": int,
        "photos": int,
        "before": Scores | None,
        "after": Scores,
        "kept_start": bool,
    },
)
"""What a finished run records in its `config.json`. `Outcome` describes the scores."""


@dataclass(frozen=True)
class Options:
    """`train` describes each."""

    minutes: float = DEFAULT_MINUTES
    seed: int = 0
    batch_size: int | None = None
    learning_rate: float | None = None
    fonts: Sequence[str | os.PathLike[str]] = ()
    precision: str = "auto"
    workers: int | None = None
    backbone: str | os.PathLike[str] | bool = True

    def __post_init__(self) -> None:
        for name in ("minutes", "batch_size", "learning_rate"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise AlprError(f"{name.replace('_', ' ')} must be above 0, not {value}")
        if not 0 <= self.seed < 2**32:
            raise AlprError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")
        if (self.workers or 0) < 0:
            raise AlprError(f"workers must be 0 or more, not {self.workers}")
        if self.precision not in PRECISIONS:
            raise AlprError(f"precision must be one of {', '.join(PRECISIONS)}")


@dataclass(frozen=True)
class Outcome:
    """The scores of a run, on `photos` validation photos. A start without weights has no `before`.

    If `kept_start`, training made the model worse, and `folder` holds the starting model.
    """

    folder: Path
    photos: int
    before: Scores | None
    after: Scores
    kept_start: bool
    steps: int


def is_worse(after: Scores, before: Scores) -> bool:
    """Whole readings decide; if they tie, character errors; and then the plates found."""

    def rank(scores: Scores) -> tuple[float, ...]:
        found = scores.get("recall", 0) * scores.get("precision", 0)
        return scores.get("accuracy", 0), scores.get("exact", 0), -scores.get("cer", 0), found

    return rank(after) < rank(before)
