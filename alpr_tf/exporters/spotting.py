"""The twin of `inference.spotting` for graphs: the same steps and rules, on tensors."""

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf
from keras import ops

from alpr_tf.core.alphabet import BLANK
from alpr_tf.core.cells import cell_centres, cell_corners, fuse
from alpr_tf.core.config import SpotterConfig
from alpr_tf.core.geometry import UNIT, with_margin
from alpr_tf.core.perspective import through_unit_square
from alpr_tf.core.plate import SURE
from alpr_tf.core.resample import CROP_MARGIN, CROP_SIZE, detector_size
from alpr_tf.exporters.loops import each, falling_order, rows_at, rows_where
from alpr_tf.exporters.resampling import crop_plate, shrink, size_of
from alpr_tf.exporters.texts import best_classes, text_probability
from alpr_tf.inference import rules

Network = Callable[[Any], dict[str, Any]]


class _Reading(NamedTuple):
    """What the reader has made of one place, or of several, stacked."""

    score: Any
    probabilities: Any
    classes: Any
    probability: Any
    plate_logit: Any
    outline: Any
    off_centre: Any


def _joined(*readings: _Reading) -> _Reading:
    return tf.nest.map_structure(lambda *parts: tf.concat(parts, axis=0), *readings)


class GraphSpotting:
    """A grey photo `(H, W, 1)` to its plates, most confident first.

    Returns `classes (N, T)`, `confidence (N,)`, `detection_score (N,)` and `corners (N, 4, 2)`.
    The reader takes one crop at a time, so it meets one shape and runs only as often as needed.
    """

    def __init__(self, config: SpotterConfig, detector: Network, reader: Network) -> None:
        self.config, self.detector, self.reader = config, detector, reader
        crop = tf.TensorSpec((1, *CROP_SIZE[::-1], 1))
        text = tf.function(reader).get_concrete_function(crop).output_shapes["text"][1:]
        number = tf.TensorSpec(())
        self._spec = _Reading(
            score=number,
            probabilities=tf.TensorSpec(text),
            classes=tf.TensorSpec(text[:1], tf.int32),
            probability=number,
            plate_logit=number,
            outline=tf.TensorSpec((4, 2)),
            off_centre=tf.TensorSpec((), tf.bool),
        )

    def __call__(self, image: Any) -> dict[str, Any]:
        scores, corners = self._propose(image)
        found = self._looks(image, scores, corners)
        found = _joined(found, self._looks(image, *self._whole(image, corners, found)))
        hopeful = rows_where(
            found, self._evidence(found) > self.config.plate_threshold - rules.DOUBT
        )
        plates = self._choose(each(lambda one: self._settle(image, one), hopeful, self._spec))
        features = rules.features(plates.probability, self._evidence(plates), ops)
        confidence = rules.confidence(self.config.calibration, features, ops)
        result = {
            "classes": plates.classes,
            "confidence": confidence,
            "detection_score": plates.score,
            "corners": tf.minimum(tf.maximum(plates.outline, 0.0), size_of(image)),
        }
        result = rows_where(result, confidence >= self.config.min_confidence)
        return rows_at(result, falling_order(result["confidence"]))

    def _propose(self, image: Any) -> tuple[Any, Any]:
        width, height = tf.unstack(size_of(image))
        size = detector_size(width, height, self.config.detail, ops)
        small, back = shrink(image, tf.stack(size))
        cells = self.detector(small[None])
        logits = tf.reshape(cells["score"], (-1,))
        index = tf.where(logits > rules.logit(self.config.cell_threshold))[:, 0]
        index = tf.gather(index, falling_order(tf.gather(logits, index))[: rules.MAX_CELLS])
        columns = tf.cast(tf.shape(cells["score"])[2], tf.float32)
        centres = cell_centres(tf.cast(index, tf.float32), columns, ops)
        sizes, offsets = (
            tf.gather(tf.reshape(cells[key], (-1, cells[key].shape[-1])), index)
            for key in ("size", "offsets")
        )
        scores, corners = fuse(
            tf.sigmoid(tf.gather(logits, index)), cell_corners(centres, sizes, offsets, ops), ops
        )
        worth_reading = (scores > self.config.proposal_threshold) | (tf.range(tf.size(scores)) < 1)
        return rows_where((scores, corners * back), worth_reading)

    def _whole(self, image: Any, corners: Any, found: _Reading) -> tuple[Any, Any]:
        """The whole image as one more proposal if it may be a crop, and otherwise none."""
        width, height = tf.unstack(size_of(image))
        is_plate = self._evidence(found) > self.config.plate_threshold
        is_small = is_plate & ~rules.fills_a_crop(corners, width * height, ops)
        may_be = rules.has_crop_shape(width, height) & ~tf.reduce_any(is_small)
        whole = rules.crop_prior(width, height, ops)[None], (size_of(image) * UNIT)[None]
        return rows_where(whole, may_be[None])

    def _looks(self, image: Any, scores: Any, corners: Any) -> _Reading:
        return each(lambda view: self._look(image, *view), (scores, corners), self._spec)

    def _look(self, image: Any, score: Any, corners: Any) -> _Reading:
        reading = self.reader(crop_plate(image, corners)[None])
        probabilities = tf.nn.softmax(reading["text"][0])
        classes = best_classes(probabilities)
        seen = tf.reshape(reading["corners"], (4, 2)) + UNIT
        return _Reading(
            score=score,
            probabilities=probabilities,
            classes=classes,
            probability=text_probability(probabilities, classes),
            plate_logit=reading["plate"][0, 0],
            outline=through_unit_square(seen, with_margin(corners, CROP_MARGIN, ops), ops),
            off_centre=rules.is_off_centre(seen, ops),
        )

    def _settle(self, image: Any, reading: _Reading) -> _Reading:
        """Centre the crop, and look again if the text is unsure."""
        _, centred = tf.while_loop(
            lambda moves, last: (moves < rules.MOVES) & last.off_centre,
            lambda moves, last: (moves + 1, self._look(image, last.score, last.outline)),
            (0, reading),
        )
        return tf.cond(
            centred.probability < SURE, lambda: self._weighed(image, centred), lambda: centred
        )

    def _weighed(self, image: Any, first: _Reading) -> _Reading:
        """Take the text that two looks find likeliest on average, or three if those differ."""
        scores, outlines = first.score[None], first.outline[None]
        second = self._looks(image, scores, outlines)
        torn = tf.reduce_any(second.classes != first.classes, axis=1)
        wider = rows_where((scores, with_margin(outlines, rules.THIRD_MARGIN, ops)), torn)
        first_alone = tf.nest.map_structure(lambda value: value[None], first)
        looks = _joined(first_alone, second, self._looks(image, *wider))

        def mean_probability(classes: Any) -> Any:
            return tf.reduce_mean(
                each(lambda p: text_probability(p, classes), looks.probabilities, self._spec.score)
            )

        means = each(mean_probability, looks.classes, self._spec.score)
        return first._replace(
            classes=tf.gather(looks.classes, tf.argmax(means)),
            probability=tf.reduce_max(means),
            plate_logit=tf.reduce_mean(looks.plate_logit),
            outline=looks.outline[1],
        )

    def _evidence(self, found: _Reading) -> Any:
        tallies = [rules.tally(character) for character in ("", *self.config.alphabet)]
        tally = tf.reduce_sum(tf.gather(tallies, found.classes), axis=1)
        code = rules.is_code(tally[:, 0], tally[:, 1], tally[:, 2], found.probability)
        return rules.evidence(found.plate_logit, found.score, code, ops)

    def _choose(self, found: _Reading) -> _Reading:
        """The readings that are plates, without overlaps."""
        is_text = found.classes[:, rules.MIN_LENGTH - 1] != BLANK
        found = rows_where(found, is_text & (self._evidence(found) > self.config.plate_threshold))
        order = falling_order(rules.precedence(found.plate_logit, found.probability, ops))
        found, index = rows_at(found, order), tf.range(tf.size(order))
        beats = rules.overlap(found.outline, ops) & (index[:, None] < index)
        _, kept = tf.while_loop(
            lambda i, _: i < tf.size(index),
            lambda i, kept: (i + 1, kept & ~(tf.gather(beats, i) & tf.gather(kept, i))),
            (0, index >= 0),
        )
        return rows_where(found, kept)
