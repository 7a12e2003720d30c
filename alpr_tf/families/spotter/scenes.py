"""Examples for the detector: windows of real photos, with plates and signs pasted in."""

import math
import random
from dataclasses import dataclass, field

import cv2
import numpy as np

from alpr_tf.core.cells import Target
from alpr_tf.core.geometry import (
    area,
    box_corners,
    enclosing_box,
    intersection,
    project,
    side_lengths,
    with_margin,
)
from alpr_tf.core.resample import warp
from alpr_tf.data.labels import Sample
from alpr_tf.families.spotter.crops import Example
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.synth.camera import photograph
from alpr_tf.synth.paste import backdrop, footprint, outline_of, paste, random_pose
from alpr_tf.synth.plates import Piece

WINDOW = (320, 256)
_MAX_PLATES = 16
_SMALLEST = 12
_DRAWN_SHARE = 0.08  # Of backdrops with plain panels, which photos have few of.


@dataclass
class _Scene:
    pixels: np.ndarray
    outlines: list[np.ndarray] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)

    def add(self, outline: np.ndarray, target: Target, frame: np.ndarray) -> None:
        """Note a plate. One that is tiny or partly outside `frame` is left out of the loss."""
        box = enclosing_box(outline)
        visible = intersection(box, frame) / area(box)
        if visible > 0:
            fair = visible > 0.85 and box[2] - box[0] >= _SMALLEST
            self.outlines.append(outline)
            self.targets.append(target if fair else Target.IGNORED)

    def example(self) -> Example:
        outlines = np.tile(box_corners((0, 0, 1, 1)), (_MAX_PLATES, 1, 1))
        targets = np.full(_MAX_PLATES, Target.NONE, np.int32)
        for i in range(min(len(self.targets), _MAX_PLATES)):
            outlines[i], targets[i] = self.outlines[i], self.targets[i]
        return {"photos": self.pixels[..., None], "outlines": outlines, "targets": targets}


def random_scene(corpus: Corpus, rng: random.Random) -> Example:
    width, height = WINDOW
    scene = _Scene(np.empty((height, width), np.uint8))
    if corpus.scenes and rng.random() > _DRAWN_SHARE:
        cut = rng.randint(110, width - 110)
        for left, right in ((0, cut), (cut, width)) if rng.random() < 0.4 else ((0, width),):
            sample = corpus.scenes.draw(rng)
            image = corpus.image(sample.image)
            _show(
                scene, sample, image, _random_window(sample, image, right - left, rng), left, right
            )
    else:
        scene.pixels = backdrop(rng, WINDOW)
    infrared = rng.random() < 0.07
    if infrared:
        _infrared(scene, rng)
    for i, target in enumerate(scene.targets):  # Other regions' plates, on real cars.
        if target != Target.IGNORED and rng.random() < 0.2:
            _replace(scene, i, corpus.plates.draw(rng), rng)
    for _ in range(rng.choice((0, 0, 1, 1, 2, 3))):
        sign = corpus.signs.draw(rng)
        height, width = sign.pixels.shape
        # Only its words tell such a sign from a plate, and that is the reader's work.
        lookalike = sign.alpha is None and 2.5 < width / height < 5.5
        _scatter(scene, sign, Target.IGNORED if lookalike else None, rng)
    for _ in range(rng.choice((0, 0, 1, 1, 2))):
        piece, target = corpus.plates.draw(rng), Target.CORNERS
        if corpus.crops and rng.random() < 0.4:
            real = corpus.piece(corpus.crops.draw(rng))
            if real.pixels.size < 50_000:
                piece, target = real, Target.BOX if real.label.corners is None else Target.CORNERS
        _scatter(scene, piece, target, rng)
    scene.pixels = photograph(scene.pixels, rng, reach=3.5, chance=0.5)
    return scene.example()


def plain_scene(corpus: Corpus, sample: Sample) -> Example:
    """The whole photo, for validation."""
    image = corpus.image(sample.image)
    scale = max(image.shape[1] / WINDOW[0], image.shape[0] / WINDOW[1])
    scene = _Scene(np.empty(WINDOW[::-1], np.uint8))
    _show(scene, sample, image, box_corners((0, 0, *WINDOW)) * scale, 0, WINDOW[0])
    return scene.example()


