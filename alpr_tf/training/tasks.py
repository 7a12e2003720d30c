"""What `train` does in one way for plate models, and in another for character classifiers."""

import logging
import random
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, replace
from functools import cached_property
from itertools import chain, cycle, islice
from typing import Any, TypeVar

import keras

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.errors import LabelError
from alpr_tf.core.presets import Preset
from alpr_tf.data.class_folders import class_of, split_classes
from alpr_tf.data.labels import Sample
from alpr_tf.evaluation.characters import evaluate_characters
from alpr_tf.evaluation.metrics import ALL, score
from alpr_tf.families.base import ZooModel
from alpr_tf.families.characters.batches import character_dataset
from alpr_tf.families.loading import create_model
from alpr_tf.families.spotter.calibration import calibrate
from alpr_tf.families.spotter.network import fine_tuning_optimizer
from alpr_tf.inference.classifier import CharacterClassifier
from alpr_tf.inference.reader import PlateReader, default_threads
from alpr_tf.pipelines.batches import Batch, forked_batches
from alpr_tf.pipelines.corpus import Corpus, checked_pixels
from alpr_tf.pipelines.dataset import (
    allow_own_texts,
    as_dataset,
    check_usable,
    dealt,
    distributed,
    load_dataset,
)
from alpr_tf.pipelines.feeds import Feed
from alpr_tf.pipelines.sources import split_data
from alpr_tf.synth.fonts import Fonts
from alpr_tf.training.cluster import Cluster, has_gpu
from alpr_tf.training.options import Options, Scores

_SMALL_SET = 2000
_EARLY_LAYERS = ("stem", "stride4")
_SPOTTER_RATE, _DETECTOR_SHARE = 4e-4, 0.2
_WATCHED = {"spotter": 256, "joint": 16}
_log = logging.getLogger(__name__)

T = TypeVar("T")


def until(seconds: float, items: Iterable[T], least: int) -> Iterator[T]:
    """The items that are asked for within `seconds` of the first, and at least `least`."""
    deadline = time.monotonic() + seconds
    for index, item in enumerate(items):
        if index >= least and time.monotonic() > deadline:
            return
        yield item


class Task(ABC):
    """A start and checked data. `validation` is shuffled, so that its beginning stands for all."""

    training: list[Sample]
    validation: list[Sample]
    pixels: dict[Sample, int] | None = None

    def __init__(self, start: Preset, samples: list[Sample], options: Options) -> None:
        self.start, self.samples, self.options = start, samples, options
        self.training, self.validation = self._split()
        if not (self.training and self.validation):
            raise LabelError(
                f"{len(samples)} photos of so few different plates or classes leave none to "
                f"{'validate' if self.training else 'train'} on; label more"
            )
        random.Random(0).shuffle(self.validation)

    @abstractmethod
    def _split(self) -> tuple[list[Sample], list[Sample]]: ...

    @property
    @abstractmethod
    def new_classes(self) -> Sequence[str]:
        """The characters or classes of the data that the start lacks."""

    @abstractmethod
    def model(self) -> ZooModel:
        """The compiled model to train."""

    def feeding(self, cluster: Cluster, seed: int) -> AbstractContextManager[None]:
        """Start making batches."""
        return nullcontext()

    @abstractmethod
    def datasets(self, model: ZooModel, seed: int) -> tuple[Any, Any]:
        """Endless training batches, and a few validation batches for the curve, if any."""

    @abstractmethod
    def score(self, preset: Preset, samples: Iterable[Sample]) -> tuple[int, Scores]:
        """How many photos were scored, and how well, as users will run the preset."""

    def calibrated(self, preset: Preset, seconds: float) -> Preset:
        return preset


class CharacterTask(Task):
    def _split(self) -> tuple[list[Sample], list[Sample]]:
        return split_classes(self.samples)

    @cached_property
    def new_classes(self) -> list[str]:
        known = self.start.config.classes
        return sorted({class_of(sample, known) for sample in self.samples} - {*known})

    def model(self) -> ZooModel:
        classes = [*self.start.config.classes, *self.new_classes]
        return create_model(self.start.folder, self.start.is_trained, classes=classes)

    def datasets(self, model: ZooModel, seed: int) -> tuple[Any, Any]:
        size, fonts = self.options.batch_size, self.options.fonts
        options: dict[str, Any] = {"batch_size": size} if size else {}
        batches = character_dataset(self.samples, model, fonts=fonts, seed=seed, **options).repeat()
        training = distributed(model, lambda worker, workers: batches.shard(workers, worker))
        return training, load_dataset(self.samples, model, "validation")

    def score(self, preset: Preset, samples: Iterable[Sample]) -> tuple[int, Scores]:
        chosen = list(samples)
        scores = evaluate_characters(CharacterClassifier(preset.folder), chosen)
        return len(chosen), {"accuracy": scores.accuracy}


