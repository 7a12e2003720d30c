"""`spotter`'s steps around its two networks: propose, read, look again, choose."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.cells import cell_centres, cell_corners, fuse
from alpr_tf.core.config import SpotterConfig
from alpr_tf.core.ctc import emissions, softmax, text_probability
from alpr_tf.core.geometry import UNIT, homography, image_corners, project, with_margin
from alpr_tf.core.patterns import Patterns
from alpr_tf.core.plate import SURE, Plate
from alpr_tf.core.resample import CROP_MARGIN, crop_plate, detector_size, shrink
from alpr_tf.inference import rules
from alpr_tf.inference.rules import logit
from alpr_tf.inference.runtimes import Network, Outputs


@lru_cache(maxsize=64)
def _input_size(height: int, width: int, detail: float) -> tuple[int, int]:
    width, height = detector_size(width, height, detail)
    return int(width), int(height)


@lru_cache(maxsize=64)
def _centres(rows: int, columns: int) -> np.ndarray:
    return cell_centres(np.arange(rows * columns), columns).astype(np.float32)


class Look:
    """One reading of the crop through `view`. Most are of no plate, so the rest can wait."""

    def __init__(self, reading: Outputs, view: np.ndarray) -> None:
        self._logits, self._view = reading["text"], view
        path = self._logits.argmax(axis=1)
        self.classes: np.ndarray = path[emissions(path)]
        self.plate_logit = float(reading["plate"][0])
        self.seen: np.ndarray = UNIT + reading["corners"].reshape(4, 2)
        self._odds: dict[bytes, float] = {}

    def probability(self, classes: np.ndarray) -> float:
        key = classes.tobytes()
        if key not in self._odds:
            self._odds[key] = text_probability(self.probabilities, classes)
        return self._odds[key]

    @cached_property
    def probabilities(self) -> np.ndarray:
        return softmax(self._logits)

    @cached_property
    def corners(self) -> np.ndarray:
        return project(self.seen, homography(UNIT, with_margin(self._view, CROP_MARGIN)))


@dataclass(eq=False)
class Candidate:
    """A place that may hold a plate, and what the reader has made of it."""

    image: np.ndarray
    corners: np.ndarray
    score: float
    is_whole_image: bool = False
    looks: list[Look] = field(default_factory=list)
    classes: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    evidence: float = 0.0
    plate_logit: float = 0.0
    _probability: float | None = None

    def weigh(self, alphabet: Alphabet) -> None:
        """Take the text that the looks find likeliest on average."""
        texts = [*{look.classes.tobytes(): look.classes for look in self.looks}.values()]
        self.classes, self._probability = texts[0], None
        if len(texts) > 1:
            means = [self._mean_probability(text) for text in texts]
            self.classes, self._probability = texts[means.index(max(means))], max(means)
        self.plate_logit = sum(look.plate_logit for look in self.looks) / len(self.looks)
        tally = rules.tally(alphabet.decode(self.classes))
        is_code = rules.is_code(*tally, 1.0) and rules.is_code(*tally, self.probability)
        self.evidence = rules.evidence(self.plate_logit, self.score, is_code)

    def _mean_probability(self, classes: np.ndarray) -> float:
        return sum(look.probability(classes) for look in self.looks) / len(self.looks)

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
    def features(self) -> tuple[float, float, float]:
        return rules.features(self.probability, self.evidence)


class Spotting:
    """Reads decoded grey photos. It keeps no state, so threads may share it."""

    def __init__(
        self,
        config: SpotterConfig,
        detector: Network,
        reader: Network,
        patterns: Sequence[str] = (),
    ) -> None:
        self.config, self.detector, self.reader = config, detector, reader
        self._alphabet = Alphabet(config.alphabet)
        self._patterns = Patterns(patterns, self._alphabet)

    def __call__(self, images: Sequence[np.ndarray]) -> list[list[Plate]]:
        photos = map(self.choose, self.candidates(images))
        return [[self.plate(c) for c in chosen if self.is_legible(c)] for chosen in photos]

    def candidates(self, images: Sequence[np.ndarray]) -> list[list[Candidate]]:
        """Everything in each photo that was worth reading."""
        photos = self.propose(images)
        self.look([(c, c.corners) for found in photos for c in found])
        wholes = []
        for image, found in zip(images, photos, strict=True):
            if self._may_be_a_crop(image, found):
                prior = rules.crop_prior(*image.shape[::-1])
                wholes.append(Candidate(image, image_corners(image), prior, True))
                found.append(wholes[-1])
        self.look([(c, c.corners) for c in wholes])
        hopeful = [
            c
            for found in photos
            for c in found
            if c.evidence > self.config.plate_threshold - rules.DOUBT
        ]
        for _ in range(rules.MOVES):
            views = [(c, c.outline) for c in hopeful if rules.is_off_centre(c.looks[0].seen)]
            for candidate, _ in views:
                candidate.looks.clear()
            self.look(views)
        unsure = [c for c in hopeful if c.probability < SURE]
        self.look([(c, c.outline) for c in unsure])
        torn = [c for c in unsure if not np.array_equal(c.looks[0].classes, c.looks[1].classes)]
        self.look([(c, with_margin(c.looks[0].corners, rules.THIRD_MARGIN)) for c in torn])
        return photos

    def propose(self, images: Sequence[np.ndarray]) -> list[list[Candidate]]:
        shrunk = [shrink(i, _input_size(*i.shape[:2], self.config.detail)) for i in images]
        cells = self.detector([small for small, _ in shrunk])
        return [
            [Candidate(image, corners * back, score) for score, corners in self._fused(grid)]
            for image, (_, back), grid in zip(images, shrunk, cells, strict=True)
        ]

    def _fused(self, cells: Outputs) -> list[tuple[float, np.ndarray]]:
        logits = cells["score"].ravel()
        index = np.flatnonzero(logits > logit(self.config.cell_threshold))
        if not len(index):
            return []
        index = index[np.argsort(-logits[index], kind="stable")[: rules.MAX_CELLS]]
        centres = _centres(*cells["score"].shape[:2])[index]
        size, offsets = (cells[key].reshape(len(logits), -1)[index] for key in ("size", "offsets"))
        scores, corners = fuse(
            1 / (1 + np.exp(-logits[index])), cell_corners(centres, size, offsets)
        )
        worth_reading = scores > self.config.proposal_threshold
        worth_reading[0] = True
        return [(float(scores[i]), corners[i]) for i in np.flatnonzero(worth_reading)]

    def _may_be_a_crop(self, image: np.ndarray, found: list[Candidate]) -> bool:
        if not rules.has_crop_shape(*image.shape[::-1]):
            return False
        plates = [c for c in found if c.evidence > self.config.plate_threshold]
        return all(rules.fills_a_crop(c.corners, image.size) for c in plates)

    def look(self, views: list[tuple[Candidate, np.ndarray]]) -> None:
        """Read each candidate through the given corners."""
        if not views:
            return
        readings = self.reader([crop_plate(c.image, corners) for c, corners in views])
        for (candidate, corners), reading in zip(views, readings, strict=True):
            candidate.looks.append(Look(reading, corners))
        for candidate in dict.fromkeys(candidate for candidate, _ in views):
            candidate.weigh(self._alphabet)

    def choose(self, found: list[Candidate]) -> list[Candidate]:
        """The candidates that are plates, most confident first, without overlaps."""
        plates = [
            c
            for c in found
            if c.evidence > self.config.plate_threshold and len(c.classes) >= rules.MIN_LENGTH
        ]
        if len(plates) < 2:
            return plates
        plates.sort(key=lambda c: rules.precedence(c.plate_logit, c.probability), reverse=True)
        overlap = rules.overlap(np.stack([c.outline for c in plates]))
        kept: list[int] = []
        for i in range(len(plates)):
            if not overlap[i, kept].any():
                kept.append(i)
        return sorted((plates[i] for i in kept), key=self.confidence, reverse=True)

    def confidence(self, candidate: Candidate) -> float:
        return rules.confidence(self.config.calibration, candidate.features)

    def is_legible(self, candidate: Candidate) -> bool:
        return self.confidence(candidate) >= self.config.min_confidence

    def plate(self, candidate: Candidate) -> Plate:
        corners = np.minimum(np.maximum(candidate.outline, 0), candidate.image.shape[::-1])
        source = next(k for k in candidate.looks if k.classes is candidate.classes)
        classes, odds = self._patterns.settle(source.classes, source.probabilities)
        text, hinted = self._alphabet.decode(classes), classes is not source.classes
        return Plate.at(corners, text, odds * self.confidence(candidate), hinted)
