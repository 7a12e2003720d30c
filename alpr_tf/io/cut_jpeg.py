"""A JPEG that lacks its last few bytes, as cameras and uploads often leave it."""

import io
import re

import numpy as np
from PIL import Image

_END = b"\xff\xd9"
_NOISE = bytes(range(255))  # No 0xff, which would start a marker.
# Restart markers let the noise in even where the cut falls between two restart intervals.
_FILLER = _NOISE + b"\xff\xd0" + _NOISE + b"\xff\xd4" + _NOISE
_FRAME = re.compile(rb"\xff[\xc0-\xc2]\x00[\x0b\x11\x14]\x08")
_SCAN = re.compile(
    rb"\xff\xda\x00(?:\x08\x01.{2}|\x0a\x02.{4}|\x0c\x03.{6}|\x0e\x04.{8}).{3}", re.S
)
_COEFFICIENTS = 64
_BLOCK = 18  # The largest block, and the pixels beside it that its colour bleeds into.
_MOST_LOST_SHARE = 0.02
_MOST_COARSE_SHARE = 0.05
"""A progressive file's last scan only adds fine detail, so what it fails to reach still shows."""


def with_its_end(content: bytes) -> Image.Image | None:
    """The picture of a JPEG that has no end marker, or `None` if it lacks real picture data.

    What is lost shows by decoding it with two different endings. That may be a part of the last
    row of blocks, or the finest detail of a progressive file's last rows.
    """
    content = content.rstrip(b"\x00\xff")
    image = Image.open(io.BytesIO(content + _END), formats=("JPEG",))
    if _coefficients_sent(content) < _COEFFICIENTS * len(image.getbands()):
        return None
    other = Image.open(io.BytesIO(content + _FILLER + _END), formats=("JPEG",))
    unequal = np.atleast_3d(np.asarray(image) != np.asarray(other))
    differs = np.asarray(unequal.any(axis=2))
    if not differs.any():
        return image
    lost_height = image.height - differs.any(axis=1).argmax()
    if image.info.get("progressive"):
        return image if lost_height <= max(_MOST_COARSE_SHARE * image.height, _BLOCK) else None
    lost_width = image.width - differs.any(axis=0).argmax()
    most_lost = max(_MOST_LOST_SHARE * differs.size, _BLOCK**2)
    return image if lost_height <= _BLOCK and lost_height * lost_width <= most_lost else None


def _coefficients_sent(content: bytes) -> int:
    """How many a block's scans give to their last bit. A progressive file may lack whole scans."""
    picture = _FRAME.split(content)[-1]  # A thumbnail's scans come before the last frame header.
    total = 0
    for header in _SCAN.findall(picture):
        channels, (first, last, bits) = header[4], header[-3:]
        if bits & 0x0F == 0:
            total += channels * (last - first + 1)
    return total
