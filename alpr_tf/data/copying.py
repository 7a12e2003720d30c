"""Gathering a set's photos in one folder."""

import filecmp
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from alpr_tf.core.files import atomic
from alpr_tf.data.samples import Sample


def copy_photos(samples: Sequence[Sample], folder: Path) -> Iterator[Sample]:
    """Copies keep their paths below the folder that holds them all, and replace no other file."""
    base = os.path.commonpath({os.path.abspath(sample.image.parent) for sample in samples})
    for sample in samples:
        target = folder / os.path.relpath(sample.image, base)
        while os.path.lexists(target) and not _is_copy(sample.image, target):
            target = target.with_stem(target.stem + "_")
        if not target.exists():
            with atomic(target, sample.image) as draft:
                shutil.copyfile(sample.image, draft)
        yield replace(sample, image=target)


def _is_copy(photo: Path, other: Path) -> bool:
    return other.is_file() and filecmp.cmp(photo, other, shallow=False)
