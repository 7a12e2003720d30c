"""Fitting a joint model's score threshold and box margin to held-out whole photos."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from alpr_tf.core.geometry import enclosing_box, iou
from alpr_tf.core.presets import Preset
from alpr_tf.data.labels import Sample
from alpr_tf.evaluation.metrics import MATCH_IOU
from alpr_tf.families.joint.config import JointConfig
from alpr_tf.families.loading import load_model
from alpr_tf.io.images import load_image

_THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_EDGES_COVERED = 0.9

Seen = tuple[Sample, np.ndarray, np.ndarray]
"""A photo, and the boxes `(K, 4)` and scores `(K,)` found in it."""


def calibrated(preset: Preset, scenes: Sequence[Sample]) -> JointConfig:
    """The preset's config, with `best_threshold` and `covering_margin` on the scenes."""
    config = replace(preset.config, score_threshold=_THRESHOLDS[0], box_margin=(0.0, 0.0))
    read, seen = load_model(preset, config).photo_reader(), []
    for sample in scenes:
        image = np.atleast_3d(load_image(sample.image, "RGB" if config.channels == 3 else "L"))
        found = read(image)
        seen.append((sample, found["box"], found["score"]))
    threshold = best_threshold(seen)
    return replace(config, score_threshold=threshold, box_margin=covering_margin(seen, threshold))


def best_threshold(seen: Sequence[Seen]) -> float:
    """The detection score with the best F-measure."""
    hits = []
    for sample, boxes, _ in seen:
        truth = np.reshape(np.array([plate.box for plate in sample.plates]), (-1, 4))
        hits.append((iou(boxes[:, None], truth) > MATCH_IOU).any(axis=1))
    plates = sum(len(sample.plates) for sample, _, _ in seen)
    kept = np.concatenate([scores for _, _, scores in seen]) > np.array(_THRESHOLDS)[:, None]
    measures = (kept & np.concatenate(hits)).sum(axis=1) / (plates + kept.sum(axis=1))
    return _THRESHOLDS[int(measures.argmax())]


def covering_margin(seen: Sequence[Seen], threshold: float) -> tuple[float, float]:
    """The least shares of width and height that put 9 in 10 edges outside their plate.

    Only plates with corners count, because a labelled box is often loose.
    """
    cuts = []
    for sample, boxes, scores in seen:
        for truth in (enclosing_box(p.corners) for p in sample.plates if p.corners is not None):
            for box in boxes[(scores > threshold) & (iou(boxes, truth) > MATCH_IOU)]:
                cuts += [
                    *np.array([box[:2] - truth[:2], truth[2:] - box[2:]]) / (box[2:] - box[:2])
                ]
    across, down = np.quantile(np.maximum(cuts or [(0, 0)], 0), _EDGES_COVERED, axis=0).tolist()
    return round(across, 3), round(down, 3)
