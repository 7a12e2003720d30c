"""From a loaded data set to the files that `load_dataset`, `train` and `evaluate` take."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from alpr_tf.core.errors import AlprError
from alpr_tf.data.labels import Label, Sample, write_labels
from alpr_tf.data.samples import plate_text
from alpr_tf.io.images import save_image


def unpack(dataset: Any, folder: str | os.PathLike[str]) -> Path:
    """Write one split of `tfds.load` into a new folder, as a native set or as class folders.

    Training draws photos at random and pastes between them, which a stream of records can't serve.
    Images that were loaded with `tfds.decode.SkipDecoding` are written byte for byte.
    """
    root, spec = Path(folder), getattr(dataset, "element_spec", None)
    if not isinstance(spec, dict) or "image" not in spec or spec["image"].shape.rank not in (0, 3):
        raise AlprError("unpack takes one split of tfds.load, without as_supervised or batch_size")
    if root.is_file() or any(root.glob("*")):
        raise AlprError(f"{root} is in use; unpack into a new or empty folder")
    examples = enumerate(dataset.as_numpy_iterator())
    if "plates" in spec:
        write_labels((_sample(root, *item) for item in examples), root)
        return root
    for index, example in examples:
        name = example["character"].decode()
        if not name.isalnum():
            raise AlprError(f"{name!r} can't be the name of a class")
        # On Windows and macOS, `a` and `A` would be one folder.
        place = root / (f"small-{name}" if len(name) == 1 and name.islower() else name)
        _save(example["image"], place / f"{index:07}", ".png")
    return root


def _save(image: np.ndarray | bytes, file: Path, suffix: str) -> Path:
    if isinstance(image, bytes):
        file = file.with_suffix(".png" if image.startswith(b"\x89PNG") else ".jpg")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(image)
    else:
        save_image(
            image[..., 0] if image.shape[2] == 1 else image, file := file.with_suffix(suffix)
        )
    return file


def _sample(root: Path, index: int, example: dict[str, Any]) -> Sample:
    file = _save(example["image"], root / "images" / f"{index:07}", ".jpg")
    return Sample(file, tuple(_labels(example["plates"])), example["subset"].decode() or None)


def _labels(plates: dict[str, np.ndarray]) -> Iterator[Label]:
    for at, text in enumerate(plates["text"]):
        box, corners = (plates[key][at] for key in ("box", "corners"))
        yield Label(
            plate_text(text.decode()),
            None if np.isnan(box).any() else box,
            None if np.isnan(corners).any() else corners,
            int(plates["rows"][at]) or None,
        )
