"""Training material: real photos and crops, and an endless supply of rendered pieces."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.errors import ImageError, LabelError
from alpr_tf.core.images import count_pixels, load_image
from alpr_tf.core.resample import shrink
from alpr_tf.data.labels import Label, Sample
from alpr_tf.data.synth.fonts import Fonts
from alpr_tf.data.synth.paste import backdrop
from alpr_tf.data.synth.plates import Piece, PlateRenderer
from alpr_tf.data.synth.signs import render_sign

MAX_TEXT = 16
SCENE_PIXELS = 50_000
_LEGIBLE_WIDTH = 56

T = TypeVar("T")
Crop = tuple[Sample, Label]


class Urn(Generic[T]):
    """Draws items so that a large set does not drown the small ones."""

    def __init__(self, items: list[T], sets: list[object]) -> None:
        sizes = Counter(sets)
        self.items = items
        self._weights = list(accumulate(sizes[name] ** -0.3 for name in sets))

    def __len__(self) -> int:
        return len(self.items)

    def draw(self, rng: random.Random) -> T:
        return rng.choices(self.items, cum_weights=self._weights)[0]


class Pool:
    """Rendered pieces, each used a few times, because rendering costs more than augmenting."""

    def __init__(self, render: Callable[[random.Random], Piece], fresh: float) -> None:
        self._render, self._fresh = render, fresh
        self._pieces: list[Piece] = []

    def draw(self, rng: random.Random) -> Piece:
        if len(self._pieces) < 32 or rng.random() < self._fresh:
            self._pieces = [*self._pieces[-1023:], self._render(rng).grey()]
            return self._pieces[-1]
        return rng.choice(self._pieces)


class Corpus:
    """Sorts labelled photos by what they can teach, and keeps about `cache_bytes` decoded."""

    def __init__(
        self,
        samples: Sequence[Sample],
        alphabet: Alphabet,
        fonts: Fonts | None = None,
        cache_bytes: int = 2 << 30,
    ) -> None:
        self.alphabet = alphabet
        self._samples = samples
        scenes, empty, read, unread, pixels = [], [], [], [], 1
        for sample in samples:
            size = self._check(sample)
            pixels += size
            located = all(plate.box is not None for plate in sample.plates)
            is_scene = located and size >= SCENE_PIXELS
            if is_scene:
                scenes.append(sample)
            elif not sample.plates:
                empty.append(sample)
            for plate in sample.plates:
                width = 0 if plate.box is None else plate.box[2] - plate.box[0]
                if is_scene and not (plate.text and width >= _LEGIBLE_WIDTH):
                    unread += [(sample, Label(None, plate.box, plate.corners))] * bool(width >= 32)
                elif plate.text and (plate.box is not None or len(sample.plates) == 1):
                    read.append((sample, plate))
        self.scenes = Urn(scenes, [s.image.parent for s in scenes])
        self.not_plates = Urn(empty, [s.image.parent for s in empty])
        self.crops = Urn(read, [(s.image.parent, plate.rows == 2) for s, plate in read])
        self.unread = Urn(unread, [s.image.parent for s, _ in unread])
        self.image: Callable[[Path], np.ndarray] = lru_cache(cache_bytes * len(samples) // pixels)(
            _load
        )
        renderer = PlateRenderer(fonts, alphabet=alphabet)
        self.plates = Pool(renderer.render, fresh=0.25)
        self.signs = Pool(lambda rng: render_sign(renderer.fonts, rng), fresh=0.1)

    def _check(self, sample: Sample) -> int:
        """The photo's pixel count, once it and its texts are known to be usable."""
        for text in (plate.text for plate in sample.plates if plate.text):
            if unknown := self.alphabet.unknown(text):
                raise LabelError(
                    f"{sample.origin}: the model's alphabet lacks {unknown}; "
                    "pass alphabet= to create_model"
                )
            if len(text) > MAX_TEXT:
                raise LabelError(f"{sample.origin}: {text} is over {MAX_TEXT} characters")
        try:
            return count_pixels(sample.image)
        except ImageError as error:
            raise LabelError(f"{sample.origin}: {sample.image}: {error}") from None

    def preload(self) -> None:
        """Decode everything now, so that forked workers share one copy."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.image, (sample.image for sample in self._samples)))

    def piece(self, crop: Crop) -> Piece:
        return Piece(self.image(crop[0].image), crop[1])

    def background(self, rng: random.Random, size: tuple[int, int]) -> np.ndarray:
        """A random patch of a scene, to surround a plate."""
        if not self.scenes:
            return backdrop(rng, (max(size[0], 16), max(size[1], 16)))[: size[1], : size[0]]
        image = self.image(self.scenes.draw(rng).image)
        height, width = (min(side, rng.randint(24, 120)) for side in image.shape)
        y, x = rng.randint(0, image.shape[0] - height), rng.randint(0, image.shape[1] - width)
        return shrink(image[y : y + height, x : x + width], size)[0]


def _load(path: Path) -> np.ndarray:
    try:
        return load_image(path)
    except ImageError as error:
        raise ImageError(f"{path}: {error}") from None
