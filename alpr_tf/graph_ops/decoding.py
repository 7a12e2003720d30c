"""Encoded photos to upright pixels in a graph, as `io.images` gives them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from alpr_tf.graph_ops.octets import Octets, split_once
from alpr_tf.graph_ops.orientation import EXIF, orientation, upright
from alpr_tf.io.images import MAX_PIXELS, MAX_SIDE

LUMA = np.array([[0.299], [0.587], [0.114]], np.float32)
_START_OF_SCAN, _END_OF_IMAGE = 0xFFDA, b"\xff\xd9"
_MAX_JPEG_SEGMENTS, _MAX_GIF_BLOCKS = 10_000, 100_000


def is_allowed_size(width: Any, height: Any) -> Any:
    width, height = tf.cast(width, tf.int64), tf.cast(height, tf.int64)
    sides = (tf.minimum(width, height) > 0) & (tf.maximum(width, height) <= MAX_SIDE)
    return sides & (width * height <= MAX_PIXELS)


def decode(data: Any, channels: int) -> Any:
    """Uint8 `(H, W, channels)` from a string. An invalid image has no pixels, and fails no op."""
    file = Octets(data)
    formats = [
        (file.part(0, 3) == b"\xff\xd8\xff", partial(_jpeg, file, channels)),
        (file.part(0, 8) == b"\x89PNG\r\n\x1a\n", partial(_png, file)),
        (file.part(0, 4) + file.part(8, 4) == b"RIFFWEBP", partial(_webp, file)),
        (file.part(0, 2) == b"BM", partial(_bmp, file)),
        (file.part(0, 4) == b"GIF8", partial(_gif, file)),
    ]
    pixels, code = tf.case(formats, lambda: (no_pixels(), _as_stored()))
    return upright(with_channels(pixels, channels), code)


def no_pixels(channels: int = 1, dtype: Any = tf.uint8) -> Any:
    return tf.zeros((0, 0, channels), dtype)


def with_channels(pixels: Any, channels: int) -> Any:
    """Grey or RGB uint8 pixels, with or without alpha, as `channels` of them without."""

    def opaque() -> Any:
        """Both dark and light lettering show on mid-grey. An alpha of all zeros is padding."""
        colour, alpha = pixels[..., :-1], pixels[..., -1:]

        def blended() -> Any:
            share = tf.cast(alpha, tf.float32) / 255
            return _rounded(128 + share * (tf.cast(colour, tf.float32) - 128))

        shows = (tf.reduce_max(alpha) > 0) & (tf.reduce_min(alpha) < 255)
        return tf.cond(shows, blended, lambda: colour)

    def converted() -> Any:
        if channels == 3:
            return tf.tile(plain, (1, 1, 3))
        grey = tf.cast(tf.reshape(plain, (-1, 3)), tf.float32) @ LUMA
        return tf.reshape(_rounded(grey), (tf.shape(plain)[0], tf.shape(plain)[1], 1))

    plain = tf.cond(tf.shape(pixels)[2] % 2 == 0, opaque, lambda: pixels)
    wanted = tf.cond(tf.shape(plain)[2] == channels, lambda: plain, converted)
    return tf.ensure_shape(wanted, (None, None, channels))


def _rounded(values: Any) -> Any:
    return tf.cast(values + 0.5, tf.uint8)


def _as_stored() -> Any:
    return tf.constant(1, tf.int64)


def _attempt(decoder: Callable[[Any], Any], data: Any, sound: Any, dtype: Any = tf.uint8) -> Any:
    """A decoder's pixels if the file looks `sound` and the decoder agrees, and otherwise none.

    A failing op fails the whole request, but inside `tf.data` its error can be caught. What runs
    there is set up anew on each call, at a cost for each op, so all parsing stays outside.
    """

    def caught() -> Any:
        photo = tf.data.Dataset.from_tensors(data).map(
            tf.autograph.experimental.do_not_convert(decoder)
        )
        nothing = tf.data.Dataset.from_tensors(no_pixels(1, dtype))
        return photo.ignore_errors().concatenate(nothing).take(1).get_single_element()

    pixels = tf.cond(sound, caught, lambda: no_pixels(1, dtype))
    return tf.ensure_shape(pixels, (None, None, None))


def _jpeg(file: Octets, channels: int) -> tuple[Any, Any]:
    def skip(at: Any, word: Any) -> tuple[Any, Any]:
        """`word` is a segment's marker and length."""
        is_padding = (word < 0xFF01_0000) | (word >= 0xFFFF_0000)
        at += tf.where(is_padding, tf.constant(1, tf.int64), 2 + word % 2**16)
        return at, file.number(at, 4)

    def decoder(data: Any, channels: int) -> Any:
        height, width, _ = tf.unstack(tf.io.extract_jpeg_shape(data, tf.int64), 3)
        data = tf.where(is_allowed_size(width, height), data, b"")
        return tf.io.decode_jpeg(
            data, channels, try_recover_truncated=True, dct_method="INTEGER_ACCURATE"
        )

    scan, word = tf.while_loop(
        lambda at, word: (word // 2**16 != _START_OF_SCAN) & (at < file.size),
        skip,
        (tf.constant(2, tf.int64), file.number(2, 4)),
        maximum_iterations=_MAX_JPEG_SEGMENTS,
    )
    # Recovery paints a missing part grey, where a plate may have been. `read` refuses those too.
    is_whole = tf.cond(
        file.part(tf.maximum(file.size - 2, 0), 2) == _END_OF_IMAGE,
        lambda: True,
        lambda: split_once(file.part(scan, file.size), _END_OF_IMAGE)[0],
    )
    sound, head = is_whole & (word // 2**16 == _START_OF_SCAN), file.part(0, scan)
    pixels = _attempt(partial(decoder, channels=channels), file.data, sound)
    if channels == 1:  # CMYK has no grey decoder.
        grey, in_colour = pixels, partial(_attempt, partial(decoder, channels=3), file.data, sound)
        pixels = tf.cond(tf.size(grey) > 0, lambda: grey, in_colour)
    return pixels, orientation(split_once(head, EXIF)[1], head)


def _png(file: Octets) -> tuple[Any, Any]:
    def deep_grey() -> Any:
        """Cameras use any of 8 to 16 bits."""
        pixels = tf.cast(
            _attempt(
                partial(tf.io.decode_png, channels=1, dtype=tf.uint16), data, sound, tf.uint16
            ),
            tf.float32,
        )
        whites = 2.0 ** tf.range(8.0, 17.0) - 1
        white = tf.reduce_min(tf.where(whites >= tf.reduce_max(pixels), whites, whites[-1]))
        return _rounded(pixels * (255 / white))

    sound = is_allowed_size(file.number(16, 4), file.number(20, 4)) & (file.part(12, 4) == b"IHDR")
    data, sound = file.data, sound & split_once(file.data, b"IEND")[0]
    pixels = tf.cond(
        file.part(24, 2) == b"\x10\0", deep_grey, lambda: _attempt(tf.io.decode_png, data, sound)
    )
    return pixels, orientation(split_once(data, b"eXIf")[1], data)


def _webp(file: Octets) -> tuple[Any, Any]:
    is_extended, is_lossless = (file.part(12, 4) == kind for kind in (b"VP8X", b"VP8L"))
    lossy = file.number([26, 28], 2, little=True) % 2**14
    lossless = file.number(21, 4, little=True) // [1, 2**14] % 2**14 + 1
    canvas = file.number([24, 27], 3, little=True) + 1
    size = tf.where(is_extended, canvas, tf.where(is_lossless, lossless, lossy))
    is_animated = is_extended & (file.number(20) // 2 % 2 == 1)  # All frames would be decoded.
    sound = is_allowed_size(size[0], size[1]) & ~is_animated
    pixels = _attempt(lambda data: tf.raw_ops.DecodeWebP(contents=data)[0], file.data, sound)
    exif = Octets(split_once(file.data, b"EXIF")[1])
    start = tf.where(exif.part(4, len(EXIF)) == EXIF, 4 + len(EXIF), 4)
    return pixels, orientation(exif.part(start, exif.size), file.data)


def _bmp(file: Octets) -> tuple[Any, Any]:
    header, width, height, packing = tf.unstack(file.number([14, 18, 22, 30], 4, little=True))
    height = tf.minimum(height, 2**32 - height)  # Negative when the top row comes first.
    is_plain = (header >= 40) & ((packing == 0) | (packing == 3))
    pixels = _attempt(tf.io.decode_bmp, file.data, is_allowed_size(width, height) & is_plain)

    def through_palette() -> Any:
        palette = file.number(14 + header + 4 * np.arange(256)[:, None] + [2, 1, 0])
        return tf.gather(tf.cast(palette, tf.uint8), tf.cast(pixels[..., 0], tf.int32))

    return tf.cond(tf.shape(pixels)[2] == 1, through_palette, lambda: pixels), _as_stored()


def _gif(file: Octets) -> tuple[Any, Any]:
    """Only the first frame reaches the decoder, which would unpack them all."""

    def palette_bytes(at: Any) -> Any:
        flags = file.number(at)
        return flags // 128 * 6 * 2 ** (flags % 8)

    def skip(at: Any, in_blocks: Any) -> tuple[Any, Any]:
        length = file.number(at)
        return at + tf.where(in_blocks, length + 1, 2), length > 0

    def walk(at: Any, in_blocks: bool, extensions: bool) -> Any:
        def goes_on(at: Any, in_blocks: Any) -> Any:
            return in_blocks | (file.part(at, 1) == b"!") if extensions else in_blocks

        return tf.while_loop(goes_on, skip, (at, in_blocks), maximum_iterations=_MAX_GIF_BLOCKS)[0]

    frame = walk(13 + palette_bytes(10), in_blocks=False, extensions=True)
    end = walk(frame + 11 + palette_bytes(frame + 9), in_blocks=True, extensions=False)
    screen, corner, size = (
        file.number(at + np.array([0, 2]), 2, True) for at in (6, frame + 1, frame + 5)
    )
    sound = is_allowed_size(*tf.unstack(tf.maximum(screen, corner + size)))
    sound &= file.part(frame, 1) == b","
    pixels = _attempt(lambda data: tf.io.decode_gif(data)[0], file.part(0, end) + b";", sound)
    return pixels, _as_stored()
