"""Training material: real photos and crops, and an endless supply of rendered pieces."""

import os
import random
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from alpr_tf.core.alphabet import PROVINCES, Alphabet
from alpr_tf.core.resample import shrink
from alpr_tf.data.checks import check_samples
from alpr_tf.data.labels import Label, Sample
from alpr_tf.pipelines.pictures import LruCache, cut_out, reduced_image, reduced_sample
from alpr_tf.synth.fonts import Fonts
from alpr_tf.synth.layout import Layout
from alpr_tf.synth.paste import backdrop
from alpr_tf.synth.plates import Piece, PlateRenderer
from alpr_tf.synth.signs import render_sign

SCENE_PIXELS = 50_000
_VISIBLE_WIDTH, _LEGIBLE_WIDTH = 32, 56
# What one draw may cost in decoded pixels, on average.
_SCENE_COST, _CROP_COST = 1_500_000, 300_000

T = TypeVar("T")
Crop = tuple[Sample, Label]


class BalancedSampler(Generic[T]):
    """Draws items so that a large set does not drown the small ones.

    With `fresh` below 1, the other draws repeat one of the last `memory`, which is still decoded.
    """

    def __init__(
        self, items: list[T], sets: list[object], fresh: float = 1.0, memory: int = 32
    ) -> None:
        self.items, self._sets, self._fresh = items, sets, fresh
        self._recent: deque[T] = deque(maxlen=memory)
        self.keep_shard(0, 1)

    def keep_shard(self, index: int, count: int) -> None:
        """Keep every `count`th item, unless there are too few to go round."""
        if len(self.items) >= count:
            self.items, self._sets = self.items[index::count], self._sets[index::count]
        shares = {name: size**-0.3 for name, size in Counter(self._sets).items()}
        self._weights = list(accumulate(shares[name] for name in self._sets))

    def __len__(self) -> int:
        return len(self.items)

    def draw(self, rng: random.Random) -> T:
        if self._fresh < 1 and len(self._recent) >= 16 and rng.random() > self._fresh:
            return self.again(rng)
        self._recent.append(rng.choices(self.items, cum_weights=self._weights)[0])
        return self._recent[-1]

    def again(self, rng: random.Random) -> T:
        """An item that was drawn lately."""
        return rng.choice(self._recent) if len(self._recent) >= 4 else self.draw(rng)


class RenderedPieces:
    """Rendered pieces, each used a few times, because rendering costs more than augmenting."""

    def __init__(self, render: Callable[[random.Random], Piece], fresh: float) -> None:
        self._render, self._fresh = render, fresh
        self._pieces: list[Piece] = []

    def draw(self, rng: random.Random) -> Piece:
        if len(self._pieces) < 32 or rng.random() < self._fresh:
            self._pieces = [*self._pieces[-1023:], self._render(rng).grey()]
            return self._pieces[-1]
        return rng.choice(self._pieces)


def checked_pixels(
    samples: Sequence[Sample], alphabet: Alphabet | None = None, decode: bool | None = None
) -> dict[Sample, int]:
    """Each photo's pixel count. Raises `LabelError` with the file and line of each fault."""
    findings = check_samples(samples, alphabet=alphabet, decode=decode)
    findings.raise_faults()
    return dict(zip(samples, findings.sizes.prod(axis=1).tolist(), strict=True))


def _is_scene(sample: Sample, pixels: int) -> bool:
    return pixels >= SCENE_PIXELS and all(plate.box is not None for plate in sample.plates)


def scenes_of(samples: Sequence[Sample]) -> list[Sample]:
    """The whole photos whose plates all have boxes, and so not the crops."""
    sizes = checked_pixels(samples, decode=False)
    return [sample for sample in samples if _is_scene(sample, sizes[sample])]


