"""The layer that turns the detector's cells into plates, in place of NMS."""

from typing import Any

import keras
from keras import ops

from alpr_tf.core.cells import STRIDE, cell_centres, cell_corners, fuse


def flatten_cells(grid: Any) -> Any:
    """`(B, rows, columns, C)` to `(B, cells, C)`."""
    return ops.reshape(grid, (ops.shape(grid)[0], -1, grid.shape[-1]))


@keras.saving.register_keras_serializable("alpr_tf")
class PlateFusion(keras.layers.Layer):
    """Cells to the best `max_plates` plates, with fixed shapes for XLA.

    Takes the detector's outputs. Returns scores `(B, K)`, zero for padding, corners `(B, K, 4, 2)`
    as shares of the photo's size, and `(B,)` whether more plates were found than fit.
    """

    def __init__(self, max_plates: int, threshold: float, **options: Any) -> None:
        super().__init__(**{"dtype": "float32", **options})
        self.max_plates, self.threshold = max_plates, threshold

    def call(self, cells: dict[str, Any]) -> tuple[Any, Any, Any]:
        _, rows, columns, _ = ops.shape(cells["score"])
        scores = ops.sigmoid(flatten_cells(cells["score"])[..., 0])
        kept = 32 * self.max_plates
        scores, index = ops.top_k(ops.pad(scores, ((0, 0), (0, kept))), kept)
        scores = ops.where(scores > self.threshold, scores, 0.0)
        index = ops.minimum(index, rows * columns - 1)
        size, offsets = (
            ops.take_along_axis(flatten_cells(cells[key]), index[..., None], axis=1)
            for key in ("size", "offsets")
        )
        centres = cell_centres(ops.cast(index, "float32"), ops.cast(columns, "float32"), ops)
        out_of_cells = scores[:, -1] > 0
        scores, corners = fuse(scores, cell_corners(centres, size, offsets, ops), ops)
        scores, best = ops.top_k(scores, self.max_plates + 1)
        corners = ops.take_along_axis(corners, best[:, :-1, None, None], axis=1)
        extent = ops.cast(ops.stack([columns, rows]), "float32") * STRIDE
        return scores[:, :-1], corners / extent, ops.logical_or(scores[:, -1] > 0, out_of_cells)

    def compute_output_spec(self, cells: dict[str, Any]) -> tuple[Any, Any, Any]:
        shape = (cells["score"].shape[0], self.max_plates)
        tensor = keras.KerasTensor
        return tensor(shape), tensor((*shape, 4, 2)), tensor(shape[:1], "bool")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "max_plates": self.max_plates, "threshold": self.threshold}
