"""Fitting confidence, so that it estimates the chance that a reading is right."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from alpr_tf.core.alphabet import fold
from alpr_tf.core.errors import ImageError
from alpr_tf.core.plate import SURE
from alpr_tf.core.resample import shrink
from alpr_tf.data.labels import Sample
from alpr_tf.data.matching import match
from alpr_tf.families.spotter.reading import Spotting
from alpr_tf.io.images import load_image
from alpr_tf.synth.camera import photograph

_PRIOR_WEIGHT = np.array([20.0, 200.0, 3.0])


def calibrate(
    spotting: Spotting, samples: Iterable[Sample], prior: Sequence[float] | None = None
) -> tuple[float, ...]:
    """`SpotterConfig.calibration`, from photos that the model did not train on.

    `prior` is an earlier calibration. It counts as some dozens of readings, so few can't upset it.
    """
    outcomes = list(_outcomes(spotting, samples))
    features = np.reshape([row for row, _ in outcomes], (-1, 3))
    right = np.array([is_right for _, is_right in outcomes], float)
    centre, ridge = (np.array(prior), _PRIOR_WEIGHT) if prior else (np.zeros(3), np.full(3, 0.1))
    weights = logistic_regression(features, right, centre, ridge)
    if weights[1] < 0:  # So few false alarms are seen that chance can favour weak evidence.
        weights = logistic_regression(features * (1, 0, 1), right, centre * (1, 0, 1), ridge)
    return tuple(weights.round(4).tolist())


def logistic_regression(
    features: np.ndarray, outcomes: np.ndarray, centre: Any = 0.0, ridge: Any = 0.1
) -> np.ndarray:
    """Weights `(F,)` for features `(N, F)`, by Newton's method with a ridge around `centre`."""
    weights = np.zeros(features.shape[1])
    penalty = np.eye(len(weights)) * ridge
    for _ in range(25):
        p = 1 / (1 + np.exp(-features @ weights))
        gradient = features.T @ (p - outcomes) + penalty @ (weights - centre)
        weights -= np.linalg.solve((features.T * p * (1 - p)) @ features + penalty, gradient)
    return weights


def _outcomes(
    spotting: Spotting, samples: Iterable[Sample]
) -> Iterator[tuple[tuple[float, ...], bool]]:
    """Only legible plates get labels, so each photo is also read spoilt, as far ones would be."""
    rng = random.Random(0)
    for sample in samples:
        try:
            image = load_image(sample.image)
        except ImageError:  # Scoring reports it.
            continue
        size, scale = image.shape[::-1], rng.uniform(0.35, 0.8)
        small, _ = shrink(image, (max(1, int(size[0] * scale)), max(1, int(size[1] * scale))))
        spoilt, _ = shrink(photograph(small, rng, reach=3, chance=1), (size[0], size[1]))
        for found in spotting.candidates([image, spoilt]):
            chosen = spotting.choose(found)
            plates = [spotting.plate(candidate) for candidate in chosen]
            # What `trust` doubts is already unsure, and would count twice.
            trusted = {p: c.features for p, c in zip(plates, chosen, strict=True) if c.trust > SURE}
            if not sample.plates:
                yield from ((features, False) for features in trusted.values())
            for label, plate in zip(sample.plates, match(sample.plates, plates), strict=True):
                if label.text and plate and plate in trusted:
                    yield trusted[plate], fold(plate.text) == fold(label.text)
