"""What a plate carries beside its registration: slogans, emblems, stickers, artwork."""

import math
import random
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw

from alpr_tf.synth.colours import Colour, any_colour, mix
from alpr_tf.synth.fonts import Face, Fonts, glyph, lettering
from alpr_tf.synth.layout import Area
from alpr_tf.synth.texts import made_up_word


def stamp(canvas: Image.Image, mask: Image.Image, area: Area, colour: Colour | int) -> None:
    """Paint through a mask that is stretched to fill `area`."""
    x1, y1, x2, y2 = map(round, area)
    size = max(1, x2 - x1), max(1, y2 - y1)
    canvas.paste(colour, (x1, y1), mask.resize(size, Image.Resampling.BILINEAR))


@lru_cache(maxsize=1024)
def _slogan(fonts: Fonts, seed: int) -> Image.Image:
    rng = random.Random(seed)
    words = [made_up_word(rng) for _ in range(rng.choice((1, 1, 2, 2, 3)))]
    if rng.random() < 0.15:
        words.append(str(rng.randrange(10, 10000)))
    return lettering(
        fonts.file(rng), rng.choice((str.upper, str.upper, str.title))(" ".join(words)), 28
    )


def slogan(
    canvas: Image.Image, area: Area, colour: Colour, fonts: Fonts, rng: random.Random
) -> None:
    """A few words, centred in `area`."""
    x1, y1, x2, y2 = area
    mask = _slogan(fonts, rng.randrange(1024))
    width = min(x2 - x1, (y2 - y1) * mask.width / mask.height * rng.uniform(0.9, 1.6))
    stamp(canvas, mask, ((x1 + x2 - width) / 2, y1, (x1 + x2 + width) / 2, y2), colour)


def emblem(canvas: Image.Image, area: Area, paper: Colour, rng: random.Random) -> None:
    """Seals, a shield, a star or a shapeless figure."""
    pen = ImageDraw.Draw(canvas)
    x1, y1, x2, y2 = area
    x, y, half_width, half_height = (x1 + x2) / 2, (y1 + y2) / 2, (x2 - x1) / 2, (y2 - y1) / 2
    colour = mix(paper, any_colour(rng), rng.uniform(0.5, 1))
    kind = rng.random()
    if kind < 0.25:
        for centre in (y - half_height / 2, y + half_height / 2):
            radius = min(half_width, half_height * 0.45)
            pen.circle((x, centre), radius, mix(paper, any_colour(rng), 0.7), colour)
        return
    half_height *= rng.uniform(0.35, 0.9)
    count = rng.choice((5, 8, 10, 10, 16))
    for scale in (1.0, 0.6, 0.3)[: rng.randint(1, 3)]:
        radii = [
            1.0 if kind < 0.5 else (1 - 0.55 * (i % 2) if kind < 0.65 else rng.uniform(0.4, 1.1))
            for i in range(count)
        ]
        points = [
            (
                x + scale * radius * half_width * math.sin(i * math.tau / count),
                y - scale * radius * half_height * math.cos(i * math.tau / count),
            )
            for i, radius in enumerate(radii)
        ]
        pen.polygon(points, colour)
        colour = any_colour(rng)


def picture(canvas: Image.Image, area: Area, ink: Colour, rng: random.Random) -> None:
    """A mascot, a crest or a tree: a ragged shape, as strong as the ink, with detail inside."""

    def noise(cells: int) -> np.ndarray:
        values = np.frombuffer(rng.randbytes(cells * cells), np.uint8).reshape(cells, cells)
        return cv2.resize(values, (48, 48), interpolation=cv2.INTER_CUBIC) / 255

    y, x = np.mgrid[-1:1:48j, -1:1:48j]
    ragged = rng.choice((0.05, 0.7, 1.2)) * (noise(rng.randint(4, 12)) - 0.5)
    reach = np.hypot(x, y) + ragged + rng.choice((0, 0, 0.4)) * np.abs(x) * -y
    symmetric = rng.random() < 0.4
    shape = reach < rng.uniform(0.7, 1)
    for layer in range(rng.randint(1, 3)):
        mask = shape & (noise(rng.randint(5, 20)) > (0.5 if layer else rng.choice((0, 0, 0.45))))
        if symmetric:
            mask[:, 24:] = mask[:, 23::-1]
        colour = mix(ink, any_colour(rng), 1 if layer else rng.random())
        stamp(canvas, Image.fromarray(mask).convert("L"), area, colour)


def column(canvas: Image.Image, area: Area, ink: Colour, face: Face, rng: random.Random) -> None:
    """A year, or a word such as DEALER, in tiny letters one above the other."""
    x1, y1, x2, y2 = area
    word = str(rng.randint(1920, 2030))
    if rng.random() < 0.7:
        word = (made_up_word(rng) * 3)[: rng.randint(5, 8)].upper()
    step = (y2 - y1) * rng.uniform(1, 1.3) / len(word)
    for i, letter in enumerate(word):
        top = (y1 + y2 - step * len(word)) / 2 + i * step
        stamp(canvas, glyph(face, letter), (x1, top, x2, top + 0.8 * step), ink)


def artwork(canvas: Image.Image, paper: Colour, ink: Colour, rng: random.Random) -> None:
    """Skies, skylines and figures behind the registration, paler than its ink."""
    width, height = canvas.size
    if rng.random() < 0.7:
        size = rng.choice((1, 2, 6, 24)), rng.choice((2, 3, 6, 12))
        cloud = Image.frombytes("L", size, rng.randbytes(size[0] * size[1]))
        stamp(canvas, cloud, (0, 0, width, height), mix(paper, ink, rng.uniform(0.1, 0.45)))
    pen = ImageDraw.Draw(canvas)
    for _ in range(rng.randint(0, 3)):
        colour = mix(mix(paper, any_colour(rng), 0.15), ink, rng.uniform(0.1, 0.45))
        if rng.random() < 0.3:
            behind, x = canvas.copy(), rng.uniform(0, 0.7) * width
            picture(behind, (x, 0.1 * height, x + 0.3 * width, 0.9 * height), ink, rng)
            canvas.paste(Image.blend(canvas, behind, rng.uniform(0.25, 0.6)))
        elif rng.random() < 0.4:
            level, edge = rng.uniform(0.15, 0.9), rng.choice((0, height))
            xs = np.linspace(0, width, rng.randint(2, 14)).tolist()
            ridge = [(x, height * (level + rng.uniform(-0.08, 0.08))) for x in xs]
            pen.polygon([(0, edge), *ridge, (width, edge)], colour)
        else:
            x, y = rng.uniform(0.1, 0.9) * width, rng.uniform(0.3, 0.7) * height
            spread = height * rng.uniform(0.1, 0.25)
            blob = [(rng.gauss(x, spread), rng.gauss(y, spread)) for _ in range(rng.randint(4, 12))]
            pen.polygon(blob, colour)
