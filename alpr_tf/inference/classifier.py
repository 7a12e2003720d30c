"""`CharacterClassifier`, the way to classify single characters from Python."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from typing import TYPE_CHECKING

import numpy as np

from alpr_tf.core.character import Character
from alpr_tf.core.errors import AlprError, ImageError, PresetError
from alpr_tf.core.parallel import ordered_map
from alpr_tf.core.presets import ModelName, Preset
from alpr_tf.families.characters.config import DEFAULT_CLASSIFIER
from alpr_tf.families.characters.reading import open_classifier
from alpr_tf.families.registry import open_model
from alpr_tf.io.characters import SIDE, frame_all, load_character
from alpr_tf.io.sources import Source, several
from alpr_tf.runtimes import check_runtime

if TYPE_CHECKING:
    from alpr_tf.families.base import ZooModel

_JOB = 256


class CharacterClassifier:
    """Names the character in a picture of any size, colour and polarity. Threads may share it.

    Args:
        model: `mlp3`, `mlp6`, `cnn4`, `cnn6`, a folder that `save_preset` wrote, a `.keras`
            file, or a model from `create_model`. The last two run through Keras.
        threads: How many batches `classify_many` works on at once.
        runtime: "litert" runs the int8 graph and never imports TensorFlow. "keras" runs the
            float model.
    """

    def __init__(
        self,
        model: "ModelName | ZooModel" = DEFAULT_CLASSIFIER,
        *,
        threads: int | None = None,
        runtime: str = "litert",
    ) -> None:
        self.threads = 1 if threads is None else threads
        if self.threads < 1:
            raise AlprError(f"threads must be at least 1, not {threads}")
        check_runtime(runtime)
        opened = open_model(model)
        self.config = opened.config
        self.preset = opened if isinstance(opened, Preset) else None
        if not self.config.is_classifier:
            raise PresetError(
                f"a {self.config.architecture} model reads whole plates; use `alpr-tf read` or "
                f"PlateReader with it, or a character classifier such as {DEFAULT_CLASSIFIER}"
            )
        self.classes: tuple[str, ...] = self.config.classes
        self._network = open_classifier(opened, runtime)

    def classify(self, source: Source) -> Character:
        """The class of a path, encoded bytes, open file, PIL image, or RGB array or tensor.

        Raises `ImageError` if it can't be decoded.
        """
        (result,) = self._run([_loaded(0, source)])
        if result.error:
            named = isinstance(result.source, str)
            raise ImageError(f"{result.source}: {result.error}" if named else result.error)
        return result

    def classify_many(self, sources: Iterable[Source]) -> Iterator[Character]:
        """One `Character` an input, in order. A bad input sets its `error` and stops nothing.

        `sources` may be endless: it is drawn on 256 pictures at a time.
        """
        loaded = starmap(_loaded, enumerate(several(sources, "classify")))
        jobs = iter(lambda: list(islice(loaded, _JOB)), [])
        done = ordered_map(self._run, jobs, self.threads, len, _JOB * (self.threads + 1))
        return chain.from_iterable(done)

    def probabilities(self, frames: np.ndarray) -> np.ndarray:
        """`(N, classes)` for uint8 pictures `(N, 28, 28, 1)` that are framed already."""
        if frames.dtype != np.uint8 or frames.shape[1:] != (SIDE, SIDE, 1) or not len(frames):
            raise AlprError(f"expected uint8 (N, 28, 28, 1), not {frames.dtype} {frames.shape}")
        return self._network(frames)

    def _run(self, job: Sequence[tuple[str | int, np.ndarray | str]]) -> list[Character]:
        pictures = [picture for _, picture in job if not isinstance(picture, str)]
        answers: Iterator[tuple[int, float]] = iter(())
        if pictures:
            odds = self._network(frame_all(pictures, self.config))
            answers = zip(odds.argmax(axis=1).tolist(), odds.max(axis=1).tolist(), strict=True)
        results = []
        for name, picture in job:
            if isinstance(picture, str):
                results.append(Character(name, error=picture))
            else:
                best, confidence = next(answers)
                results.append(Character(name, self.classes[best], confidence))
        return results


def _loaded(position: int, source: Source) -> tuple[str | int, np.ndarray | str]:
    """A source's name, and its pixels or the reason that there are none."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else position
    try:
        return name, load_character(source)
    except ImageError as error:
        return name, str(error)
