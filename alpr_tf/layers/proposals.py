"""From anchors to regions: NMS when reading, and merging when training (section III-A-3)."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from alpr_tf.core.geometry import iou
from alpr_tf.layers.anchors import (
    NEGATIVE,
    POSITIVE,
    UNUSED,
    BoxLayer,
    decode_offsets,
    draw,
    pick,
    random_priorities,
)

_NEGATIVES_A_PLATE = 3
_ON_A_PLATE = 0.4
_CANDIDATES_A_PROPOSAL = 30
_AGREEING_IOU = 0.5
_FAR = 1e6


def grown(boxes: Any, margin: Sequence[float]) -> Any:
    """Boxes with `margin` times their width and height added on each side."""
    extra = (boxes[..., 2:] - boxes[..., :2]) * tuple(margin)
    return boxes + ops.concatenate([-extra, extra], axis=-1)


def vote(boxes: Any, voters: Any, weights: Any) -> tuple[Any, Any]:
    """Each of `boxes (B, K, 4)` as the weighted mean of the `voters (B, N, 4)` that agree with it.

    This is box voting (Gidaris and Komodakis 2015). Also returns who voted for whom `(B, K, N)`.
    """
    votes = ops.where(
        iou(boxes[:, :, None], voters[:, None], ops) > _AGREEING_IOU, weights[:, None], 0.0
    )
    total = ops.sum(votes, axis=-1, keepdims=True)
    mean = ops.matmul(ops.divide_no_nan(votes, total), voters)
    return ops.where(total > 0, mean, boxes), votes > 0


@keras.saving.register_keras_serializable("alpr_tf")
class NonMaxSuppression(BoxLayer):
    """Greedy NMS of boxes `(B, N, 4)` that score `(B, N)` above `threshold`, by TensorFlow's op.

    Returns the best `count` indices `(B, count)` and their scores, which are 0 for padding.
    """

    def __init__(
        self, count: int, overlap: float = 0.3, threshold: float = 0.0, **options: Any
    ) -> None:
        super().__init__(**options)
        self.count, self.overlap, self.threshold = count, overlap, threshold

    def call(self, boxes: Any, scores: Any) -> tuple[Any, Any]:
        import tensorflow as tf

        def one_photo(both: tuple[Any, Any]) -> tuple[Any, Any]:
            return tuple(
                tf.raw_ops.NonMaxSuppressionV4(
                    boxes=both[0],
                    scores=both[1],
                    max_output_size=self.count,
                    iou_threshold=self.overlap,
                    score_threshold=self.threshold,
                    pad_to_max_output_size=True,
                )
            )

        both = ops.stop_gradient(boxes), ops.stop_gradient(scores)
        index, kept = tf.map_fn(one_photo, both, fn_output_signature=(tf.int32, tf.int32))
        real = ops.arange(self.count) < kept[:, None]
        index = ops.where(real, index, 0)
        return index, ops.where(real, pick(scores, index), 0.0)

    def compute_output_spec(self, boxes: Any, scores: Any) -> tuple[Any, Any]:
        shape = (boxes.shape[0], self.count)
        return keras.KerasTensor(shape, "int32"), keras.KerasTensor(shape)


@keras.saving.register_keras_serializable("alpr_tf")
class ProposalNMS(BoxLayer):
    """The RPN's logits `(B, N, 2)`, offsets `(B, N, 4)` and anchors to the best proposals.

    Returns boxes `(B, count, 4)` and scores `(B, count)`, both 0 for padding. Only the best 30
    anchors for each proposal wanted are decoded and compared, which keeps NMS cheap.
    """

    def __init__(self, count: int = 100, overlap: float = 0.7, **options: Any) -> None:
        super().__init__(**options)
        self.count = count
        self.suppress = NonMaxSuppression(count, overlap)

    def call(self, logits: Any, offsets: Any, anchors: Any) -> tuple[Any, Any]:
        odds = logits[..., 1] - logits[..., 0]
        best, exists = draw(odds, True, _CANDIDATES_A_PROPOSAL * self.count)
        boxes = decode_offsets(pick(offsets, best), ops.take(anchors, best, axis=0))
        index, scores = self.suppress(boxes, ops.where(exists, ops.sigmoid(pick(odds, best)), 0.0))
        return ops.where(scores[..., None] > 0, pick(boxes, index), 0.0), scores

    def compute_output_spec(self, logits: Any, offsets: Any, anchors: Any) -> tuple[Any, Any]:
        shape = (logits.shape[0], self.count)
        return keras.KerasTensor((*shape, 4)), keras.KerasTensor(shape)


@keras.saving.register_keras_serializable("alpr_tf")
class Detections(BoxLayer):
    """The detection head's verdicts on proposals, to plates: refined, thresholded and merged.

    Takes its logits and offsets, the proposals, and their RPN scores, which are 0 for padding.
    Returns boxes `(B, count, 4)`, scores `(B, count)`, and the regions to read: the boxes grown on
    each side by `margin` times their width and height. All are 0 for padding. With `voting`, a box
    is the mean of those that it suppresses and agrees with, weighted by both their scores.
    """

    def __init__(
        self,
        count: int = 16,
        overlap: float = 0.3,
        threshold: float = 0.95,
        margin: Sequence[float] = (0.0, 0.0),
        voting: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.count, self.margin, self.voting = count, tuple(margin), voting
        self.suppress = NonMaxSuppression(count, overlap, threshold)

    def call(self, logits: Any, offsets: Any, proposals: Any, proposed: Any) -> Any:
        refined, plate = decode_offsets(offsets, proposals), ops.softmax(logits)[..., 1]
        index, scores = self.suppress(refined, ops.where(proposed > 0, plate, 0))
        boxes = pick(refined, index)
        if self.voting:
            boxes, _ = vote(boxes, refined, plate * proposed)
        boxes = ops.where(scores[..., None] > 0, boxes, 0.0)
        return boxes, scores, grown(boxes, self.margin)

    def compute_output_spec(self, logits: Any, offsets: Any, proposals: Any, proposed: Any) -> Any:
        shapes = ((logits.shape[0], self.count, *rest) for rest in ((4,), (), (4,)))
        return tuple(map(keras.KerasTensor, shapes))


@keras.saving.register_keras_serializable("alpr_tf")
class ProposalMerging(BoxLayer):
    """The regions that train the heads: for each plate one that encloses its positive proposals,
    and three negative ones. No gradient flows to their coordinates.

    Takes the sampled anchors' regressed boxes `(B, S, 4)`, labels and plates `(B, S)`, and the
    plates' boxes `(B, P, 4)`. Returns regions `(B, 4P, 4)`, plate `j` at place `j`, and their
    labels `(B, 4P)`. Given `scores (B, S)`, it draws negatives in proportion to them. `jitter`
    moves each edge of a plate's region at random, by about these shares of its width and height.
    """

    def __init__(
        self, jitter: Sequence[float] = (0.0, 0.0), seed: int | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self.jitter, self.seeds = tuple(jitter), keras.random.SeedGenerator(seed)

    def call(self, proposals: Any, labels: Any, plates: Any, boxes: Any, scores: Any = None) -> Any:
        proposals, places = ops.stop_gradient(proposals), boxes.shape[1]
        owner = ops.where(labels == POSITIVE, ops.cast(plates, "int32"), UNUSED)
        member = owner[:, None] == ops.arange(places)[None, :, None]  # (B, P, S)
        low = ops.min(ops.where(member[..., None], proposals[:, None, :, :2], _FAR), axis=2)
        high = ops.max(ops.where(member[..., None], proposals[:, None, :, 2:], -_FAR), axis=2)
        merged, found = ops.concatenate([low, high], axis=-1), ops.any(member, axis=2)
        if any(self.jitter):
            noise = keras.random.uniform(ops.shape(merged), -1.7, 1.7, "float32", self.seeds)
            merged = merged + noise * ops.tile((high - low) * self.jitter, (1, 1, 2))

        # Regression may have carried a negative anchor onto a plate.
        apart = ops.max(iou(proposals[:, :, None], boxes[:, None], ops), axis=2) < _ON_A_PLATE
        allowed, most = ops.logical_and(labels == NEGATIVE, apart), _NEGATIVES_A_PLATE * places
        index, exists = draw(random_priorities(labels, self.seeds, scores), allowed, most)
        wanted = _NEGATIVES_A_PLATE * ops.sum(ops.cast(found, "int32"), axis=1, keepdims=True)
        used = ops.logical_and(exists, ops.arange(most) < wanted)
        kinds = [ops.where(found, POSITIVE, UNUSED), ops.where(used, NEGATIVE, UNUSED)]
        labels = ops.concatenate(kinds, axis=1)
        regions = ops.concatenate([merged, pick(proposals, index)], axis=1)
        return ops.where(labels[..., None] == UNUSED, 0.0, regions), labels

    def compute_output_spec(
        self, proposals: Any, labels: Any, plates: Any, boxes: Any, scores: Any = None
    ) -> Any:
        shape = (boxes.shape[0], (1 + _NEGATIVES_A_PLATE) * boxes.shape[1])
        return keras.KerasTensor((*shape, 4)), keras.KerasTensor(shape, "int32")
