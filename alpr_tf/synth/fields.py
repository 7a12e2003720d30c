"""Drawing a plate whose layout gives each field and mark its place."""

# ruff: noqa: RUF001

from dataclasses import dataclass
from functools import cached_property

from PIL import Image, ImageDraw

from alpr_tf.core import scripts
from alpr_tf.core.alphabet import DIGITS
from alpr_tf.synth import ornaments
from alpr_tf.synth.colours import BLACK, GREY, any_colour, mix
from alpr_tf.synth.drawing import Drawing
from alpr_tf.synth.fonts import Face, glyph, joined_word, varied_glyph
from alpr_tf.synth.layout import Area, Field, Layout, Mark
from alpr_tf.synth.ornaments import stamp
from alpr_tf.synth.texts import UNREAD, random_rows

# The least and most room that something takes in its row, in the widths of a digit.
_ADVANCES = {" ": (0.2, 0.8), "_": (0.7, 1.9), "-": (0.45, 0.6), ".": (0.3, 0.6), "·": (1, 1)}
_SCRIPT_ADVANCES = {scripts.JAPANESE: 1.6, scripts.KOREAN: 1.05, scripts.THAI_LETTERS: 1.1}
# Plates show these letters in another form than the one that their text is written with.
_FORMS = {"ا": "أأأا", "ه": "\ufeeb" * 5 + "ه", "ی": "ى"}
_IRANIAN_ALEF = "\ufed2\ufedfا"  # Its whole name.
_THAI_TALL, _THAI_DEEP = "ปฝฟฬ", "ญฎฏฐ"
_MOST_STRETCH = 2.2  # By which a flat Arabic letter is made taller.
_MOST_DIGIT_ASPECT = 0.85
_STACKED_ASPECT = 1.0  # A Korean region's two syllables stand one above the other in less room.


