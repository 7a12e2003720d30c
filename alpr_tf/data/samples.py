"""Labelled photos, whatever format they came from, and what can be wrong with them."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alpr_tf.core.errors import LabelError
from alpr_tf.core.geometry import box_corners, enclosing_box
from alpr_tf.core.normalise import normalise
from alpr_tf.core.spellings import spellings

MODEL = "model"
"""The `text_source` of labels that a model made."""

_MOST_SHOWN = 20
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, slots=True)
class Label:
    """One plate. With neither box nor corners, it is somewhere in the image.

    `first_row` counts the characters of the top row. Only rendered plates know it. `origin` is
    set where the plate has a line of its own.
    """

    text: str | None = None
    box: np.ndarray | None = None
    corners: np.ndarray | None = None
    rows: int | None = None
    first_row: int | None = None
    text_source: str | None = None
    confidence: float | None = None
    origin: str = ""

    def outline(self) -> np.ndarray | None:
        """The best known corners: the true ones, or else the box's."""
        if self.corners is not None or self.box is None:
            return self.corners
        return box_corners(self.box)


@dataclass(frozen=True, eq=False, slots=True)
class Sample:
    """One photo and its plates. `origin` is the file and line that describe it.

    `text_source` is for a photo without plates: it says who found none.
    """

    image: Path
    plates: tuple[Label, ...]
    subset: str | None = None
    origin: str = ""
    text_source: str | None = None


@dataclass(frozen=True, slots=True)
class Problem:
    """Something to tell the user. A fault stops training, and anything else is a warning."""

    origin: str
    message: str
    is_fault: bool = True

    def __str__(self) -> str:
        return f"{self.origin}: {self.message}"


def raise_faults(problems: Sequence[Problem]) -> None:
    """Log the warnings, and raise one `LabelError` that lists the faults, if there are any."""
    for line in _listed([problem for problem in problems if not problem.is_fault]):
        _log.warning("%s", line)
    if faults := [problem for problem in problems if problem.is_fault]:
        raise LabelError("\n".join(_listed(faults)))


def _listed(problems: Sequence[Problem]) -> list[str]:
    lines = [str(problem) for problem in problems[:_MOST_SHOWN]]
    if len(problems) > _MOST_SHOWN:
        lines.append(f"and {len(problems) - _MOST_SHOWN} more; `alpr-tf data inspect` lists all")
    return lines


def plate_text(text: str | None) -> str | None:
    """A label's text as the registration alone. One that is stored so already keeps its order."""
    if text and text.isalnum():
        return normalise(text).replace(" ", "") or None
    return typed_plate_text(text)


def typed_plate_text(text: str | None) -> str | None:
    """A text that a person typed, as the registration alone, in the order of the plate."""
    return spellings(text or "").text or None


def plate_box(x1: float, y1: float, x2: float, y2: float) -> np.ndarray:
    if not (-math.inf < x1 < x2 < math.inf and -math.inf < y1 < y2 < math.inf):
        raise LabelError(
            f"a box must be x1, y1, x2, y2 with x1 < x2 and y1 < y2, "
            f"not {x1:g}, {y1:g}, {x2:g}, {y2:g}"
        )
    return np.array((x1, y1, x2, y2), np.float64)


def outlined(points: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The box around a polygon `(N, 2)`, and its corners if it has four, in any order.

    An upright rectangle gives no corners: it is a box that a tool exported as a polygon.
    """
    box = plate_box(*enclosing_box(points).tolist())
    if len(points) == 5 and (points[0] == points[-1]).all():
        points = points[:4]
    if len(points) != 4:
        return box, None
    around = points @ (1, 1j) - points.mean(axis=0) @ (1, 1j)
    order = np.argsort(np.angle(around))
    turns = [np.roll(order, -start) for start in range(4)]
    across = [around[turn] @ (-1, 1, 1, -1) for turn in turns]
    # Seen from the side, a plate's short edge may be the more level one; its long edge still wins.
    corners = points[turns[int(np.argmax(np.real(across)))]]
    return box, None if np.abs(corners - box_corners(box)).max() < 0.01 else corners
