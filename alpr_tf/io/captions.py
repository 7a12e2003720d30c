"""Captions in any script, drawn as on a plate: character by character, from left to right."""

import re

from PIL import ImageDraw

from alpr_tf.core.normalise import ARABIC_LETTER
from alpr_tf.io.fonts import font_for

_ARABIC_SPACING = 0.2  # Of the font's size. Without it, the letters look joined into a word.


def caption_width(text: str, size: int) -> float:
    """How many pixels `draw_caption` takes for `text`."""
    return sum(_advance(character, size) for character in text if character.isprintable())


def draw_caption(
    pen: ImageDraw.ImageDraw, start: tuple[float, float], text: str, size: int, colour: str
) -> None:
    """Draw `text` from `start`, the left end of its baseline, each character in a font with it."""
    x, y = start
    for character in filter(str.isprintable, text):
        pen.text((x, y), character, colour, font_for(character, size), anchor="ls")
        x += _advance(character, size)


def _advance(character: str, size: int) -> float:
    spacing = _ARABIC_SPACING * size if re.match(ARABIC_LETTER, character) else 0
    return font_for(character, size).getlength(character) + spacing
