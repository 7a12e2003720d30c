"""Endless plate-like typefaces, drawn from skeletons.

Plate dies differ from print fonts: flat-topped threes, open fours, straight-tailed sixes, bare
ones, overhanging Bs and Ds, square or chamfered bowls. Each face picks its own mix of them.
"""

import random
import unicodedata

import numpy as np
from PIL import Image, ImageDraw

_OVAL = "5,0 10,0r 10,10r 0,10r 0,0r 5,0"
_P = "0,10 0,0 10,0r 10,5.5r 0,5.5"
_C = "10,2.5 10,0r 0,0r 0,10r 10,10r 10,7.5"
_SIXES = (
    "10,2 10,0r 0,0r 0,10r 10,10r 10,4.3r 0,4.3",
    "7.5,0 0,0r 0,10r 10,10r 10,4.3r 0,4.3",
    "6.5,0 0,5.5r 0,10r 10,10r 10,4.2r 2,4.2",
    "7,0 0,1.5r 0,10r 10,10r 10,4r 0,4r 0,7",
    "9,0 0,0r 0,10r 10,10r 10,4r 0,4r 0,7",
)

# x,y on a 10 x 10 grid, y down. "r" rounds a corner and ";" lifts the pen.
SKELETONS: dict[str, tuple[str, ...]] = {
    "0": (_OVAL,) * 11 + (_OVAL + ";8,2 2,8",),
    "1": ("5,0 5,10", "5,0 5,10", "2,2 6,0 6,10", "1,3 7,0 7,10", "2,0 6,0 6,10",
          "1.5,2 5,0 5,10;1,10 9,10", "2,0 5,0 5,10;1.5,10 8.5,10"),
    "2": ("0,2.3 0,0r 10,0r 10,3.8r 0,9.5 0,10 10,10",
          "0,2.3 0,0r 10,0r 10,4.5r 0,6.5r 0,10 10,10",
          "0,2 0,0r 10,0r 10,5r 0,5r 0,10 10,10", "0.5,1.5 2,0r 10,0r 10,4r 0.5,10 10,10"),
    "3": ("0,2 0,0r 10,0r 10,4.8r 4,4.8;4,4.8 10,4.8r 10,10r 0,10r 0,8",
          "0.5,0 9.5,0 4,4.2 10,4.2r 10,10r 0,10r 0,8", "0,0 9.5,0 4,4 10,4r 10,10r 0,10",
          "0.5,0 10,0r 10,4.8r 3,4.8;3,4.8 10,4.8r 10,10r 0,10"),
    "4": ("7.5,10 7.5,0 0,7 10,7", "5,0 0,7.3 10,7.3;7.5,4 7.5,10", "0,0 0,6.5 10,6.5;7.5,1 7.5,10",
          "6,0 0,7.5 10,7.5;7.5,5.5 7.5,10", "8,10 8,0 6.5,0 0,6.5 0,7.3 10,7.3"),
    "5": ("9.5,0 0.5,0 0.5,4.2 10,4.2r 10,10r 0,10r 0,8", "9.5,0 0,0 0,4.2 10,4.2r 10,10r 0,10",
          "9,0 1.5,0 0.5,4.8 3,3.7r 10,3.7r 10,10r 2,10r 0,8.6"),
    "6": _SIXES,
    "7": ("0,0 10,0 3,10", "0,2 0,0 10,0 3.5,10", "0,0 10,0 10,1 4,6r 4,10",
          "0,0 10,0 10,1.5 2,10"),
    "8": ("5,0 9.5,0r 9.5,4.7r 0.5,4.7r 0.5,0r 5,0;5,4.7 10,4.7r 10,10r 0,10r 0,4.7r 5,4.7",
          "5,0 10,0r 10,5r 0,5r 0,0r 5,0;5,5 10,5r 10,10r 0,10r 0,5r 5,5",
          "5,0 9.5,0r 9.5,3.8r 0,5.8r 0,10r 10,10r 10,5.8r 0.5,3.8r 0.5,0r 5,0"),
    "9": _SIXES,  # Turned upside down.
    "A": ("0,10 5,0 10,10;2,7 8,7", "0,10 4,0 6,0 10,10;2,7.3 8,7.3", "0,10 5,0 10,10;2,7.5 8,7.5",
          "0,10 0,0r 10,0r 10,10;0,6 10,6", "0,10 0,4 5,0 10,4 10,10;0,6.5 10,6.5"),
    "B": ("0,4.7 9.5,4.7r 9.5,0r 0,0 0,10 10,10r 10,4.7r 0,4.7",
          "0,0 9.5,0r 9.5,4.8r 2,4.8;2,4.8 10,4.8r 10,10r 0,10;2,0 2,10"),
    "C": (_C, "9.5,0 0,0r 0,10r 9.5,10", "10,1.4 8,0r 0,0r 0,10r 8,10r 10,8.6"),
    "D": ("0,5 0,0 10,0r 10,10r 0,10 0,5", "0,0 10,0r 10,10r 0,10;2,0 2,10"),
    "E": ("10,0 0,0 0,10 10,10;0,4.8 7.5,4.8", "10,0 0,0 0,10 10,10;0,5 5.5,5"),
    "F": ("10,0 0,0 0,10;0,4.8 7.5,4.8", "10,0 0,0 0,10;0,5 6,5"),
    "G": ("10,2.2 10,0r 0,0r 0,10r 10,10r 10,5.3 5.5,5.3", "9,0 0,0r 0,10r 10,10 10,5 5.5,5",
          "10,1.5 8,0r 0,0r 0,10r 10,10r 10,5.8 6,5.8"),
    "H": ("0,0 0,10;10,0 10,10;0,4.9 10,4.9",),
    "I": ("5,0 5,10", "5,0 5,10;2,0 8,0;2,10 8,10"),
    "J": ("10,0 10,10r 0,10r 0,7", "4,0 10,0 10,10r 0,10r 0,7.5", "9,0 9,10r 1,10",
          "3,0 10,0;7,0 7,10r 0,10r 0,8"),
    "K": ("0,0 0,10;9.5,0 0.6,6.2;4,4.2 10,10", "0,0 0,10;9.5,0 2,5 10,10",
          "0,0 0,10;0,5 4,5;10,0 4,5 10,10"),
    "L": ("0,0 0,10 10,10",),
    "M": ("0,10 0,0 5,6 10,0 10,10", "0,10 0,0 5,4 10,0 10,10", "0,10 0,0 5,8.5 10,0 10,10"),
    "N": ("0,10 0,0 10,10 10,0", "0,0 0,10;10,0 10,10;0.5,1.5 9.5,8.5"),
    "O": (_OVAL,),
    "P": (_P, "0,0 10,0r 10,5.5r 1.7,5.5;1.7,0 1.7,10"),
    "Q": (_OVAL + ";5.5,7 10,10.5", "4.5,0 9,0r 9,9r 0,9r 0,0r 4.5,0;5,6.8 10,10",
          "5,0 10,0r 10,8.7r 0,8.7r 0,0r 5,0;5,7 6,10r 9,10"),
    "R": (_P + ";5,5.7 10,10", _P + ";2,5.5 10,5.5r 10,10", _P + ";6.5,5.7 9.7,10"),
    "S": ("10,2 10,0r 0,0r 0,4.2r 10,5.6r 10,10r 0,10r 0,8",
          "9,0 0,0r 0,4.8r 10,4.8r 10,10r 0.5,10",
          "9.6,1.2 7.5,0r 0.3,0r 0.3,3.8r 10,6r 10,10r 2.5,10r 0,8.7"),
    "T": ("0,0 10,0;5,0 5,10",),
    "U": ("0,0 0,10r 10,10r 10,0",),
    "V": ("0,0 5,10 10,0", "0,0 4.3,10 5.7,10 10,0", "0,0 5,10 10,0", "0,0 0,5 5,10 10,5 10,0"),
    "W": ("0,0 2.3,10 5,2 7.7,10 10,0", "0,0 0,10 5,5 10,10 10,0", "0,0 1.7,10 5,4.5 8.3,10 10,0"),
    "X": ("0,0 10,10;10,0 0,10",),
    "Y": ("0,0 5,5.3 10,0;5,5.3 5,10", "0,0 5,6 10,0;5,6 5,10", "0,0 0,2 5,5 10,2 10,0;5,5 5,10"),
    "Z": ("0.3,0 10,0 0,10 10,10", "0,0 10,0 10,1.3 0,8.7 0,10 10,10"),
}  # fmt: skip

