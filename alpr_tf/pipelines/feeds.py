"""What a plate model's family says about its training batches."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import tensorflow as tf

from alpr_tf.core.errors import ImageError
from alpr_tf.core.presets import Preset
from alpr_tf.pipelines.batches import Batch
from alpr_tf.pipelines.corpus import Corpus

_MOST_FAILURES = 100
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Feed(ABC):
    """NumPy batches of a corpus, for the model of `config`. It may run in a forked process.

    Attributes:
        start: The preset that is being fine-tuned, if any.
        batch_size: The number that the user named, if any.
    """

    corpus: Corpus
    config: Any
    start: Preset | None = None
    batch_size: int | None = None

    @abstractmethod
    def batches(self, seed: int) -> Iterator[Batch]:
        """Endless augmented batches."""

    @abstractmethod
    def validation(self) -> Iterator[Batch]:
        """The corpus once, unaugmented."""

    @property
    @abstractmethod
    def training_steps(self) -> int:
        """How many batches make an epoch of `fit`."""

    @property
    def validation_steps(self) -> int | None:
        """How many batches `validation` gives, if that is known."""
        return None

    @property
    def has_validation(self) -> bool:
        return bool(self.corpus.scenes or self.corpus.crops)

    def signature(self, batch: Batch) -> Any:
        """The shapes and types of all batches, from one. Only their first axis may vary."""
        return tf.nest.map_structure(
            lambda array: tf.TensorSpec((None, *array.shape[1:]), array.dtype), batch
        )

    def training(self, seed: int) -> Iterator[Batch]:
        """Endless augmented batches. A photo whose damage shows only now is named and left out."""
        reported, failures = set(), 0
        for restart in count():
            try:
                for batch in self.batches(seed + (restart << 40)):
                    failures = 0
                    yield batch
            except ImageError as error:
                if (failures := failures + 1) > _MOST_FAILURES:
                    raise
                if str(error) not in reported:
                    reported.add(str(error))
                    _log.warning("%s; training goes on without it", error)
