"""Regional plate layouts, and random texts for them.

In a pattern, L is a letter, D a digit, A either, P a Chinese province, X a Chinese suffix, S two
or three small stacked characters and s one small letter. "/" starts the second row. Space, "-",
".", "*" (an emblem), "#" (a picture) and "!" (a word in a column) are no part of the text.
"""

import random
from dataclasses import dataclass

from alpr_tf.core.alphabet import DIGITS, LETTERS, PROVINCES

Colour = tuple[int, int, int]
WHITE, BLACK, YELLOW = (240, 240, 236), (18, 18, 20), (240, 196, 30)
BLUE, RED, GREEN, GREY = (16, 50, 160), (165, 22, 28), (20, 100, 60), (175, 178, 180)
SEPARATORS = " -.*"
UNREAD = SEPARATORS + "#!"


@dataclass(frozen=True)
class Style:
    """A family of plates. Heights are shares of the plate's; other floats are probabilities."""

    name: str
    weight: float
    patterns: tuple[str, ...]  # None at all means random ones.
    aspect: tuple[float, float]
    text_height: tuple[float, float]
    colours: tuple[tuple[Colour, Colour], ...] = ()  # Paper and ink. None at all means random ones.
    rows: int = 1
    band: float = 0.0
    header: float = 0.0
    footer: float = 0.0
    artwork: float = 0.0
    stroke_share: float = 0.45
    font: str = ""


def _each(patterns: str) -> tuple[str, ...]:
    return tuple(patterns.split("|"))


_PLAIN = ((WHITE, BLACK),) * 5 + ((YELLOW, BLACK), (YELLOW, BLACK), (BLACK, WHITE), (WHITE, RED))
_CHINESE = ((BLUE, WHITE),) * 2 + ((YELLOW, BLACK), ((150, 225, 170), BLACK), (WHITE, BLACK))

STYLES = (
    Style("europe", 15, _each(
        "LL-DDD-LL|LL*DDDLL|LL DDDLL|LLDD LLL|LLDD LLL|DDDD LLL|LL DDDDD|DLD*DDDD|DLL*DDDD|LLL DDD|"
        "LLL-DDD|D-LLL-DDD|DD-LLL-D|DD-LL-LL|LL-DD-DD|L-DDD-LL|LL DD LLL|L DDD LLL|LL*DDDD-LL|"
        "LL DDDD LL|LLL DDDDL|LLL*AAAAA|DD L DDDD|DD LLL DD|DDD-L-DDDDD|DD-LL-DDDD|LDDD LLL|"
        "LLL-DDD#|LL*DDD DDD|DDDD LL DD|LL-DDDD|L*DDDDD L|DDDD LL-D|sDDDss DD|sDDDss DDD|"
        "DD-DDD-DD|L#DDDDD"),
        (4.0, 5.0), (0.6, 0.76), _PLAIN, band=0.75, footer=0.08),
    Style("germany", 5, _each(
        "L*LL DDDD|LL*LL DDD|LLL*L DDD|LLL*LL DD|LL*L DDDD|L*LL DDDL|LL*LL D"),
        (4.0, 4.8), (0.62, 0.72), ((WHITE, BLACK),), band=0.9, stroke_share=0.1, font="Nummern"),
    Style("north-america", 17, _each(
        "DLLLDDD|LLL-DDDD|LLL*DDDD|LLL DDD|DDD LLL|LLL*DDD|DDD*LLL|LLD*LDL|LLD LDL|LDD*LLL|"
        "LDD DDDD|DLL DDD|DLDDDDD|DLL*LDD|DDDDDD|DDD-DDD|LLLL*DDD|LLLDDDD|AAA*AAA|AAA AAAA|AAAAAAA|"
        "LLLLLLL|LLLLLL|LLL LLLL|AAAAA|DLLDDDD|LL-DDDDD|*AAAAA|LLL#DDD|DDD#LLL"),
        (1.9, 2.15), (0.38, 0.55), header=0.95, footer=0.75, artwork=0.6, stroke_share=0.6),
    Style("north-america-special", 14, _each(
        "SDDDD|SDDDDD|SDD-DDD|S DDD|SAAAAA|SAAAA|DDDDS|DDDDDS|AAAAA S|DDDSDD|DDSDDDD|S DDD S|"
        "#SDDDD|#SAAA|#SAAAA|#DDDDS|#AAAAS|SDDDD#|SDD#DD|S#DDDD|#AAAAA|#AAAAAA|#DDDLL|AAAAA#|"
        "#AAAA#|!DDDDD|!AAAAAA|DD-DDD!|!DDDDD!|#SDDD!|!DDDDS|sDDDDD|DDDDDs"),
        (1.9, 2.15), (0.36, 0.55), header=0.95, footer=0.75, artwork=0.4, stroke_share=0.6),
    Style("brazil", 6, _each("LLL-DDDD|LLL.DDDD|LLL.DDDD|LLL DDDD"), (2.7, 3.3), (0.45, 0.58),
        ((GREY, BLACK), (GREY, BLACK), (WHITE, BLACK), (RED, WHITE), (WHITE, RED)),
        header=0.95, stroke_share=0.8),
    Style("latin-america", 6, _each(
        "LLLDLDD|LL DDD LL|LL.LL*DD|LL*DD.DD|LLL*DDD|LLL DDDD|LAL-DDD"),
        (2.3, 3.2), (0.48, 0.66), _PLAIN, header=0.55, footer=0.5, stroke_share=0.3,
        font="Nummern"),
    Style("china", 15, _each("PL.AAAAA|PL.AADDD|PL.LDDDD|PL.DDDDD|PL*LDDDDD|PL*LADDDD|"
        "PL.DDDDDL|PL.AAAAA|PL.DDAAA|PL.DDDDX"), (3.0, 3.5), (0.6, 0.72), _CHINESE,
        stroke_share=0.65),
    Style("malaysia", 5, _each(
        "LLL DDDD|LLL DDDD|LLLDDDD|LL DDDD|LL DDDD L|LLL DDD|LLL DDDD L|LLL DD"),
        (3.0, 5.0), (0.5, 0.75), ((BLACK, WHITE),), footer=0.15, stroke_share=0.2),
    Style("asia", 6, _each(
        "LL DD LL DDDD|LLDDLLDDDD|LL DD L DDDD|LL-DD-LL-DDDD|LLDL LL DDDD|DDL-DDD.DD|DDL-DDDD|"
        "L DDDD LLL|LL DDDD LL|LLL-DDDD|DDDD-LL|LLL DDDD|LL.DD.LL|DLL.DLL|DLLL.DDD"),
        (2.6, 4.8), (0.5, 0.72), _PLAIN, band=0.2, footer=0.25, stroke_share=0.3),
    Style("any", 11, (), (2.0, 5.2), (0.45, 0.8), band=0.2, header=0.25, footer=0.25,
        artwork=0.15),
    Style("vietnam", 7, _each("DD-LD/DDD.DD|DD-LD/DDD.DD|DD-LD/DDDD|DD-LL/DDD.DD|DDL/DDD.DD"),
        (1.15, 1.6), (0.35, 0.43), ((WHITE, BLACK),) * 5 + ((YELLOW, BLACK), (BLUE, WHITE)),
        rows=2, stroke_share=0.55),
    Style("two-row", 13, _each(
        "LLL/DDDD|LLL/DDDD|LLL/DLDD|LLDD/LLL|LL DD/LL DDDD|LLDD L/LDDDD|LLDDLL/DDDD|LL/DDDDD|"
        "DDDD/LLL|LL-DDD/LL|LLL/DDD|LL/DDDD L|LLL/LL DD|DDD/LLL|DDDD/LL DD|LL*/DDDLL|DD LL/DDD"),
        (1.1, 2.2), (0.28, 0.42), _PLAIN + ((BLACK, WHITE),) * 2, rows=2, band=0.15, header=0.2,
        footer=0.1, stroke_share=0.35),
    Style("china-two-row", 1, _each("P.L/AAAAA|P.L/DDDDD"), (1.6, 2.0), (0.33, 0.42), _CHINESE,
        rows=2),
    Style("any-two-row", 10, (), (1.0, 2.3), (0.28, 0.43), rows=2, band=0.1, header=0.1,
        footer=0.1),
)  # fmt: skip

