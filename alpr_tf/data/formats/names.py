"""Telling a plate's text from the name of a class, and the plates' class from others."""

import re
from collections import Counter
from collections.abc import Iterable

from alpr_tf.core.errors import LabelError
from alpr_tf.data.formats.tree import Tree
from alpr_tf.data.samples import plate_text, typed_plate_text

TEXT_FIELD = re.compile(
    r"(CAR|VEHICLE|NUMBER|LICEN[CS]E)*(PLATE|LP|REG|REGISTRATION|LICEN[CS]E|VRM)(NUMBER|NO|TEXT)?"
    r"|TEXT|OCR|TRANSCRIPTION|NUMBER|KENNZEICHEN|IMMATRICULATION|MATR[IÍ]CULA|PLACA|TARGA|KENTEKEN"
)
"""What a column or an attribute that holds the text is called, once cleaned."""

_PLATE = re.compile(
    r".*(PLATE|LICEN[CS]E|REGISTRATION|KENNZEICHEN|NUMMERNSCHILD|KENTEKEN|MATR[IÍ]CUL|PLAQUE|车牌).*"
    r"|(LP|NP|PLAT|PLATNOMOR|PLACAS?|PLAKA|TARGA|BIENSO|НОМЕР)\d?"  # noqa: RUF001
)
_OTHER = re.compile(
    r"(CAR|AUTO|VEHICLE|TRUCK|VAN|BUS|TAXI|TRAILER|(MOTOR|BI)(CYCLE|BIKE)|BIKE|PERSON|FACE)S?"
    r"|BACKGROUND"
)
_MOST_CLASSES, _MANY_BOXES = 3, 50
_UNNAMED = re.compile(r"(CLASS|OBJECT|LABEL|ITEM)\d*|.?")


def plate_classes(
    tree: Tree,
    origin: str,
    names: Iterable[str],
    declared: Iterable[str] = (),
    *,
    may_be_texts: bool = False,
) -> dict[str, str | None]:
    """Of the names that a set gives its boxes, those that mean a plate, each with its text if any.

    `declared` lists the set's classes, used or not. With `may_be_texts`, a name that holds a digit
    is a text, and so are capitals beside such ones, unless a very few names cover many boxes.
    """
    counts = Counter(names)
    keys = {name: typed_plate_text(name) or "" for name in (*counts, *declared)}
    plates: dict[str, str | None] = {name: None for name in keys if _PLATE.fullmatch(keys[name])}
    rest = [name for name in counts if name not in plates and not _OTHER.fullmatch(keys[name])]
    named = [name for name in rest if not _UNNAMED.fullmatch(keys[name])]
    if may_be_texts and any(not keys[name].isalpha() for name in named):
        if len(named) <= _MOST_CLASSES and sum(counts[name] for name in named) >= _MANY_BOXES:
            tree.warn(origin, f"{', '.join(named)} is on so many boxes that it counts as a class")
        else:
            plates |= {n: keys[n] for n in named if n.isupper() or not keys[n].isalpha()}
    if not plates and len(rest) == 1:
        plates = {rest[0]: None}
    others = [name for name in counts if name not in plates]
    shown = ", ".join(others[:12]) + ", ..." * (len(others) > 12)
    if others and not plates:
        raise LabelError(f"none of the classes ({shown}) is named as a plate; call that one plate")
    if others:
        tree.warn(origin, f"boxes of other classes ({shown}) are left out")
    return plates


def text_among(attributes: Iterable[tuple[str, object]]) -> str | None:
    """The plate's text, if one of these names and values is it."""
    for name, value in attributes:
        if TEXT_FIELD.fullmatch(plate_text(name) or "") and not isinstance(value, bool | None):
            if not isinstance(value, str):
                raise LabelError(f"the text {value!r} must be in quotes")
            if text := typed_plate_text(value):
                return text
    return None
