"""Drawing a plate whose text fills it, and the paint, wear and frame of any plate."""

import random
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from alpr_tf.core.scripts import CHINESE, KOREAN_SYLLABLES, MARKED_LETTERS
from alpr_tf.synth import ornaments
from alpr_tf.synth.colours import BLACK, BLUE, GREY, WHITE, Colour, any_colour, mix
from alpr_tf.synth.fonts import VARIANTS, Face, Fonts, glyph, varied_glyph
from alpr_tf.synth.layout import Area, Layout
from alpr_tf.synth.ornaments import stamp
from alpr_tf.synth.texts import UNREAD, Token, random_pattern, random_rows

_UNREAD_WIDTHS = {
    " ": (0.25, 1.0),
    "_": (1.0, 2.4),
    "-": (0.3, 0.6),
    ".": (0.2, 0.3),
    "*": (0.5, 1.2),
    "#": (1.0, 2.6),
    "!": (0.25, 0.5),
}
_KOREAN_STROKE_SHARE = 0.7


@dataclass
class Drawing:
    """One plate being drawn. It notes its `text`, and each character's place and gap."""

    canvas: Image.Image
    paper: Colour
    ink: Colour
    fonts: Fonts
    rng: random.Random

    def __post_init__(self) -> None:
        self.text, self.first_row, self.gap_pending = "", 0, False
        self.gaps: list[bool] = []
        self.places: list[Area] = []
        self._script_faces: dict[str, tuple[Path, int]] = {}

    def draw(self, layout: Layout) -> Area:
        """Draw a random text and all around it, and return the box around the characters."""
        rows = self._rows(layout)
        if not layout.patterns and layout.rows == 1:  # A long text needs a longer plate.
            height = min(self.canvas.height, round(self.canvas.width / (0.38 * len(rows[0]))))
            self.canvas = self.canvas.crop((0, 0, self.canvas.width, height))
        return self._registration(rows, self._furnish(layout), layout)

    def _rows(self, layout: Layout) -> list[list[Token]]:
        return random_rows(layout.patterns or random_pattern(layout.rows, self.rng), self.rng)

    def note(self, characters: str, area: Area) -> None:
        for character in characters:
            self.gaps.append(self.gap_pending and bool(self.text))
            self.places.append(area)
            self.text += character
            self.gap_pending = False

    def script_glyph(self, text: str, script: str) -> Image.Image:
        """The shape of `text`, in the one face that this plate has for the characters `script`."""
        if script not in self._script_faces:
            variant = self.rng.randrange(VARIANTS)
            self._script_faces[script] = self.fonts.file(self.rng, script), variant
        if text in KOREAN_SYLLABLES and self.rng.random() < _KOREAN_STROKE_SHARE:
            return glyph(self.fonts.face(self.rng, stroke_share=1.0), text)
        return varied_glyph(*self._script_faces[script], text)

    def _furnish(self, layout: Layout) -> Area:
        """Draw all that lies around the registration, and return the room left for it."""
        rng, (width, height) = self.rng, self.canvas.size
        pen = ImageDraw.Draw(self.canvas)
        if rng.random() < layout.artwork:
            ornaments.artwork(self.canvas, self.paper, self.ink, rng)
        left = right = width * rng.uniform(0.02, 0.07)
        if rng.random() < layout.band:
            left = self._band(0, width * rng.uniform(0.07, 0.11)) + left / 2
            if rng.random() < 0.15:
                right = right / 2 + width * 0.08
                self._band(width * 0.92, width)
        text = (
            min(0.9, rng.uniform(*layout.text_height) * (1 if layout.rows == 1 else 2.13)) * height
        )
        header, footer = rng.random() < layout.header, rng.random() < layout.footer
        spare = height - text
        top = spare * (0.5 + 0.22 * (header - footer) + rng.uniform(-0.08, 0.08))
        if header:
            self._caption(0, top)
        if footer:
            self._caption(top + text, height)
        if header and layout.artwork:
            for x in (0.04 * width, 0.82 * width):
                if rng.random() < 0.55:
                    y = rng.choice((0.04 * height, 0.04 * height, top + text + 2))
                    self._sticker((x, y, x + 0.14 * width, y + 0.7 * top))
            if rng.random() < 0.2:  # A tall one beside the last character, which is no 1.
                right += width * rng.uniform(0.03, 0.08)
                y = top + text * rng.uniform(0.2, 0.8)
                self._sticker(
                    (width - right + 2, y, width - right + 0.14 * width, y + 0.2 * height)
                )
        if rng.random() < 0.65:
            inset, radius = rng.randint(0, 3), rng.uniform(0.02, 0.15) * height
            edge = (inset, inset, width - 1 - inset, height - 1 - inset)
            pen.rounded_rectangle(edge, radius, outline=self.ink, width=rng.randint(1, 3))
        return left, top, width - right, top + text

    def _band(self, x1: float, x2: float) -> float:
        height, rng = self.canvas.height, self.rng
        pen = ImageDraw.Draw(self.canvas)
        colour, ink = (BLUE, WHITE) if rng.random() < 0.85 else (self.paper, self.ink)
        pen.rectangle((x1, 0, x2, height), mix(colour, any_colour(rng), 0.2))
        pen.circle(((x1 + x2) / 2, 0.3 * height), (x2 - x1) * 0.3, outline=mix(colour, ink, 0.7))
        letters = rng.choices("ABCDEFGHIKLNPRSZ", k=rng.randint(1, 2))
        step = (x2 - x1) * 0.38
        for i, letter in enumerate(letters):
            x = (x1 + x2 - step * len(letters)) / 2 + i * step
            area = (x, 0.62 * height, x + 0.9 * step, 0.85 * height)
            stamp(self.canvas, glyph(rng.randrange(8), letter), area, ink)
        return x2

    def _caption(self, y1: float, y2: float) -> None:
        rng, width = self.rng, self.canvas.width
        colour = mix(self.ink, any_colour(rng), rng.uniform(0, 0.5))
        if rng.random() < 0.18:
            ImageDraw.Draw(self.canvas).rectangle((0, y1 + 1, width, max(y1 + 1, y2 - 2)), colour)
            colour = self.paper
        half = min(0.1 * self.canvas.height, (y2 - y1) * rng.uniform(0.2, 0.38))
        middle, side = (y1 + y2) / 2, width * rng.uniform(0.1, 0.3)
        area = (side, middle - half, width - side, middle + half)
        ornaments.slogan(self.canvas, area, colour, self.fonts, rng)

    def _sticker(self, area: Area) -> None:
        x1, y1, x2, y2 = area
        ImageDraw.Draw(self.canvas).rectangle(area, any_colour(self.rng))
        colour, step = self.rng.choice((WHITE, BLACK)), (x2 - x1 - 4) / 2
        for i in range(2):
            digit = glyph(0, self.rng.choice("0123456789"))
            stamp(
                self.canvas, digit, (x1 + 3 + i * step, y1 + 2, x1 + (i + 1) * step, y2 - 2), colour
            )

    def _registration(self, rows: list[list[Token]], room: Area, layout: Layout) -> Area:
        """Draw the characters, and return the box around them."""
        rng = self.rng
        left, top, right, bottom = room
        face = self._face(layout)
        mask = Image.new("L", self.canvas.size)
        spans = [(top, bottom)]
        if len(rows) == 2:
            cut = top + (bottom - top) * rng.choice((0.5, 0.5, rng.uniform(0.4, 0.56)))
            gap = (bottom - top) * rng.uniform(0.025, 0.07)
            spans = [(top, cut - gap), (cut + gap, bottom)]
        spacing, fixed_pitch = rng.uniform(0.06, 0.3), rng.random() < 0.6
        spaced = [self._spaced(row, face, spacing, fixed_pitch) for row in rows]
        longest = max(length for _, length in spaced)
        natural = (spans[-1][1] - spans[-1][0]) * rng.uniform(0.55, 0.9)
        unit = min(natural, (right - left) / longest * rng.uniform(0.9, 1))
        for row, (places, length), (y1, y2) in zip(rows, spaced, spans, strict=True):
            start = left + (right - left - length * unit) * rng.triangular(0.2, 0.8)
            self.first_row, self.gap_pending = len(self.text), True
            for token, (x1, x2) in zip(row, places, strict=True):
                area = (start + x1 * unit, y1, start + x2 * unit, y2)
                self._token(mask, token, face, area)
                if token.characters in UNREAD:
                    self.gap_pending = True
                else:
                    self.note(token.characters, area)
        self._emboss(mask, (spans[-1][1] - spans[-1][0]), unit)
        return mask.getbbox() or room

    def _face(self, layout: Layout) -> Face:
        name = layout.font if self.rng.random() < 0.75 else ""
        return self.fonts.face(self.rng, layout.stroke_share, name)

    def _spaced(
        self, row: list[Token], face: Face, spacing: float, fixed_pitch: bool
    ) -> tuple[list[tuple[float, float]], float]:
        """Each token's left and right edge, and the row's length, in widths of an 8."""
        rng, places, x = self.rng, [], 0.0
        for token in row:
            first = token.characters[0]
            if first in UNREAD:
                width = cell = rng.uniform(*_UNREAD_WIDTHS[first])
            else:
                width, cell = self._width(token, face, fixed_pitch)
            places.append((x + (cell - width) / 2, x + (cell + width) / 2))
            x += cell + spacing
        return places, x - spacing

    def _width(self, token: Token, face: Face, fixed_pitch: bool) -> tuple[float, float]:
        """The width of a token's ink, and of the cell that it stands in."""
        first = token.characters[0]
        if first in CHINESE:
            return 1.08, 1.08
        if len(token.characters) > 1:
            width = self.rng.uniform(0.5, 0.95)
            return width, width
        if first in MARKED_LETTERS:
            first = "U"
        width = min(glyph(face, first).width / glyph(face, "8").width, 1.12 if fixed_pitch else 1.5)
        return width, 1.05 if fixed_pitch else width + 0.2 * (width < 0.5)

    def _token(self, mask: Image.Image, token: Token, face: Face, area: Area) -> None:
        rng, characters = self.rng, token.characters
        x1, y1, x2, y2 = area
        height = y2 - y1
        if characters == "*":
            ornaments.emblem(self.canvas, area, self.paper, rng)
        elif characters == "#":
            grown = height * rng.uniform(-0.1, 0.25)
            ornaments.picture(self.canvas, (x1, y1 - grown, x2, y2 + grown), self.ink, rng)
        elif characters == "!":
            ornaments.column(self.canvas, area, self.ink, face, rng)
        elif characters in "-.":
            half = height * rng.uniform(0.05, 0.08)
            y = y2 - half if characters == "." and rng.random() < 0.45 else y1 + height / 2
            ImageDraw.Draw(mask).rectangle((x1, y - half, x2, y + half), 255)
        elif characters in CHINESE:
            stamp(mask, self.script_glyph(characters, CHINESE), area, 255)
        elif characters not in UNREAD:
            if characters in MARKED_LETTERS[:-1] and rng.random() < 0.45:  # The mark stands above.
                y1, height = y1 - 0.22 * height, 1.22 * height
            if token.small and len(characters) == 1:
                lost = height * rng.uniform(0.2, 0.45)
                y1, height = y1 + lost * rng.choice((1, 1, 0.5)), height - lost
            stacked = len(characters) > 1
            if stacked:
                grown = height * rng.triangular(-0.05, 0.25, 0)
                y1, height = y1 - grown, height + 2 * grown
            step, gap = height / len(characters), height * rng.uniform(0.02, 0.07) * stacked
            for i, character in enumerate(characters):
                place = (x1, y1 + i * step + gap, x2, y1 + (i + 1) * step - gap)
                stamp(mask, glyph(face, character), place, 255)

    def _emboss(self, mask: Image.Image, height: float, unit: float) -> None:
        """Vary the weight, fade the paint, and add the light and shade of raised characters."""
        rng, pixels = self.rng, np.asarray(mask)
        if rng.random() < 0.4:
            soft = cv2.GaussianBlur(pixels, (3, 3), 0.9)
            level = rng.uniform(70, 150 if unit > 16 else 125)
            pixels = cv2.addWeighted(soft, 2.0, soft, 0, 128 - 2 * level + min(0, 2 * level - 128))
        if rng.random() < 0.4:
            shift = max(1, round(height * 0.03))
            dx, dy, relief = (
                rng.randint(-shift, shift),
                rng.randint(0, shift),
                Image.fromarray(pixels),
            )
            self.canvas.paste(mix(self.paper, BLACK, rng.uniform(0.2, 0.6)), (dx, dy), relief)
            self.canvas.paste(mix(self.paper, WHITE, rng.uniform(0.3, 1)), (-dx, -dy), relief)
        if rng.random() < 0.2:
            cells = np.frombuffer(rng.randbytes(6 * 20), np.uint8).reshape(6, 20)
            worn = cv2.resize(np.minimum(cells, 150) + 105, mask.size)
            pixels = cv2.multiply(pixels, worn, scale=1 / 255)
        ink = mix(self.ink, self.paper, rng.uniform(0, 0.25))
        self.canvas.paste(ink, (0, 0), Image.fromarray(pixels))

    def wear(self, bolts: bool) -> None:
        """Bolts, specks and scratches."""
        rng, (width, height) = self.rng, self.canvas.size
        pen = ImageDraw.Draw(self.canvas)
        if bolts and rng.random() < 0.65:
            x, colour = (
                rng.uniform(0.05, 0.3),
                rng.choice((BLACK, GREY, WHITE, mix(BLACK, GREY, 0.4))),
            )
            radius = width * rng.uniform(0.008, 0.018)
            for y in rng.choice(((0.1,), (0.14,), (0.1, 0.9), (0.5,))):
                for side in (x, 1 - x):
                    pen.circle((side * width, y * height), radius, colour)
        for _ in range(rng.choice((0, 0, 0, 3, 12))):
            x, y = rng.uniform(0, width), rng.uniform(0, height)
            colour = mix(self.paper, self.ink, rng.uniform(0, 0.7))
            pen.line((x, y, rng.gauss(x, 5), rng.gauss(y, 3)), colour, rng.randint(1, 2))

    def trim(self, inked: Area) -> tuple[Image.Image, Area]:
        """Cut into the plate, up to its characters, as tight crops do."""
        edges = (0, 0, *self.canvas.size)
        left, top, right, bottom = (
            round(ink + (edge - ink) * self.rng.random() ** 2)
            for ink, edge in zip(inked, edges, strict=True)
        )
        if self.first_row and self.rng.random() < 0.3:  # A small top row may lose its tips.
            top = round(inked[1] + self.canvas.height * self.rng.uniform(0, 0.06))
        return self.canvas.crop((left, top, right, bottom)), (0, 0, right - left, bottom - top)

    def frame(self) -> tuple[Image.Image, Area]:
        """Mount the plate in a dealer's frame or none. Returns the picture and the plate's box."""
        rng, (width, height) = self.rng, self.canvas.size
        if rng.random() < 0.4:
            return self.canvas, (0, 0, width, height)
        side, below = rng.randint(1, 6), rng.choice((0, 0, round(height * rng.uniform(0.1, 0.22))))
        colour = rng.choice((BLACK, BLACK, BLACK, GREY, WHITE, any_colour(rng)))
        framed = Image.new("RGB", (width + 2 * side, height + 2 * side + below), colour)
        mask = Image.new("L", self.canvas.size)
        ImageDraw.Draw(mask).rounded_rectangle((0, 0, width, height), rng.uniform(0, 8), 255)
        framed.paste(self.canvas, (side, side), mask)
        if rng.random() < 0.25:  # Its edge shines, or casts a shadow on the plate.
            inset, edge = rng.randint(0, side + 4), rng.choice((BLACK, GREY, WHITE))
            rim = (inset, inset, width + 2 * side - inset, height + 2 * side - inset)
            ImageDraw.Draw(framed).rounded_rectangle(rim, 6, outline=edge, width=rng.randint(1, 2))
        if below:
            area = (0.1 * width, side + height + 2, 0.95 * width, side + height + below)
            ornaments.slogan(framed, area, WHITE if sum(colour) < 380 else BLACK, self.fonts, rng)
        return framed, (side, side, side + width, side + height)