# A Korean syllable is its consonant, in the box that its vowel leaves.
_CONSONANTS = {
    "ᄀ": ("0,0 10,0 10,10", "0,0 10,0 10,3 8,7r 1,10", "0,0 10,0 9,6r 3,10"),
    "ᄂ": ("0,0 0,10 10,10", "0,0 0,10 6,10r 10,9"),
    "ᄃ": ("10,0 0,0 0,10 10,10", "9,0 0,0 0,10 6,10r 10,9.3"),
    "ᄅ": ("0,0 10,0 10,5 0,5 0,10 10,10",),
    "ᄆ": ("0,0 10,0 10,10 0,10 0,0",),
    "ᄇ": ("0,0 0,10 10,10 10,0;0,4.5 10,4.5",),
    "ᄉ": ("5,0 5,5r 0,10;5,3 10,10", "5,0 0,10;5,0 10,10", "5,0 5,6r 0,10;5,0 5,6r 10,10"),
    "ᄋ": (_OVAL,),
    "ᄌ": ("0,0 10,0;5,0 5,5r 0,10;5,3 10,10", "0,0 9,0 0,10;5,5 10,10"),
    "ᄒ": ("3,0 7,0;0,2 10,2;5,3.8 10,3.8r 10,10r 0,10r 0,3.8r 5,3.8",
           "5,0 5,2;0,2 10,2;5,4.5 9,4.5r 9,10r 1,10r 1,4.5r 5,4.5",
           "5,0 5,1.5;0,1.7 10,1.7;5,3.2 9.5,3.2r 9.5,10r 0.5,10r 0.5,3.2r 5,3.2",
           "5,0 5,1.5;0,1.5 10,1.5;5,2.4 9.5,2.4r 9.5,10r 0.5,10r 0.5,2.4r 5,2.4"),
}  # fmt: skip
_FOOTED = "ᄂᄃᄅ"  # On plates, their last stroke runs on to the vowel's stem.
_VOWELS = {
    "ᅡ": ((0, 1, 5.2, 8.3), "8.1,0 8.1,10;8.1,4.5 10,4.5"),
    "ᅥ": ((0, 1, 6.1, 8.3), "10,0 10,10;6.6,4.3 10,4.3"),
    "ᅩ": ((1, 0, 9, 5.6), "0,10 10,10;5,7 5,10"),
    "ᅮ": ((1, 0, 9, 4.2), "0,6.6 10,6.6;5,6.6 5,10"),
    "ᅢ": ((0, 1, 4.2, 8), "7,0 7,10;10,0 10,10;7,4.5 10,4.5"),
}

