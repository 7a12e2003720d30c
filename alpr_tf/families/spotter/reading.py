"""`spotter`'s steps around its two networks: propose, read, look again, choose."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.cells import cell_centres, cell_corners, fuse
from alpr_tf.core.geometry import image_corners, with_margin
from alpr_tf.core.patterns import Patterns
from alpr_tf.core.plate import SURE, Plate
from alpr_tf.core.resample import crop_plate, detector_size, shrink
from alpr_tf.families.spotter import rules
from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.families.spotter.looks import Candidate, Look
from alpr_tf.families.spotter.rules import logit
from alpr_tf.families.spotter.text_layouts import text_layouts
from alpr_tf.runtimes import Network, Outputs

_Proposals = tuple[np.ndarray, np.ndarray]
"""Scores `(N,)` and corners `(N, 4, 2)`."""


@lru_cache(maxsize=64)
def _input_size(height: int, width: int, detail: float, zoom: float = 1.0) -> tuple[int, int]:
    width, height = detector_size(width, height, detail, zoom=zoom)
    return int(width), int(height)


@lru_cache(maxsize=64)
def _centres(rows: int, columns: int) -> np.ndarray:
    return cell_centres(np.arange(rows * columns), columns).astype(np.float32)


class Spotting:
    """Reads decoded grey photos. It keeps no state, so threads may share it."""

    def __init__(
        self,
        config: SpotterConfig,
        detector: Network,
        reader: Network,
        patterns: Sequence[str] = (),
        batch_size: int = 1,
    ) -> None:
        self.batch_size = batch_size
        self.config, self.detector, self.reader = config, detector, reader
        self._alphabet = Alphabet(config.alphabet)
        self._patterns = Patterns(patterns, self._alphabet)
        self._layouts = text_layouts(config.layouts, config.alphabet)

    def __call__(self, images: Sequence[np.ndarray]) -> list[list[Plate]]:
        return [self._plates(found) for found in self.candidates(images)]

    def decode(self, predictions: Outputs, images: Sequence[np.ndarray]) -> list[list[Plate]]:
        """The plates of the Keras model's outputs, which stand for the search and a first look."""
        photos = []
        for i, image in enumerate(images):
            rows = {name: values[i] for name, values in predictions.items() if name != "overflow"}
            scores, corners = self._worth_reading(
                rows["score"], rows["corners"] * image.shape[::-1]
            )
            found = []
            for k in np.flatnonzero(scores):  # The rows are in falling order of score.
                reading = {name: values[k] for name, values in rows.items()}
                reading["corners"] = reading["shifts"]
                view = corners[k].astype(np.float32)
                look = Look(reading, view, self._alphabet, self._layouts)
                found.append(Candidate(image, view, float(scores[k]), looks=[look]))
                found[-1].weigh()
            photos.append(found)
        self._look_further(images, photos)
        return [self._plates(found) for found in photos]

    def _plates(self, found: list[Candidate]) -> list[Plate]:
        return [self.plate(c) for c in self.choose(found) if self.is_legible(c)]

    def candidates(self, images: Sequence[np.ndarray]) -> list[list[Candidate]]:
        """Everything in each photo that was worth reading."""
        photos = self.propose(images)
        self.look([(c, c.corners) for found in photos for c in found])
        self._look_further(images, photos)
        return photos

    def _look_further(self, images: Sequence[np.ndarray], photos: list[list[Candidate]]) -> None:
        """Add each image that may be a crop, centre the crops, and read unsure ones again."""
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
        uncertain = [c for c in hopeful if c.probability < rules.CERTAIN]
        self.look([(c, c.outline) for c in uncertain])
        unsure = [c for c in uncertain if c.probability < SURE]
        margins = rules.FURTHER_MARGINS
        self.look([(c, with_margin(c.looks[0].corners, m)) for c in unsure for m in margins])

    def propose(self, images: Sequence[np.ndarray]) -> list[list[Candidate]]:
        """Where the detector sees plates. It searches some photos twice, the second time larger."""
        sizes = [_input_size(*image.shape[:2], self.config.detail) for image in images]
        proposals = []
        for image, size, found in zip(images, sizes, self._detect(images, sizes), strict=True):
            width = image.shape[1]
            if (zoom := float(rules.finer_zoom(*found, width, size[0] / width))) > 1:
                larger = _input_size(*image.shape[:2], self.config.detail, zoom)
                (finer,) = self._detect([image], [larger])
                scores, corners = map(np.concatenate, zip(found, finer, strict=True))
                order = np.argsort(-scores, kind="stable")
                found = self._worth_reading(*fuse(scores[order], corners[order]))
            proposals.append([Candidate(image, c, float(s)) for s, c in zip(*found, strict=True)])
        return proposals

    def _detect(
        self, images: Sequence[np.ndarray], sizes: Sequence[tuple[int, int]]
    ) -> list[_Proposals]:
        shrunk = list(map(shrink, images, sizes))
        fused = map(self._fused, self.detector([small for small, _ in shrunk]))
        return [(s, corners * back) for (s, corners), (_, back) in zip(fused, shrunk, strict=True)]

    def _fused(self, cells: Outputs) -> _Proposals:
        logits = cells["score"].ravel()
        index = np.flatnonzero(logits > logit(self.config.cell_threshold))
        if not len(index):
            return np.zeros(0, np.float32), np.zeros((0, 4, 2), np.float32)
        index = index[np.argsort(-logits[index], kind="stable")[: rules.MAX_CELLS]]
        centres = _centres(*cells["score"].shape[:2])[index]
        size, offsets = (cells[key].reshape(len(logits), -1)[index] for key in ("size", "offsets"))
        scores = 1 / (1 + np.exp(-logits[index]))
        return self._worth_reading(*fuse(scores, cell_corners(centres, size, offsets)))

    def _worth_reading(self, scores: np.ndarray, corners: np.ndarray) -> _Proposals:
        """The best proposal is read however weak it is."""
        kept = scores > self.config.proposal_threshold
        kept[:1] = True
        return scores[kept], corners[kept]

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
            candidate.looks.append(Look(reading, corners, self._alphabet, self._layouts))
        for candidate in dict.fromkeys(candidate for candidate, _ in views):
            candidate.weigh()

    def choose(self, found: list[Candidate]) -> list[Candidate]:
        """The candidates that are plates, most confident first, without overlaps."""
        plates = [c for c in found if c.evidence > self.config.plate_threshold and len(c.classes)]
        if len(plates) < 2:
            return plates
        plates.sort(
            key=lambda c: rules.precedence(c.plate_logit, c.part_logit, c.probability), reverse=True
        )
        overlap = rules.overlap(np.stack([c.outline for c in plates]))
        kept: list[int] = []
        for i in range(len(plates)):
            if not overlap[i, kept].any():
                kept.append(i)
        return sorted((plates[i] for i in kept), key=self.confidence, reverse=True)

    def legibility(self, candidate: Candidate) -> float:
        return float(rules.legibility(self.config.calibration, candidate.features))

    def confidence(self, candidate: Candidate) -> float:
        return self.legibility(candidate) * candidate.trust

    def is_legible(self, candidate: Candidate) -> bool:
        return self.legibility(candidate) >= self.config.min_confidence

    def plate(self, candidate: Candidate) -> Plate:
        corners = np.minimum(np.maximum(candidate.outline, 0), candidate.image.shape[::-1])
        look = candidate.best_look
        classes, odds = self._patterns.settle(look.classes, look.probabilities[look.steps])
        text, hinted = self._alphabet.decode(classes), classes is not look.classes
        formatted = "".join(" " * gap + c for gap, c in zip(look.gaps, text, strict=True))
        partial = bool(rules.is_partial(candidate.part_logit, candidate.is_cut))
        confidence = odds * self.confidence(candidate)
        return Plate.at(corners, text, confidence, hinted, formatted, partial)
