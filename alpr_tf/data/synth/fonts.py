"""Glyph masks from font files and from stroke faces."""

import os
import random
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from alpr_tf.core.errors import AlprError
from alpr_tf.core.fonts import bundled_fonts, font_characters, sized_font
from alpr_tf.data.synth.strokes import StrokeFace

Face = Path | int
"""A font file, or the seed of a stroke face."""

_GLYPH_HEIGHT = 56
_STROKE_FACES = 500
_SUFFIXES = (".ttf", ".otf", ".ttc")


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
    if isinstance(face, int):
        mask = StrokeFace(face).draw(character)
        mask = mask.crop(mask.getbbox())
    else:
        mask = lettering(face, character, 96)
    width = max(1, round(mask.width * _GLYPH_HEIGHT / mask.height))
    return mask.resize((width, _GLYPH_HEIGHT), Image.Resampling.BILINEAR)


@cache
def coverage(file: Path) -> frozenset[str]:
    """A font's characters. None for a damaged file, on which fontTools raises nearly any type."""
    try:
        sized_font(file, _GLYPH_HEIGHT)
        return font_characters(file)
    except Exception:
        return frozenset()


@cache
def system_fonts() -> list[Path]:
    from matplotlib.font_manager import findSystemFonts

    return sorted(map(Path, findSystemFonts()))


@cache
def font_for(character: str, size: int) -> ImageFont.FreeTypeFont:
    """A bundled font that has `character`, or else one of the system's, or else any."""
    for files in (bundled_fonts, system_fonts):
        if found := next((file for file in files() if character in coverage(file)), None):
            return _font(found, size)
    return _font(bundled_fonts()[0], size)


def font_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The named font files, and those below the named folders."""
    files = []
    for path in map(Path, paths):
        found = [path] if path.is_file() else sorted(path.rglob("[!.]*"))
        found = [file for file in found if file.suffix.lower() in _SUFFIXES]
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
