"""Batches for the first paper's models: whole photos, or small windows crowded with plates."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import cv2
import numpy as np

from alpr_tf.core.cells import Target
from alpr_tf.core.errors import LabelError
from alpr_tf.core.geometry import (
    area,
    box_corners,
    enclosing_box,
    homography,
    intersection,
    project,
    side_lengths,
)
from alpr_tf.core.resample import warp
from alpr_tf.data.checks import MAX_TEXT
from alpr_tf.data.labels import Label, Sample
from alpr_tf.families.joint.config import BUCKET, JointConfig
from alpr_tf.pipelines.batches import Batch
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.pipelines.pictures import reduced_image
from alpr_tf.synth.camera import photograph
from alpr_tf.synth.paste import backdrop, footprint, outline_of, paste, random_pose
from alpr_tf.synth.plates import Piece

_PLATES_A_WINDOW = 5
_WIDTHS = (44, 230, 105)  # The least, the most and the commonest, in pixels.
_SIDES = (240, 720)  # The shorter side of the photo that a window shows part of.
_SMALLEST, _LEGIBLE = 20, 52
_FAIR_VIEW, _WHOLE_VIEW = 0.9, 0.97  # The shares of a plate in view, to find it and to read it.
_PLACES_TRIED = 24
_CROP_JITTER = (-0.02, 0.1)


@dataclass
class _Photo:
    pixels: np.ndarray
    plates: list[tuple[np.ndarray, Target, str]] = field(default_factory=list)
    taken: list[np.ndarray] = field(default_factory=list)

    def add(self, outline: np.ndarray, text: str | None) -> None:
        """Note a plate. One that is tiny or cut off is ignored, and a small one is not read."""
        box, frame = enclosing_box(outline), np.array([0, 0, *self.pixels.shape[1::-1]])
        visible, width = intersection(box, frame) / area(box), box[2] - box[0]
        if visible > 0:
            is_fair = visible > _FAIR_VIEW and width >= _SMALLEST
            is_legible = visible > _WHOLE_VIEW and width >= _LEGIBLE
            target = Target.BOX if is_fair else Target.IGNORED
            self.plates.append((box, target, text if text and is_legible else ""))
            self.taken.append(box)


def joint_batches(
    corpus: Corpus, config: JointConfig, batch_size: int | None = None, seed: int = 0
) -> Iterator[Batch]:
    """Endless training batches: the paper's whole photos, or windows if the config has a size."""
    if not (config.window or corpus.scenes):
        raise LabelError("this model learns from whole photos with boxes, and the set has none")
    rng = random.Random(seed)

    def photo() -> _Photo:
        if config.window:
            return _crowded(corpus, config.window, rng)
        return _whole(corpus.scenes.draw(rng), config, rng if config.augment else None)

    size = batch_size or config.batch_size
    return (_collate(corpus, config, [photo() for _ in range(size)], rng) for _ in count())


def joint_validation_batches(
    corpus: Corpus, config: JointConfig, batch_size: int | None = None
) -> Iterator[Batch]:
    """Each whole photo alone, unaugmented. A model that learns from windows also gets the crops."""
    rng = random.Random(0)
    for sample in corpus.scenes.items:
        yield _collate(corpus, config, [_whole(sample, config)])
    if config.window:
        scenes = {sample.image for sample in corpus.scenes.items}
        crops = [crop for crop in corpus.crops.items if crop[0].image not in scenes]
        size = batch_size or config.batch_size
        for start in range(0, len(crops), size):
            photos = []
            for crop in crops[start : start + size]:
                photo, piece = _Photo(backdrop(rng, config.window)), corpus.piece(crop)
                outline = outline_of(piece) - outline_of(piece).mean(axis=0)
                zoom = np.min(np.array(config.window) / np.ptp(outline, axis=0)) * 0.4
                outline = (outline * zoom + np.array(config.window) / 2).astype(np.float32)
                paste(photo.pixels, piece, outline)
                photo.add(outline, piece.label.text)
                photos.append(photo)
            yield _collate(corpus, config, photos)


