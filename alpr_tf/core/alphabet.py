"""Plate texts and their CTC labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alpr_tf.core.errors import AlprError

DIGITS = "0123456789"
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
PROVINCES = "皖沪津渝冀晋蒙辽吉黑苏浙京闽赣鲁豫鄂湘粤桂琼川贵云藏陕甘青宁新"
DEFAULT_CHARACTERS = DIGITS + LETTERS + PROVINCES + "警学"
BACKGROUND = "background"
MALAYSIAN_CLASSES = (*"0123456789ABCDEFGHJKLMNPQRSTUVWXYZ", BACKGROUND)
"""The classes of How and Sahari's character classifiers."""
BLANK = 0
WILDCARD = "*"

VARIANTS = {
    **dict.fromkeys("\u0622\u0623\u0625\u0671", "\u0627"),  # Alef with madda, hamza or wasla
    **dict.fromkeys("\u0649\u064a", "\u06cc"),  # Yeh
    **dict.fromkeys("\u06be\u06c1\u06d5", "\u0647"),  # Heh
    "\u0643": "\u06a9",  # Kaf
    "\u00d0": "\u0110",  # Eth, for D with a stroke
    "\u30f6": "\u30b1",  # Small ke, as in Sodegaura
    **{chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)},
}
"""Characters that keyboards give for one and the same on a plate, and the one that texts hold."""

_FOLD = str.maketrans({"O": "0", "I": "1", **VARIANTS})


def clean(text: str) -> str:
    """The registration alone: `ab-123 cd` gives `AB123CD`."""
    return "".join(c for c in text.upper() if c.isalnum())


def fold(text: str) -> str:
    """Write O as 0 and I as 1, which many plate faces and public labels don't tell apart.

    `VARIANTS` are folded too, since a user's own model may have them in its alphabet.
    """
    return text.translate(_FOLD)


def edit_distance(a: str, b: str) -> int:
    """The fewest insertions, deletions and replacements that turn `a` into `b`."""
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1]


@dataclass(frozen=True)
class Alphabet:
    """The characters that a model reads. Class 0 is the CTC blank, and also pads labels.

    An alphabet with `*` writes every character that it lacks that way.
    """

    characters: str = DEFAULT_CHARACTERS

    def __post_init__(self) -> None:
        if not self.characters or len(set(self.characters)) != len(self.characters):
            raise AlprError("an alphabet needs at least one character, and each only once")

    @property
    def classes(self) -> int:
        return len(self.characters) + 1

    @cached_property
    def twins(self) -> list[tuple[int, int]]:
        """The pairs of classes that `fold` makes one."""
        class_of = {character: i + 1 for i, character in enumerate(self.characters)}
        folded = ((c, fold(c)) for c in self.characters)
        return [(class_of[a], class_of[b]) for a, b in folded if a != b and b in class_of]

    def unknown(self, text: str) -> str:
        """The characters of `text` that are not in the alphabet."""
        lacking = set() if WILDCARD in self.characters else set(text) - set(self.characters)
        return "".join(sorted(lacking))

    def encode(self, text: str, length: int) -> np.ndarray:
        """Classes `(length,)`, padded with blanks."""
        classes = np.full(length, BLANK, np.int32)
        classes[: len(text)] = [
            self.characters.index(c if c in self.characters else WILDCARD) + 1 for c in text
        ]
        return classes

    def decode(self, classes: np.ndarray) -> str:
        """The text of a padded label."""
        return "".join(self.characters[c - 1] for c in classes.tolist() if c != BLANK)
