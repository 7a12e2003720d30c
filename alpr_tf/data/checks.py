"""Checking labelled photos against their files, and against what a model can learn."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.errors import ImageError
from alpr_tf.data.samples import Label, Problem, Sample, raise_faults
from alpr_tf.data.sizes import decoded_size, image_size

MAX_TEXT = 16
_DECODED_PHOTOS, _DECODED_PIXELS = 3_000, 500_000_000
_OVERHANG_PIXELS, _LEAST_INSIDE = 2.0, 0.75
_LARGEST_CROP, _LEAST_CROP_ASPECT = 500_000, 1.85
_CHUNK = 256


@dataclass(frozen=True, eq=False)
class Findings:
    """`sizes` is `(N, 2)`: each photo's upright width and height, or zeros if it can't be read."""

    problems: list[Problem]
    sizes: np.ndarray

    def raise_faults(self) -> None:
        """Log the warnings, and raise one `LabelError` that lists the faults."""
        raise_faults(self.problems)


def check_samples(
    samples: Sequence[Sample],
    *,
    max_text: int = MAX_TEXT,
    alphabet: Alphabet | None = None,
    decode: bool | None = None,
    progress: Callable[[Iterable, int], Iterable] = lambda items, total: items,
) -> Findings:
    """Every problem of `samples`, in their order, each with its file and line.

    Args:
        max_text: The most characters that the model reads.
        alphabet: If given, any other character is a fault.
        decode: Whether to decode each photo, which by default is done for a small set. Otherwise
            both ends of each file are read, which finds all but damage in the middle.
    """
    sizes = np.zeros((len(samples), 2), np.int64)
    unreadable: dict[int, str] = {}

    def measure(index: int, size_of: Callable = image_size) -> None:
        try:
            sizes[index] = size_of(samples[index].image)
        except ImageError as error:
            sizes[index], unreadable[index] = 0, str(error)

    def decoded() -> Iterator[None]:
        with ThreadPoolExecutor(4) as pool:
            for start in range(0, len(samples), _CHUNK):
                chunk = range(len(samples))[start : start + _CHUNK]
                yield from pool.map(lambda index: measure(index, decoded_size), chunk)

    if not decode:
        for index in range(len(samples)):
            measure(index)
    is_small = len(samples) <= _DECODED_PHOTOS and sizes.prod(axis=1).sum() <= _DECODED_PIXELS
    if is_small if decode is None else decode:
        for _ in progress(decoded(), len(samples)):
            pass
    problems = []
    for index, (sample, size) in enumerate(zip(samples, sizes.tolist(), strict=True)):
        origin = sample.origin or str(sample.image)
        if index in unreadable:
            name = "" if origin == str(sample.image) else f"{sample.image}: "
            problems.append(Problem(origin, name + unreadable[index]))
        else:
            problems += box_problems(sample, *size)
        for plate in sample.plates:
            for fault in _text_faults(plate.text or "", max_text, alphabet):
                problems.append(Problem(plate.origin or origin, fault))
            if plate.box is None and (warning := _unboxed(plate, len(sample.plates), *size)):
                problems.append(Problem(plate.origin or origin, warning, is_fault=False))
    return Findings(problems, sizes)


def _text_faults(text: str, most: int, alphabet: Alphabet | None) -> Iterator[str]:
    if len(text) > most:
        yield f"{text} is over {most} characters"
    if alphabet and text.strip(alphabet.characters):
        yield f"the model's alphabet lacks {alphabet.unknown(text)}"


def _unboxed(plate: Label, plates: int, width: int, height: int) -> str | None:
    if not plate.text:
        return "the plate has neither text nor box, so it teaches nothing"
    if plates > 1:
        return f"{plate.text} has no box among {plates} plates, so it is not trained on"
    if width * height > _LARGEST_CROP and width < _LEAST_CROP_ASPECT * height:
        return f"with no box, training takes all {width} x {height} pixels for the plate"
    return None


def box_problems(sample: Sample, width: int, height: int) -> Iterator[Problem]:
    """Boxes that don't fit a photo of this size. A plate may be cut a little by its edge."""
    for plate in sample.plates:
        if plate.box is None:
            continue
        x1, y1, x2, y2 = plate.box.tolist()
        if max(x2, y2) <= 1 < min(width, height):
            wrong, is_fault = "must be in pixels, not in shares", True
        elif max(-x1, -y1, x2 - width, y2 - height) > _OVERHANG_PIXELS:
            inside = max(0, min(x2, width) - max(x1, 0)) * max(0, min(y2, height) - max(y1, 0))
            is_fault = inside < _LEAST_INSIDE * (x2 - x1) * (y2 - y1)
            wrong = f"lies {'partly ' * (inside > 0)}outside its photo of {width} x {height}"
        else:
            continue
        origin = plate.origin or sample.origin or str(sample.image)
        yield Problem(origin, f"the box {x1:g}, {y1:g}, {x2:g}, {y2:g} {wrong}", is_fault)
