"""Photos as people have them, as upright 8-bit arrays."""

import io
import logging
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import count
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, cast

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError

from alpr_tf.core.errors import ImageError
from alpr_tf.core.files import atomic
from alpr_tf.io.cut_jpeg import with_its_end
from alpr_tf.io.orientation import EXIF_ORIENTATIONS, Orientation
from alpr_tf.io.sources import Source, unwrapped

Mode = Literal["L", "RGB"]

MAX_PIXELS = 100_000_000
MAX_SIDE = 32_000
MAX_PAGES = 1000
TIFF_SUFFIXES = (".tif", ".tiff")
SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .webp .bmp .tif .tiff .avif .heic .heif .gif".split()  # noqa: SIM905
)
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "AVIF")
_JPEG_FORMATS = ("JPEG", "MPO")
_HEAD = 4096
_THUMBNAIL_OR_MASK = 0b101  # Bits of a TIFF page's NewSubfileType.
_TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} megapixels"

# Pillow warns from 89 megapixels, which is below the limit that this module enforces.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class _BareJpeg(NamedTuple):
    """A JPEG that no metadata can turn, as cameras at a gate send. Pillow need not parse it."""

    size: tuple[int, int]
    mode: str
    format: str = "JPEG"


def _bare_jpeg(head: bytes) -> _BareJpeg | None:
    if not head.startswith(b"\xff\xd8") or b"Exif" in head or b"ns.adobe.com" in head:
        return None
    try:  # This fails unless all the metadata lies in `head`.
        height, width, colours, _ = simplejpeg.decode_jpeg_header(head)
    except (ValueError, KeyError):
        return None
    return _BareJpeg((width, height), "CMYK" if colours in ("CMYK", "YCCK") else "RGB")


