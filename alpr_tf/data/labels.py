"""Reading labelled photos in any format, writing them in the native one, and splitting them."""

import os
import zlib
from collections.abc import Iterable

from alpr_tf.core.alphabet import fold
from alpr_tf.data.formats.native import LABEL_FILE, write_labels
from alpr_tf.data.formats.recognise import read_set
from alpr_tf.data.samples import Label, Sample, raise_faults

__all__ = ["LABEL_FILE", "Label", "Sample", "read_labels", "split", "write_labels"]

VALIDATION_SHARE = 0.1


def read_labels(data: str | os.PathLike[str]) -> list[Sample]:
    """Every labelled photo of a label file, or of all the sets below a folder.

    Raises `LabelError` naming the file and line of each fault. What is left out is logged.
    """
    found = read_set(data)
    raise_faults(found.problems)
    return found.samples


def split(
    samples: Iterable[Sample], share: float = VALIDATION_SHARE
) -> tuple[list[Sample], list[Sample]]:
    """Training and validation photos, divided by a hash of the plate text.

    A text is always on the same side, in every set. A photo with any validation text is a
    validation photo, and one without text goes by its file name.
    """
    sides: tuple[list[Sample], list[Sample]] = ([], [])
    for sample in samples:
        keys = [fold(p.text) for p in sample.plates if p.text] or [sample.image.name]
        sides[any(zlib.crc32(os.fsencode(key)) % 1000 < 1000 * share for key in keys)].append(
            sample
        )
    return sides