_CHOICES = {"L": LETTERS, "D": DIGITS, "A": LETTERS + DIGITS * 2, "P": PROVINCES, "X": "警学"}


@dataclass(frozen=True)
class Token:
    """One position in a row: a character, several stacked ones, or a separator."""

    characters: str
    small: bool = False


def random_rows(style: Style, rng: random.Random) -> list[list[Token]]:
    pattern = rng.choice(style.patterns) if style.patterns else _random_pattern(style.rows, rng)
    rows = [[_token(code, rng) for code in row] for row in pattern.split("/")]
    for codes, row in zip(pattern.split("/"), rows, strict=True):
        for i in range(1, len(row)):  # Repeats are what CTC finds hardest.
            if codes[i] == codes[i - 1] and rng.random() < 0.06:
                row[i] = row[i - 1]
    return rows


def text_of(rows: list[list[Token]]) -> str:
    return "".join(t.characters for row in rows for t in row if t.characters not in UNREAD)


def random_colours(rng: random.Random) -> tuple[Colour, Colour]:
    """Paper and ink, of either polarity."""
    light = (rng.randint(170, 255), rng.randint(175, 255), rng.randint(110, 255))
    dark = (rng.randint(0, 130), rng.randint(0, 80), rng.randint(0, 150))
    return (light, dark) if rng.random() < 0.75 else (dark, light)


def _token(code: str, rng: random.Random) -> Token:
    if code == "S":
        choices = rng.choice((LETTERS, LETTERS, _CHOICES["A"]))
        return Token("".join(rng.choices(choices, k=rng.choice((2, 2, 2, 3)))), small=True)
    if code == "s":
        return Token(rng.choice(LETTERS), small=True)
    return Token(rng.choice(_CHOICES.get(code, code)))


def _random_pattern(rows: int, rng: random.Random) -> str:
    lengths = [rng.randint(2, 6), rng.randint(3, 7)]
    if rows == 1:
        lengths = [rng.choice((2, 3, 4, 5, 5, 6, 6, 7, 7, 7, 8, 8, 9, 9, 10, 10, 11, 12, 13))]
    lines = []
    for length in lengths:
        groups = []
        while length:
            size = min(length, rng.randint(1, 5))
            groups.append(rng.choice("LDA") * size + rng.choice(("", "", " ", " ", "-", ".", "*")))
            length -= size
        lines.append("".join(groups).rstrip(SEPARATORS))
    return "/".join(lines)
