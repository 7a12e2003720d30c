"""Plates of a made-up region, drawn without the project's renderer, as a labelled set of crops."""

import io
import random
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from alpr_tf.data.labels import Label, Sample, write_labels
from alpr_tf.io.fonts import bundled_fonts, sized_font

_DIGITS = "0123456789"
SCRIPTS = {
    "arabic": ("ابجدرسصطعفقلمنهوى", "٠١٢٣٤٥٦٧٨٩"),
    "cyrillic": ("АБВГДЕЖЗИКЛМНПРСТУФХЦЧШЭЮЯ", _DIGITS),
    "thai": ("กขคฆงจฉชญฐณดตถทธนบปผพภมยรลวศษสหอฮ", _DIGITS),
}
_LAYOUTS = ("LLL DDDD", "LLL DDDD", "LL DDDD", "DLL DDD")
_COLOURS = (((20, 90, 60), (240, 235, 200)), ((235, 225, 190), (90, 20, 30)))


def write_crops(folder: Path, count: int, script: str, font: Path | None, seed: int) -> Path:
    rng, (letters, digits) = random.Random(seed), SCRIPTS[script]
    face = sized_font(font or bundled_fonts()[0], 64)
    (folder / "images").mkdir(parents=True, exist_ok=True)
    samples = []
    for i in range(count):
        choices = {"L": letters, "D": digits, " ": " "}
        text = "".join(rng.choice(choices[code]) for code in rng.choice(_LAYOUTS))
        file = folder / "images" / f"{i}.jpg"
        file.write_bytes(_photographed(_plate(text, face, rng), rng))
        samples.append(Sample(file, (Label(text.replace(" ", "")),)))
    write_labels(samples, folder)
    return folder


def _plate(text: str, face: ImageFont.FreeTypeFont, rng: random.Random) -> Image.Image:
    """A striped plate with a crest on the right, and a bar between its two groups."""
    paper, ink = rng.choice(_COLOURS)
    plate = Image.new("RGB", (520, 130), paper)
    pen = ImageDraw.Draw(plate)
    for x in range(-130, 520, 26):
        pen.line(
            (x, 130, x + 130, 0),
            tuple((5 * p + i) // 6 for p, i in zip(paper, ink, strict=True)),
            5,
        )
    pen.rounded_rectangle((4, 4, 515, 125), 30, outline=ink, width=5)
    pen.regular_polygon((478, 65, 24), 5, outline=ink, width=4)
    step = 430 / len(text)
    for i, character in enumerate(text):
        x = round(18 + step * (i + 0.5))
        if character == " ":
            pen.line((x, 6, x, 124), ink, 4)
            continue
        mask = Image.new("L", (120, 110))
        ImageDraw.Draw(mask).text((60, 75), character, 255, face, "ms")
        left, _, right, _ = mask.getbbox() or (0, 0, 120, 0)
        width = round(min(right - left, 0.85 * step))
        mask = mask.crop((left, 0, right, 110)).resize((width, 132))
        plate.paste(ink, (round(x - width / 2), 0), mask)
    return plate


def _photographed(plate: Image.Image, rng: random.Random) -> bytes:
    """Loosely cropped, askew, small, unevenly lit, blurred, noisy and compressed."""
    margin = rng.uniform(0, 0.06) * 520, rng.uniform(0, 0.15) * 130
    quad = [
        value
        for x, y in ((0, 0), (0, 1), (1, 1), (1, 0))
        for value in (
            x * 520 + (2 * x - 1) * margin[0] + rng.uniform(-8, 8),
            y * 130 + (2 * y - 1) * margin[1] + rng.uniform(-10, 10),
        )
    ]
    car = (rng.randrange(200),) * 3
    photo = plate.transform(
        plate.size, Image.Transform.QUAD, quad, Image.Resampling.BILINEAR, 1, car
    )
    width = rng.randint(110, 240)
    photo = photo.resize((width, round(width * rng.uniform(0.24, 0.32))), Image.Resampling.LANCZOS)
    pixels = np.asarray(photo.filter(ImageFilter.GaussianBlur(rng.uniform(0, 1))), np.float32)
    light = np.linspace(rng.uniform(0.45, 1.1), rng.uniform(0.45, 1.1), width)[:, None]
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(1, 8), pixels.shape)
    file = io.BytesIO()
    Image.fromarray((pixels * light + noise).clip(0, 255).astype(np.uint8)).save(
        file, "JPEG", quality=rng.randint(45, 90)
    )
    return file.getvalue()
