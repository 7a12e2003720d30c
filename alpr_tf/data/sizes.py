"""A photo's upright size, at a speed that suits a hundred thousand files."""

import os
import struct
from contextlib import closing

import simplejpeg
from PIL import ExifTags, Image

from alpr_tf.io.images import MAX_PIXELS, MAX_SIDE, Photo, load_image

_HEAD, _TAIL = 4096, 64


def image_size(path: str | os.PathLike[str]) -> tuple[int, int]:
    """Width and height as `load_image` gives them. Raises `ImageError`, also for a cut-off file.

    Pillow takes ten times as long to open a file as it takes to look at both its ends.
    """
    try:
        size = _from_ends(path)
    except (OSError, ValueError, SyntaxError, struct.error, Image.DecompressionBombError):
        size = None
    if size and 0 < size[0] * size[1] <= MAX_PIXELS and max(size) <= MAX_SIDE:
        return size
    return decoded_size(path)


def decoded_size(path: str | os.PathLike[str]) -> tuple[int, int]:
    height, width = load_image(path).shape
    return width, height


def _from_ends(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    """None unless the file ends as its format should."""
    with open(path, "rb", buffering=0) as file:
        head = file.read(_HEAD)
        length = file.seek(0, os.SEEK_END)
        file.seek(max(0, length - _TAIL))
        tail = file.read(_TAIL)
    if head.startswith(b"\xff\xd8"):
        if b"\xff\xd9" not in tail:
            return None
        if b"\xff\xda" in head and b"\xff\xe1" not in head:  # A whole header, with no EXIF.
            height, width, *_ = simplejpeg.decode_jpeg_header(head)
            return width, height
    elif head.startswith(b"\x89PNG"):
        if b"IEND" not in tail:
            return None
        if b"IDAT" in head and b"eXIf" not in head:
            return struct.unpack(">2I", head[16:24])
    elif head[8:12] == b"WEBP":
        if struct.unpack("<I", head[4:8])[0] + 8 > length:
            return None
        if head[12:16] == b"VP8 ":
            width, height = struct.unpack("<2H", head[26:30])
            return width & 0x3FFF, height & 0x3FFF
    with closing(Photo(path)), Image.open(path) as image:
        is_turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        # Pillow turns a TIFF by itself.
        return (image.height, image.width) if is_turned and image.format != "TIFF" else image.size
