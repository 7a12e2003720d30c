"""Where plates are and how far they move. Points are complex numbers, x + yj."""

from alpr_tf.core.alphabet import fold
from alpr_tf.core.plate import Plate


def centre(plate: Plate) -> complex:
    x1, y1, x2, y2 = plate.box
    return complex(x1 + x2, y1 + y2) / 2


def width(plate: Plate) -> float:
    return max(plate.box[2] - plate.box[0], 1.0)


def shift(before: Plate, after: Plate) -> float:
    """How far a plate has moved between two readings, in plate widths.

    Something that slides in front of a plate moves its box's centre, but not the plate. So if one
    reading is shorter, only the end that both show counts.
    """
    left, top, right, bottom = (abs(b - a) for a, b in zip(before.box, after.box, strict=True))
    a, b = fold(before.text), fold(after.text)
    same_start, same_end = a[0] == b[0], a[-1] == b[-1]
    if len(a) == len(b) and same_start == same_end:
        pixels = abs(centre(after) - centre(before))
    elif same_start == same_end:
        pixels = abs(complex(min(left, right), min(top, bottom)))
    else:
        pixels = abs(complex(left if same_start else right, min(top, bottom)))
    return pixels / max(width(before), width(after))
