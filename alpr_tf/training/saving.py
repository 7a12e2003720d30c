"""Writing a model as a preset folder, int8 graphs included."""

import os
import random
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.errors import PresetError
from alpr_tf.core.presets import CONFIG, WEIGHTS, Preset
from alpr_tf.data.labels import Sample
from alpr_tf.exporters.litert import to_int8
from alpr_tf.models.base import ZooModel
from alpr_tf.models.registry import build_model
from alpr_tf.models.weights import assign_weights, read_weights, save_weights
from alpr_tf.pipelines.batches import training_batches
from alpr_tf.pipelines.corpus import Corpus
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
    target = folder.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        draft, old = Path(scratch, "new"), Path(scratch, "old")
        draft.mkdir()
        _write(model, draft, samples)
        _check_destination(folder, overwrite)
        if target.exists():
            target.rename(old)
        try:
            draft.rename(target)
        finally:
            if old.exists() and not target.exists():
                shutil.move(old, target)
    return folder


def _is_model_file(file: Path) -> bool:
    return file.name in (CONFIG, WEIGHTS, "detector.tflite", "reader.tflite", "classifier.tflite")


def _check_destination(folder: Path, overwrite: bool) -> None:
    if not folder.exists():
        return
    if not folder.is_dir() or not all(map(_is_model_file, folder.iterdir())):
        raise PresetError(f"{folder} holds something that is no model; choose a new folder")
    if any(folder.iterdir()) and not overwrite:
        raise PresetError(f"{folder} already holds a model; pass overwrite=True to replace it")


def _write(model: ZooModel, folder: Path, samples: Sequence[Sample]) -> None:
    save_weights(model, folder / WEIGHTS)
    arrays = read_weights(folder / WEIGHTS)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise PresetError("the model's weights hold NaN: its training diverged")
    policy = keras.config.dtype_policy()
    keras.config.set_dtype_policy("float32")  # The converter takes no mixed precision.
    try:
        plain = build_model(model.config)
    finally:
        keras.config.set_dtype_policy(policy)
    assign_weights(plain, arrays)
    preset = Preset(folder, model.config)
    if preset.graphs:
        for name, graph in _graphs(plain, samples).items():
            preset.graphs[name].write_bytes(graph)
    preset.write_config()


def _graphs(model: ZooModel, samples: Sequence[Sample]) -> dict[str, bytes]:
    if model.config.architecture == "classifier":
        from alpr_tf.training.characters.graph import classifier_graph

        return {"classifier": classifier_graph(model, samples)}
    chosen = random.Random(0).sample(list(samples), min(len(samples), 2000))
    corpus = Corpus(chosen, Alphabet(model.config.alphabet))
    examples, _ = next(training_batches(corpus, photos=96, crops=256, seed=0))
    return {
        "detector": to_int8(model.detector, list(examples["photos"])),
        # Character logits reach far below zero, which would leave int8 steps of 2 near the top.
        "reader": to_int8(model.reader, list(examples["crops"]), float_layers=["characters"]),
    }
