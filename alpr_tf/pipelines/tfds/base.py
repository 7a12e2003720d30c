"""What the builders share: where their files come from, and how a set describes itself."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import tensorflow_datasets as tfds
from tensorflow_datasets.core.utils import gcs_utils

from alpr_tf.core.errors import LabelError

# None of these sets is on Google Cloud Storage, and looking there stalls a machine that is offline.
gcs_utils._is_gcs_disabled = True

T = TypeVar("T")
Examples = Iterator[tuple[int, dict[str, Any]]]


@dataclass
class RenderedConfig(tfds.core.BuilderConfig):
    """`count` examples to train on, and a tenth as many to validate on."""

    count: int = 0
    scenes: bool = False

    def splits(self) -> dict[str, tuple[int, int]]:
        """Each split's count and seed."""
        return {"train": (self.count, 0), "validation": (max(1, self.count // 10), 1)}


class AlprBuilder(tfds.core.GeneratorBasedBuilder):
    """A subclass's docstring is its description."""

    VERSION = tfds.core.Version("1.0.0")
    HOMEPAGE: str | None = None
    CITATION: str | None = None
    URL: str | None = None

    def _described(self, features: dict[str, Any], keys: tuple[str, str]) -> tfds.core.DatasetInfo:
        return tfds.core.DatasetInfo(
            builder=self,
            description=inspect.getdoc(type(self)),
            features=tfds.features.FeaturesDict(features),
            supervised_keys=keys,
            homepage=self.HOMEPAGE,
            citation=self.CITATION,
        )

    def _gathered(self, manager: Any, find: Callable[[Path], list[T]]) -> list[T]:
        """What `find` sees in the manual folder, or in its sub-folder of this set's name.

        If that is nothing, and the set has a `URL`, it is downloaded.
        """
        try:
            folder = Path(manager.manual_dir)
        except AssertionError:  # It is missing or empty, and the message gives the instructions.
            if not self.URL:
                raise
            found = []
        else:
            found = find(folder := folder / self.name if (folder / self.name).is_dir() else folder)
        if not found and self.URL:
            found = find(folder := Path(manager.download_and_extract(self.URL)))
        if not found:
            raise LabelError(f"{folder} holds no {self.name}. {self.MANUAL_DOWNLOAD_INSTRUCTIONS}")
        return found
