"""How `train` feeds, scores and calibrates a plate model."""

import logging
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property
from itertools import cycle, islice
from typing import Any

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.presets import Preset
from alpr_tf.data.labels import Sample
from alpr_tf.evaluation.metrics import ALL, score
from alpr_tf.families.base import ZooModel
from alpr_tf.families.loading import start_model
from alpr_tf.families.plate_model import PlateModel
from alpr_tf.inference.reader import PlateReader, default_threads
from alpr_tf.pipelines.batches import Batch, forked_batches
from alpr_tf.pipelines.corpus import Corpus, checked_pixels
from alpr_tf.pipelines.dataset import (
    as_dataset,
    check_usable,
    distributed,
    for_replicas,
)
from alpr_tf.pipelines.sources import split_data
from alpr_tf.synth.fonts import Fonts
from alpr_tf.training.cluster import Cluster, has_gpu
from alpr_tf.training.options import Options, Scores
from alpr_tf.training.task import Task, until

_CALIBRATION_ROUNDS, _MOST_CALIBRATED, _LEAST_CALIBRATED = 4, 2000, 4
_log = logging.getLogger(__name__)


class PlateTask(Task):
    model_class: type[PlateModel]

    def __init__(self, start: Preset, samples: list[Sample], options: Options) -> None:
        self.pixels = checked_pixels(samples)
        super().__init__(start, samples, options)
        self._config = replace(start.config, alphabet=start.config.alphabet + self.new_classes)
        self._corpus = self._corpus_of(self.training, Fonts(options.fonts))
        check_usable(self._corpus, "train")

    def _corpus_of(self, samples: list[Sample], fonts: Fonts | None = None) -> Corpus:
        return Corpus(samples, Alphabet(self._config.alphabet), fonts, pixels=self.pixels)

    def _split(self) -> tuple[list[Sample], list[Sample]]:
        return split_data(self.samples)

    @cached_property
    def new_classes(self) -> str:
        texts = (plate.text or "" for sample in self.samples for plate in sample.plates)
        return Alphabet(self.start.config.alphabet).unknown("".join(texts))

    def model(self) -> ZooModel:
        model = start_model(self.start, self._config, self.start.is_trained, self.options.backbone)
        model.adapt_to(self.samples)
        if self.start.is_trained:
            model.prepare_fine_tuning(self._corpus)
        return model

    @contextmanager
    def feeding(self, cluster: Cluster, seed: int) -> Iterator[None]:
        self._corpus.keep_shard(cluster.worker, cluster.workers)
        workers = self.options.workers
        if workers is None:  # On a CPU, the cores are better spent on the steps.
            workers = default_threads() - 1 if has_gpu() else 0
        if sys.platform != "linux":  # Elsewhere it is not safe to fork.
            workers = 0
        start = self.start if self.start.is_trained else None
        self._feed = self.model_class.feed_class(
            self._corpus, self._config, start, self.options.batch_size
        )
        seed = seed * cluster.workers + cluster.worker
        with forked_batches(self._feed.training, seed, workers) as self._batches:
            yield

    def datasets(self, model: ZooModel, seed: int) -> tuple[Any, Any]:
        lock = threading.Lock()  # Keras may hold two iterators at once.

        def take() -> Batch | None:
            with lock:
                return next(self._batches, None)

        endless = as_dataset(self._feed, lambda: iter(take, None))
        watched = self._corpus_of(self.validation[: model.training_defaults.curve_photos])
        feed = model.feed_class(watched, self._config, None, self.options.batch_size)
        validation = None
        if feed.has_validation:
            validation = for_replicas(
                model, as_dataset(feed, feed.validation, feed.validation_steps)
            )
        return distributed(model, lambda *_: endless), validation

    def score(self, preset: Preset, samples: Iterable[Sample]) -> tuple[int, Scores]:
        asked: list[Sample] = []

        def images() -> Iterator[Any]:
            for sample in samples:
                asked.append(sample)
                yield sample.image

        threads = None if preset.graphs else 1  # Keras has threads of its own.
        results = list(PlateReader(preset.folder, threads=threads).read_many(images()))
        for sample, result in zip(asked, results, strict=True):
            if result.error:
                _log.warning("%s: %s: %s", sample.origin, sample.image, result.error)
        scores = asdict(score(zip(asked, (r.plates for r in results), strict=True))[ALL])
        names = ["recall", "precision"]
        if preset.config.reads_text:
            names = ["exact", "folded", "cer", *names]
        return len(asked), {name: scores[name] for name in names if scores[name] is not None}

    def calibrated(self, preset: Preset, seconds: float) -> Preset:
        # Each round spoils the photos in another way, so a small set is shown several times.
        count = min(_CALIBRATION_ROUNDS * len(self.validation), _MOST_CALIBRATED)
        samples = until(seconds, islice(cycle(self.validation), count), _LEAST_CALIBRATED)
        return self.model_class.calibrated(preset, samples)