_HEIGHT = 128


class StrokeFace:
    """One typeface for 0-9, A-Z and the syllables of Korean plates, fixed by its seed."""

    def __init__(self, seed: int) -> None:
        rng = self._rng = random.Random(seed)
        self._width = _HEIGHT * rng.uniform(0.42, 0.68)
        self._pen = self._width * rng.uniform(0.15, 0.29)
        self._radius = self._width * rng.uniform(0.15, 0.6)
        self._segments = 1 if rng.random() < 0.12 else 6
        if self._segments == 1:
            self._radius = self._width * rng.uniform(0.12, 0.24)
        self._round_ends = rng.random() < 0.3
        self._skeletons = {c: rng.choice(options) for c, options in SKELETONS.items()}
        self._skeletons["9"] = self._skeletons["6"]
        wide = rng.choice((1.0, 1.0, 1.12, 1.25))
        self._widths = {"M": wide, "W": wide, "O": rng.choice((1.0, 1.08, 1.15))}
        if self._skeletons["O"] == self._skeletons["0"]:
            self._widths["0"] = rng.choice((1.0, 0.93))

    def draw(self, character: str) -> Image.Image:
        if character not in SKELETONS:
            return self._syllable(character)
        mask = Image.new("L", (int(self._width * self._widths.get(character, 1.0)), _HEIGHT))
        self._trace(mask, self._skeletons[character], np.array([0, 0, 10, 10]))
        return mask.rotate(180) if character == "9" else mask

    def _syllable(self, syllable: str) -> Image.Image:
        rng, (consonant, vowel) = self._rng, list(unicodedata.normalize("NFD", syllable))
        self._pen, self._radius, self._segments = rng.uniform(10, 18), _HEIGHT, 6
        mask = Image.new("L", (round(_HEIGHT * rng.uniform(0.6, 0.85)), _HEIGHT))
        box, strokes = _VOWELS[vowel]
        moved = np.clip(np.add(box, [rng.uniform(-0.9, 0.9) for _ in box]), 0, 10)
        if vowel in "ᅡᅥᅢ" and rng.random() < 0.5:  # Many dies give the consonant the full height.
            moved[1::2] = rng.uniform(0, 0.8), rng.uniform(8.7, 9.7)
        self._trace(mask, rng.choice(_CONSONANTS[consonant]), moved)
        if consonant in _FOOTED and vowel in "ᅡᅥ" and rng.random() < 0.65:
            stem = float(strokes.split(",")[0])
            self._trace(mask, "0,10 10,10", np.array([*moved[:2], stem, moved[3]]))
        self._trace(mask, strokes, np.array([0, 0, 10, 10]))
        return mask

    def _trace(self, mask: Image.Image, skeleton: str, box: np.ndarray) -> None:
        """Draw a skeleton into a box of the mask's own 10 x 10 grid."""
        pen, half, size = ImageDraw.Draw(mask), self._pen / 2, np.array(mask.size)
        for stroke in skeleton.split(";"):
            words = stroke.split()
            grid = np.array([word.rstrip("r").split(",") for word in words], float)
            grid = box[:2] + grid / 10 * (box[2:] - box[:2])
            points = half + grid / 10 * (size - self._pen)
            for run in self._runs(points, [word.endswith("r") for word in words]):
                for end, inner in ((0, 1), (-1, -2)):
                    if self._round_ends or 0.1 < _slope(run[end] - run[inner]) < 0.8:
                        pen.circle(tuple(run[end]), half, fill=255)
                    else:
                        run[end] = _towards(run[end], run[inner], -half)
                pen.line([tuple(p) for p in run], fill=255, width=round(self._pen), joint="curve")

    def _runs(self, points: np.ndarray, rounded: list[bool]) -> list[list[np.ndarray]]:
        """Cut a stroke at its sharp corners, and curve the others."""
        runs = [[points[0]]]
        for i in range(1, len(points) - 1):
            if not rounded[i]:
                runs[-1].append(points[i])
                runs.append([points[i]])
                continue
            start, end = (
                _towards(points[i], points[j], min(self._radius, _room(points, i, j, rounded)))
                for j in (i - 1, i + 1)
            )
            for t in np.linspace(0, 1, self._segments + 1):
                runs[-1].append((1 - t) ** 2 * start + 2 * t * (1 - t) * points[i] + t**2 * end)
        runs[-1].append(points[-1])
        return runs


