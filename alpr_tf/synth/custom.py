"""Plates of a user's own patterns, alphabet, colours and fonts, in any script."""

import os
import random
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageColor

from alpr_tf.core.alphabet import DIGITS, LETTERS, clean
from alpr_tf.core.errors import AlprError
from alpr_tf.core.normalise import capitals
from alpr_tf.data.checks import MAX_TEXT
from alpr_tf.io.fonts import bundled_fonts, coverage, sized_font, system_fonts
from alpr_tf.synth.colours import Colour
from alpr_tf.synth.drawing import Drawing
from alpr_tf.synth.fonts import Face, Fonts, font_files, glyph
from alpr_tf.synth.layout import Area, Layout
from alpr_tf.synth.ornaments import stamp
from alpr_tf.synth.plates import PlateRenderer
from alpr_tf.synth.texts import SEPARATORS, Token

_DEFAULT_PATTERNS = ("LL DDD LL", "LLL-DDDD", "DDDD LLL", "L DDD LL", "DD LL DDD")
_POSITION = re.compile(r"\[([^\[\]]*)\]|(.)", re.DOTALL)
_MEASURED_SIZE = 96

_Pattern = list[list[str]]
"""For each row and position, the characters to choose from, or a separator."""


class CustomRenderer(PlateRenderer):
    """Draws a plate in one typeface, and keeps each character's own height and width.

    Args:
        patterns: L is a letter, D a digit, A either, and `[XYZ]` one of those. "/" starts the
            second row. Space, "-", "." and "*" (an emblem) are drawn but are no part of the text.
            Digits and letters outside A to Z stand for themselves.
        alphabet: The letters and digits. If it lacks either kind, A to Z or 0 to 9 fill in.
        colours: Such as "black/yellow" or "#fff/#003399", the ink first. Random if none.
        fonts: Files or folders. Without any, or for what they lack, ours and the system's.
    """

    def __init__(
        self,
        patterns: Sequence[str] = (),
        alphabet: str = "",
        colours: Sequence[str] = (),
        fonts: Sequence[str | os.PathLike[str]] = (),
    ) -> None:
        characters = "".join(dict.fromkeys(clean(capitals(alphabet))))
        if alphabet and not characters:
            raise AlprError(f"the alphabet {alphabet!r} holds no letter or digit")
        letters = "".join(c for c in characters if not c.isdigit()) or LETTERS
        digits = "".join(c for c in characters if c.isdigit()) or DIGITS
        codes = {"L": letters, "D": digits, "A": letters + digits}
        self._patterns = {text: _parsed(text, codes) for text in patterns or _DEFAULT_PATTERNS}
        pairs = tuple(map(_paper_and_ink, colours))
        super().__init__(Fonts(), [_layout(*item, pairs) for item in self._patterns.items()])
        places = (place for rows in self._patterns.values() for row in rows for place in row)
        self.characters = "".join(sorted(set("".join(places)) - set(SEPARATORS)))
        self._typefaces = _typefaces(self.characters, font_files(fonts))

    def _drawing(
        self, layout: Layout, canvas: Image.Image, paper: Colour, ink: Colour, rng: random.Random
    ) -> Drawing:
        pattern, typeface = self._patterns[layout.name], rng.choice(self._typefaces)
        return _OwnDrawing(canvas, paper, ink, self.fonts, rng, pattern, typeface)


def _parsed(pattern: str, codes: dict[str, str]) -> _Pattern:
    rows: _Pattern = [[]]
    for listed, code in _POSITION.findall(pattern.strip().upper()):
        if code == "/":
            rows.append([])
        elif code and code in SEPARATORS:
            rows[-1].append(code)
        elif code in codes:
            rows[-1].append(codes[code])
        elif (choices := clean(capitals(listed or code))) and (listed or code not in LETTERS):
            rows[-1].append(choices)
        else:
            raise AlprError(
                f"the pattern {pattern!r} may hold L (letter), D (digit), A (either), [XYZ] (one "
                f"of those), / (second row) and {SEPARATORS!r}, not {code or listed!r}"
            )
    lengths = [sum(place not in SEPARATORS for place in row) for row in rows]
    if len(rows) > 2 or not all(lengths) or sum(lengths) > MAX_TEXT:
        raise AlprError(
            f"the pattern {pattern!r} needs one or two rows, with 1 to {MAX_TEXT} characters in all"
        )
    return rows


