"""Anchors, offsets from them, and their sampling (Li, Wang and Shen, section III-A-2)."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from alpr_tf.core.cells import Target
from alpr_tf.core.geometry import iou

POSITIVE, NEGATIVE, UNUSED = 1, 0, -1
_LEAST_SCORE = 0.003  # So that a place with no score is drawn now and then.
_NEVER = -1e9
_MOST_GROWTH = 4.0
_TIED = 0.9999  # Anchors that all contain a plate tie, but for rounding.


class BoxLayer(keras.layers.Layer):
    """A layer that works on coordinates, which mixed precision would round."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"dtype": "float32", **options})


def _centre_and_size(boxes: Any) -> tuple[Any, Any]:
    return (boxes[..., :2] + boxes[..., 2:]) / 2, ops.maximum(boxes[..., 2:] - boxes[..., :2], 1.0)


def encode_offsets(boxes: Any, references: Any) -> Any:
    """The paper's (tx, ty, tw, th) that take `references (..., 4)` to `boxes`."""
    (centre, size), (origin, unit) = _centre_and_size(boxes), _centre_and_size(references)
    return ops.concatenate([(centre - origin) / unit, ops.log(size / unit)], axis=-1)


def decode_offsets(offsets: Any, references: Any) -> Any:
    origin, unit = _centre_and_size(references)
    centre = origin + offsets[..., :2] * unit
    half = unit * ops.exp(ops.minimum(offsets[..., 2:], _MOST_GROWTH)) / 2
    return ops.concatenate([centre - half, centre + half], axis=-1)


def pick(values: Any, index: Any) -> Any:
    """Rows `index (B, K)` of `values (B, N, ...)`."""
    first = ops.arange(ops.shape(values)[0])[:, None] * ops.shape(values)[1]
    return ops.take(ops.reshape(values, (-1, *values.shape[2:])), first + index, axis=0)


def random_priorities(like: Any, seed: Any, scores: Any = None) -> Any:
    """Priorities whose largest are a random sample: uniform, or in proportion to `scores`."""
    noise = keras.random.uniform(ops.shape(like), 1e-6, 1.0, "float32", seed)
    return noise if scores is None else ops.log(noise) / (ops.stop_gradient(scores) + _LEAST_SCORE)


def draw(priorities: Any, allowed: Any, count: int) -> tuple[Any, Any]:
    """The `count` allowed places of highest priority `(B, count)`, and which of them exist."""
    ranked = ops.where(allowed, priorities, _NEVER)
    best, index = ops.top_k(ops.pad(ranked, ((0, 0), (0, count)), constant_values=_NEVER), count)
    return ops.where(best > _NEVER, index, 0), best > _NEVER


@keras.saving.register_keras_serializable("alpr_tf")
class Anchors(BoxLayer):
    """Features `(B, M, N, C)` to boxes `(M * N * k, 4)` in pixels, centred on each cell.

    There is one for each height and width-to-height ratio. Heights count in `unit` pixels.
    """

    def __init__(
        self,
        heights: Sequence[float] = (5, 8, 11, 14, 17, 20),
        ratios: Sequence[float] = (5,),
        unit: float = 4,
        stride: int = 4,
        **options: Any,
    ) -> None:
        super().__init__(autocast=False, **{k: v for k, v in options.items() if k != "autocast"})
        half = unit * np.array([(h * r, h) for h in heights for r in ratios], np.float32) / 2
        self._shapes, self._stride = np.concatenate([-half, half], axis=1), stride

    def call(self, features: Any) -> Any:
        _, rows, columns, _ = ops.shape(features)
        x, y = ops.meshgrid(*(ops.cast(ops.arange(n), "float32") + 0.5 for n in (columns, rows)))
        centres = ops.stack([x, y, x, y], axis=-1) * self._stride
        return ops.reshape(centres[:, :, None] + self._shapes, (-1, 4))

    def compute_output_spec(self, features: Any) -> Any:
        return keras.KerasTensor((None, 4))


@keras.saving.register_keras_serializable("alpr_tf")
class AnchorSampler(BoxLayer):
    """Chooses the anchors that train the RPN: at most half positive, and the rest negative.

    Takes anchors `(N, 4)`, plates' boxes `(B, P, 4)` and their `Target`s `(B, P)`. Returns, each
    `(B, samples)`: the anchor's index, its label, and the plate that a positive one belongs to.
    Given the anchors' plate `scores (B, N)`, it draws negatives in proportion to them.
    """

    def __init__(
        self,
        samples: int = 256,
        positive_iou: float = 0.7,
        negative_iou: float = 0.3,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.samples, self.positive_iou, self.negative_iou = samples, positive_iou, negative_iou
        self.seeds = keras.random.SeedGenerator(seed)

    def call(self, anchors: Any, boxes: Any, targets: Any, scores: Any = None) -> Any:
        present = ops.cast(targets != int(Target.NONE), "float32")[..., None]
        taught = present * ops.cast(targets != int(Target.IGNORED), "float32")[..., None]
        overlap = iou(boxes[:, :, None], anchors[None, None], ops) * present  # (B, P, N)
        best = overlap > ops.max(overlap, axis=-1, keepdims=True) * _TIED
        claim = (overlap + ops.cast(best, "float32")) * taught
        positive = ops.max(claim, axis=1) > self.positive_iou
        apart = ops.max(overlap, axis=1) < self.negative_iou
        negative = ops.logical_and(apart, ops.logical_not(positive))

        half = self.samples // 2
        first, are_positive = draw(random_priorities(positive, self.seeds), positive, half)
        second, are_negative = draw(
            random_priorities(negative, self.seeds, scores), negative, self.samples
        )
        exists = ops.concatenate([are_positive, are_negative], axis=1)
        order = -ops.cast(ops.arange(half + self.samples), "float32")
        place, used = draw(order[None], exists, self.samples)
        index = pick(ops.concatenate([first, second], axis=1), place)
        labels = ops.where(used, ops.where(place < half, POSITIVE, NEGATIVE), UNUSED)
        plates = ops.argmax(ops.take_along_axis(claim, index[:, None], axis=2), axis=1)
        return index, labels, ops.cast(plates, "int32")

    def compute_output_spec(
        self, anchors: Any, boxes: Any, targets: Any, scores: Any = None
    ) -> Any:
        return tuple(keras.KerasTensor((boxes.shape[0], self.samples), "int32") for _ in range(3))
