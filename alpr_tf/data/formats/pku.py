"""PKUData: `images/G*/`, and under `gt/G*/` a mask of the same name, with white plates."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from alpr_tf.data.formats.tree import Tree, stem
from alpr_tf.data.samples import Label, Sample, plate_box
from alpr_tf.io.images import load_image

_LEAST_WIDTH, _LEAST_HEIGHT, _LEAST_FILL = 40, 10, 0.7

_Key = tuple[str, str | None, str]
"""The set's folder, the group and the file's stem."""


def read(tree: Tree) -> Iterator[Sample]:
    masks = _below(tree.photos, "gt")
    photos = _below(tree.photos, "images") if masks else {}
    roots = {key[0] for key in masks} & {key[0] for key in photos}

    def sample(key: _Key) -> Sample | None:
        with tree.reading(masks[key]):
            return Sample(
                Path(photos[key]), mask_plates(load_image(masks[key])), key[1], masks[key]
            )
        return None

    for key, mask in masks.items():
        if key[0] in roots:
            tree.claimed.update((mask, photos.get(key, mask)))
            if key not in photos:
                tree.fault(mask, "no photo of this name under images")
    with ThreadPoolExecutor(4) as pool:
        yield from filter(None, pool.map(sample, (key for key in photos if key in masks)))


def _below(files: list[str], name: str) -> dict[_Key, str]:
    """The files below folders called `name`, however deeply their groups are nested."""
    found = {}
    for file in files:
        root, mark, rest = (os.sep + file).rpartition(os.sep + name + os.sep)
        if mark:
            group = rest.partition(os.sep)[0] if os.sep in rest else None
            found[root, group, stem(file)] = file
    return found


def mask_plates(mask: np.ndarray) -> tuple[Label, ...]:
    """The white rectangles of a grey mask, without the specks along its border."""
    white = cv2.threshold(mask, 127, 255, cv2.THRESH_BINARY)[1]
    return tuple(
        Label(box=plate_box(x, y, x + width, y + height))
        for x, y, width, height, area in cv2.connectedComponentsWithStats(white)[2][1:].tolist()
        if width >= _LEAST_WIDTH and height >= _LEAST_HEIGHT and area > _LEAST_FILL * width * height
    )
