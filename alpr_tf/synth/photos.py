"""Rendered plates as finished colour photos with their labels: crops, or whole scenes."""

import math
import random
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from alpr_tf.core.geometry import UNIT, enclosing_box, homography, project, side_lengths
from alpr_tf.data.samples import Label
from alpr_tf.synth import hiding
from alpr_tf.synth.camera import photograph
from alpr_tf.synth.paste import backdrop, outline_of, paste, random_pose
from alpr_tf.synth.plates import PlateRenderer
from alpr_tf.synth.signs import render_sign

SCENE_SIZE = (640, 480)
RENDERED = "rendered"
"""The `text_source` of these labels."""


def render_photos(
    renderer: PlateRenderer, count: int, *, seed: int = 0, scenes: bool = False, kind: str = "whole"
) -> Iterator[tuple[np.ndarray, Label]]:
    """RGB photos of one plate each. The first ones are the same whatever the `count`.

    The `kind` "cut" ends the photo within the plate, and "hidden" puts a post before it. Their
    labels have no text. "lettering" draws a sign in the plate's place.
    """
    for index in range(count):
        yield _photo(renderer, random.Random(f"{seed}/{index}"), scenes, kind)


def _photo(
    renderer: PlateRenderer, rng: random.Random, is_scene: bool, kind: str
) -> tuple[np.ndarray, Label]:
    piece = render_sign(renderer.fonts, rng) if kind == "lettering" else renderer.render(rng)
    if kind == "hidden":
        post = np.full_like(piece.pixels, rng.randrange(256))
        piece = hiding.behind_post(piece, *hiding.span_of_a_character(piece, rng), post, rng)
    width, height = side_lengths(outline_of(piece))
    across = max(5.0, len(piece.label.text or "") * (0.6 if piece.label.rows == 2 else 1))
    wide = across * rng.uniform(13, 26)
    corners = random_pose(rng, wide, width / height)
    while np.ptp(corners[:, 1]) > 1.35 * wide * height / width + 0.25 * wide:  # Past legible.
        corners = random_pose(rng, wide, width / height)
    corners -= corners.min(axis=0)
    extent = corners.max(axis=0)
    if is_scene:
        size = SCENE_SIZE
        corners += np.maximum(size - extent, 0) * (rng.random(), rng.random())
    else:
        margin = extent * (rng.uniform(0.04, 0.15), rng.uniform(0.1, 0.25))
        corners += margin
        size = (math.ceil(extent[0] + 2 * margin[0]), math.ceil(extent[1] + 2 * margin[1]))
    tint = [rng.uniform(0.6, 1) for _ in range(3)]
    photo = (backdrop(rng, size)[..., None] * tint).astype(np.uint8)
    paste(photo, piece, corners)
    faults, reach = rng.random(), 0.2 * wide / across
    channels = [
        photograph(photo[..., channel].copy(), random.Random(faults), reach, chance=0.7)
        for channel in range(3)
    ]
    photo = np.stack(channels, axis=-1)
    if kind == "cut":
        end = hiding.end_of_view(piece, rng, on_right=True)
        edge = int(project(np.array([[end, 0.5]]), homography(UNIT, corners))[0, 0])
        photo, corners = photo[:, :edge].copy(), np.minimum(corners, (edge, np.inf))
    label = replace(piece.label, box=enclosing_box(corners), corners=corners, text_source=RENDERED)
    return photo, label if kind == "whole" else replace(label, text=None)