@dataclass
class FieldDrawing(Drawing):
    """A plate of a layout that has `fields`."""

    def draw(self, layout: Layout) -> Area:
        rng, (width, height) = self.rng, self.canvas.size
        if rng.random() < layout.artwork:
            ornaments.artwork(self.canvas, self.paper, self.ink, rng)
        face, mask = self._face(layout), Image.new("L", self.canvas.size)
        for mark in layout.marks:
            if rng.random() < mark.chance:
                self._mark(mark, face)
        for field in layout.fields:
            if field.row == 1 and not self.first_row:
                self.first_row = len(self.text)
            self._field(mask, field, face)
        if rng.random() < 0.75:
            inset = rng.randint(0, 3)
            edge = (inset, inset, width - 1 - inset, height - 1 - inset)
            pen = ImageDraw.Draw(self.canvas)
            pen.rounded_rectangle(edge, rng.uniform(1, 8), None, self.ink, rng.randint(1, 2))
        self._emboss(mask, 0.45 * height, 14)
        return mask.getbbox() or (0, 0, width, height)

    @cached_property
    def _shift(self) -> tuple[float, float]:
        return self.rng.uniform(-0.012, 0.012), self.rng.uniform(-0.03, 0.03)

    def _in_pixels(self, area: Area, play: float = 0.0) -> Area:
        """With `play`, the area moves with the others of this plate, and varies in height."""
        (x1, y1, x2, y2), (width, height) = area, self.canvas.size
        if play:
            (dx, dy), grown = self._shift, (y2 - y1) * self.rng.uniform(-play, play)
            x1, y1, x2, y2 = x1 + dx, y1 + dy - grown, x2 + dx, y2 + dy + grown
        return x1 * width, y1 * height, x2 * width, y2 * height

    def _mark(self, mark: Mark, face: Face) -> None:
        rng, pen, area = self.rng, ImageDraw.Draw(self.canvas), self._in_pixels(mark.area)
        x1, y1, x2, y2 = area
        if mark.kind == "patch":
            pen.rectangle(area, mix(rng.choice(mark.colours), any_colour(rng), 0.15))
        elif mark.kind == "line":
            pen.line(area, self.ink, rng.randint(1, 2))
        elif mark.kind == "band":
            self._band(x1, x2)
        elif mark.kind == "emblem":
            ornaments.emblem(self.canvas, area, self.paper, rng)
        elif mark.kind == "column":
            ornaments.column(self.canvas, area, self.ink, face, rng)
        elif mark.kind == "bolt":
            radius, colour = (x2 - x1) * rng.uniform(0.35, 0.8), mix(GREY, BLACK, rng.random())
            pen.circle(((x1 + x2) / 2, (y1 + y2) / 2), radius, colour)
        elif mark.words:
            word = joined_word(rng.choice(mark.words))
            mask = varied_glyph(self.fonts.file(rng, word), 0, word)
            x1, y1, x2, y2 = self._in_pixels(mark.area, 0.05)
            half = min(x2 - x1, 1.35 * (y2 - y1) * mask.width / mask.height) / 2
            stamp(self.canvas, mask, ((x1 + x2) / 2 - half, y1, (x1 + x2) / 2 + half, y2), self.ink)
        else:
            ornaments.slogan(self.canvas, area, self.ink, self.fonts, rng)

    def _field(self, mask: Image.Image, field: Field, face: Face) -> None:
        rng = self.rng
        text = "".join(token.characters for token in random_rows(field.patterns, rng)[0])
        cells = self._cells(text, field)
        shapes = {c: self._shape(c, field, face) for c in text if c not in UNREAD}
        tallest = max(shape.height for shape in shapes.values())
        fill, evenness = rng.uniform(0.72, 0.92), rng.uniform(0, 0.9)
        self.gap_pending = True
        for character, (x1, y1, x2, y2) in zip(text, cells, strict=True):
            x, y, width, height = (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1
            if character in UNREAD:
                self.gap_pending = True
                if character in "-.·":
                    half = 0.32 * width if character == "-" else 0.08 * height
                    dash = (x - half, y - 0.07 * height, x + half, y + 0.07 * height)
                    ImageDraw.Draw(mask).rectangle(dash, 255)
                continue
            shape = shapes[character]
            if character.isascii() and field.digits == DIGITS:
                width = min(fill * width, height * _MOST_DIGIT_ASPECT * fill)
                width *= min(1.1, shape.width / glyph(face, "8").width)
            elif character.isascii() or character in scripts.ARABIC or field.patterns == "H":
                height *= (shape.height / tallest) ** evenness
                if shape.height < 0.5 * tallest and character == "0":
                    height = min(height, 0.55 * (y2 - y1))
                aspect = shape.width / shape.height
                room = width * (fill if character.isascii() else min(1.0, fill + 0.1))
                width = min(room, height * aspect * rng.uniform(0.85, 1.3))
                height = min(height, _MOST_STRETCH * width / aspect)
                y += (y2 - y1 - height) * rng.uniform(-0.25, 0.25)
            else:
                width, y, height = self._block(character, shape, fill * width, y, height)
            area = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
            stamp(mask, shape, area, 255)
            if field.read:
                self.note(character, area)

    def _block(
        self, character: str, shape: Image.Image, width: float, y: float, height: float
    ) -> tuple[float, float, float]:
        """The width, middle and height of a character that fills its cell."""
        rng = self.rng
        if character in scripts.JAPANESE:
            flat = shape.height < 0.35 * shape.width
            return 1.06 * width, y, height * (0.16 if flat else 1)
        if character in _THAI_TALL + _THAI_DEEP:
            more = height * rng.uniform(0, 0.2)
            return width, y + more / 2 * (1 if character in _THAI_DEEP else -1), height + more
        lost = height * rng.uniform(0, 0.06)
        if character in scripts.KOREAN:
            width, lost = width * rng.uniform(0.9, 1.2), height * rng.uniform(0, 0.25)
        return width, y - lost * rng.uniform(0, 0.3), height - lost

    def _cells(self, text: str, field: Field) -> list[Area]:
        rng, (x1, y1, x2, y2) = self.rng, self._in_pixels(field.area, 0.06)
        if field.patterns == "R" and x2 - x1 < _STACKED_ASPECT * (y2 - y1):
            return [(x1, y1, x2, (y1 + y2) / 2 - 1), (x1, (y1 + y2) / 2 + 1, x2, y2)]
        gaps = {character: rng.uniform(*room) for character, room in _ADVANCES.items()}
        advances = [gaps.get(c) or _advance(c) for c in text]
        unit = min(field.pitch * self.canvas.width * 1.08, (x2 - x1) / sum(advances))
        unit *= rng.uniform(0.9, 1)
        x = x1 + (x2 - x1 - unit * sum(advances)) * rng.triangular(0.05, 0.95)
        cells = []
        for advance in advances:
            cells.append((x, y1, x + unit * advance, y2))
            x += unit * advance
        return cells

    def _shape(self, character: str, field: Field, face: Face) -> Image.Image:
        if character in DIGITS and field.digits != DIGITS:
            return self.script_glyph(field.digits[int(character)], field.digits)
        if character.isascii():
            return glyph(face, character)
        if character == "ا" and field.patterns == "F":
            return self.script_glyph(_IRANIAN_ALEF, scripts.ARABIC + _IRANIAN_ALEF)
        if character in scripts.ARABIC:
            form = self.rng.choice(_FORMS.get(character, character))
            return self.script_glyph(form, scripts.ARABIC + "أى\ufeeb")
        if field.patterns == "H":
            return self.script_glyph(character, scripts.HIRAGANA)
        script = next(script for script in _SCRIPT_ADVANCES if character in script)
        return self.script_glyph(character, script)


def _advance(character: str) -> float:
    return next((room for script, room in _SCRIPT_ADVANCES.items() if character in script), 1.0)
