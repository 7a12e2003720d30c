"""The twins of `core.resample` for graphs. Images are `(H, W, 1)`, and sizes are (x, y)."""

from typing import Any

import numpy as np
import tensorflow as tf
from keras import ops

from alpr_tf.core.geometry import with_margin
from alpr_tf.core.perspective import through_unit_square
from alpr_tf.core.resample import CROP_MARGIN, CROP_SIZE

_CROP_POINTS = np.stack(
    np.meshgrid(*((np.arange(side, dtype=np.float32) + 0.5) / side for side in CROP_SIZE)), axis=-1
).reshape(-1, 2)


def size_of(image: Any) -> Any:
    return tf.cast(tf.gather(tf.shape(image), [1, 0]), tf.float32)


def _resize(image: Any, size: Any) -> Any:
    shape = tf.gather(tf.cast(size, tf.int32), [1, 0])
    return tf.raw_ops.ResizeBilinear(images=image[None], size=shape, half_pixel_centers=True)[0]


def _halve(image: Any, factors: Any) -> tuple[Any, Any]:
    """Average pixel pairs along each axis until less than 2 of its factor is left."""

    def steps(image: Any, done: Any) -> Any:
        return 1 + tf.cast((factors >= 2 * done) & (size_of(image) > 1), tf.float32)

    def halve(image: Any, done: Any, step: Any) -> tuple[Any, Any, Any]:
        size = tf.floor(size_of(image) / step)
        even = tf.cast(size * step, tf.int32)
        half = _resize(image[: even[1], : even[0]], size)
        half = tf.cast(half + 0.5, image.dtype) if image.dtype.is_integer else half
        return half, done * step, steps(half, done * step)

    shapes = tuple(map(tf.TensorShape, ((None, None, 1), (2,), (2,))))
    start = image, tf.ones(2), steps(image, tf.ones(2))
    return tf.while_loop(lambda *state: tf.reduce_max(state[2]) > 1, halve, start, shapes)[:2]


def shrink(image: Any, size: Any) -> tuple[Any, Any]:
    """The image at `size`, and the x and y factors that take its positions back."""
    image, done = _halve(image, size_of(image) / size)
    return _resize(image, size), done * size_of(image) / size


def crop_plate(image: Any, corners: Any) -> Any:
    """The reader's input `(48, 160, 1)` for a plate."""
    corners = with_margin(corners, CROP_MARGIN, ops)
    edges = tf.sqrt(tf.reduce_sum(tf.square(corners - tf.gather(corners, [1, 2, 3, 0])), axis=1))
    factors = 1.25 * tf.reduce_mean(tf.reshape(edges, (2, 2)), axis=0) / CROP_SIZE
    reach = tf.stack([tf.reduce_min(corners, axis=0) - 2, tf.reduce_max(corners, axis=0) + 2])
    reach = tf.floor(_within(reach, size_of(image) - 1))
    left, top, right, bottom = tf.unstack(tf.cast(tf.reshape(reach, (4,)), tf.int32))
    image, done = _halve(image[top : bottom + 1, left : right + 1], factors)
    points = through_unit_square(_CROP_POINTS, (corners - reach[0]) / done - 0.5, ops)
    crop = tf.reshape(tf.round(_sample(image, points)), (*CROP_SIZE[::-1], 1))
    crop -= tf.reduce_min(crop)
    return crop * (255 / tf.maximum(tf.reduce_max(crop), 1.0))


def _within(values: Any, last: Any) -> Any:
    return tf.minimum(tf.maximum(values, 0.0), last)


def _sample(image: Any, points: Any) -> Any:
    """Bilinear samples at pixel indices `(N, 2)`. Past the image lies its edge, repeated."""
    width, last = tf.shape(image)[1], size_of(image) - 1
    x, y = (_within(values, last[i]) for i, values in enumerate(tf.unstack(points, 2, axis=1)))
    left, right, top, bottom = (f(v) for v in (x, y) for f in (tf.floor, tf.math.ceil))
    flat = tf.reshape(tf.cast(image, tf.float32), (-1,))
    columns = [tf.cast(column, tf.int32) for column in (left, right)]
    across = x - left

    def row(at: Any) -> Any:
        start = tf.cast(at, tf.int32) * width
        first, second = (tf.gather(flat, start + column) for column in columns)
        return first + across * (second - first)

    upper = row(top)
    return upper + (y - top) * (row(bottom) - upper)
