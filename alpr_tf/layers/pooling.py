"""RoI max pooling (Li, Wang and Shen, section III-A-3)."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("alpr_tf")
class RoIMaxPooling(keras.layers.Layer):
    """Features `(B, H, W, C)` and boxes `(B, K, 4)` in pixels to `(B, K, *bins, C)`.

    A box is rounded to whole cells and cut to the map, and keeps at least one cell. Each bin takes
    the maximum of every cell that it touches, so the bins of a small box repeat cells. Also
    returns the boxes so rounded, in pixels, since offsets should start from what was pooled.
    """

    def __init__(self, bins: Sequence[int] = (4, 20), stride: int = 4, **options: Any) -> None:
        super().__init__(**{**options, "autocast": False})
        self.bins, self.stride = tuple(bins), stride

    def call(self, features: Any, boxes: Any) -> tuple[Any, Any]:
        batch, height, width, _ = ops.shape(features)
        channels, extent = features.shape[-1], ops.cast(ops.stack([width, height]), "float32")
        edges = ops.floor(ops.stop_gradient(ops.cast(boxes, "float32")) / self.stride + 0.5)
        low = ops.clip(edges[..., :2], 0.0, extent - 1)
        cells = ops.concatenate([low, ops.clip(edges[..., 2:], low + 1, extent)], axis=-1)
        x1, y1, x2, y2 = (ops.cast(cells[..., i, None], "int32") for i in range(4))
        (top, rows), (left, columns) = _bins(y1, y2, self.bins[0]), _bins(x1, x2, self.bins[1])
        top = top + height * ops.arange(batch)[:, None, None]
        across, table = ops.max(columns), ops.reshape(ops.stop_gradient(features), (-1, channels))

        def cell(step: Any) -> Any:
            """The `step`th cell of each bin. A bin with fewer repeats its last row or column."""
            y = top + ops.minimum(step // across, rows - 1)
            x = left + ops.minimum(step % across, columns - 1)
            return y[..., None] * width + x[..., None, :]

        def compare(step: Any, state: tuple[Any, Any]) -> tuple[Any, Any]:
            at = cell(step)
            values = ops.take(table, at, axis=0)
            return ops.maximum(values, state[0]), ops.where(
                values > state[0], at[..., None], state[1]
            )

        # The search carries no gradient, so its length may vary under XLA. Taking the winners does.
        first = cell(0)
        start = ops.take(table, first, axis=0), ops.repeat(first[..., None], channels, axis=-1)
        _, winners = ops.fori_loop(1, across * ops.max(rows), compare, start)
        pooled = ops.take(ops.reshape(features, (-1,)), winners * channels + ops.arange(channels))
        shape = (-1, boxes.shape[1] or ops.shape(boxes)[1], *self.bins, channels)
        return ops.reshape(pooled, shape), cells * self.stride

    def compute_output_spec(self, features: Any, boxes: Any) -> tuple[Any, Any]:
        shape = (*boxes.shape[:2], *self.bins, features.shape[-1])
        return keras.KerasTensor(shape, features.dtype), keras.KerasTensor(boxes.shape)


def _bins(start: Any, end: Any, count: int) -> tuple[Any, Any]:
    """The first cell and the number of cells `(B, K, count)` of each bin along one axis."""
    length, index = end - start, ops.arange(count)
    first = index * length // count
    return start + first, ((index + 1) * length + count - 1) // count - first
