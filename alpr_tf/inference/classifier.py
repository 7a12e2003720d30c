"""`CharacterClassifier`, the way to classify single characters from Python."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, starmap
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from alpr_tf.core.errors import AlprError, ImageError, PresetError
from alpr_tf.core.parallel import ordered_map
from alpr_tf.core.presets import ModelName, Preset
from alpr_tf.families.characters.config import DEFAULT_CLASSIFIER, ClassifierConfig
from alpr_tf.families.registry import open_preset
from alpr_tf.io.characters import SIDE, frame_all, load_character
from alpr_tf.io.images import Source
from alpr_tf.runtimes import RUNTIMES

_JOB = 256


@dataclass(frozen=True, slots=True)
class Character:
    """One picture's class, or its `error`. `source` is its path, or else its position."""

    source: str | int
    label: str | None = None
    confidence: float = 0.0
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        if self.error:
            return {"source": self.source, "error": self.error}
        return {"source": self.source, "label": self.label, "confidence": round(self.confidence, 4)}


class _LiteBatches:
    """An int8 graph from frames to logits, with an interpreter for each batch size in use."""

    _BATCH = 16

    def __init__(self, file: Path) -> None:
        self._idle: dict[int, list[Interpreter]] = {1: [], self._BATCH: []}
        try:
            self._graph = file.read_bytes()
            self._idle[1].append(self._interpreter(1))
        except (OSError, ValueError, RuntimeError) as error:
            raise PresetError(f"{file}: can't load the graph ({error})") from None
        self._input = self._idle[1][0].get_input_details()[0]["index"]
        self._output = self._idle[1][0].get_output_details()[0]["index"]

    def _interpreter(self, size: int) -> Interpreter:
        lite = Interpreter(model_content=self._graph, num_threads=1)
        lite.resize_tensor_input(lite.get_input_details()[0]["index"], (size, SIDE, SIDE, 1))
        lite.allocate_tensors()
        return lite

    def _run(self, batches: np.ndarray) -> list[np.ndarray]:
        size = batches.shape[1]
        try:
            lite = self._idle[size].pop()
        except IndexError:
            lite = self._interpreter(size)
        outputs = []
        for batch in batches:
            lite.set_tensor(self._input, batch)
            lite.invoke()
            outputs.append(lite.get_tensor(self._output))
        self._idle[size].append(lite)
        return outputs

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        whole, rest = np.split(frames, [len(frames) - len(frames) % self._BATCH])
        parts = (whole.reshape(-1, self._BATCH, SIDE, SIDE, 1), rest[:, None])
        logits = np.concatenate([out for part in parts if len(part) for out in self._run(part)])
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def _network(preset: Preset, runtime: str) -> Callable[[np.ndarray], np.ndarray]:
    if runtime == "litert":
        return _LiteBatches(preset.graphs["classifier"])
    if runtime == "keras":
        from alpr_tf.families.loading import load_model

        model = load_model(preset)
        return lambda frames: np.asarray(model(frames.astype(np.float32), training=False))
    raise AlprError(f"the runtime must be one of {', '.join(RUNTIMES)}, not {runtime!r}")


class CharacterClassifier:
    """Names the character in a picture of any size, colour and polarity. Threads may share it.

    Args:
        model: `mlp3`, `mlp6`, `cnn4`, `cnn6`, or a folder that `save_preset` wrote.
        threads: How many batches `classify_many` works on at once.
        runtime: "litert" runs the int8 graph and never imports TensorFlow. "keras" runs the
            float model.
    """

    def __init__(
        self,
        model: ModelName = DEFAULT_CLASSIFIER,
        *,
        threads: int | None = None,
        runtime: str = "litert",
    ) -> None:
        self.threads = 1 if threads is None else threads
        if self.threads < 1:
            raise AlprError(f"threads must be at least 1, not {threads}")
        self.preset = open_preset(model)
        if not isinstance(self.preset.config, ClassifierConfig):
            raise PresetError(
                f"{model} reads whole plates; use `alpr-tf read` or PlateReader with it, "
                f"or a character classifier such as {DEFAULT_CLASSIFIER}"
            )
        self.classes: tuple[str, ...] = self.preset.config.classes
        self._network = _network(self.preset, runtime)

    def classify(self, source: Source) -> Character:
        """The class of a path, encoded bytes, PIL image or RGB array.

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
        one_array = isinstance(sources, np.ndarray) and sources.ndim != 4
        if one_array or isinstance(sources, str | bytes) or not isinstance(sources, Iterable):
            raise AlprError("classify_many takes several pictures; for one, call classify")
        loaded = starmap(_loaded, enumerate(sources))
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
            odds = self._network(frame_all(pictures, self.preset.config))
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