def _collate(
    corpus: Corpus, config: JointConfig, photos: Sequence[_Photo], rng: random.Random | None = None
) -> Batch:
    """Pad photos to a bucket of sizes and plates to a fixed number, so that XLA rarely compiles."""
    shapes = np.array([photo.pixels.shape[:2] for photo in photos])
    height, width = shapes.max(axis=0)
    if (width, height) != config.window:
        height, width = -(-shapes.max(axis=0) // BUCKET) * BUCKET
    places = _PLATES_A_WINDOW if config.window else config.max_plates
    channels = np.atleast_3d(photos[0].pixels).shape[2]
    pixels = np.zeros((len(photos), height, width, channels), np.uint8)
    boxes = np.zeros((len(photos), places, 4), np.float32)
    targets = np.full(boxes.shape[:2], Target.NONE, np.int32)
    texts = np.zeros((*targets.shape, MAX_TEXT), np.int32)
    for i, photo in enumerate(photos):
        pixels[i, : shapes[i, 0], : shapes[i, 1]] = np.atleast_3d(photo.pixels)
        for j, (box, target, text) in enumerate(sorted(photo.plates, key=lambda p: p[1])[:places]):
            boxes[i, j], targets[i, j] = box, target
            if not corpus.alphabet.unknown(text):
                texts[i, j] = corpus.alphabet.encode(text, MAX_TEXT)
    slack = np.reshape(
        [rng.uniform(*_CROP_JITTER) if rng else 0.04 for _ in boxes.flat], boxes.shape
    )
    sides = np.tile(boxes[..., 2:] - boxes[..., :2], 2) * (-1, -2, 1, 2)
    crop_boxes = (boxes + slack * sides).astype(np.float32)
    inputs = {"photos": pixels, "boxes": boxes, "targets": targets, "crop_boxes": crop_boxes}
    return inputs, {"text": texts}


def _whole(sample: Sample, config: JointConfig, rng: random.Random | None = None) -> _Photo:
    """A photo at the paper's training size. With `rng`, it is turned and sheared as for AOLP."""
    image = reduced_image(sample.image, "RGB" if config.channels == 3 else "L")
    extent = np.array(image.shape[1::-1])
    zoom = min(
        config.train_side / extent.min(), config.longest_side / extent.max(), config.max_zoom
    )
    size = max(1, round(extent[0] * zoom)), max(1, round(extent[1] * zoom))
    view = box_corners((*-extent / 2, *extent / 2))
    return _view(sample, image, (view @ _turn(rng) if rng else view) + extent / 2, size)


def _turn(rng: random.Random) -> np.ndarray:
    """Half are all but level. If all were turned, the boxes of level plates would be too tall."""
    reach = rng.choice((0.008, 0.06))
    angle, shear, stretch = rng.gauss(0, reach), rng.gauss(0, reach), math.exp(rng.gauss(0, 0.1))
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[stretch * cos, sin], [shear - sin, cos]])


def _view(sample: Sample, image: np.ndarray, view: np.ndarray, size: tuple[int, int]) -> _Photo:
    photo = _Photo(warp(image, view.astype(np.float32), size, int(image.flat[0])))
    matrix = homography(view, box_corners((0, 0, *size)))
    for plate in sample.plates:
        outline = outline_of(Piece(image, plate))
        photo.add(
            project(outline, matrix), plate.text if np.ptp(outline[:, 0]) >= _LEGIBLE else None
        )
    return photo


def _random_width(rng: random.Random) -> float:
    return math.exp(rng.triangular(*map(math.log, _WIDTHS)))


