"""The SavedModel's decoder gives the pixels that `read` gets, and no file fails an op."""

import io
import random
import struct

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

from alpr_tf.graph_ops.decoding import decode
from alpr_tf.io.images import load_image

MODES = {"L": 1, "RGB": 3}
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF")


@pytest.fixture(scope="module")
def decoded():
    graph = tf.function(decode, autograph=False)
    return lambda data, mode="L": graph(tf.constant(data), MODES[mode]).numpy()


@pytest.fixture(scope="module")
def photo(car):
    return car.crop((200, 280, 440, 380)).resize((73, 41))


def encoded(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def assert_as_read(decoded, data, mode):
    ours, theirs = decoded(data, mode), np.atleast_3d(load_image(data, mode))
    assert ours.shape == theirs.shape
    assert np.abs(ours.astype(int) - theirs).max() <= 2


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("format", "stored", "options"),
    [
        *(("JPEG", stored, {}) for stored in ("RGB", "L", "CMYK")),
        ("JPEG", "RGB", {"progressive": True}),
        *(("PNG", stored, {}) for stored in ("RGB", "RGBA", "L", "LA", "P", "1")),
        ("PNG", "P", {"transparency": 3}),
        *(("WEBP", s, {"lossless": way}) for s in ("RGB", "RGBA") for way in (False, True)),
        *(("BMP", stored, {}) for stored in ("RGB", "L", "P")),
        ("GIF", "P", {"comment": "x" * 600}),
        ("GIF", "L", {"save_all": True, "append_images": [Image.new("L", (73, 41))]}),
    ],
)
def test_formats(decoded, photo, format, stored, options, mode):
    image = photo.convert(stored)
    if stored.endswith("A"):
        image.putalpha(Image.linear_gradient("L").resize(image.size))
    assert_as_read(decoded, encoded(image, format, **options), mode)


@pytest.mark.parametrize("bits", [10, 16])
def test_deep_grey(decoded, photo, bits):
    pixels = np.asarray(photo.convert("L")).astype(np.uint16) << (bits - 8)
    assert_as_read(decoded, encoded(Image.fromarray(pixels), "PNG"), "L")


@pytest.mark.parametrize("code", range(10))
@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_orientation(decoded, photo, format, endian, code):
    exif = Image.Exif()
    exif.endian = endian
    exif.update({0x010F: "Maker", 0x0112: code, 0x0131: "Software"})
    assert_as_read(decoded, encoded(photo, format, exif=exif), "RGB")


@pytest.mark.parametrize("xmp", [b'<a tiff:Orientation="6"/>', b"<tiff:Orientation>8</a>"])
def test_orientation_in_xmp(decoded, photo, xmp):
    data = encoded(photo, "JPEG", xmp=xmp)
    assert decoded(data).shape == (73, 41, 1)
    assert_as_read(decoded, data, "L")


def test_jpeg_with_a_thumbnail_padding_and_a_trailer(decoded, photo):
    exif = Image.Exif()
    exif[0x0112] = 6
    main, other = encoded(photo, "JPEG"), encoded(photo, "JPEG", exif=exif)
    thumbnail = encoded(photo.resize((8, 8)), "JPEG")
    segment = b"\xff\xff\xff\xed" + struct.pack(">H", len(thumbnail) + 2) + thumbnail
    whole = main[:2] + segment + main[2:]
    assert_as_read(decoded, whole + other + b"video", "L")
    assert decoded(whole[:-100]).size == 0


def test_invalid_files_have_no_pixels(decoded, photo):
    files = [b"", b"text", b"\xff\xd8\xff", b"BM", b"GIF8", encoded(photo, "TIFF")]
    for data in (encoded(photo, format) for format in FORMATS):
        files += [data[:20], data[: len(data) * 7 // 8]]
    assert [decoded(data).size for data in files] == [0] * len(files)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF"])
def test_limits_are_those_of_read(decoded, format):
    assert decoded(encoded(Image.new("L", (32_000, 1)), format)).size
    assert not decoded(encoded(Image.new("L", (32_001, 1)), format)).size


def test_too_many_pixels(decoded):
    assert not decoded(encoded(Image.new("1", (10_001, 10_000)), "PNG")).size


@pytest.mark.parametrize("format", FORMATS)
def test_no_damage_fails_an_op(decoded, photo, format):
    exif, rng = Image.Exif(), random.Random(0)
    exif[0x0112] = 6
    sound = encoded(photo.resize((24, 16)), format, exif=exif)
    sizes = set()
    for _ in range(150):
        data = bytearray(sound)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(rng.choice((40, len(data))))] = rng.choice(
                (0, 255, rng.randrange(256))
            )
        sizes.add(decoded(bytes(data)).size)
    assert 0 in sizes