class Photo:
    """A photo whose header is read and checked, and whose pixels are not yet decoded."""

    def __init__(self, source: Source) -> None:
        self._file: BinaryIO | None = None
        try:
            self._image = image = self._open(unwrapped(source))
            width, height = image.shape[1::-1] if isinstance(image, np.ndarray) else image.size
            _check_size(width, height)
            self._pages = self._find_pages()
        except Exception as error:
            self.close()
            raise _explained(error) from error
        self.pixels: int = width * height

    @property
    def page_count(self) -> int:
        """A TIFF file may have several pages. All else has one."""
        return len(self._pages)

    def _find_pages(self) -> list[int]:
        """The frames of a TIFF file that are pages. Each one's size is checked."""
        image, pages = self._image, [0]
        if not self._file or not isinstance(image, TiffImagePlugin.TiffImageFile):
            return pages
        for frame in count(1):
            try:
                image.seek(frame)
            except EOFError:
                break
            if frame >= MAX_PAGES:
                raise ImageError(f"over the limit of {MAX_PAGES} pages")
            if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
                _check_size(*image.size)
                pages.append(frame)
        image.seek(0)
        return pages

    def _open(self, source: Source) -> Image.Image | np.ndarray | _BareJpeg:
        if isinstance(source, Image.Image):
            return source
        if isinstance(source, np.ndarray):
            return _checked_array(source)
        if isinstance(source, bytes | bytearray | memoryview):
            self._file = io.BytesIO(source)
        elif isinstance(source, str | os.PathLike):
            self._file = open(source, "rb")  # noqa: SIM115
        else:
            raise ImageError(
                "expected a path, bytes, an open file, a PIL image, an array or a tensor, "
                f"not {type(source).__name__}"
            )
        head = self._file.read(_HEAD)
        if not head:
            raise ImageError("empty file")
        if head[4:8] == b"ftyp":
            return Image.open(self._file, formats=("AVIF", _heif_format()))
        return _bare_jpeg(head) or Image.open(self._file, formats=_FORMATS)

    def detached(self, mode: Mode = "L") -> "Photo":
        """A photo that stays as it is when the caller reuses its frame or closes its image."""
        return self if self._file else Photo(self.decode(mode).copy())

    def decode(self, mode: Mode = "L") -> np.ndarray:
        """The first page's upright uint8 pixels. Closes the file.

        Their shape is `(H, W)` for "L" and `(H, W, 3)` for "RGB".
        """
        try:
            return self._decode(mode)
        except Exception as error:
            raise _explained(error) from error
        finally:
            self.close()

    def decode_pages(self, mode: Mode = "L") -> Iterator[np.ndarray]:
        """Each page as `decode` gives it, one at a time. Closes the file."""
        with closing(self):
            for number, frame in enumerate(self._pages, 1):
                try:
                    if frame:
                        cast(Image.Image, self._image).seek(frame)
                    pixels = self._decode(mode)
                except Exception as error:
                    place = f"page {number}: " if self.page_count > 1 else ""
                    raise ImageError(f"{place}{_explained(error)}") from error
                yield pixels

    def _decode(self, mode: Mode) -> np.ndarray:
        if isinstance(self._image, np.ndarray):
            return _from_array(self._image, mode)
        pixels = self._plain_jpeg(self._image, mode)
        if isinstance(self._image, _BareJpeg):
            if pixels is not None:
                return pixels
            self._image = Image.open(cast(BinaryIO, self._file), formats=_FORMATS)
        if pixels is None:
            pixels = _from_pillow(self._loaded(self._image), mode)
        tag = self._image.getexif().get(ExifTags.Base.Orientation)
        return EXIF_ORIENTATIONS.get(tag, Orientation()).apply(pixels)

    def _loaded(self, image: Image.Image) -> Image.Image:
        """`image` with its pixels in memory, or the same picture of a JPEG that lacks its end."""
        if not self._file:
            return image
        if image.format not in (*_JPEG_FORMATS, "TIFF") and getattr(image, "is_animated", False):
            name = getattr(self._file, "name", "an image")
            logging.getLogger(__name__).warning(
                "%r has several frames; only the first is used", name
            )
        try:
            image.load()
        except OSError:
            self._file.seek(0)
            if image.format in _JPEG_FORMATS and (ended := with_its_end(self._file.read())):
                return ended
            raise
        return image

    def _plain_jpeg(self, image: Image.Image | _BareJpeg, mode: Mode) -> np.ndarray | None:
        """The fast way, for a sound grey or colour JPEG. Pillow judges all others."""
        if not self._file or image.format not in _JPEG_FORMATS or image.mode == "CMYK":
            return None
        self._file.seek(0)
        try:
            pixels = simplejpeg.decode_jpeg(self._file.read(), "GRAY" if mode == "L" else "RGB")
        except ValueError:
            return None
        return pixels[..., 0] if mode == "L" else pixels

    def close(self) -> None:
        if self._file:
            self._file.close()


def load_image(source: Source, mode: Mode = "L") -> np.ndarray:
    """Decode any `Source`. Raises `ImageError` with the reason."""
    return Photo(source).decode(mode)


def count_pixels(source: Source) -> int:
    """A photo's size, from its header."""
    with closing(Photo(source)) as photo:
        return photo.pixels


def has_several_pages(source: Source) -> bool:
    """False also for a file that can't be opened, whose fault shows when it is decoded."""
    try:
        with closing(Photo(source)) as photo:
            return photo.page_count > 1
    except ImageError:
        return False


def save_image(pixels: np.ndarray, file: Path) -> None:
    """Write just the pixels, with no metadata, in the format that the file's suffix names."""
    save_pages([pixels], file)


def save_pages(pages: Iterable[np.ndarray], file: Path, original: Path | None = None) -> None:
    """As `save_image`, with the permissions of `original`. Only a TIFF holds several pages."""
    suffix = file.suffix.lower()
    if suffix not in SUFFIXES:
        raise ImageError(f"{file}: the name must end in a photo's suffix, such as .jpg or .png")
    if suffix in (".heic", ".heif"):
        _heif_format()
    with atomic(file, original) as draft:
        if suffix in TIFF_SUFFIXES:
            with draft.open("w+b") as stream:
                tiff = TiffImagePlugin.AppendingTiffWriter(stream)
                for pixels in pages:
                    Image.fromarray(pixels).save(cast(BinaryIO, tiff), "TIFF")
                    tiff.newFrame()
        else:
            for index, pixels in enumerate(pages):
                if index > 0:
                    raise ImageError(f"{file} can't hold several pages; end its name in .tif")
                Image.fromarray(pixels).save(draft, quality=95, compress_level=2)