def with_mark(letter: Image.Image, marked: str) -> Image.Image:
    """The mask of a letter with the dots, ring, accent or bar that make it `marked`."""
    width, height = letter.size
    if marked == "Đ":
        mask = Image.new("L", (round(1.14 * width), height))
        mask.paste(letter, (mask.width - width, 0))
        ImageDraw.Draw(mask).rectangle((0, 0.44 * height, 0.6 * width, 0.56 * height), 255)
        return mask
    size, middle = 0.17 * height, width / 2
    mask = Image.new("L", (width, round(height + 1.4 * size)))
    mask.paste(letter, (0, mask.height - height))
    pen, thickness = ImageDraw.Draw(mask), round(0.55 * size)
    if marked in "ÄÖÜ":
        for x in (0.24 * width, 0.76 * width):
            pen.rounded_rectangle((x - size / 2, 0, x + size / 2, size), 2, 255)
    elif marked == "Å":
        pen.circle((middle, 0.6 * size), 0.6 * size, 255)
    elif marked == "Ć":
        pen.line((middle - size / 3, size, middle + size, 0), 255, thickness)
    else:
        pen.line((0.2 * width, 0, middle, size, 0.8 * width, 0), 255, thickness)
    return mask


def _room(points: np.ndarray, corner: int, neighbour: int, rounded: list[bool]) -> float:
    length = float(np.hypot(*(points[neighbour] - points[corner])))
    return length * (0.49 if rounded[neighbour] else 0.95)


def _slope(step: np.ndarray) -> float:
    """0 for a level line, 1 for an upright one."""
    return float(abs(step[1]) / (np.hypot(*step) + 1e-9))


def _towards(point: np.ndarray, other: np.ndarray, distance: float) -> np.ndarray:
    return point + (other - point) * distance / (np.hypot(*(other - point)) + 1e-9)