def _random_window(sample: Sample, image: np.ndarray, width: int, rng: random.Random) -> np.ndarray:
    """The corners of a turned, stretched and perhaps mirrored window, mostly around a plate."""
    height, extent = WINDOW[1], np.array(image.shape[::-1])
    scale = math.sqrt(400_000 / image.size) * math.exp(rng.uniform(-0.9, 0.3))
    centre, play = extent * (rng.random(), rng.random()), np.zeros(2)
    if sample.plates and rng.random() < 0.85:
        box = rng.choice(sample.plates).box
        assert box is not None
        wanted = math.exp(rng.triangular(math.log(14), math.log(width * 0.9), math.log(42)))
        scale = min(max(wanted / (box[2] - box[0]), 0.45 * scale), 3.0)
        centre = (box[:2] + box[2:]) / 2
        play = np.maximum(np.array([width, height]) / scale - (box[2:] - box[:2]), 0) / 2
    half = np.array([width * math.exp(rng.gauss(0, 0.13)), height]) / scale / 2
    centre = centre + play * (rng.uniform(-1, 1), rng.uniform(-1, 1))
    slack = np.abs(extent / 2 - half)
    centre = np.clip(centre, extent / 2 - slack, extent / 2 + slack)
    angle = rng.uniform(-0.55, 0.55) if rng.random() < 0.2 else rng.gauss(0, 0.04)
    shear = rng.gauss(0, 0.2) if rng.random() < 0.15 else 0
    cos, sin = math.cos(angle), math.sin(angle)
    mirror = -1 if rng.random() < 0.2 else 1
    axes = np.array([[mirror * cos, sin + shear], [-mirror * sin, cos]])
    return (centre + box_corners((*-half, *half)) @ axes).astype(np.float32)


def _show(
    scene: _Scene, sample: Sample, image: np.ndarray, window: np.ndarray, left: int, right: int
) -> None:
    """Fill the scene's columns `left` to `right` with a window of a photo."""
    frame = np.array([left, 0, right, WINDOW[1]])
    scene.pixels[:, left:right] = warp(image, window, (right - left, WINDOW[1]), int(image[0, 0]))
    matrix = cv2.getPerspectiveTransform(window, box_corners(frame))
    for plate in sample.plates:
        outline = project(outline_of(Piece(image, plate)), matrix)
        if np.linalg.det(matrix) < 0:
            outline = outline[[1, 0, 3, 2]]
        scene.add(outline, Target.BOX if plate.corners is None else Target.CORNERS, frame)


def _infrared(scene: _Scene, rng: random.Random) -> None:
    """Under an infrared lamp, plates shine and all else is dark."""
    light = np.full_like(scene.pixels, rng.randint(15, 90))
    for outline in scene.outlines:
        cv2.fillConvexPoly(light, np.rint(outline - 0.5).astype(np.int32), 255)
    scene.pixels = cv2.multiply(scene.pixels, cv2.blur(light, (3, 3)), scale=1.3 / 255)


def _replace(scene: _Scene, index: int, piece: Piece, rng: random.Random) -> None:
    """Cover a real plate with a rendered one that is at least as large."""
    old = scene.outlines[index]
    (width, height), (new_width, new_height) = side_lengths(old), side_lengths(outline_of(piece))
    taller = new_height / new_width * width / height
    new = with_margin(old, (max(0, 1 / taller - 1) / 4, max(0, taller - 1) / 2))
    box = enclosing_box(new)
    if taller < 3 and intersection(box, np.array([0, 0, *WINDOW])) > 0.9 * area(box):
        paste(scene.pixels, piece, new, rng.uniform(0.45, 1.1))
        scene.outlines[index], scene.targets[index] = new, Target.CORNERS


def _scatter(scene: _Scene, piece: Piece, target: Target | None, rng: random.Random) -> None:
    """Paste a plate, or with no `target` a sign, where it covers no plate."""
    width, height = side_lengths(outline_of(piece))
    aspect = width / height
    wanted = math.exp(rng.triangular(math.log(9 + 3 * aspect), math.log(340), math.log(80)))
    pose = random_pose(rng, wanted, aspect)
    room = np.array(WINDOW) - np.ptp(pose, axis=0)
    corners = (pose - pose.min(axis=0) + room * (rng.random(), rng.random())).astype(np.float32)
    box = enclosing_box(footprint(piece, corners))
    if room.min() < 0 or any(intersection(box, enclosing_box(o)) > 0 for o in scene.outlines):
        return
    if paste(scene.pixels, piece, corners, rng.uniform(0.4, 1.1)) and target is not None:
        scene.add(corners, target, np.array([0, 0, *WINDOW]))
