"""What `train` asks of a kind of model: plate models and character classifiers each have one."""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from alpr_tf.core.errors import LabelError
from alpr_tf.core.presets import Preset
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.registry import model_class_of
from alpr_tf.training.cluster import Cluster
from alpr_tf.training.options import Options, Scores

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
        self.model_class = model_class_of(start.config)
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
