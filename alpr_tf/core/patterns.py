"""Plate patterns such as `LLDDLLL`, as a hint to the decoder."""

from collections.abc import Callable, Sequence

import numpy as np

from alpr_tf.core.alphabet import Alphabet, fold
from alpr_tf.core.errors import AlprError

_KINDS: dict[str, Callable[[str], bool]] = {"L": str.isalpha, "D": str.isdigit, "A": str.isalnum}
_LEAST_ODDS = 0.1


class Patterns:
    """L is a letter, D a digit and A either. Spaces, dashes and dots don't count."""

    def __init__(self, patterns: Sequence[str], alphabet: Alphabet) -> None:
        characters = " " + alphabet.characters
        allowed = {kind: [fits(c) for c in characters] for kind, fits in _KINDS.items()}
        self._folded = np.array(list(fold(characters)))
        self._masks = []
        for pattern in patterns:
            kinds = [c for c in pattern.upper() if c not in " -."]
            if not kinds or not set(kinds) <= set(_KINDS):
                raise AlprError(
                    f"the pattern {pattern!r} may hold only L (letter), D (digit) and A (either)"
                )
            self._masks.append(np.array([allowed[kind] for kind in kinds]))

    def settle(self, classes: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, float]:
        """The nearest reading that fits a pattern, and its odds against the reader's own choice.

        `steps (L, C)` are the probabilities at the steps of the characters.
        O and 0, and I and 1, trade places freely. Any other character gives way only to one that
        the reader found nearly as likely. If nothing fits, `classes` itself comes back.
        """
        masks = [mask for mask in self._masks if len(mask) == len(classes)]
        positions = np.arange(len(classes))
        if not masks or any(mask[positions, classes].all() for mask in masks):
            return classes, 1.0
        odds = steps / steps[positions, classes][:, None]
        odds[self._folded == self._folded[classes][:, None]] = 1.0
        best = max((odds * mask for mask in masks), key=lambda fit: fit.max(axis=1).prod())
        joint = float(best.max(axis=1).prod())
        if joint < _LEAST_ODDS:
            return classes, 1.0
        best[positions, classes] *= 2  # A character that fits already beats its twin.
        return best.argmax(axis=1), joint
