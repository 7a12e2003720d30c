"""Flat, clean plates of every layout. `paste` and `camera` then make them look photographed."""

import os
import random
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from alpr_tf.core.alphabet import DEFAULT_CHARACTERS, WILDCARD, Alphabet
from alpr_tf.core.errors import AlprError
from alpr_tf.core.geometry import box_corners
from alpr_tf.data.labels import Label
from alpr_tf.io.fonts import coverage, system_fonts
from alpr_tf.synth.colours import Colour, any_colour, mix, random_colours
from alpr_tf.synth.drawing import Drawing
from alpr_tf.synth.fields import FieldDrawing
from alpr_tf.synth.fonts import Fonts
from alpr_tf.synth.layout import Layout
from alpr_tf.synth.texts import characters_of
from alpr_tf.synth.world import LAYOUTS

_TRIMMED_SHARE = 0.12
_SHORTEST_TRIMMED = 4  # Fewer characters are no plate without its edges.


@dataclass(frozen=True, eq=False)
class Piece:
    """A small picture of one plate, or of something that is none.

    A rendered plate knows more of its characters: `gaps` says which start a new group, and
    `places` are their boxes `(N, 4)` as shares of the plate.
    """

    pixels: np.ndarray
    label: Label
    alpha: np.ndarray | None = None
    gaps: tuple[bool, ...] = ()
    places: np.ndarray | None = None

    def grey(self) -> "Piece":
        return replace(self, pixels=cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY))


class PlateRenderer:
    """Draws RGB plates with exact corners.

    Args:
        fonts: The faces to draw with.
        layouts: By default, all that have a text.
        alphabet: Leaves out the layouts whose texts it can't spell.

    Example:
        piece = PlateRenderer().render(random.Random(0))
    """

    def __init__(
        self,
        fonts: Fonts | None = None,
        layouts: Sequence[Layout] = (),
        alphabet: Alphabet | None = None,
    ) -> None:
        self.fonts = fonts or Fonts()
        self._layouts = list(layouts) or [layout for layout in LAYOUTS if layout.characters]
        if alphabet:
            # Latin plates stay even for an alphabet that lacks a letter: they show what a plate is.
            known = set(alphabet.characters) | set(filter(str.isascii, DEFAULT_CHARACTERS))
            if WILDCARD in known:
                known |= set(DEFAULT_CHARACTERS)
            self._layouts = [kept for each in self._layouts if (kept := _spelt(each, known))]
        self._weights = [layout.weight for layout in self._layouts]

    @staticmethod
    def of_layouts(
        names: Sequence[str], fonts: Sequence[str | os.PathLike[str]] = ()
    ) -> "PlateRenderer":
        """A renderer of the named layouts, or of all. The system's fonts fill in for `fonts`.

        Raises `AlprError` for an unknown name, and for a script that no font has.
        """
        known = {layout.name: layout for layout in LAYOUTS}
        if unknown := [name for name in names if name.lower() not in known]:
            raise AlprError(f"no layout is called {unknown[0]}; there are {', '.join(known)}")
        layouts = [known[name.lower()] for name in names]
        wanted = set[str]().union(*(layout.drawn_characters for layout in layouts))
        if lacking := Fonts(fonts).lacking(wanted):
            fonts = [*fonts, *(f for f in system_fonts() if not coverage(f).isdisjoint(lacking))]
        if lacking := Fonts(fonts).lacking(wanted):
            scripts = sorted({unicodedata.name(c).split()[0].title() for c in lacking})
            raise AlprError(
                f"no font here has {' or '.join(scripts)}; install Noto Sans {scripts[0]} (in "
                "Debian, fonts-noto-core), or give a font with --font"
            )
        return PlateRenderer(Fonts(fonts), layouts)

    def render(self, rng: random.Random, width: int = 208) -> Piece:
        """One random plate, about `width` pixels wide."""
        layout = rng.choices(self._layouts, self._weights)[0]
        aspect = rng.uniform(*layout.aspect)
        width = round(width * min(1.15, (0.6 if layout.fields else 0.45) + 0.2 * aspect))
        paper, ink = rng.choice(layout.colours) if layout.colours else random_colours(rng)
        paper = mix(paper, any_colour(rng), rng.uniform(0, 0.12))
        canvas = Image.new("RGB", (width, round(width / aspect)), paper)
        drawing = self._drawing(layout, canvas, paper, ink, rng)
        inked = drawing.draw(layout)
        drawing.wear(bolts=not any(mark.kind == "bolt" for mark in layout.marks))
        places = None
        if rng.random() < _TRIMMED_SHARE and len(drawing.text) >= _SHORTEST_TRIMMED:
            picture, box = drawing.trim(inked)
        else:
            picture, box = drawing.frame()
            if drawing.places:
                places = np.array(drawing.places) / np.tile(drawing.canvas.size, 2)
        text, rows = drawing.text, 2 if drawing.first_row else 1
        first_row = drawing.first_row or len(text)
        label = Label(text or None, np.array(box), box_corners(box), rows, first_row)
        return Piece(np.asarray(picture), label, None, tuple(drawing.gaps), places)

    def _drawing(
        self, layout: Layout, canvas: Image.Image, paper: Colour, ink: Colour, rng: random.Random
    ) -> Drawing:
        kind = FieldDrawing if layout.fields else Drawing
        return kind(canvas, paper, ink, self.fonts, rng)


def _spelt(layout: Layout, known: set[str]) -> Layout | None:
    """The layout with only the patterns whose characters are all `known`, if any is left."""
    if layout.characters <= known:
        return layout
    kept = [p for p in layout.patterns.split("|") if p and characters_of(p) <= known]
    return replace(layout, patterns="|".join(kept)) if kept else None
