"""Glyph masks from font files and from stroke faces."""

import os
import random
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from PIL import Image, ImageDraw

from alpr_tf.core.errors import AlprError
from alpr_tf.io.fonts import bundled_fonts, font_characters, sized_font
from alpr_tf.synth.strokes import StrokeFace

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