def _paper_and_ink(pair: str) -> tuple[Colour, Colour]:
    with suppress(ValueError):
        ink, paper = (ImageColor.getrgb(name.strip())[:3] for name in pair.split("/"))
        if ink != paper:
            return paper, ink
    raise AlprError(f"colours are INK/BACKGROUND, such as black/yellow or #fff/#039, not {pair!r}")


def _layout(name: str, rows: _Pattern, colours: tuple[tuple[Colour, Colour], ...]) -> Layout:
    longest = max(map(len, rows))
    aspect = max(2.0, 0.46 * longest) if len(rows) == 1 else max(1.2, 0.28 * longest)
    heights = (0.58, 0.76) if len(rows) == 1 else (0.34, 0.42)
    return Layout(name, 1, (0.9 * aspect, 1.15 * aspect), colours, "L", heights, len(rows))


@dataclass(frozen=True)
class _Glyph:
    """Its top and bottom in heights of a row, and its width against the usual one."""

    font: Path
    top: float
    bottom: float
    width: float


def _typefaces(characters: str, given: list[Path]) -> list[dict[str, _Glyph]]:
    """One for each font that has the most of `characters`, with others filling its gaps."""
    for file in given:
        if not coverage(file):
            raise AlprError(f"{file}: not a font that can be read")
    wanted, files = set(characters), [*given, *bundled_fonts()]
    if wanted.difference(*map(coverage, files)):
        files += system_fonts()
    if lacking := wanted.difference(*map(coverage, files)):
        raise AlprError(f"no font here has {''.join(sorted(lacking))}; give one with --font")
    upright = [file for file in files if not re.search("Italic|Oblique", file.name)]
    counts = {file: len(wanted & coverage(file)) for file in given or upright or files}
    if not any(counts.values()):
        raise AlprError(f"the given fonts have none of {characters}")
    typefaces = []
    for file in (file for file, count in counts.items() if count == max(counts.values())):
        fonts = {
            c: next(f for f in (file, *upright, *files) if c in coverage(f)) for c in characters
        }
        typefaces.append(_measured(fonts))
    return typefaces


def _measured(fonts: dict[str, Path]) -> dict[str, _Glyph]:
    """All on one baseline, so that Ö is taller than O, and the Arabic zero stays a dot."""
    opened = {file: sized_font(file, _MEASURED_SIZE) for file in {*fonts.values()}}
    spans = {}
    for character, file in fonts.items():
        mask, (_, y) = opened[file].getmask2(character, "L", anchor="ls")
        if not (ink := mask.getbbox()):
            raise AlprError(f"{file} draws nothing for {character}")
        spans[character] = (y + ink[1], y + ink[3], ink[2] - ink[0])
    top, bottom = min(s[0] for s in spans.values()), max(s[1] for s in spans.values())
    usual = sorted(width for _, _, width in spans.values())[len(spans) // 2]
    return {
        c: _Glyph(fonts[c], (y1 - top) / (bottom - top), (y2 - top) / (bottom - top), width / usual)
        for c, (y1, y2, width) in spans.items()
    }


@dataclass
class _OwnDrawing(Drawing):
    pattern: _Pattern
    typeface: dict[str, _Glyph]

    def _rows(self, layout: Layout) -> list[list[Token]]:
        return [[Token(self.rng.choice(place)) for place in row] for row in self.pattern]

    def _width(self, token: Token, face: Face, fixed_pitch: bool) -> tuple[float, float]:
        width = self.typeface[token.characters].width
        return width, max(width, 1.0 if fixed_pitch else 0.5)

    def _token(self, mask: Image.Image, token: Token, face: Face, area: Area) -> None:
        if not (own := self.typeface.get(token.characters)):
            return super()._token(mask, token, face, area)
        x1, y1, x2, y2 = area
        place = (x1, y1 + own.top * (y2 - y1), x2, y1 + own.bottom * (y2 - y1))
        stamp(mask, glyph(own.font, token.characters), place, 255)
