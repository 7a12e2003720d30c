"""Small pictures of labelled plates, and a contact sheet of them."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from alpr_tf.core.errors import ImageError
from alpr_tf.data.samples import Label, Sample
from alpr_tf.io.captions import draw_caption
from alpr_tf.io.images import load_image

Outline = tuple[np.ndarray, str]
"""Corners `(4, 2)` and their colour."""

LABEL_COLOUR = "#3ce66e"
_CELL, _CAPTION, _GAP = (208, 104), 40, 8
_COLUMNS, _MOST = 6, 48
_MARGIN = 0.3


def close_up(photo: np.ndarray, outlines: Sequence[Outline], size: tuple[int, int]) -> Image.Image:
    """The part of an RGB photo around `outlines`, or all of it, fitted into `size`."""
    picture = Image.fromarray(photo)
    low, high = np.zeros(2), np.array(picture.size, float)
    if outlines:
        points = np.concatenate([corners for corners, _ in outlines])
        margin = _MARGIN * np.ptp(points, axis=0).min() + 2
        near = np.clip(
            [points.min(axis=0) - margin, points.max(axis=0) + margin], low, high
        ).round()
        low, high = near if (near[1] > near[0]).all() else (low, high)
    scale = min(size / (high - low))
    width, height = np.maximum((high - low) * scale, 1).astype(int).tolist()
    picture = picture.resize((width, height), Image.Resampling.BICUBIC, (*low, *high))
    for corners, colour in outlines:
        points = np.clip((corners - low) * scale, -1e4, 1e4)
        ImageDraw.Draw(picture).line(points[[0, 1, 2, 3, 0]].ravel().tolist(), colour, 2)
    return picture


def contact_sheet(samples: Sequence[Sample]) -> np.ndarray:
    """Plates from all over the set, with their texts. Of a model's drafts, the least confident."""
    entries = [(s, plate) for s in samples for plate in s.plates or (None,)]
    confidences = [plate.confidence if plate else 0 for _, plate in entries]
    if any(confidences):
        chosen = np.argsort([1 if c is None else c for c in confidences], kind="stable")[:_MOST]
    else:
        chosen = np.linspace(0, len(entries) - 1, min(_MOST, len(entries))).astype(int)
    across, down = _CELL[0] + _GAP, _CELL[1] + _CAPTION + _GAP
    rows = math.ceil(len(chosen) / _COLUMNS)
    sheet = Image.new("RGB", (_COLUMNS * across + _GAP, rows * down + _GAP), "white")
    for place, index in enumerate(chosen):
        row, column = divmod(place, _COLUMNS)
        sheet.paste(_card(*entries[index]), (column * across + _GAP, row * down + _GAP))
    return np.asarray(sheet)


def _card(sample: Sample, plate: Label | None) -> Image.Image:
    card = Image.new("RGB", (_CELL[0], _CELL[1] + _CAPTION), "white")
    caption = "(no plate)" if plate is None else plate.text or "(no text)"
    outline = plate.outline() if plate else None
    try:
        outlines = [] if outline is None else [(outline, LABEL_COLOUR)]
        picture = close_up(load_image(sample.image, "RGB"), outlines, _CELL)
        card.paste(ImageOps.pad(picture, _CELL, color="#eee"))
    except ImageError:
        caption += " (no photo)"
    if plate and plate.confidence is not None:
        caption += f"  {plate.confidence:.0%}"
    pen = ImageDraw.Draw(card)
    for text, y, size, colour in ((caption, 20, 17, "black"), (sample.image.name, 35, 11, "#555")):
        draw_caption(pen, (0, _CELL[1] + y), text[:60], size, colour)
    return card
