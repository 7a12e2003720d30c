"""Layers that move pixels about. `core.resample` holds the OpenCV twins of those that resample."""

from typing import Any

import keras
import numpy as np
from keras import ops

from alpr_tf.core.geometry import with_margin
from alpr_tf.core.perspective import through_unit_square
from alpr_tf.core.resample import CROP_MARGIN, CROP_SIZE, detector_size

_SAMPLES = 2


@keras.saving.register_keras_serializable("alpr_tf")
class Shrink(keras.layers.Layer):
    """Photos `(B, H, W, 1)` at the size that the detector takes for them."""

    def __init__(self, detail: float, **options: Any) -> None:
        super().__init__(**{"dtype": "float32", **options})
        self.detail = detail

    def call(self, photos: Any) -> Any:
        _, height, width, _ = ops.shape(photos)
        if isinstance(height, int) and isinstance(width, int):
            size = [int(side) for side in detector_size(width, height, self.detail)]
        else:
            sides = ops.cast(width, "float32"), ops.cast(height, "float32")
            size = [ops.cast(side, "int32") for side in detector_size(*sides, self.detail, ops)]
        return ops.image.resize(ops.cast(photos, "float32"), (size[1], size[0]), antialias=True)

    def compute_output_spec(self, photos: Any) -> Any:
        return keras.KerasTensor((photos.shape[0], None, None, 1))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "detail": self.detail}


@keras.saving.register_keras_serializable("alpr_tf")
class RoIWarp(keras.layers.Layer):
    """Cuts plates out of full-size photos `(B, H, W, 1)`, upright and with a margin.

    Corners `(B, K, 4, 2)` are shares of the photo's size. Returns `(B * K, 48, 160, 1)`, each crop
    spread over 0 to 255. A crop pixel is the mean of 2 x 2 bilinear samples.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"dtype": "float32", **options})
        self.size = CROP_SIZE

    def call(self, photos: Any, corners: Any) -> Any:
        _, height, width, _ = ops.shape(photos)
        extent = ops.cast(ops.stack([width, height]), "float32")
        return self._sample(photos, with_margin(corners * extent, CROP_MARGIN, ops))

    def _sample(self, photos: Any, corners: Any) -> Any:
        batch, height, width, _ = ops.shape(photos)
        extent = ops.cast(ops.stack([width, height]), "float32")
        points = _grid(corners, self.size)
        points = ops.clip(ops.reshape(points, (batch, -1, 2)) - 0.5, 0.0, extent - 1)
        x, y = (ops.cast(points[..., i], "int32") for i in (0, 1))
        right, below = (points[..., i] - ops.floor(points[..., i]) for i in (0, 1))
        flat = ops.reshape(ops.cast(photos, "float32"), (batch, -1))

        def row(at: Any) -> Any:
            left_pixel, right_pixel = (
                ops.take_along_axis(flat, at * width + column, axis=1)
                for column in (x, ops.minimum(x + 1, width - 1))
            )
            return left_pixel + right * (right_pixel - left_pixel)

        samples = (1 - below) * row(y) + below * row(ops.minimum(y + 1, height - 1))
        shape = (-1, self.size[1], _SAMPLES, self.size[0], _SAMPLES, 1)
        crops = ops.mean(ops.reshape(samples, shape), axis=(2, 4))
        crops = crops - ops.min(crops, axis=(1, 2), keepdims=True)
        return 255 * crops / ops.maximum(ops.max(crops, axis=(1, 2), keepdims=True), 1.0)

    def compute_output_spec(self, photos: Any, corners: Any) -> Any:
        return keras.KerasTensor((None, self.size[1], self.size[0], 1))


@keras.saving.register_keras_serializable("alpr_tf")
class BoxCrop(RoIWarp):
    """The same for boxes `(B, K, 4)` in pixels, with no margin, to `size` (width, height)."""

    def __init__(self, size: tuple[int, int] = (160, 32), **options: Any) -> None:
        super().__init__(**options)
        self.size = size

    def call(self, photos: Any, corners: Any) -> Any:
        return self._sample(photos, ops.take(corners, [[0, 1], [2, 1], [2, 3], [0, 3]], axis=-1))


@keras.saving.register_keras_serializable("alpr_tf")
class PadToMultiple(keras.layers.Layer):
    """Photos with black added to the right and below, until `step` divides both sides."""

    def __init__(self, step: int, **options: Any) -> None:
        super().__init__(**{"dtype": "float32", **options})
        self.step = step

    def call(self, photos: Any) -> Any:
        _, height, width, _ = ops.shape(photos)
        padding = ((0, 0), (0, -height % self.step), (0, -width % self.step), (0, 0))
        return ops.pad(ops.cast(photos, "float32"), padding)

    def compute_output_spec(self, photos: Any) -> Any:
        return keras.KerasTensor((photos.shape[0], None, None, photos.shape[-1]))


def _grid(corners: Any, size: tuple[int, int]) -> Any:
    """Sample points `(..., N, 2)` by the homography from the unit square to `(..., 4, 2)`."""
    u, v = np.meshgrid(*((np.arange(n * _SAMPLES) + 0.5) / (n * _SAMPLES) for n in size))
    points = ops.convert_to_tensor(np.stack([u.ravel(), v.ravel()], axis=-1), "float32")
    return through_unit_square(points, corners, ops)


@keras.saving.register_keras_serializable("alpr_tf")
class Regroup(keras.layers.Layer):
    """`(B * K, ...)` back to `(B, K, ...)`."""

    def __init__(self, group: int, **options: Any) -> None:
        super().__init__(**{"dtype": "float32", **options})
        self.group = group

    def call(self, x: Any) -> Any:
        return ops.reshape(x, (-1, self.group, *x.shape[1:]))

    def compute_output_shape(self, shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (None, self.group, *shape[1:])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "group": self.group}
