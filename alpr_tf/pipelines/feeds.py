"""Which NumPy batches each plate model learns from, and how many make an epoch."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from alpr_tf.core.errors import ImageError
from alpr_tf.core.presets import Preset
from alpr_tf.families.joint.batches import joint_batches, joint_validation_batches
from alpr_tf.families.spotter.batches import training_batches, validation_batches
from alpr_tf.families.spotter.distillation import fine_tuning_batches
from alpr_tf.pipelines.batches import Batch
from alpr_tf.pipelines.corpus import Corpus

_CROPS, _CROPS_PER_PHOTO = 32, 8
_LEAST_STEPS = 50
_MOST_FAILURES = 100
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Feed:
    """Batches of a corpus for the model of `config`. `start` is the preset that it fine-tunes."""

    corpus: Corpus
    config: Any
    start: Preset | None = None
    batch_size: int | None = None

    @property
    def _is_joint(self) -> bool:
        return bool(self.config.architecture == "joint")

    @property
    def _crops(self) -> int:
        return self.batch_size or (self.config.batch_size if self._is_joint else _CROPS)

    @property
    def _photos(self) -> int:
        return self._crops if self._is_joint else math.ceil(self._crops / _CROPS_PER_PHOTO)

    @property
    def _one_pass(self) -> int:
        crops, scenes = len(self.corpus.crops), len(self.corpus.scenes)
        return math.ceil(max(crops / self._crops, scenes / self._photos))

    @property
    def training_steps(self) -> int:
        """About one look at each real plate. New characters need some steps to show any gain."""
        if self._is_joint:
            return self._one_pass
        is_new = self.start and set(self.config.alphabet) - set(self.start.config.alphabet)
        return max(3 * self._one_pass, _LEAST_STEPS * bool(is_new))

    @property
    def has_validation(self) -> bool:
        takes_crops = not self._is_joint or self.config.window
        return bool(self.corpus.scenes or (self.corpus.crops and takes_crops))

    @property
    def validation_steps(self) -> int | None:
        return None if self._is_joint else self._one_pass

    def training(self, seed: int) -> Iterator[Batch]:
        """Endless augmented batches. A photo whose damage shows only now is named and left out."""
        reported, failures = set(), 0
        for restart in count():
            try:
                for batch in self._batches(seed + (restart << 40)):
                    failures = 0
                    yield batch
            except ImageError as error:
                if (failures := failures + 1) > _MOST_FAILURES:
                    raise
                if str(error) not in reported:
                    reported.add(str(error))
                    _log.warning("%s; training goes on without it", error)

    def _batches(self, seed: int) -> Iterator[Batch]:
        if self._is_joint:
            return joint_batches(self.corpus, self.config, self.batch_size, seed)
        photos = self._photos * bool(self.corpus.scenes)
        if self.start:
            return fine_tuning_batches(self.corpus, self.start, photos, self._crops, seed)
        return training_batches(self.corpus, photos, self._crops, seed)

    def validation(self) -> Iterator[Batch]:
        if self._is_joint:
            return joint_validation_batches(self.corpus, self.config, self.batch_size)
        return validation_batches(self.corpus, self._one_pass, self._crops)
