"""Examples for the reader: plates as a slightly wrong detector would cut them out."""

import math
import random
from dataclasses import replace

import cv2
import numpy as np

from alpr_tf.core.geometry import (
    UNIT,
    box_corners,
    enclosing_box,
    homography,
    image_corners,
    iou,
    project,
    side_lengths,
    with_margin,
)
from alpr_tf.core.resample import CROP_MARGIN, CROP_SIZE, crop_plate, shrink, stretch, warp
from alpr_tf.data.checks import MAX_TEXT
from alpr_tf.data.labels import Label
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.synth import hiding
from alpr_tf.synth.camera import bend, chip, glare, photograph
from alpr_tf.synth.paste import outline_of, random_pose
from alpr_tf.synth.plates import Piece

Example = dict[str, np.ndarray | float]

_NOT_PLATE_SHARE, _UNREAD_SHARE, _HIDDEN_SHARE = 0.105, 0.012, 0.085
_REAL_SHARE = 0.4
_FRAGMENT_SHARE = 0.06
_GENTLE_SHARE, _FINE_GENTLE_SHARE, _OWN_GENTLE_SHARE = 0.25, 0.68, 0.7
_BESIDE_POST_SHARE, _TIGHT_SHARE, _INTERLACED_SHARE = 0.02, 0.03, 0.03
_NARROW_SHARE = 0.05
_HIDDEN_IS_PLATE = 0.85  # Below 1, so that a view of the whole plate wins over it.
_ROW_CHARACTERS = 10  # Longer rows may spill into the second row's steps.
_VIEW = with_margin(UNIT, CROP_MARGIN)
# A view may lose the plate's rim, but none of its characters.
_VIEW_LOW = np.array([[-1, -2], [0.985, -2], [0.985, 0.92], [-1, 0.92]], np.float32)
_VIEW_HIGH = np.array([[0.015, 0.08], [2, 0.08], [2, 3], [0.015, 3]], np.float32)


def random_crop(corpus: Corpus, rng: random.Random) -> Example:
    """One augmented example: a rendered or real plate, whole or not, or something that is none."""
    kind = rng.random()
    if kind < _NOT_PLATE_SHARE:
        return _negative(corpus, *_not_plate(corpus, rng), rng)
    if kind > 1 - _UNREAD_SHARE and corpus.unread:
        return _positive(corpus, corpus.piece(corpus.unread.draw(rng)), rng, real=True)
    real = bool(corpus.crops) and rng.random() < _REAL_SHARE
    piece = corpus.piece(corpus.crops.draw(rng)) if real else corpus.plates.draw(rng)
    if kind < _NOT_PLATE_SHARE + _HIDDEN_SHARE:
        return _hidden(corpus, piece, rng, real)
    gentle_share = _FINE_GENTLE_SHARE if _has_fine_strokes(piece) else _GENTLE_SHARE
    piece = _harmlessly_spoilt(corpus, piece, rng)
    return _positive(corpus, piece, rng, real, gentle=rng.random() < gentle_share)


def _has_fine_strokes(piece: Piece) -> bool:
    """Whether it has stacked letters, marks or another script."""
    is_stacked = piece.places is not None and not np.diff(piece.places[:, 0]).all()
    return is_stacked or not (piece.label.text or "").isascii()


def rendered_crop(corpus: Corpus, rng: random.Random) -> Example:
    """A rendered plate, or something that is no plate."""
    if rng.random() < _NOT_PLATE_SHARE:
        return _negative(corpus, *_not_plate(corpus, rng), rng)
    if rng.random() < _HIDDEN_SHARE:
        return _hidden(corpus, corpus.plates.draw(rng), rng, real=False)
    return _positive(corpus, corpus.plates.draw(rng), rng, real=False)


def own_crop(corpus: Corpus, rng: random.Random) -> Example:
    """A real plate, or now and then a part of one, which reads well and must lose to the whole."""
    piece = corpus.piece(corpus.crops.draw(rng))
    if rng.random() < _FRAGMENT_SHARE:
        return _negative(corpus, piece, _fragment(rng, 0.65), rng)
    return _positive(corpus, piece, rng, real=True, gentle=rng.random() < _OWN_GENTLE_SHARE)


def _positive(
    corpus: Corpus, piece: Piece, rng: random.Random, real: bool, gentle: bool = False
) -> Example:
    if not corpus.alphabet.unknown(piece.label.text or ""):
        label = piece.label
    else:
        label = Label(None, piece.label.box, piece.label.corners)
    view = _random_view(piece, rng, gentle)
    corners = None if label.corners is None else project(UNIT, homography(view, UNIT))
    example = _example(corpus, _shoot(corpus, piece, view, rng, real, gentle), label, corners)
    if piece.gaps:
        example["gaps"] = np.pad(np.array(piece.gaps, np.float32), (0, MAX_TEXT - len(piece.gaps)))
        example["has_gaps"] = 1.0
    if label.text:
        example["has_part"] = 1.0
    elif not real and not piece.label.text:  # It is rendered in a script that no model reads.
        example |= {"part": 1.0, "has_part": 1.0}
    return example


