"""Weights as a NumPy archive, keyed by layer name. Opening one runs no code."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import keras
import numpy as np

from alpr_tf.core.errors import PresetError
from alpr_tf.core.files import atomic
from alpr_tf.core.presets import Preset


def named_weights(model: keras.Model, prefix: str = "") -> dict[str, Any]:
    """Every variable, under a name such as `reader/stem/kernel`."""
    named = {}
    for layer in model.layers:
        if hasattr(layer, "layers"):
            named.update(named_weights(layer, f"{prefix}{layer.name}/"))
        else:
            named.update({f"{prefix}{layer.name}/{v.name}": v for v in layer.weights})
    return named


def weights_of(model: keras.Model | Preset) -> dict[str, np.ndarray]:
    if isinstance(model, Preset):
        return read_weights(model.weights)
    return {name: variable.numpy() for name, variable in named_weights(model).items()}


def check_finite(arrays: dict[str, np.ndarray]) -> None:
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise PresetError("the model's weights hold NaN: its training diverged")


def save_weights(model: keras.Model, file: Path) -> None:
    arrays: dict[str, Any] = weights_of(model)
    with atomic(file) as draft:
        np.savez_compressed(draft, **arrays)


def read_weights(file: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(file, allow_pickle=False) as archive:
            return dict(archive)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise PresetError(f"{file}: can't read the weights ({error})") from None


def assign_weights(model: keras.Model, arrays: dict[str, np.ndarray]) -> None:
    for name, variable in named_weights(model).items():
        if name not in arrays or arrays[name].shape != tuple(variable.shape):
            raise PresetError(f"the weights don't fit the model at {name}")
        variable.assign(arrays[name])
