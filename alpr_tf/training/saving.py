"""`save_preset`, which writes a model's folder and destroys nothing."""

import os
from pathlib import Path

from alpr_tf.core.errors import PresetError
from alpr_tf.core.files import atomic_folder
from alpr_tf.core.presets import CONFIG, WEIGHTS
from alpr_tf.families.base import ZooModel
from alpr_tf.families.folders import write_preset
from alpr_tf.families.registry import families
from alpr_tf.pipelines.sources import Data, read_data


def save_preset(
    model: ZooModel,
    folder: str | os.PathLike[str],
    *,
    data: Data = (),
    overwrite: bool = False,
) -> Path:
    """Write a folder that `PlateReader`, `create_model` and `--model` open.

    Args:
        model: A model from `create_model`.
        folder: Where to write. It appears whole or not at all.
        data: Labelled photos to set the int8 ranges by. Without any, rendered ones do.
        overwrite: Whether a model that is already in `folder` may be replaced.
    """
    folder = Path(folder)
    _check_destination(folder, overwrite)
    samples = read_data(data, model.config)
    with atomic_folder(folder) as draft:
        write_preset(model, draft, samples)
        _check_destination(folder, overwrite)
    return folder


def _is_model_file(file: Path) -> bool:
    graphs = (name for family in families() for name in family.config_class.graphs)
    return file.name in (CONFIG, WEIGHTS, *(f"{name}.tflite" for name in graphs))


def _check_destination(folder: Path, overwrite: bool) -> None:
    if not folder.exists():
        return
    if not folder.is_dir() or not all(map(_is_model_file, folder.iterdir())):
        raise PresetError(f"{folder} holds something that is no model; choose a new folder")
    if any(folder.iterdir()) and not overwrite:
        raise PresetError(f"{folder} already holds a model; pass overwrite=True to replace it")
