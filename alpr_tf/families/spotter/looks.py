"""What the reader made of one crop, and of all the crops of one place."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.ctc import emissions, softmax, text_probability
from alpr_tf.core.geometry import UNIT, homography, project, with_margin
from alpr_tf.core.resample import CROP_MARGIN
from alpr_tf.core.scripts import ARABIC
from alpr_tf.families.spotter import rules
from alpr_tf.families.spotter.text_layouts import TextLayouts
from alpr_tf.runtimes import Outputs


class Look:
    """One reading of the crop through `view`. Most are of no plate, so the rest can wait."""

    def __init__(
        self, reading: Outputs, view: np.ndarray, alphabet: Alphabet, layouts: TextLayouts
    ) -> None:
        self._reading, self._view, self._twins = reading, view, alphabet.twins
        self._follow(reading["text"].argmax(axis=1), alphabet)
        self.fits = layouts.bound.isdisjoint(self.text) or layouts.fits(self.classes)
        if not self.fits:
            self._follow(layouts.likeliest_path(self.probabilities), alphabet)
            self.fits = layouts.fits(self.classes)
        self.plate_logit = float(reading["plate"][0])
        self.part_logit = float(reading["part"][0]) if "part" in reading else rules.WHOLE
        self.seen: np.ndarray = UNIT + reading["corners"].reshape(4, 2)
        self._odds: dict[bytes, float] = {}

    def _follow(self, path: np.ndarray, alphabet: Alphabet) -> None:
        self.steps = emissions(path)
        self.classes: np.ndarray = path[self.steps]
        self.text = alphabet.decode(self.classes)

    def probability(self, classes: np.ndarray) -> float:
        """The chance of a text, where O is as good as 0 and I as good as 1."""
        key = classes.tobytes()
        if key not in self._odds:
            self._odds[key] = text_probability(self._folded, classes)
        return self._odds[key]

    @cached_property
    def probabilities(self) -> np.ndarray:
        return softmax(self._reading["text"])

    @cached_property
    def _folded(self) -> np.ndarray:
        folded = self.probabilities.copy()
        for one, other in self._twins:
            folded[:, one] = folded[:, other] = folded[:, one] + folded[:, other]
        return folded

    @cached_property
    def corners(self) -> np.ndarray:
        return project(self.seen, homography(UNIT, with_margin(self._view, CROP_MARGIN)))

    @property
    def gaps(self) -> list[int]:
        """For each character, 1 if it starts a new group."""
        if "gaps" not in self._reading:
            return [0] * len(self.steps)
        is_arabic = np.array([character in ARABIC for character in self.text], int)
        return list(rules.group_starts(self._reading["gaps"][self.steps] > 0, is_arabic).tolist())


@dataclass(eq=False)
class Candidate:
    """A place that may hold a plate, and what the reader has made of it."""

    image: np.ndarray
    corners: np.ndarray
    score: float
    is_whole_image: bool = False
    looks: list[Look] = field(default_factory=list)
    evidence: float = 0.0
    plate_logit: float = 0.0
    part_logit: float = 0.0
    _best: int = 0
    _probability: float | None = None

    def weigh(self) -> None:
        """Take the text that the looks find likeliest on average."""
        self._best, self._probability = 0, None
        if any(look.text != self.looks[0].text for look in self.looks):
            means = [self._mean_probability(look.classes) for look in self.looks]
            ranks = [rules.rank(m, look.fits) for m, look in zip(means, self.looks, strict=True)]
            self._best = ranks.index(max(ranks))
            self._probability = means[self._best]
        self.plate_logit = sum(look.plate_logit for look in self.looks) / len(self.looks)
        self.part_logit = sum(look.part_logit for look in self.looks) / len(self.looks)
        tally = rules.tally(self.best_look.text)
        is_code = rules.is_code(*tally, 1.0) and rules.is_code(*tally, self.probability)
        self.evidence = rules.evidence(self.plate_logit, self.score, is_code, tally[0])

    def _mean_probability(self, classes: np.ndarray) -> float:
        return sum(look.probability(classes) for look in self.looks) / len(self.looks)

    @property
    def best_look(self) -> Look:
        return self.looks[self._best]

    @property
    def classes(self) -> np.ndarray:
        return self.best_look.classes

    @property
    def probability(self) -> float:
        if self._probability is None:
            self._probability = self._mean_probability(self.classes)
        return self._probability

    @property
    def outline(self) -> np.ndarray:
        """The reader saw the plate larger than the detector did, and places its corners better."""
        return self.looks[:2][-1].corners

    @property
    def is_cut(self) -> bool:
        xs, ys = self.outline.T.tolist()
        return bool(rules.is_cut((min(xs), min(ys), max(xs), max(ys)), *self.image.shape[::-1]))

    @property
    def features(self) -> tuple[float, float, float]:
        return rules.features(self.probability, self.evidence)

    @property
    def trust(self) -> float:
        return float(
            rules.trust(self.part_logit, self.plate_logit, self.is_cut, self.best_look.fits)
        )
