"""Lettering that is no plate: signs, badges, captions and clocks."""

import random

import cv2
import numpy as np
from PIL import Image, ImageDraw

from alpr_tf.core.alphabet import DIGITS, LETTERS
from alpr_tf.data.labels import Label
from alpr_tf.data.synth.fonts import Fonts, lettering
from alpr_tf.data.synth.ornaments import any_colour, made_up_word
from alpr_tf.data.synth.plates import Piece
from alpr_tf.data.synth.styles import BLACK, GREY, WHITE, random_colours

_WORDS = (
    "STOP", "EXIT", "ONE WAY", "NO PARKING", "PARKING", "TAXI", "POLICE", "OPEN", "CLOSED", "SALE",
    "FOR SALE", "ENTRANCE", "SLOW", "YIELD", "HOTEL", "CAFE", "BUS STOP", "DANGER", "WARNING",
    "PRIVATE", "KEEP CLEAR", "NO ENTRY", "SPEED LIMIT", "WELCOME", "SCHOOL", "TURBO", "DIESEL",
    "HYBRID", "SPORT", "AMBULANCE", "FIRE", "CAUTION", "ROAD WORK", "PHARMACY", "BANK", "MARKET",
)  # fmt: skip
_NUMBERS = (
    "##:##", "##:##:##", "20##-##-## ##:##:##", "##/##/20##", "$#.##", "##.##", "## km", "##%",
    "Tel. ###-####", "(###) ###-####", "0### ### ####", "##", "#.#", "Exit ##", "Route ##",
)  # fmt: skip


def _line(rng: random.Random, bare: bool) -> str:
    kind = rng.random()
    if kind < 0.22:
        return rng.choice((str.upper, str.upper, str.title))(rng.choice(_WORDS))
    if kind < 0.45:
        return "".join(rng.choice(DIGITS) if c == "#" else c for c in rng.choice(_NUMBERS))
    if kind < 0.55 and bare:
        return "".join(rng.choices(LETTERS + DIGITS * 3, k=rng.randint(3, 10)))
    words = " ".join(made_up_word(rng) for _ in range(rng.randint(1, 2)))[: rng.randint(6, 16)]
    # A short word in capitals on a panel could be a vanity plate.
    capitals = (str.upper,) * 2 if bare or len(words) > 9 else ()
    return rng.choice((str.title, str.lower, *capitals))(words)


def render_sign(fonts: Fonts, rng: random.Random) -> Piece:
    """One to three lines, on a panel or bare."""
    bare, font = rng.random() < 0.5, fonts.file(rng)
    lines = [
        lettering(font, _line(rng, bare), rng.randint(28, 44))
        for _ in range(rng.choice((1, 1, 1, 2, 3)))
    ]
    pad_x, pad_y, gap = rng.randint(5, 24), rng.randint(5, 20), rng.randint(4, 12)
    width = max(line.width for line in lines) + 2 * pad_x
    mask = Image.new("L", (width, sum(line.height + gap for line in lines) - gap + 2 * pad_y))
    y = pad_y
    for line in lines:
        mask.paste(line, ((width - line.width) // 2, y))
        y += line.height + gap
    paper, ink = random_colours(rng)
    alpha = None
    if bare:
        ink = rng.choice((WHITE, WHITE, BLACK, GREY, any_colour(rng)))
        paper, outline = BLACK if sum(ink) > 380 else WHITE, rng.choice((1, 1, 3, 5))
        alpha = cv2.dilate(np.asarray(mask), np.ones((outline, outline), np.uint8))
    elif rng.random() < 0.5:
        edge = (2, 2, mask.width - 3, mask.height - 3)
        ImageDraw.Draw(mask).rounded_rectangle(edge, rng.randint(0, 10), outline=255, width=2)
    canvas = Image.new("RGB", mask.size, paper)
    canvas.paste(ink, (0, 0), mask)
    return Piece(np.asarray(canvas), Label(), alpha)
