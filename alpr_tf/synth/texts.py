"""Patterns of plate texts, and random texts for them.

Each letter of a pattern stands for one of its `CHOICES`, and "?" after it leaves it out at times.
S is two or three small stacked characters, s one small letter and V a word. A digit stands for
itself, and "/" starts the second row. Space, "_" (a wide gap), "-", ".", "·" (a dot in a digit's
place), "*" (an emblem), "#" (a picture) and "!" (a word in a column) are no part of the text.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from alpr_tf.core import scripts
from alpr_tf.core.alphabet import DIGITS, LETTERS, PROVINCES

SEPARATORS = " -.*"
UNREAD = SEPARATORS + "_·#!"

# The offices of Japan's largest cities and their suburbs register most of its cars.
_BUSY_JAPANESE_PLACES = scripts.names("""
    札幌 宮城 水戸 宇都宮 群馬 大宮 所沢 熊谷 千葉 習志野 品川 練馬 足立 八王子 多摩 横浜 川崎 湘南
    相模 新潟 岐阜 静岡 浜松 名古屋 三河 三重 京都 大阪 なにわ 和泉 神戸 姫路 岡山 広島 福岡 熊本
""")
_KOREAN_BUSINESS_SYLLABLES = "바사아자배"  # Their plates always name a region.
CHOICES: dict[str, Sequence[str]] = {
    "L": LETTERS,
    "D": DIGITS,
    "A": LETTERS + DIGITS * 2,
    "N": DIGITS[1:],
    "U": "ÄÖÖÜÜÜ",
    "C": "ČĆŠŽĐČŠŽ",
    "W": "Å",
    "Y": "ABEKMHOPCTYX",  # The Cyrillic letters that have Latin twins.
    "Z": "ABJDRSXTEGKLZNHUV",  # Saudi Arabia's.
    "P": PROVINCES,
    "X": "警学" + scripts.CHINESE_SUFFIXES,
    "K": [s for s in scripts.KOREAN_SYLLABLES if s not in _KOREAN_BUSINESS_SYLLABLES],
    "Q": scripts.KOREAN_SYLLABLES,
    "R": scripts.KOREAN_REGIONS,
    "T": scripts.THAI_LETTERS + "กขก",
    "E": scripts.EGYPTIAN_LETTERS,
    "F": scripts.IRANIAN_LETTERS * 3 + "عت" + scripts.RARE_IRANIAN_LETTERS,
    "M": "ااب" + scripts.MOROCCAN_LETTERS,
    "H": scripts.HIRAGANA,
    "J": scripts.JAPANESE_PLACES + _BUSY_JAPANESE_PLACES * 2,
    "G": DIGITS * 20 + "ACFHKLMPXY",  # The end of a Japanese class number.
}
POSITION = re.compile(r"([^?])(\??)")
"""A pattern's code, and whether it is optional."""

_OPTIONAL_CHANCE = 0.75
_REPEAT_CHANCE = 0.06  # Repeats are what CTC finds hardest.
_PRIZED_CHANCE = 0.03  # Of a text such as 5555, which owners pay for.


@dataclass(frozen=True)
class Token:
    """One position in a row: a character, several stacked ones, or a separator."""

    characters: str
    small: bool = False


def characters_of(pattern: str) -> set[str]:
    codes = pattern.translate(str.maketrans("SsV", "ALL"))
    choices = (CHOICES.get(code, code) for code in set(codes) if code.isalnum())
    return {character for choice in choices for character in "".join(choice)}


def random_rows(patterns: str, rng: random.Random) -> list[list[Token]]:
    """The rows of a text for one of `patterns`, which have "|" between them."""
    repeat_chance = 1.0 if rng.random() < _PRIZED_CHANCE else _REPEAT_CHANCE
    rows = rng.choice(patterns.split("|")).split("/")
    return [_random_row(row, repeat_chance, rng) for row in rows]


def _random_row(pattern: str, repeat_chance: float, rng: random.Random) -> list[Token]:
    row: list[Token] = []
    tokens: list[Token] = []
    previous = ""
    for code, optional in POSITION.findall(pattern):
        if optional and rng.random() > _OPTIONAL_CHANCE:
            continue
        may_repeat = code == previous or (previous, code) == ("N", "D")
        if not (may_repeat and rng.random() < repeat_chance):
            tokens = _tokens(code, rng)
        row += tokens
        previous = code
    return row


def _tokens(code: str, rng: random.Random) -> list[Token]:
    if code == "S":
        choices = rng.choice((LETTERS, LETTERS, CHOICES["A"]))
        return [Token("".join(rng.choices(choices, k=rng.choice((2, 2, 2, 3)))), small=True)]
    if code == "s":
        return [Token(rng.choice(LETTERS), small=True)]
    if code == "V":
        return [Token(letter) for letter in made_up_word(rng).upper()[:8]]
    return [Token(character) for character in rng.choice(CHOICES.get(code, code))]


def made_up_word(rng: random.Random) -> str:
    syllables = (
        rng.choice("bcdfghklmnprstvwnrst") + rng.choice("aeiouaeo") + rng.choice(("", "", *"nrsl"))
        for _ in range(rng.randint(1, 4))
    )
    return "".join(syllables)


def random_pattern(rows: int, rng: random.Random) -> str:
    """A pattern of no country, so that the reader expects no order of letters and digits."""
    lengths = [rng.randint(2, 6), rng.randint(3, 7)]
    if rows == 1:
        lengths = [rng.choice((2, 3, 4, 5, 5, 6, 6, 7, 7, 7, 8, 8, 9, 9, 10, 10, 11, 12, 13))]
    lines = []
    for length in lengths:
        groups = []
        while length:
            size = min(length, rng.randint(1, 5))
            groups.append(rng.choice("LDA") * size + rng.choice(("", "", "", *"   -.*_")))
            length -= size
        lines.append("".join(groups).rstrip(UNREAD))
    return "/".join(lines)
