import io
import random
import re
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps
from scenes import assert_is_the_car

from alpr_tf import ImageError
from alpr_tf.io.images import load_image

FORMATS = ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "HEIF", "GIF"]


def encode(image, format, **options):
    file = io.BytesIO()
    if format == "HEIF":
        pillow_heif.register_heif_opener()
    image.save(file, format, **options)
    return file.getvalue()


@pytest.mark.parametrize("format", FORMATS)
def test_formats(reader, car, format):
    assert_is_the_car(reader.read(encode(car, format)))


@pytest.mark.parametrize(
    ("mode", "format"),
    [("L", "JPEG"), ("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("RGBA", "PNG"),
     ("LA", "PNG"), ("RGBA", "WEBP"), ("F", "TIFF"), ("I", "TIFF"), ("LAB", "TIFF")],
)  # fmt: skip
def test_colour_modes(reader, car, mode, format):
    content = encode(car.convert(mode), format)
    assert_is_the_car(reader.read(content))
    assert (
        np.abs(load_image(content, "RGB").astype(int) - car.convert(mode).convert("RGB")).mean() < 3
    )


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_pixels_are_scaled_not_clipped(car, bits, format):
    grey = np.asarray(car.convert("L"))
    deep = Image.fromarray(grey.astype(np.uint16) << (bits - 8))
    assert np.abs(load_image(encode(deep, format)).astype(int) - grey).max() <= 1


def test_what_is_transparent_is_not_read(reader, car):
    layer = car.convert("RGBA")
    layer.paste((0, 0, 0, 0), (0, 0, 640, 100))
    assert_is_the_car(reader.read(encode(layer, "PNG")))
    alpha = Image.new("L", car.size)
    alpha.paste(255, (0, 0, 640, 200))
    layer.putalpha(alpha)
    assert reader.read(encode(layer, "PNG")) == []


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(car, orientation, format):
    upright = car.resize((96, 64))
    stored = upright.copy()
    stored.getexif()[274] = {6: 8, 8: 6}.get(orientation, orientation)
    stored = Image.fromarray(np.asarray(ImageOps.exif_transpose(stored)))
    exif = Image.Exif()
    exif[274] = orientation
    content = encode(stored, format, exif=exif.tobytes())
    for source in (content, Image.open(io.BytesIO(content))):
        assert np.abs(load_image(source).astype(int) - upright.convert("L")).mean() < 3


def test_damaged_exif_loses_nothing(reader, car):
    assert_is_the_car(reader.read(encode(car, "JPEG", exif=b"Exif\0\0nonsense")))


@pytest.mark.parametrize(
    "change",
    [
        lambda a: a,
        lambda a: a / 255,
        lambda a: (a / 255).astype(np.float16),
        lambda a: a.astype(np.float32),
        lambda a: a.astype(np.int64),
        lambda a: a.astype(np.uint16) * 257,
        lambda a: a[..., 0],
        lambda a: a[..., :1],
        lambda a: a[..., ::-1],
        lambda a: np.dstack([a, np.full(a.shape[:2], 255, np.uint8)]),
        np.asfortranarray,
    ],
)
def test_arrays(reader, car, change):
    assert_is_the_car(reader.read(change(np.asarray(car))))


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (b"", "empty file"),
        (b"just some notes", "not an image"),
        ("no such photo.jpg", "no such photo.jpg: no such file"),
        (".", "directory|permission"),
        (np.zeros((3, 48, 64)), r"not \(3, 48, 64\)"),
        (np.zeros((1, 48, 64, 3)), "height x width"),
        (np.zeros((0, 64, 3)), "no pixels"),
        (np.full((48, 64), -1.0), "must span 0 to 1"),
        (np.full((48, 64), np.nan), "not nan"),
        (np.zeros((48, 64), complex), "complex"),
        (None, "not NoneType"),
    ],
)
def test_refusals_name_the_reason(reader, source, reason):
    with pytest.raises(ImageError, match=reason):
        reader.read(source)


@pytest.mark.parametrize("format", FORMATS)
def test_truncated_files_are_errors(car, format):
    content = encode(car, format)
    with pytest.raises(ImageError):
        load_image(content[: len(content) * 2 // 3])


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_huge_images_are_refused_from_the_header(side):
    content = encode(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    content = content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    with pytest.raises(ImageError, match="100 megapixels"):
        load_image(content)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", FORMATS)
def test_damage_gives_pixels_or_an_image_error(car, format):
    rng, content = random.Random(0), encode(car.resize((64, 48)), format)
    for _ in range(40):
        damaged = bytearray(content)
        for _ in range(3):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        try:
            pixels = load_image(bytes(damaged))
        except ImageError as error:
            assert str(error)
        else:
            assert pixels.ndim == 2 and pixels.dtype == np.uint8


def test_an_orientation_behind_a_long_comment_still_turns_the_photo():
    file, exif = io.BytesIO(), Image.Exif()
    exif[274] = 6
    Image.new("RGB", (40, 20)).save(file, "JPEG", exif=exif)
    comment = b"\xff\xfe" + (9002).to_bytes(2) + b"x" * 9000
    assert load_image(file.getvalue()[:2] + comment + file.getvalue()[2:]).shape == (40, 20)


JPEG_KINDS = [
    ("RGB", {}),
    ("L", {"optimize": True}),
    ("CMYK", {}),
    ("RGB", {"progressive": True}),
    ("RGB", {"restart_marker_rows": 1}),
]


def grainy(image):
    pixels = np.asarray(image) + np.random.default_rng(0).normal(0, 6, (*image.size[::-1], 3))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(("mode", "options"), JPEG_KINDS)
def test_a_jpeg_that_lacks_its_last_bytes_is_read(reader, car, mode, options):
    for photo in (car, grainy(car)):
        content = encode(photo.convert(mode), "JPEG", **options)
        whole = load_image(content).astype(int)
        for lost in (1, 2, 3, 8):
            assert np.abs(load_image(content[:-lost]) - whole)[:-18].max() <= 2
        assert_is_the_car(reader.read(content[:-8]))


@pytest.mark.parametrize(("mode", "options"), JPEG_KINDS)
def test_a_jpeg_that_lacks_picture_data_is_refused(car, mode, options):
    content = encode(grainy(car.resize((240, 192))).convert(mode), "JPEG", **options)
    end = len(content) * 9 // 10
    markers = [found.start() for found in re.finditer(rb"\xff[\xd0-\xd7\xda\xc4]", content[:end])]
    for length in [*random.Random(0).sample(range(end), 15), *markers]:
        for cut in (content[:length], content[:length] + bytes(99)):
            with pytest.raises(ImageError):
                load_image(cut)


def test_a_jpeg_that_lacks_its_end_is_still_set_upright():
    exif = Image.Exif()
    exif[274] = 6
    assert load_image(encode(Image.new("RGB", (40, 20)), "JPEG", exif=exif)[:-3]).shape == (40, 20)