def _crowded(corpus: Corpus, size: tuple[int, int], rng: random.Random) -> _Photo:
    """A window of a real photo, filled up with pasted plates and signs."""
    sparse = rng.random() < 0.25  # These keep most of their background, to teach what is no plate.
    if corpus.scenes:
        sample = corpus.scenes.draw(rng)
        image = corpus.image(sample.image)
        extent, half = np.array(image.shape[::-1]), np.array(size) / 2
        zoom = math.exp(rng.uniform(*map(math.log, _SIDES))) / extent.min()
        centre = extent * (rng.random(), rng.random())
        if sample.plates and rng.random() < (0.25 if sparse else 0.75):
            box = enclosing_box(outline_of(Piece(image, rng.choice(sample.plates))))
            zoom = min(max(_random_width(rng) * 0.85 / (box[2] - box[0]), 0.5 * zoom), 2.5)
            play = np.maximum(half / zoom - (box[2:] - box[:2]) / 2, 0)
            centre = (box[:2] + box[2:]) / 2 + play * (rng.uniform(-1, 1), rng.uniform(-1, 1))
        slack = np.abs(extent / 2 - half / zoom)
        centre = np.clip(centre, extent / 2 - slack, extent / 2 + slack)
        photo = _view(
            sample, image, centre + box_corners((*-half, *half)) @ _turn(rng) / zoom, size
        )
    else:
        photo = _Photo(backdrop(rng, size))
    if rng.random() < 0.5:
        _scatter(photo, corpus.signs.draw(rng), rng)
    if corpus.not_plates and rng.random() < 0.4:
        _scatter(photo, Piece(corpus.image(corpus.not_plates.draw(rng).image), Label()), rng)
    for _ in range((2 if sparse else _PLATES_A_WINDOW) - len(photo.plates)):
        real = bool(corpus.crops) and rng.random() < 0.55
        piece = corpus.piece(corpus.crops.draw(rng)) if real else corpus.plates.draw(rng)
        if piece.label.rows == 2 and not real:  # The network reads along one row. Give it fewer.
            piece = corpus.plates.draw(rng)
        piece = _trimmed(piece) if real else piece
        if rng.random() < (0.2 if real and piece.label.corners is not None else 0.6):
            piece = _mounted(piece, corpus, rng)
        if (outline := _scatter(photo, piece, rng)) is not None:
            photo.add(outline, piece.label.text)
    photo.pixels = photograph(photo.pixels, rng, reach=2.5, chance=0.6)
    return photo


def _trimmed(piece: Piece) -> Piece:
    """Just the plate and its near surroundings, of what may be a whole photo."""
    box = enclosing_box(outline_of(piece))
    margin = (box[2:] - box[:2]) * (0.12, 0.25)
    (left, top), (right, bottom) = (
        np.maximum(box[:2] - margin, 0).astype(int),
        np.ceil(box[2:] + margin).astype(int),
    )
    return Piece(piece.pixels[top:bottom, left:right], _moved(piece, (-left, -top)))


def _mounted(piece: Piece, corpus: Corpus, rng: random.Random) -> Piece:
    """The plate on a holder or in a recess, so that the outermost edge is not always its own."""
    height, width = piece.pixels.shape
    left = round(width * rng.uniform(0.01, 0.14))
    top, bottom = (round(height * rng.uniform(0.02, 0.25)) for _ in range(2))
    panel = corpus.background(rng, (width + 2 * left, height + top + bottom))
    panel = cv2.convertScaleAbs(panel, alpha=rng.uniform(0, 0.4), beta=170 * rng.random() ** 2)
    label = _moved(piece, (left, top))
    paste(panel, piece, outline_of(piece) + np.array((left, top), np.float32))
    return Piece(panel, label)


def _moved(piece: Piece, shift: tuple[int, int]) -> Label:
    outline = outline_of(piece) + shift
    corners = None if piece.label.corners is None else outline
    return replace(piece.label, box=enclosing_box(outline), corners=corners)


def _scatter(photo: _Photo, piece: Piece, rng: random.Random) -> np.ndarray | None:
    """Paste a piece, nearly level, where it covers no other. Returns its corners if it fits."""
    width, height = side_lengths(outline_of(piece))
    aspect, extent = width / height, np.array(photo.pixels.shape[::-1])
    wanted = _random_width(rng) * min(1.1, 0.45 + 0.17 * aspect)
    level = box_corners((-0.5, -0.5 / aspect, 0.5, 0.5 / aspect)) @ _turn(rng)
    tilted = piece.label.corners is not None and rng.random() < 0.35
    pose = random_pose(rng, 1, aspect) if tilted else level
    taken = np.reshape(photo.taken, (1, -1, 4))
    for zoom in (wanted, 0.75 * wanted, 0.55 * wanted):
        corners = ((pose - pose.min(axis=0)) * zoom).astype(np.float32)
        room = extent - corners.max(axis=0)
        shifts = room * np.reshape([rng.random() for _ in range(2 * _PLACES_TRIED)], (-1, 2))
        covered = enclosing_box(footprint(piece, corners)) + np.tile(shifts, 2)
        free = np.flatnonzero(~(intersection(covered[:, None], taken) > 0).any(axis=1))
        if room.min() > 0 and len(free) and zoom > 0.7 * _WIDTHS[0]:
            corners = (corners + shifts[free[0]]).astype(np.float32)
            if paste(photo.pixels, piece, corners, rng.uniform(0.45, 1.15)):
                photo.taken.append(enclosing_box(corners))
                return corners
    return None
