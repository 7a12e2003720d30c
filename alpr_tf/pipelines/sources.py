"""What users name as their data, as labelled samples."""

import os
from collections.abc import Sequence

from alpr_tf.core.config import ModelConfig
from alpr_tf.data import labels
from alpr_tf.data.class_folders import read_class_folders
from alpr_tf.data.labels import Sample

Place = str | os.PathLike[str]
Data = Place | Sequence[Place | Sample]

_SHARES = (labels.VALIDATION_SHARE, 0.15, 0.2, 0.3, 0.5, 0.7, 0.9)


def read_data(data: Data, config: ModelConfig) -> list[Sample]:
    """The samples of a path, or of several paths and samples. A classifier takes class folders."""
    read = read_class_folders if config.is_classifier else labels.read_labels
    items = [data] if isinstance(data, str | os.PathLike) else data
    return [s for item in items for s in ([item] if isinstance(item, Sample) else read(item))]


def split_data(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """`labels.split`, with a larger share if chance leaves a small set little to validate on."""
    enough = max(1, min(10, sum(bool(sample.plates) for sample in samples) // 8))
    for share in _SHARES:
        training, validation = labels.split(samples, share)
        if sum(bool(sample.plates) for sample in validation) >= enough:
            break
    return training, validation
