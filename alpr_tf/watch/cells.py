"""Telling a plate from a note, a name or two plates, by the shape of a cell's text."""

import re
import unicodedata
from functools import lru_cache

from alpr_tf.core.normalise import Translation, normalise, plain_character
from alpr_tf.core.spellings import NEEDS_SPELLING, spellings

_LONGEST = 13
_LONGEST_SPACED = 10
_LONGEST_WORDS = 8
_SHORTEST_TYPICAL = 4
_SHORTEST_UNMISTAKABLE = 5
_SEPARATORS = "-._'|·•・ー\u2010\u2011\u2012\u2013\u2014\u2212"

# In a shape, A is a capital, a a small letter, 9 a digit, L a letter of a script without case,
# a dash any separator, and ! anything else.
_WORD = re.compile(r"[Aa9L]+")
_PROSE = re.compile(r"\bAa{3,}\b|a{5}.*\ba{5}|^Aa+(?:[ -]+[Aa]+)*$")
_DATE = re.compile(r"9999-99?-99?|99?-99?-9999|99?-Aaa(-99)?|Aaa-99")
_PLATE_AND_MORE = re.compile(
    r"""
      9.*\ Aaa | AA.*[ ]Aa | AA.*9.*-Aa     # A name after the plate
    | ^Aaa+\ .*AA                           # A name before it
    | ^[Aa]{3,}\ +[Aa]{3,}[ -]*9
    | A.*9.*A[ -]+aa | A.*9{3}[ -]+aaa      # Small letters after a plate in capitals
    | (9.*9|[Aa]9|9[Aa]).*\ [Aa]{4}         # A long word after the number
    | 9[ -]*[Aa]+\ +[Aa]{3}                 # A second word after the number
    | 9{3}[ -]*[Aa]+\ +[Aa]{2}
    | [Aa]{3}[ -]*9{3,}\ +[Aa]{3}           # Three letters on both sides of the number
    | [Aa]{2}[ -]*9{3}[ -]*[Aa]{2}\ +9      # A second number
    | [AaL].*9{2}.*\ L{2} | 9\ *L{2}.*\ L{3}    # A word in another script after the plate
    """,
    re.VERBOSE,
)
_WHOLE_PLATE = 7
"""No plate has a group of this many letters and digits beside another group."""

_NO_PLATE = re.compile(
    r"(ALFA|AUDI|BMW|BYD|CITROEN|FIAT|FORD|HONDA|HYUNDAI|JAGUAR|JEEP|KIA|LEXUS|MAZDA|MERC(EDES)?"
    r"|NISSAN|OPEL|PEUGEOT|PORSCHE|RAM|RENAULT|SAAB|SEAT|SKODA|TESLA|TOYOTA|VOLVO|VW"
    r"|APT|BAY|FLAT|GATE|HOUSE|LOT|ROOM|SPACE|UNIT) "
)
"""Notes with the shape of a plate. In the plates' own column, such a text is still a plate."""


def _shape_of(character: str) -> str:
    if character.isspace():
        return " "
    if character in _SEPARATORS:
        return "-"
    plain = plain_character(character)
    if not plain:
        return ""
    if plain == " ":
        return "!"
    if plain.isdigit():
        return "9"
    if plain.isupper():
        return "A"
    return "a" if plain.islower() else "L"


_SHAPES = Translation(_shape_of)


def _shape(cell: str) -> str:
    if cell.isascii():
        return cell.translate(_SHAPES)
    shape = unicodedata.normalize("NFKC", cell).translate(_SHAPES)
    if "LLL" in shape and "!" not in shape and NEEDS_SPELLING.search(normalise(cell)):
        text = spellings(cell).text  # Without the country's or the province's name.
        if len(text) < len(shape.replace(" ", "").replace("-", "")):
            return text.translate(_SHAPES)
    return shape


@lru_cache(maxsize=4096)
def _is_plate_shape(shape: str) -> bool:
    words = _WORD.findall(shape)
    characters = "".join(words)
    if "!" in shape or not 1 <= len(characters) <= _LONGEST or _DATE.fullmatch(shape):
        return False
    if len(words) == 1 and "9" in characters:
        return True
    if _PROSE.search(shape) or _PLATE_AND_MORE.search(shape):
        return False
    if "9" not in characters:
        return "L" not in characters and (len(words) == 1 or len(characters) <= _LONGEST_WORDS)
    is_indian = characters.upper().startswith("AA99A") and words[-1] == "9999"
    if "L" not in characters and len(characters) > _LONGEST_SPACED + is_indian:
        return False
    return not _holds_whole_plate(shape)


def _holds_whole_plate(shape: str) -> bool:
    """Whether one group is a plate by itself, and the rest therefore something else."""
    words = _WORD.findall(shape.upper())
    if any(len(word) >= _WHOLE_PLATE and "A" in word and "9" in word for word in words[1:]):
        return True
    if words[1:] == ["A"] and words[0].endswith("9"):  # Germany's E and H
        return False
    first, *rest = _WORD.findall(shape.upper().replace("-", ""))
    if not rest or "9" not in first or first.isdigit():
        return False
    if "L" in first:  # Japan: a place and a class, then a syllable and a number.
        return len(first) >= _WHOLE_PLATE and first.endswith("9999")
    if first.startswith("AA99A") and rest == ["9999"]:  # India
        return False
    is_word = rest[0].isalpha() and len(rest[0]) > 2
    return len(first) >= _WHOLE_PLATE or (len(first) == _WHOLE_PLATE - 1 and is_word)


@lru_cache(maxsize=4096)
def _typical_length(shape: str) -> int:
    """The count of characters of a plate with both letters and digits, or else 0."""
    characters = "".join(_WORD.findall(shape))
    is_mixed = "9" in characters and not characters.isdigit()
    return len(characters) if is_mixed and _is_plate_shape(shape) else 0


def is_plate(cell: str) -> bool:
    """Whether `cell` can be one plate and nothing more. `ELVIS` and `0012` can."""
    return _is_plate_shape(_shape(cell))


def has_typical_shape(cell: str) -> bool:
    """Whether `cell` is a plate of letters and digits, as most are."""
    return _typical_length(_shape(cell)) >= _SHORTEST_TYPICAL


def is_typical(cell: str) -> bool:
    """Whether `cell` looks like a plate even outside the plates' column. `BMW 320` does not."""
    return has_typical_shape(cell) and not _NO_PLATE.match(cell.upper())


def is_unmistakable(cell: str) -> bool:
    """Whether `cell` is typical, and longer than the number of a flat or a parking space."""
    return _typical_length(_shape(cell)) >= _SHORTEST_UNMISTAKABLE and is_typical(cell)


def holds_plate(cell: str) -> bool:
    """Whether a run of the words of `cell` is a typical plate."""
    words = re.findall(r"[\w-]+", cell[:200])
    runs = (words[start : start + n] for start in range(len(words)) for n in range(1, 5))
    return any(
        is_typical(" ".join(run)) and not re.search("[a-z]{4}", "".join(run)) for run in runs
    )