def _post(corpus: Corpus, piece: Piece, rng: random.Random) -> np.ndarray:
    """The picture of something that may stand before a piece."""
    if rng.random() < 0.4:
        return corpus.background(rng, piece.pixels.shape[::-1])
    return np.full_like(piece.pixels, rng.randint(0, rng.choice((110, 255))))


def _harmlessly_spoilt(corpus: Corpus, piece: Piece, rng: random.Random) -> Piece:
    """Now and then, something that looks like a hidden plate and hides no character."""
    kind = rng.random()
    if kind < _INTERLACED_SHARE:
        pixels, step = piece.pixels.copy(), rng.randint(2, 4)
        pixels[::step] = np.roll(pixels[::step], rng.randint(1, 3), axis=1)
        return replace(piece, pixels=pixels)
    if kind < _INTERLACED_SHARE + _BESIDE_POST_SHARE:
        apart = rng.uniform(0.0, 0.06)
        span = rng.choice(((-0.5, -apart), (1 + apart, 1.5)))
        return hiding.behind_post(piece, *span, _post(corpus, piece, rng), rng)
    if kind > 1 - _TIGHT_SHARE and piece.places is not None:
        left = piece.places[:, 0].min() - rng.uniform(0.005, 0.03)
        right = piece.places[:, 2].max() + rng.uniform(0.005, 0.03)
        return hiding.cut_by_edge(hiding.cut_by_edge(piece, left, False), right, True)
    return piece


def _hidden(corpus: Corpus, piece: Piece, rng: random.Random, real: bool) -> Example:
    """A plate whose text is not all there to read. It teaches `part`, and no text."""
    fault = rng.choices(("inner", "turned", "post", "edge", "short view"), (17, 7, 54, 10, 12))[0]
    view, corners, on_right = _random_view(piece, rng), None, rng.random() < 0.5
    if fault == "inner":
        hide = rng.choice((hiding.behind_post, hiding.behind_tow_ball))
        piece = hide(piece, *hiding.span_of_a_character(piece, rng), _post(corpus, piece, rng), rng)
    elif fault == "turned":
        view = view[rng.choice(([2, 3, 0, 1], [1, 0, 3, 2], [3, 2, 1, 0]))]
    else:
        end, beyond = hiding.end_of_view(piece, rng, on_right), rng.uniform(0.02, 0.09)
        if fault == "post":
            far = rng.uniform(0.03, 0.5)
            span = (end, 1 + far) if on_right else (-far, end)
            piece = hiding.behind_post(piece, *span, _post(corpus, piece, rng), rng)
        elif fault == "edge":
            piece = hiding.cut_by_edge(piece, end, on_right)
        else:
            beyond = 0.0
        if fault == "short view" or rng.random() < 0.8:  # The detector outlines what it sees.
            view[[1, 2] if on_right else [0, 3], 0] = end + beyond if on_right else end - beyond
        if fault == "short view" and piece.label.corners is not None:
            corners = project(UNIT, homography(view, UNIT))
    example = _example(corpus, _shoot(corpus, piece, view, rng, real), Label(), corners)
    return example | {"part": 1.0, "has_part": 1.0, "is_plate": _HIDDEN_IS_PLATE}


def _negative(corpus: Corpus, piece: Piece, view: np.ndarray, rng: random.Random) -> Example:
    return _example(corpus, _shoot(corpus, piece, view, rng, real=True), None)


def _fragment(rng: random.Random, most: float) -> np.ndarray:
    share = rng.uniform(0.2, most)
    return _VIEW * (share, 1) + (rng.uniform(0, 1 - share), 0)


def plain_crop(corpus: Corpus, piece: Piece) -> Example:
    """A real plate as labelled, for validation."""
    return _example(corpus, crop_plate(piece.pixels, outline_of(piece)), piece.label)


def unlabelled(example: Example) -> Example:
    return example | {key: np.zeros_like(example[key]) for key in ("text", "first_row")}


def _example(
    corpus: Corpus, pixels: np.ndarray, label: Label | None, corners: np.ndarray | None = None
) -> Example:
    text = label.text or "" if label else ""
    first_row = label.first_row or len(text) * (label.rows == 1) if label else 0
    return {
        "crops": pixels[..., None],
        "text": corpus.alphabet.encode(text, MAX_TEXT),
        "is_plate": float(label is not None),
        "first_row": np.array(first_row if first_row <= _ROW_CHARACTERS else 0, np.int32),
        "crop_corners": UNIT if corners is None else corners,
        "has_corners": float(corners is not None),
        "part": 0.0,
        "has_part": 0.0,
        "gaps": np.zeros(MAX_TEXT, np.float32),
        "has_gaps": 0.0,
    }


