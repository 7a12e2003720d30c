"""A photo's orientation, in a graph. TensorFlow's decoders ignore it."""

from typing import Any

import tensorflow as tf
from PIL import ExifTags

from alpr_tf.graph_ops.octets import Octets, split_once

EXIF = b"Exif\0\0"
_ENTRY_BYTES = 12


def orientation(exif: Any, file: Any) -> Any:
    """The code in an EXIF block, which may be empty, or else in the file's XMP, as in Pillow."""
    tiff = Octets(exif)
    little = tiff.part(0, 2) == b"II"
    folder = tiff.number(4, 4, little)
    count = tf.where(tiff.number(2, 2, little) == 42, tiff.number(folder, 2, little), 0)
    entries = folder + 2 + _ENTRY_BYTES * tf.range(count)
    entries = tf.boolean_mask(entries, tiff.number(entries, 2, little) == ExifTags.Base.Orientation)
    is_long = tiff.number(entries + 2, 2, little) == 4
    codes = tf.where(is_long, *(tiff.number(entries + 8, size, little) for size in (4, 2)))
    xmp = Octets(tf.strings.substr(split_once(file, b"tiff:Orientation")[1], 0, 3))
    in_xmp = xmp.number(tf.where(xmp.part(0, 1) == b">", 1, 2)) - ord("0")
    return tf.concat([codes, [in_xmp]], axis=0)[0]


def upright(pixels: Any, code: Any) -> Any:
    """Apply an orientation, 1 to 8, to `(H, W, C)`."""

    def is_in(*codes: int) -> Any:
        return tf.reduce_any(code == codes)

    def turned() -> Any:
        image = tf.cond(code >= 5, lambda: tf.transpose(pixels, (1, 0, 2)), lambda: pixels)
        return tf.reverse(image, tf.where([is_in(3, 4, 7, 8), is_in(2, 3, 6, 7)])[:, 0])

    return tf.cond(is_in(*range(2, 9)), turned, lambda: pixels)
