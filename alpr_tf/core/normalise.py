"""One form for each character of a plate, whichever keyboard or program it came from."""

import re
import unicodedata
from collections.abc import Callable

from alpr_tf.core.alphabet import VARIANTS

ARABIC_LETTER = "[\u0621-\u063f\u0641-\u064a\u066e-\u06d3]"
"""A regular expression for one letter of the Arabic script."""

LEFT_TO_RIGHT_OVERRIDE = "\u202d"
_END_OF_OVERRIDE = "\u202c"
_NON_JOINER = "\u200c"
_TATWEEL = "\u0640"
_JAPANESE_DASH = "\u30fc"  # A letter to Unicode, and what the dash key gives on a kana keyboard.
_INVISIBLE_CATEGORIES = ("Cf", "Mn", "Mc", "Me")
_BETWEEN_ARABIC_LETTERS = re.compile(f"(?<={ARABIC_LETTER})(?={ARABIC_LETTER})")


class Translation(dict[int, str]):
    """A table for `str.translate` that asks `replace` once for each character it meets."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace

    def __missing__(self, code: int) -> str:
        self[code] = self._replace(chr(code))
        return self[code]


def plain_character(character: str) -> str:
    """A letter or digit in its usual form, nothing for a mark, and a space for a separator."""
    if character == _TATWEEL or unicodedata.category(character) in _INVISIBLE_CATEGORIES:
        return ""
    if character.isdecimal():
        return str(int(character))
    if character == _JAPANESE_DASH or not character.isalnum():
        return " "
    return VARIANTS.get(character, character)


_PLAIN = Translation(plain_character)
_VISIBLE = Translation(lambda c: "" if unicodedata.category(c) == "Cf" else c)


def capitals(typed: str) -> str:
    """Upper case, with full-width, decomposed and presentation forms undone."""
    return unicodedata.normalize("NFKC", typed).upper()


def normalise(typed: str) -> str:
    """The letters and digits of `typed` in their usual forms, with a space between groups.

    The order stays as it is; `spellings` sees to that.

    >>> normalise("mü-zx 48")
    'MÜ ZX 48'
    """
    return " ".join(capitals(typed).translate(_PLAIN).split())


def without_marks(text: str) -> str:
    """`text` without direction marks and other characters that take no room."""
    return text.translate(_VISIBLE)


def for_display(text: str) -> str:
    """A plate's text with the marks that make a terminal or a browser show it as on the plate.

    They would otherwise join Arabic letters into a word, and show the groups in reverse.
    """
    if not re.search(ARABIC_LETTER, text):
        return text
    apart = _BETWEEN_ARABIC_LETTERS.sub(_NON_JOINER, text)
    return LEFT_TO_RIGHT_OVERRIDE + apart + _END_OF_OVERRIDE
