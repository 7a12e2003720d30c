"""How `train` feeds and scores a character classifier."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from alpr_tf.core.presets import Preset
from alpr_tf.data.class_folders import class_of, split_classes
from alpr_tf.data.labels import Sample
from alpr_tf.evaluation.characters import evaluate_characters
from alpr_tf.families.base import ZooModel
from alpr_tf.families.characters.batches import character_dataset
from alpr_tf.families.loading import start_model
from alpr_tf.inference.classifier import CharacterClassifier
from alpr_tf.pipelines.dataset import (
    DatasetOptions,
    distributed,
    load_dataset,
)
from alpr_tf.training.options import Scores
from alpr_tf.training.task import Task


class CharacterTask(Task):
    def _split(self) -> tuple[list[Sample], list[Sample]]:
        return split_classes(self.samples)

    @cached_property
    def new_classes(self) -> list[str]:
        known = self.start.config.classes
        return sorted({class_of(sample, known) for sample in self.samples} - {*known})

    def model(self) -> ZooModel:
        config = self.start.config.changed(classes=[*self.start.config.classes, *self.new_classes])
        return start_model(self.start, config, self.start.is_trained)

    def datasets(self, model: ZooModel, seed: int) -> tuple[Any, Any]:
        options = DatasetOptions("train", self.options.batch_size, self.options.fonts, seed)
        batches = character_dataset(self.samples, model.config, options).repeat()
        training = distributed(model, lambda worker, workers: batches.shard(workers, worker))
        return training, load_dataset(self.samples, model, "validation")

    def score(self, preset: Preset, samples: Iterable[Sample]) -> tuple[int, Scores]:
        chosen = list(samples)
        scores = evaluate_characters(CharacterClassifier(preset.folder), chosen)
        return len(chosen), {"accuracy": scores.accuracy}
