"""A head start for new characters: the weights of a lookalike, or of any character."""

import random
import unicodedata
from collections.abc import Sequence

import keras
import numpy as np

from alpr_tf.core.alphabet import DIGITS, LETTERS
from alpr_tf.core.resample import crop_plate
from alpr_tf.io.fonts import bundled_fonts, font_characters
from alpr_tf.synth.fonts import glyph
from alpr_tf.synth.paste import outline_of
from alpr_tf.synth.plates import PlateRenderer

_HANDICAP = 4.0  # Taken off a new character's logit, so that it wins nowhere until it is taught.
_GRID, _NEARLY = (8, 12), 0.28
_PLATES = 96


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


def give_head_start(reader: keras.Model, known: str, alphabet: str) -> None:
    """Set the weights of the characters in `spotter`'s reader that are not `known`.

    Each must begin by answering where a character stands. From average weights, CTC puts it at an
    empty step, from where the reader learns whole plates by heart instead.
    """
    layer = reader.get_layer("characters")
    kept = [c for c in alphabet if c in known]
    columns = [0, *(alphabet.index(c) + 1 for c in kept)]
    kernel, bias = (weights[..., columns] for weights in layer.get_weights())
    wanted = ["", *alphabet]
    weights = [with_classes(values, ["", *kept], wanted) for values in (kernel, bias)]
    strange = [i for i, c in enumerate(wanted) if c not in known and not lookalike(c, kept)]
    if strange:
        generic = _any_character(keras.Model(reader.input, layer.input), kernel[0, 0], bias)
        weights[0][0, 0][:, strange], weights[1][strange] = generic[:-1, None], generic[-1]
    layer.set_weights(weights)


def _any_character(trunk: keras.Model, kernel: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Weights, the bias last, whose logit follows the best character's and stays below it.

    They are fitted on rendered plates. Half are upside down, for shapes that the reader lacks.
    """
    rng, renderer = random.Random(0), PlateRenderer()
    pieces = [renderer.render(rng).grey() for _ in range(_PLATES)]
    crops = np.stack([crop_plate(piece.pixels, outline_of(piece)) for piece in pieces])
    crops[::2] = crops[::2, ::-1]
    features = keras.ops.cast(trunk(crops[..., None].astype(np.float32)), "float32")
    features = keras.ops.convert_to_numpy(features).reshape(-1, len(kernel)).astype(float)
    logits = features @ kernel + bias
    features = np.pad(features, ((0, 0), (0, 1)), constant_values=1)
    ridge = np.eye(features.shape[1])
    weights = np.linalg.solve(features.T @ features + ridge, features.T @ logits[:, 1:].max(axis=1))
    weights[-1] -= np.quantile(features @ weights - logits.max(axis=1), 0.999) + _HANDICAP
    return weights


def lookalike(character: str, known: Sequence[str]) -> str | None:
    """The letter under an accent, or a Latin character of `known` with nearly the same shape."""
    if len(character) != 1 or not character.isalnum():
        return None
    if (base := unicodedata.normalize("NFD", character)[0]) in known:
        return base
    font = next((f for f in bundled_fonts() if character in font_characters(f)), None)
    latin = [c for c in DIGITS + LETTERS if c in known]
    if font is None or not latin:
        return None
    shapes = np.array([glyph(font, c).resize(_GRID) for c in (character, *latin)]) / 255
    distances = np.sqrt(np.square(shapes[1:] - shapes[0]).mean(axis=(1, 2)))
    return latin[int(distances.argmin())] if distances.min() < _NEARLY else None
