"""Whatever is exported, as a preset folder: a model, a preset or a `.keras` checkpoint."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras
import numpy as np

from alpr_tf.core.errors import PresetError
from alpr_tf.core.presets import ModelName, Preset
from alpr_tf.families import loading  # Importing it tells Keras of the zoo's classes.
from alpr_tf.families.base import ZooModel
from alpr_tf.families.registry import open_preset
from alpr_tf.families.weights import save_weights


def open_source(model: ZooModel | ModelName) -> ZooModel | Preset:
    if isinstance(model, str | os.PathLike):
        if Path(model).name.endswith(".weights.h5"):
            raise PresetError(
                f"{model} holds only weights: call load_weights on create_model(...), "
                "and export that model"
            )
        if Path(model).suffix != ".keras" or Path(model).is_dir():
            preset = open_preset(model)
            preset.weights  # noqa: B018  Refuses a model that has only a recipe.
            return preset
        model = _load_checkpoint(Path(model))
    if not isinstance(model, ZooModel):
        raise PresetError(
            f"only models from create_model can be exported, not {type(model).__name__}"
        )
    return model


def _load_checkpoint(file: Path) -> Any:
    if not file.is_file():
        raise PresetError(f"{file}: no such checkpoint")
    try:
        return keras.saving.load_model(file, compile=False)
    except Exception as error:  # Keras raises nearly any type on a damaged or foreign file.
        reason = str(error).partition("\n")[0][:200]
        raise PresetError(f"{file}: not a checkpoint of a model of this zoo ({reason})") from None


def as_preset(source: ZooModel | Preset, scratch: Path) -> Preset:
    """A model gets a folder in `scratch`, without LiteRT graphs."""
    if isinstance(source, Preset):
        return source
    preset = Preset(scratch, source.config)
    save_weights(source, preset.weights)
    preset.write_config()
    return preset


def finite_model(preset: Preset) -> ZooModel:
    model = loading.load_model(preset)
    if not all(np.isfinite(weights).all() for weights in model.get_weights()):
        raise PresetError("the model's weights hold NaN: its training diverged")
    return model


@contextmanager
def in_float32() -> Iterator[None]:
    """Build models without mixed precision, whatever they were trained with."""
    policy = keras.config.dtype_policy()
    keras.config.set_dtype_policy("float32")
    try:
        yield
    finally:
        keras.config.set_dtype_policy(policy)
