"""How a country's plates are described. `world.py` holds the descriptions."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

from alpr_tf.core.alphabet import DIGITS
from alpr_tf.synth.colours import Colour, PaperAndInk
from alpr_tf.synth.texts import characters_of

Area = tuple[float, float, float, float]
"""Left, top, right and bottom. In a layout, they are shares of the plate's sides."""


@dataclass(frozen=True)
class Field:
    """Characters that have a fixed place on the plate.

    Attributes:
        patterns: Those of `texts.py`, with "|" between them.
        area: Where the characters stand, about its middle.
        pitch: The most width that a digit may take, as a share of the plate's.
        digits: The shapes that are drawn for 0 to 9.
        row: 1 for a field of the second row.
        read: Whether it is part of the plate's text.
    """

    patterns: str
    area: Area
    pitch: float = 1.0
    digits: str = DIGITS
    row: int = 0
    read: bool = True


@dataclass(frozen=True)
class Mark:
    """Something beside the registration, on a share `chance` of the plates.

    A "patch" has one of `colours`, and a "word" is one of `words`, or a made-up one.
    """

    kind: Literal["patch", "word", "line", "emblem", "column", "band", "bolt"]
    area: Area
    words: tuple[str, ...] = ()
    colours: tuple[Colour, ...] = ()
    chance: float = 1.0


@dataclass(frozen=True)
class Layout:
    """A family of plates: either `patterns`, which fill the plate, or `fields` and `marks`.

    Attributes:
        weight: How often it is drawn, against the others.
        aspect: The least and most width, in heights.
        colours: Paper and ink. None at all means random ones.
        patterns: Those of `texts.py`, with "|" between them. With no fields either, random ones.
        text_height: The least and most height of a row of `patterns`, as a share of the plate's.
        band, header, footer, artwork: The chances of a country band, captions and a picture.
        stroke_share: The chance of a face of `strokes.py` in place of a font file.
        font: A part of the file name of the font that is most like the real one.
    """

    name: str
    weight: float
    aspect: tuple[float, float]
    colours: tuple[PaperAndInk, ...] = ()
    patterns: str = ""
    text_height: tuple[float, float] = (0.6, 0.76)
    rows: int = 1
    fields: tuple[Field, ...] = ()
    marks: tuple[Mark, ...] = ()
    band: float = 0.0
    header: float = 0.0
    footer: float = 0.0
    artwork: float = 0.0
    stroke_share: float = 0.45
    font: str = ""

    @property
    def text_patterns(self) -> list[str]:
        """The patterns of its whole text. There are none if the reader can't read it."""
        if not self.fields:
            return self.patterns.split("|") if self.patterns else ["A"]
        choices = [field.patterns.split("|") for field in self.fields if field.read]
        return ["".join(parts) for parts in product(*choices)] if choices else []

    @property
    def characters(self) -> set[str]:
        """All that its text may hold."""
        return characters_of("".join(self.text_patterns))

    @property
    def drawn_characters(self) -> set[str]:
        """All that fonts must have for it."""
        drawn = self.characters
        for field in self.fields:
            drawn |= characters_of(field.patterns) | set(field.digits)
        return drawn.union(*(word for mark in self.marks for word in mark.words))
