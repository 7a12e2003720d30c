"""From a plate as someone typed it to the texts that a reader may give for it.

A reader's text runs left to right, as the characters stand on the plate. People who write right
to left type them in another order, and two cars may differ in nothing but that order.
"""

import re
from typing import NamedTuple

from alpr_tf.core.normalise import ARABIC_LETTER, LEFT_TO_RIGHT_OVERRIDE, normalise, without_marks

_IRAN, _TUNISIA, _ALEF_SPELT_OUT, _ALEF = "ایران", "تونس", "الف", "\u0627"
_ARABIC = re.compile(ARABIC_LETTER)
_RUN = re.compile(r"\d+|[^\d ]+")
_LETTERS_AND_NUMBER = re.compile(rf"((?:{ARABIC_LETTER} ?){{1,4}})([\d ]+)")
_NUMBER_AND_LETTERS = re.compile(rf"([\d ]+)((?:{ARABIC_LETTER} ?){{1,4}})")
_THAI_PROVINCE = re.compile(r"^(\d? ?[\u0e01-\u0e2e ]{1,4}\d{1,4}) [\u0e01-\u0e4e]{3,}$")
_TUNISIAN_NUMBER_LENGTH = 4

_IRANIAN_ORDERS = {
    "2L32": (0, 1, 2, 3),
    "23L2": (3, 2, 1, 0),
    "3L22": (2, 1, 0, 3),
    "22L3": (1, 2, 3, 0),
}
"""By the typed groups' lengths, which of them stands at each place of `12 L 345 67`."""

_SAUDI_LETTERS = dict(zip("ابحدرسصطعقکلمنهوی", "ABJDRSXTEGKLZNHUV", strict=True))
_LATIN_TWINS = str.maketrans("АВЕКМНОРСТУХІΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEKMHOPCTYXIABEZHIKMNOPTYX")  # noqa: RUF001

NEEDS_SPELLING = re.compile(r"[\u0370-\u04ff\u0621-\u06d3]|[\u0e01-\u0e4e]{3}")
"""A normalised text in which this finds nothing is its own only spelling."""


class Spellings(NamedTuple):
    """Texts with a space between groups. Each of `sure` is the plate that was meant, and each of
    `possible` may be that plate or another one. The likeliest comes first."""

    sure: tuple[str, ...]
    possible: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The likeliest text, without spaces."""
        return (*self.sure, *self.possible)[0].replace(" ", "")


def spellings(typed: str) -> Spellings:
    """The texts that `typed` may stand for.

    >>> spellings("zx-t 482")
    Spellings(sure=('ZX T 482',), possible=())
    """
    text = _THAI_PROVINCE.sub(r"\1", normalise(typed))
    if _ARABIC.search(text):
        return _arabic(typed, text)
    latin = text.translate(_LATIN_TWINS)
    if latin != text and latin.isascii():
        return Spellings((text, latin))
    return Spellings((text,))


def _arabic(typed: str, text: str) -> Spellings:
    runs = _RUN.findall(text.replace(_IRAN, " "))
    if sum(map(str.isdigit, runs)) > 1 and (between := _letter_between_numbers(runs)):
        return between
    if found := _LETTERS_AND_NUMBER.fullmatch(text):
        return _egyptian(typed, text, letters=found[1], number=found[2])
    if found := _NUMBER_AND_LETTERS.fullmatch(text):
        return _egyptian(typed, text, letters=found[2], number=found[1])
    return Spellings((text,))


def _letter_between_numbers(runs: list[str]) -> Spellings | None:
    """Iran, Morocco and Tunisia, where the groups' lengths tell their order."""
    runs = [_ALEF if run == _ALEF_SPELT_OUT else run for run in runs]
    lengths = "".join(str(len(run)) if run.isdigit() else "L" for run in runs)
    if order := _IRANIAN_ORDERS.get(lengths):
        in_order, as_typed = " ".join(runs[place] for place in order), " ".join(runs)
        return Spellings((in_order,), () if as_typed == in_order else (as_typed,))
    if not re.fullmatch(r"\dL\d", lengths):
        return None
    first, letter, last = runs
    if letter == _TUNISIA:
        as_typed, turned = f"{first} {last}", f"{last} {first}"
        if len(last) == _TUNISIAN_NUMBER_LENGTH:
            return Spellings((as_typed,))
        if len(first) == _TUNISIAN_NUMBER_LENGTH:
            return Spellings((turned,))
        return Spellings((), (as_typed, turned))
    possible = [f"{last} {letter} {first}"]
    if lengths == "5L2":  # Morocco as it stands, or Iran from the right with its groups run on.
        possible.append(f"{last} {letter} {first[2:]} {first[:2]}")
    return Spellings((" ".join(runs),), tuple(possible))


def _egyptian(typed: str, text: str, letters: str, number: str) -> Spellings:
    """A car has its number left of its letters, and a motorcycle has it below them."""
    spaced_letters, spaced_digits = " " in letters.strip(), " " in number.strip()
    letters, number = letters.replace(" ", ""), number.replace(" ", "")
    turned = letters[::-1]
    letters_first = not text[0].isdigit()
    as_typed = f"{letters} {number}" if letters_first else f"{number} {letters}"
    car, motorcycle = f"{number} {turned}", f"{turned} {number}"
    is_our_form = without_marks(typed).strip() == text and not spaced_letters

    sure: tuple[str, ...] = ()
    if LEFT_TO_RIGHT_OVERRIDE in typed or (is_our_form and " " not in text):
        sure = (as_typed,)
    elif spaced_digits and number != number[::-1]:
        sure = ()  # Among Arabic letters, a screen shows spaced digits in reverse.
    elif letters_first:
        sure = (car,) if is_our_form else (car, motorcycle)
    elif is_our_form or letters == turned:
        sure = (as_typed,)

    possible = [as_typed, car, motorcycle, f"{number} {letters}", f"{letters} {number}"]
    if spaced_digits:
        possible += [f"{number[::-1]} {turned}", f"{number[::-1]} {letters}"]
    if len(letters) == 3 and set(letters) <= _SAUDI_LETTERS.keys():
        possible.append(f"{number} {''.join(_SAUDI_LETTERS[letter] for letter in turned)}")
    return Spellings(sure, tuple(text for text in dict.fromkeys(possible) if text not in sure))
