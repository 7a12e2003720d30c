"""The pixels that users hand to a Keras model."""

from typing import Any

import numpy as np
import tensorflow as tf
from keras import ops

from alpr_tf.core.errors import AlprError
from alpr_tf.graph_ops.decoding import LUMA

_UNIT_WHITE = 1.5  # Resampling overshoots 1 a little.
_UNIT_RANGE = "pixels must span 0 to 255, and these span 0 to 1; multiply them by 255"


def check_pixels(pixels: Any, input_shape: tuple[int | None, ...]) -> None:
    """Refuse an array or eager tensor that the model would misread. All else passes."""
    is_eager = tf.is_tensor(pixels) and tf.executing_eagerly() and hasattr(pixels, "numpy")
    if not is_eager and not isinstance(pixels, np.ndarray):
        return
    array, size = np.asarray(pixels), input_shape[1:3]
    shape = (*array.shape, 1) if _lacks_channels(array.shape) else array.shape
    if len(shape) != 4 or shape[3] not in (1, 3):
        raise AlprError(
            "the model takes a batch of grey or RGB pictures, (N, height, width, 1 or 3), "
            f"not {array.shape}; for one picture, pass picture[None]"
        )
    if all(size) and shape[1:3] != size:
        raise AlprError(
            f"the model takes pictures of {size[1]} x {size[0]} pixels, not {shape[2]} x "
            f"{shape[1]}; CharacterClassifier and PlateReader take any size"
        )
    if array.dtype.kind == "f" and 0 < array.max(initial=0) <= _UNIT_WHITE:
        raise AlprError(_UNIT_RANGE)


def checking_range(dataset: tf.data.Dataset) -> tf.data.Dataset:
    """The batches, of which one with pixels from 0 to 1 raises TensorFlow's own error."""

    def check(pixels: Any, *rest: Any) -> Any:
        if tf.is_tensor(pixels) and pixels.dtype.is_floating:
            white = tf.reduce_max(pixels)
            tf.debugging.Assert((white <= 0) | (white > _UNIT_WHITE), [_UNIT_RANGE])
        return (pixels, *rest) if rest else pixels

    return dataset.map(check)


def with_channels(pixels: Any, channels: int) -> Any:
    """A batch of grey or RGB pictures, with 1 or 3 channels."""
    if _lacks_channels(pixels.shape):
        pixels = ops.expand_dims(pixels, -1)
    if (pixels.shape[-1], channels) == (3, 1):
        return ops.round(ops.sum(ops.cast(pixels, "float32") * LUMA[:, 0], -1, keepdims=True))
    if (pixels.shape[-1], channels) == (1, 3):
        return ops.repeat(pixels, 3, axis=-1)
    return pixels


def _lacks_channels(shape: Any) -> bool:
    """Whether it is `(N, H, W)`, and not one picture with its channels."""
    return len(shape) == 3 and shape[2] not in (1, 3, 4)
