"""A head start for new characters: the weights of the known one that looks most like each."""

from collections.abc import Sequence

import numpy as np

from alpr_tf.core.alphabet import DIGITS, LETTERS
from alpr_tf.core.fonts import bundled_fonts, font_characters
from alpr_tf.data.synth.fonts import glyph

_HANDICAP = 4.0  # Taken off a new character's logit, so that it wins nowhere until it is taught.
_GRID = (8, 12)


def with_classes(weights: np.ndarray, known: Sequence[str], wanted: Sequence[str]) -> np.ndarray:
    """A class layer's kernel or bias `(..., known)` as `(..., wanted)`.

    A new class with no lookalike starts as the average one, and takes longer to learn.
    """

    def column(name: str) -> np.ndarray:
        if name in known:
            return weights[..., known.index(name)]
        if twin := lookalike(name, [c for c in known if c in wanted]):
            return weights[..., known.index(twin)] - _HANDICAP * (weights.ndim == 1)
        return np.asarray(weights[..., 1:].mean(axis=-1))

    return np.stack([column(name) for name in wanted], axis=-1)


def lookalike(character: str, known: Sequence[str]) -> str | None:
    """The Latin letter or digit of `known` that is nearest in shape, if a bundled font can tell."""
    font = next((f for f in bundled_fonts() if character in font_characters(f)), None)
    latin = [c for c in DIGITS + LETTERS if c in known]
    if font is None or not latin or not character.isalnum():
        return None
    shapes = np.stack([glyph(font, c).resize(_GRID) for c in (character, *latin)]).astype(float)
    return latin[int(np.square(shapes[1:] - shapes[0]).sum(axis=(1, 2)).argmin())]