class Corpus:
    """Sorts labelled photos by what they can teach, and keeps up to `cache_bytes` decoded.

    `pixels` comes from `checked_pixels`, if the samples were checked before. A large photo is
    reduced in `scenes` and `image`, while `piece` cuts its plates from the full size.
    """

    def __init__(
        self,
        samples: Sequence[Sample],
        alphabet: Alphabet,
        fonts: Fonts | None = None,
        cache_bytes: int = 640 << 20,
        pixels: Mapping[Sample, int] | None = None,
        layouts: Sequence[Layout] = (),
    ) -> None:
        self.alphabet = alphabet
        sizes = pixels or checked_pixels(samples, alphabet, decode=False)
        scenes, empty, read, unread = [], [], [], []
        for sample in samples:
            is_scene = _is_scene(sample, sizes[sample])
            if is_scene:
                scenes.append(sample)
            elif not sample.plates:
                empty.append(sample)
            for plate in sample.plates:
                width = 0 if plate.box is None else plate.box[2] - plate.box[0]
                if is_scene and not (plate.text and width >= _LEGIBLE_WIDTH):
                    if width >= _VISIBLE_WIDTH:
                        unread.append((sample, Label(None, plate.box, plate.corners)))
                elif plate.text and (plate.box is not None or len(sample.plates) == 1):
                    read.append((sample, plate))
        self._images = LruCache[np.ndarray](cache_bytes * 4 // 5, lambda image: image.nbytes)
        self._pieces = LruCache[Piece](cache_bytes // 5, lambda piece: piece.pixels.nbytes + 1000)

        def fresh(photos: list[Sample], fits: bool, cost: int) -> float:
            decoded = sum(map(sizes.__getitem__, photos))
            return 1.0 if fits or not photos else max(0.1, cost * len(photos) / decoded)

        fits = sum(min(sizes[s], 1_500_000) for s in scenes) < self._images.capacity
        reduced = [reduced_sample(sample, sizes[sample]) for sample in scenes]
        self.scenes = BalancedSampler(
            reduced, [*map(_set_of, scenes)], fresh(scenes, fits, _SCENE_COST)
        )
        self.not_plates = BalancedSampler(empty, [*map(_set_of, empty)])
        fits = 40_000 * (len(read) + len(unread)) < self._pieces.capacity
        share = fresh([sample for sample, _ in read + unread], fits, _CROP_COST)
        self.crops = BalancedSampler(read, [_kind_of(*crop) for crop in read], share, 1024)
        self.text_count = len(read)
        """How many plates have a text to learn from, in all shards together."""
        self.unread = BalancedSampler(unread, [_set_of(s) for s, _ in unread], share, 1024)
        renderer = PlateRenderer(fonts, layouts, alphabet)
        self.plates = RenderedPieces(renderer.render, fresh=0.25)
        self.signs = RenderedPieces(lambda rng: render_sign(renderer.fonts, rng), fresh=0.1)

    def keep_shard(self, worker: int, workers: int) -> None:
        """Keep one worker's part. Each kind is divided alone, so all make batches of one form."""
        if workers > 1:
            for sampler in (self.scenes, self.not_plates, self.crops, self.unread):
                sampler.keep_shard(worker, workers)

    def preload(self) -> None:
        """Decode what fits now, so that forked workers share one copy."""

        def fill(cache: LruCache, load: Callable, items: Sequence) -> None:
            with ThreadPoolExecutor() as pool:
                for _ in pool.map(lambda i: cache.held > 0.9 * cache.capacity or load(i), items):
                    pass

        photos = self.scenes.items + self.not_plates.items
        fill(self._images, self.image, [sample.image for sample in photos])
        fill(self._pieces, self.piece, self.crops.items + self.unread.items)

    def image(self, path: Path) -> np.ndarray:
        return self._images.get(path, reduced_image)

    def piece(self, crop: Crop) -> Piece:
        return self._pieces.get(crop, cut_out)

    def background(self, rng: random.Random, size: tuple[int, int]) -> np.ndarray:
        """A random patch of a scene, to surround a plate."""
        if not self.scenes:
            return backdrop(rng, (max(size[0], 16), max(size[1], 16)))[: size[1], : size[0]]
        image = self.image(self.scenes.again(rng).image)
        height, width = (min(side, rng.randint(24, 120)) for side in image.shape)
        y, x = rng.randint(0, image.shape[0] - height), rng.randint(0, image.shape[1] - width)
        return shrink(image[y : y + height, x : x + width], size)[0]


def _kind_of(sample: Sample, plate: Label) -> tuple[str, bool, str]:
    """Rare kinds are drawn more often: small sets, two rows, and a set's rarer provinces."""
    province = (plate.text or "")[:1]
    return _set_of(sample), plate.rows == 2, province if province in PROVINCES else ""


def _set_of(sample: Sample) -> str:
    return os.fspath(sample.image).rpartition(os.sep)[0]