def _random_view(piece: Piece, rng: random.Random, gentle: bool = False) -> np.ndarray:
    """What the crop shows, in coordinates where the plate is the unit square.

    A `gentle` view is as near as a second look's. Another may be the box around a tilted plate.
    """
    view = _VIEW
    if piece.label.corners is not None and not gentle and rng.random() < 0.25:
        width, height = side_lengths(piece.label.corners)
        pose = random_pose(rng, 1, width / height)
        boxed = with_margin(box_corners(enclosing_box(pose)), CROP_MARGIN)
        boxed = project(boxed, homography(pose, UNIT))
        view = boxed if np.abs(boxed - UNIT).max() < 1.0 else view
    spread = 0.8 if gentle else rng.choice((1.0, 1.0, 1.0, 2.3))
    noise = np.array([rng.gauss(0, spread) for _ in range(16)], np.float32).reshape(8, 2)
    shift, zoom = noise[4] * (0.02, 0.04), noise[5] * (0.045, 0.09)
    skew = (UNIT[:, ::-1] - 0.5) * noise[6] * (0.025, 0.09)
    view = view + shift + (UNIT - 0.5) * zoom + skew + noise[:4] * (0.008, 0.025)
    view = np.clip(view, _VIEW_LOW, _VIEW_HIGH)
    if piece.places is not None and rng.random() < _NARROW_SHARE:
        # A dark band above the characters, or a row below them, is easily left out of an outline.
        view[:2, 1] = piece.places[:, 1].min() - rng.uniform(0.04, 0.14)
        view[2:, 1] = piece.places[:, 3].max() + rng.uniform(0.04, 0.2)
    return view


def _not_plate(corpus: Corpus, rng: random.Random) -> tuple[Piece, np.ndarray]:
    kind = rng.random()
    if kind < 0.27 and corpus.not_plates:
        piece = Piece(corpus.image(corpus.not_plates.draw(rng).image), Label())
        return piece, _random_view(piece, rng) * 0.9 + 0.05
    if kind < 0.33:  # Half a plate reads well, and must lose to the whole.
        return corpus.plates.draw(rng), _fragment(rng, 0.42)
    if kind < 0.47 and corpus.scenes:
        sample = corpus.scenes.again(rng)
        image = corpus.image(sample.image)
        share = min(1.0, math.exp(rng.uniform(-2.5, 0.5)))
        size = np.array([share, min(1.0, share * rng.uniform(0.3, 1.5))])
        view = UNIT * size + (1 - size) * (rng.random(), rng.random())
        box = enclosing_box(view * image.shape[::-1])
        if all(iou(box, plate.box) < 0.08 for plate in sample.plates):
            return Piece(image, Label()), with_margin(view, CROP_MARGIN)
    piece = corpus.signs.draw(rng)
    return piece, _random_view(piece, rng)


def _shoot(
    corpus: Corpus,
    piece: Piece,
    view: np.ndarray,
    rng: random.Random,
    real: bool,
    gentle: bool = False,
) -> np.ndarray:
    """The view as a camera at a random distance would give it to the reader.

    A `gentle` one keeps the fine strokes that tell the letters of a new script apart.
    """
    corners = project(view, homography(UNIT, outline_of(piece)))
    width, height = side_lengths(corners)
    text, two_rows = piece.label.text or "", piece.label.rows == 2
    across = max(5.0, len(text) * (0.6 if two_rows else 1) + 2 * (not text.isascii()))
    least = (12 if gentle else 6.2) * across + 9
    most = min(width, 200) if real else 200
    new_width = most
    if most > least and (not real or rng.random() < 0.65):
        new_width = math.exp(rng.triangular(math.log(least), math.log(most)))
    new_height = max(new_width * height / width * rng.uniform(0.9, 1.4), 28 if two_rows else 15)
    size = (max(8, round(new_width)), round(min(new_height, 90)))
    pixels = warp(piece.pixels, corners, size)
    if piece.alpha is not None:
        weight = warp(piece.alpha, corners, size, fill=0).astype(np.float32) / 255
        pixels = cv2.blendLinear(pixels, corpus.background(rng, size), weight, 1 - weight)
    elif rng.random() < 0.7:  # Otherwise the edge repeats, as it does around a tight crop.
        extent = project(image_corners(piece.pixels), homography(corners, UNIT * size))
        inside = np.zeros_like(pixels)
        cv2.fillConvexPoly(inside, np.rint(extent - 0.5).astype(np.int32), 1)
        if not inside.all():
            pixels = cv2.copyTo(pixels, inside, corpus.background(rng, size))
    if rng.random() < 0.12 and not gentle:  # A reflection, or dirt.
        share = rng.uniform(0.1, 0.35)
        pixels = cv2.addWeighted(pixels, 1 - share, corpus.background(rng, size), share, 0)
    if rng.random() < 0.1:
        pixels = 255 - pixels
    reach = min(size[0] / across, size[1] / (2.2 if two_rows else 1.3)) * (0.26 if real else 0.33)
    if rng.random() < 0.25 and not gentle:
        pixels = bend(pixels, rng, 0.55 * reach * rng.random())
    if rng.random() < 0.2 and not gentle:
        pixels = glare(pixels, rng)
    if rng.random() < 0.12 and not gentle:
        pixels = chip(pixels, rng, reach)
    pixels = photograph(
        pixels, rng, reach * (1 - gentle / 2), chance=0.75 if real or gentle else 1.15
    )
    return stretch(shrink(pixels, CROP_SIZE)[0])
