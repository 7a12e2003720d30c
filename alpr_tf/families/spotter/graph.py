"""The twin of `reading.Spotting` for graphs: the same steps and rules, on tensors."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from keras import ops

from alpr_tf.core.alphabet import BLANK, Alphabet
from alpr_tf.core.cells import cell_centres, cell_corners, fuse
from alpr_tf.core.geometry import UNIT, enclosing_box, with_margin
from alpr_tf.core.perspective import through_unit_square
from alpr_tf.core.plate import SURE
from alpr_tf.core.resample import CROP_MARGIN, CROP_SIZE, detector_size
from alpr_tf.core.scripts import ARABIC
from alpr_tf.families.spotter import rules
from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.families.spotter.text_layouts import text_layouts
from alpr_tf.graph_ops.loops import each, falling_order, rows_at, rows_where
from alpr_tf.graph_ops.resampling import crop_plate, shrink, size_of
from alpr_tf.graph_ops.texts import GRAPH_OPS, at_starts, text_probability

Network = Callable[[Any], dict[str, Any]]


class _Reading(NamedTuple):
    """What the reader has made of one place, or of several, stacked."""

    score: Any
    probabilities: Any
    classes: Any
    probability: Any
    gaps: Any
    fits: Any
    plate_logit: Any
    part_logit: Any
    outline: Any
    off_centre: Any


def _joined(*readings: _Reading) -> _Reading:
    return tf.nest.map_structure(lambda *parts: tf.concat(parts, axis=0), *readings)


class GraphSpotting:
    """A grey photo `(H, W, 1)` to its plates, most confident first.

    Returns `classes (N, T)`, `gaps (N, T)`, `confidence`, `partial` and `detection_score (N,)`,
    and `corners (N, 4, 2)`.
    The reader takes one crop at a time, so it meets one shape and runs only as often as needed.
    """

    def __init__(self, config: SpotterConfig, detector: Network, reader: Network) -> None:
        self.config, self.detector, self.reader = config, detector, reader
        crop = tf.TensorSpec((1, *CROP_SIZE[::-1], 1))
        text = tf.function(reader).get_concrete_function(crop).output_shapes["text"][1:]
        self._layouts = text_layouts(config.layouts, config.alphabet)
        self._twin, self._has_twin = np.zeros(text[1], np.int32), np.zeros(text[1], np.float32)
        for one, other in Alphabet(config.alphabet).twins:
            self._twin[[one, other]], self._has_twin[[one, other]] = (other, one), 1.0
        number = tf.TensorSpec(())
        self._spec = _Reading(
            score=number,
            probabilities=tf.TensorSpec(text),
            classes=tf.TensorSpec(text[:1], tf.int32),
            probability=number,
            gaps=tf.TensorSpec(text[:1], tf.int32),
            fits=tf.TensorSpec((), tf.bool),
            plate_logit=number,
            part_logit=number,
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
        legibility = rules.legibility(self.config.calibration, features, ops)
        box = tf.unstack(enclosing_box(plates.outline, ops), 4, axis=1)
        cut = rules.is_cut(box, *tf.unstack(size_of(image)))
        trust = rules.trust(plates.part_logit, plates.plate_logit, cut, plates.fits, ops)
        result = {
            "classes": plates.classes,
            "gaps": plates.gaps,
            "confidence": legibility * trust,
            "partial": rules.is_partial(plates.part_logit, cut),
            "detection_score": plates.score,
            "corners": tf.minimum(tf.maximum(plates.outline, 0.0), size_of(image)),
        }
        result = rows_where(result, legibility >= self.config.min_confidence)
        return rows_at(result, falling_order(result["confidence"]))

    def _propose(self, image: Any) -> tuple[Any, Any]:
        width, height = tf.unstack(size_of(image))
        size = detector_size(width, height, self.config.detail, ops)
        scores, corners = self._detect(image, size)
        zoom = rules.finer_zoom(scores, corners, width, size[0] / width, ops)

        def with_finer() -> tuple[Any, Any]:
            finer = self._detect(image, detector_size(width, height, self.config.detail, ops, zoom))
            both = tf.concat([scores, finer[0]], axis=0), tf.concat([corners, finer[1]], axis=0)
            ranked_scores, ranked_corners = rows_at(both, falling_order(both[0]))
            ranked_corners = tf.reshape(ranked_corners, (-1, 4, 2))  # ONNX has lost the rank.
            return self._worth_reading(*fuse(tf.reshape(ranked_scores, (-1,)), ranked_corners, ops))

        return tuple(tf.cond(zoom > 1, with_finer, lambda: (scores, corners)))

    def _detect(self, image: Any, size: tuple[Any, Any]) -> tuple[Any, Any]:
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
        return self._worth_reading(scores, corners * back)

    def _worth_reading(self, scores: Any, corners: Any) -> tuple[Any, Any]:
        kept = (scores > self.config.proposal_threshold) | (tf.range(tf.size(scores)) < 1)
        return tuple(rows_where((scores, corners), kept))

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
        path, fits = self._path(probabilities)
        classes = at_starts(path, path)
        probabilities += tf.gather(probabilities, self._twin, axis=1) * self._has_twin
        has_gap = reading["gaps"][0] > 0 if "gaps" in reading else path < 0
        is_arabic = tf.gather([0, *(int(c in ARABIC) for c in self.config.alphabet)], classes)
        seen = tf.reshape(reading["corners"], (4, 2)) + UNIT
        return _Reading(
            score=score,
            probabilities=probabilities,
            classes=classes,
            probability=text_probability(probabilities, classes),
            gaps=rules.group_starts(at_starts(tf.cast(has_gap, tf.int32), path), is_arabic, ops),
            fits=fits,
            plate_logit=reading["plate"][0, 0],
            part_logit=reading["part"][0, 0] if "part" in reading else tf.constant(rules.WHOLE),
            outline=through_unit_square(seen, with_margin(corners, CROP_MARGIN, ops), ops),
            off_centre=rules.is_off_centre(seen, ops),
        )

    def _path(self, probabilities: Any) -> tuple[Any, Any]:
        """The reading's class at each step, and whether its text fits the layouts."""

        def fits(path: Any) -> Any:
            return self._layouts.fits_padded(at_starts(path, path), GRAPH_OPS)

        def settled() -> tuple[Any, Any]:
            path = self._layouts.likeliest_path(probabilities, GRAPH_OPS)
            return tf.reshape(path, best.shape), fits(tf.reshape(path, best.shape))

        best = GRAPH_OPS.argmax(probabilities, axis=1)
        if not self.config.layouts:
            return best, tf.constant(True)
        is_bound = [0, *(int(c in self._layouts.bound) for c in self.config.alphabet)]
        is_free = tf.reduce_max(tf.gather(is_bound, best)) == 0
        return tuple(tf.cond(is_free | fits(best), lambda: (best, tf.constant(True)), settled))

    def _settle(self, image: Any, reading: _Reading) -> _Reading:
        """Centre the crop, and look again if the text is unsure."""
        _, centred = tf.while_loop(
            lambda moves, last: (moves < rules.MOVES) & last.off_centre,
            lambda moves, last: (moves + 1, self._look(image, last.score, last.outline)),
            (0, reading),
        )
        return tf.cond(
            centred.probability < rules.CERTAIN,
            lambda: self._look_again(image, centred),
            lambda: centred,
        )

    def _look_again(self, image: Any, first: _Reading) -> _Reading:
        """Take a second look, and further ones if the text is still not sure."""
        first_alone = tf.nest.map_structure(lambda value: value[None], first)
        looks = _joined(first_alone, self._looks(image, first.score[None], first.outline[None]))
        views = tf.stack([with_margin(first.outline, m, ops) for m in rules.FURTHER_MARGINS])
        is_unsure = tf.fill(views.shape[:1], self._weighed(looks).probability < SURE)
        further = rows_where((tf.fill(views.shape[:1], first.score), views), is_unsure)
        return self._weighed(_joined(looks, self._looks(image, *further)))

    def _weighed(self, looks: _Reading) -> _Reading:
        """Take the text that the looks find likeliest on average."""

        def mean_probability(classes: Any) -> Any:
            return tf.reduce_mean(
                each(lambda p: text_probability(p, classes), looks.probabilities, self._spec.score)
            )

        means = each(mean_probability, looks.classes, self._spec.score)
        best = tf.argmax(rules.rank(means, looks.fits, ops))
        return rows_at(looks, best)._replace(
            probability=tf.gather(means, best),
            plate_logit=tf.reduce_mean(looks.plate_logit),
            part_logit=tf.reduce_mean(looks.part_logit),
            outline=looks.outline[1],
        )

    def _evidence(self, found: _Reading) -> Any:
        tallies = [rules.tally(character) for character in ("", *self.config.alphabet)]
        tally = tf.reduce_sum(tf.gather(tallies, found.classes), axis=1)
        code = rules.is_code(tally[:, 0], tally[:, 1], tally[:, 2], found.probability)
        return rules.evidence(found.plate_logit, found.score, code, tally[:, 0], ops)

    def _choose(self, found: _Reading) -> _Reading:
        """The readings that are plates, without overlaps."""
        is_text = found.classes[:, 0] != BLANK
        found = rows_where(found, is_text & (self._evidence(found) > self.config.plate_threshold))
        order = falling_order(
            rules.precedence(found.plate_logit, found.part_logit, found.probability, ops)
        )
        found, index = rows_at(found, order), tf.range(tf.size(order))
        beats = rules.overlap(found.outline, ops) & (index[:, None] < index)
        _, kept = tf.while_loop(
            lambda i, _: i < tf.size(index),
            lambda i, kept: (i + 1, kept & ~(tf.gather(beats, i) & tf.gather(kept, i))),
            (0, index >= 0),
        )
        return rows_where(found, kept)