@cache
def _heif_format() -> str:
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False)
    return "HEIF"


def _explained(error: Exception) -> ImageError:
    """Decoders raise nearly any type on a damaged file."""
    if isinstance(error, ImageError):
        return ImageError(str(error))
    if isinstance(error, UnidentifiedImageError):
        return ImageError("not an image")
    if isinstance(error, Image.DecompressionBombError):
        return ImageError(_TOO_LARGE)
    if isinstance(error, OSError) and error.strerror:
        return ImageError(error.strerror.lower())
    return ImageError(f"damaged image: {' '.join(str(error).split())}")


def _check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise ImageError("the image has no pixels")
    if width * height > MAX_PIXELS:
        raise ImageError(f"{width} x {height} is {_TOO_LARGE}")
    if max(width, height) > MAX_SIDE:
        raise ImageError(f"{width} x {height} is over the limit of {MAX_SIDE} pixels a side")


def _checked_array(array: np.ndarray) -> np.ndarray:
    if array.ndim != 2 and not (array.ndim == 3 and array.shape[2] in (1, 3, 4)):
        raise ImageError(
            f"an array must be height x width, or height x width x 1, 3 or 4, not {array.shape}"
        )
    if array.dtype.kind not in "uif":
        raise ImageError(f"an array must hold integers or floats, not {array.dtype}")
    return array


def _to_uint8(array: np.ndarray) -> np.ndarray:
    """Floats span 0 to 1 or 0 to 255. Deeper integers may use any of 8 to 16 bits."""
    if array.dtype == np.uint8:
        return array
    low, high = float(array.min()), float(array.max())
    is_float = array.dtype.kind == "f"
    if not (low >= 0 and high <= (255 if is_float else 65535)):
        allowed = "0 to 1, or 0 to 255" if is_float else "0 to 65535"
        raise ImageError(f"pixel values must span {allowed}, not {low:g} to {high:g}")
    white = 2 ** max(8, int(high).bit_length()) - 1
    if is_float and high <= 1.5:  # Resampling overshoots 1 a little.
        white = 1
    return cv2.convertScaleAbs(array.astype(np.float32), alpha=255 / white)


def _from_array(array: np.ndarray, mode: Mode) -> np.ndarray:
    array = np.ascontiguousarray(_to_uint8(array))
    if array.ndim == 2 or array.shape[2] == 1:
        array = array.reshape(array.shape[:2])
        return array if mode == "L" else cv2.cvtColor(array, cv2.COLOR_GRAY2RGB)
    if array.shape[2] == 4:
        # Both dark and light lettering show on mid-grey. An alpha of all zeros is padding.
        if array[..., 3].any() and array[..., 3].min() < 255:
            layer = Image.fromarray(array)
            backdrop = Image.new("RGBA", layer.size, (128, 128, 128, 255))
            array = np.asarray(Image.alpha_composite(backdrop, layer))
        array = cv2.cvtColor(array, cv2.COLOR_RGBA2RGB)
    return cv2.cvtColor(array, cv2.COLOR_RGB2GRAY) if mode == "L" else array


def _from_pillow(image: Image.Image, mode: Mode) -> np.ndarray:
    if image.mode.startswith(("I", "F")):  # `convert` would clip deep pixels to white.
        return _from_array(np.asarray(image), mode)
    if image.has_transparency_data:
        return _from_array(np.asarray(image.convert("RGBA")), mode)
    if image.mode == "LAB":
        image = image.convert("RGB")
    return np.asarray(image if image.mode == mode else image.convert(mode))