class PlateTask(Task):
    def __init__(self, start: Preset, samples: list[Sample], options: Options) -> None:
        self.pixels = checked_pixels(samples)
        super().__init__(start, samples, options)
        self._config = replace(start.config, alphabet=start.config.alphabet + self.new_classes)
        self._corpus = self._corpus_of(self.training, Fonts(options.fonts))
        check_usable(self._corpus, "train")
        self._texts = len(self._corpus.crops)

    def _corpus_of(self, samples: list[Sample], fonts: Fonts | None = None) -> Corpus:
        return Corpus(samples, Alphabet(self._config.alphabet), fonts, pixels=self.pixels)

    def _split(self) -> tuple[list[Sample], list[Sample]]:
        return split_data(self.samples)

    @cached_property
    def new_classes(self) -> str:
        texts = (plate.text or "" for sample in self.samples for plate in sample.plates)
        return Alphabet(self.start.config.alphabet).unknown("".join(texts))

    def model(self) -> ZooModel:
        start, corpus = self.start, self._corpus
        model = create_model(
            start.folder,
            start.is_trained,
            alphabet=self._config.alphabet,
            backbone=self.options.backbone,
        )
        allow_own_texts(model, self.samples)
        if start.architecture == "spotter" and start.is_trained:
            model.detector.trainable = bool(corpus.scenes)
            model.reader.trainable = bool(self._texts)
            is_small = self._texts < _SMALL_SET
            for layer in chain(model.detector.layers, model.reader.layers):
                is_norm = isinstance(layer, keras.layers.BatchNormalization)
                if is_norm or (is_small and layer.name.startswith(_EARLY_LAYERS)):
                    layer.trainable = False
            optimizer = fine_tuning_optimizer(_SPOTTER_RATE)
            # No lessons hold the detector in place, as they would need photos of other streets.
            optimizer.slow_down(model.detector.trainable_variables, _DETECTOR_SHARE)
            model.compile(optimizer)
        return model

    @contextmanager
    def feeding(self, cluster: Cluster, seed: int) -> Iterator[None]:
        self._corpus.keep_shard(cluster.worker, cluster.workers)
        workers = self.options.workers
        if workers is None:  # On a CPU, the cores are better spent on the steps.
            workers = (default_threads() - 1) * has_gpu()
        workers *= sys.platform == "linux"
        start = self.start if self.start.is_trained else None
        feed = Feed(self._corpus, self._config, start, self.options.batch_size)
        seed = seed * cluster.workers + cluster.worker
        with forked_batches(feed.training, seed, workers) as self._batches:
            yield

    def datasets(self, model: ZooModel, seed: int) -> tuple[Any, Any]:
        lock = threading.Lock()  # Keras may hold two iterators at once.

        def take() -> Batch | None:
            with lock:
                return next(self._batches, None)

        endless = as_dataset(model, lambda: iter(take, None))
        watched = self._corpus_of(self.validation[: _WATCHED[self.start.architecture]])
        feed = Feed(watched, self._config, None, self.options.batch_size)
        validation = None
        if feed.has_validation:
            validation = dealt(model, as_dataset(model, feed.validation, feed.validation_steps))
        return distributed(model, lambda *_: endless), validation

    def score(self, preset: Preset, samples: Iterable[Sample]) -> tuple[int, Scores]:
        asked: list[Sample] = []

        def images() -> Iterator[Any]:
            for sample in samples:
                asked.append(sample)
                yield sample.image

        threads = 1 if preset.architecture == "joint" else None  # Keras has threads of its own.
        results = list(PlateReader(preset.folder, threads=threads).read_many(images()))
        for sample, result in zip(asked, results, strict=True):
            if result.error:
                _log.warning("%s: %s: %s", sample.origin, sample.image, result.error)
        scores = asdict(score(zip(asked, (r.plates for r in results), strict=True))[ALL])
        reads = getattr(preset.config, "recognition", "") != "none"
        names = ("exact", "folded", "cer") * reads + ("recall", "precision")
        return len(asked), {name: scores[name] for name in names if scores[name] is not None}

    def calibrated(self, preset: Preset, seconds: float) -> Preset:
        if preset.architecture != "spotter":
            return preset
        # Each look spoils the photo in another way, so a small set is shown several times.
        looks = islice(cycle(self.validation), min(4 * len(self.validation), 2000))
        spotting = PlateReader(preset.folder).spotting
        weights = calibrate(spotting, until(seconds, looks, 4), preset.config.calibration)
        return replace(preset, config=replace(preset.config, calibration=weights))


def task_for(start: Preset, samples: list[Sample], options: Options) -> Task:
    kind = CharacterTask if start.architecture == "classifier" else PlateTask
    return kind(start, samples, options)
