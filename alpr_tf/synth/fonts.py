"""Glyph masks from font files and from stroke faces."""

import os
import random
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from alpr_tf.core.errors import AlprError
from alpr_tf.core.scripts import MARKED_LETTERS
from alpr_tf.io.fonts import FONT_SUFFIXES, bundled_fonts, font_characters, sized_font
from alpr_tf.synth.camera import bend
from alpr_tf.synth.strokes import StrokeFace, with_mark

Face = Path | int
"""A font file, or the seed of a stroke face."""

VARIANTS = 12
"""How many ways `varied_glyph` has to draw a font."""

_GLYPH_HEIGHT = 56
_STROKE_FACES = 500


_font = cache(sized_font)


def lettering(file: Path, text: str, size: int) -> Image.Image:
    """A line of text as a mask, cut to its ink."""
    font = _font(file, size)
    left, top, right, bottom = map(int, font.getbbox(text))
    mask = Image.new("L", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(mask).text((1 - left, 1 - top), text, fill=255, font=font)
    return mask.crop(mask.getbbox())


@lru_cache(maxsize=32768)
def glyph(face: Face, character: str) -> Image.Image:
    """One character as a mask of a fixed height, cut to its ink."""
    lacks_it = isinstance(face, int) or character not in font_characters(face)
    if character in MARKED_LETTERS and lacks_it:
        letter = unicodedata.normalize("NFD", character.replace("Đ", "D"))[0]
        mask = with_mark(glyph(face, letter), character)
    elif isinstance(face, int):
        mask = StrokeFace(face).draw(character)
        mask = mask.crop(mask.getbbox())
    else:
        mask = lettering(face, character, 96)
    width = max(1, round(mask.width * _GLYPH_HEIGHT / mask.height))
    return mask.resize((width, _GLYPH_HEIGHT), Image.Resampling.BILINEAR)


@lru_cache(maxsize=65536)
def varied_glyph(file: Path, variant: int, text: str) -> Image.Image:
    """`text` at its natural size, bent and made bolder or thinner: no font is a plate's own."""
    mask = np.pad(np.asarray(_plain_glyph(file, text)), 6)
    if variant % 4:
        mask = bend(mask, random.Random(f"{text}{variant}"), 2.2)
    if variant % 3 == 1:
        is_dense = np.mean(mask > 127) > 0.27
        mask = cv2.dilate(mask, np.ones((2, 2) if is_dense else (3, 3), np.uint8))
    elif variant % 6 == 2:
        mask = cv2.addWeighted(mask, 0.4, cv2.erode(mask, np.ones((2, 2), np.uint8)), 0.6, 0)
    x, y, width, height = cv2.boundingRect((mask > 60).astype(np.uint8))
    return Image.fromarray(mask[y : y + height, x : x + width])


@lru_cache(maxsize=16384)
def _plain_glyph(file: Path, text: str) -> Image.Image:
    return lettering(file, text, _GLYPH_HEIGHT)


@cache
def _arabic_forms() -> dict[tuple[str, str], str]:
    """Unicode's ready-made shapes, by their letter and position, such as `<final>`."""
    shapes = map(chr, (*range(0xFBFC, 0xFC00), *range(0xFE80, 0xFEF5)))
    parts = {shape: unicodedata.decomposition(shape).split() for shape in shapes}
    return {(chr(int(code, 16)), position): shape for shape, (position, code) in parts.items()}


def joined_word(word: str) -> str:
    """An Arabic word as the shapes to draw from left to right. Any other stays as it is."""
    forms = _arabic_forms()
    if (word[0], "<isolated>") not in forms:
        return word
    shapes, joined_before = [], False
    for i, letter in enumerate(word):
        joins_next = (letter, "<initial>") in forms and i + 1 < len(word)
        position = "<initial>" if joins_next else "<isolated>"
        if joined_before:
            position = "<medial>" if joins_next else "<final>"
        shapes.append(forms[letter, position])
        joined_before = joins_next
    return "".join(reversed(shapes))


def font_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The named font files, and those below the named folders."""
    files = []
    for path in map(Path, paths):
        found = [path] if path.is_file() else sorted(path.rglob("[!.]*"))
        found = [file for file in found if file.suffix.lower() in FONT_SUFFIXES]
        if not found:
            raise AlprError(f"{path}: no font file here")
        files += found
    return files


class Fonts:
    """Stroke faces, the bundled fonts and the given ones. Each folder is equally likely."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]] = ()) -> None:
        self._files = bundled_fonts() + font_files(paths)
        self._matches: dict[tuple[str, str], list[list[Path]]] = {}

    def _families(self, characters: str, name: str = "") -> list[list[Path]]:
        if (characters, name) not in self._matches:
            folders: dict[Path, list[Path]] = {}
            for file in self._files:
                if name in file.name and font_characters(file).issuperset(characters):
                    folders.setdefault(file.parent, []).append(file)
            self._matches[characters, name] = list(folders.values())
        return self._matches[characters, name]

    def lacking(self, characters: Iterable[str]) -> str:
        """Those of `characters` that no font has."""
        return "".join(sorted(set(characters).difference(*map(font_characters, self._files))))

    def file(self, rng: random.Random, characters: str = "Aa0", name: str = "") -> Path:
        """A font that has `characters`, with `name` in its file name if there is such a one."""
        return rng.choice(
            rng.choice(self._families(characters, name) or self._families(characters))
        )

    def face(self, rng: random.Random, stroke_share: float, name: str = "") -> Face:
        """A face for a plate's Latin letters and digits."""
        if rng.random() < stroke_share:
            return rng.randrange(_STROKE_FACES)
        return self.file(rng, "AZ09", name)
