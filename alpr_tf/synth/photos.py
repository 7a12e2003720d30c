"""Rendered plates as finished colour photos with their labels: crops, or whole scenes."""

import math
import random
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from alpr_tf.core.geometry import enclosing_box, side_lengths
from alpr_tf.data.samples import Label
from alpr_tf.synth.camera import photograph
from alpr_tf.synth.paste import backdrop, outline_of, paste, random_pose
from alpr_tf.synth.plates import PlateRenderer

SCENE_SIZE = (640, 480)
RENDERED = "rendered"
"""The `text_source` of these labels."""


def render_photos(
    renderer: PlateRenderer, count: int, *, seed: int = 0, scenes: bool = False
) -> Iterator[tuple[np.ndarray, Label]]:
    """RGB photos of one plate each. The first ones are the same whatever the `count`."""
    for index in range(count):
        yield _photo(renderer, random.Random(f"{seed}/{index}"), scenes)


def _photo(renderer: PlateRenderer, rng: random.Random, is_scene: bool) -> tuple[np.ndarray, Label]:
    piece = renderer.render(rng)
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
    label = replace(piece.label, box=enclosing_box(corners), corners=corners, text_source=RENDERED)
    return np.stack(channels, axis=-1), label
