"""Lettering that is no plate: signs, badges, phone numbers, captions and clocks."""

import random

import cv2
import numpy as np
from PIL import Image, ImageDraw

from alpr_tf.core import scripts
from alpr_tf.core.alphabet import DIGITS, LETTERS
from alpr_tf.data.labels import Label
from alpr_tf.synth.colours import BLACK, GREY, WHITE, any_colour, random_colours
from alpr_tf.synth.fonts import Fonts, joined_word, lettering
from alpr_tf.synth.plates import Piece
from alpr_tf.synth.texts import made_up_word
from alpr_tf.synth.world import ARAB_STATES, THAI_PROVINCES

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
_PHONE_NUMBERS = (
    "###-####", "555-####", "555-0###", "###-###-####", "0800 ### ###", "0#### ######",
    "###.###.####", "+## ### ####", "1-800-###-####",
)  # fmt: skip
_CAMERA_NAMES = (
    "CAM 0#", "CAM0#", "CAM0#", "CAM-##", "CAM#", "Camera ##", "CAMERA 0#", "CH 0#", "CH0#",
    "IPC-##", "LANE #", "GATE #", "GATE0#", "ENTRY #", "EXIT #", "DOOR #",
)  # fmt: skip
_SCRIPT_SHARE, _LOOKALIKE_SHARE = 0.13, 0.3


def _number(form: str, rng: random.Random) -> str:
    return "".join(rng.choice(DIGITS) if c == "#" else c for c in form)


def _code(rng: random.Random) -> str:
    return "".join(rng.choices(rng.choice((DIGITS, LETTERS + DIGITS * 3)), k=rng.randint(3, 10)))


def _caption(rng: random.Random) -> str:
    """The long line that a camera burns into its picture."""
    date = rng.choice(("20##-0#-1#", "1#/0#/20##", "0#-2#-20##", "20##.0#.2#"))
    parts = [_number(f"{date} 0#:3#:4#", rng), _code(rng), f"{made_up_word(rng)}-{_code(rng)}"]
    return rng.choice((" ", " - ", "  ")).join(rng.sample(parts, rng.randint(2, 3)))


def _line(rng: random.Random, bare: bool) -> str:
    kind = rng.random()
    if kind < 0.22:
        return rng.choice((str.upper, str.upper, str.title))(rng.choice(_WORDS))
    if kind < 0.45:
        return _number(rng.choice(_NUMBERS), rng)
    if kind < 0.55 and bare:  # With letters too, it would be a Malaysian plate.
        return _number("#" * rng.randint(3, 6), rng)
    words = " ".join(made_up_word(rng) for _ in range(rng.randint(1, 2)))[: rng.randint(6, 16)]
    # A short word in capitals on a panel could be a vanity plate.
    capitals = (str.upper,) * 2 if bare or len(words) > 9 else ()
    return rng.choice((str.title, str.lower, *capitals))(words)


def _lookalike(rng: random.Random, bare: bool) -> str:
    """What is easily taken for a plate. On a panel, a car's badge would be one."""
    kind = rng.random()
    if bare and kind < 0.55:
        letters = "".join(rng.choices(LETTERS, k=rng.randint(1, 3)))
        number = rng.choice(("##0", "#50", "#00", "#", "#0", "#500", "###"))
        return letters + rng.choice(("", " ", " ", "-")) + _number(number, rng)
    return _number(rng.choice(rng.choice((_PHONE_NUMBERS, _CAMERA_NAMES))), rng)


def _foreign_word(rng: random.Random) -> tuple[str, str]:
    """A word in another script, and the characters that its font must have."""
    script = rng.choice((scripts.KOREAN, scripts.JAPANESE, scripts.CHINESE, "", ""))
    if script:
        return "".join(rng.choices(script, k=rng.randint(2, 6))), script
    word = joined_word(rng.choice(rng.choice((ARAB_STATES, THAI_PROVINCES))))
    return word, word


def render_sign(fonts: Fonts, rng: random.Random) -> Piece:
    """One to three lines, on a panel or bare. Of a caption, the box marks a plate-sized part."""
    bare, caption, font, kind = rng.random() < 0.5, False, fonts.file(rng), rng.random()
    pad_x, pad_y, gap = rng.randint(5, 24), rng.randint(5, 20), rng.randint(4, 12)
    if kind < _SCRIPT_SHARE:
        word, characters = _foreign_word(rng)
        texts, font = [word], fonts.file(rng, characters)
    elif kind < _SCRIPT_SHARE + _LOOKALIKE_SHARE:
        texts = [_lookalike(rng, bare)]
    elif caption := rng.random() < 0.25:
        texts, pad_y = [_caption(rng)], rng.randint(2, 8)
    else:
        texts = [_line(rng, bare) for _ in range(rng.choice((1, 1, 1, 2, 3)))]
    lines = [lettering(font, text, 28 if caption else rng.randint(28, 44)) for text in texts]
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
    elif caption:
        paper, ink = (BLACK, WHITE) if rng.random() < 0.7 else (paper, ink)
    elif rng.random() < 0.5:
        edge = (2, 2, mask.width - 3, mask.height - 3)
        ImageDraw.Draw(mask).rounded_rectangle(edge, rng.randint(0, 10), outline=255, width=2)
    canvas = Image.new("RGB", mask.size, paper)
    canvas.paste(ink, (0, 0), mask)
    part = min(width, mask.height * rng.uniform(3, 6)) if caption else width
    left = rng.uniform(0, width - part)
    return Piece(
        np.asarray(canvas), Label(box=np.array([left, 0, left + part, mask.height])), alpha
    )
