"""Writing a model as a preset folder, int8 graphs included."""

import os
import random
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from alpr_tf.core.alphabet import Alphabet
from alpr_tf.core.errors import PresetError
from alpr_tf.core.presets import CONFIG, WEIGHTS, Preset
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.characters.graph import classifier_graph
from alpr_tf.families.loading import build_model
from alpr_tf.families.spotter.batches import training_batches
from alpr_tf.families.weights import assign_weights, read_weights, save_weights
from alpr_tf.graph_ops.quantize import to_int8
from alpr_tf.pipelines.corpus import Corpus
from alpr_tf.pipelines.sources import Data, read_data
from alpr_tf.training.cluster import computing_in

_LARGE_PHOTOS = 2_000_000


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
        write_preset(model, draft, samples)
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


def write_preset(
    model: ZooModel,
    folder: Path,
    samples: Sequence[Sample],
    pixels: Mapping[Sample, int] | None = None,
) -> None:
    """`save_preset` into an empty folder. `pixels` spares checked samples a second check."""
    save_weights(model, folder / WEIGHTS)
    arrays = read_weights(folder / WEIGHTS)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise PresetError("the model's weights hold NaN: its training diverged")
    preset = Preset(folder, model.config)
    graphs = _unchanged_graphs(model, arrays)
    if wanted := [name for name in preset.graphs if name not in graphs]:
        with computing_in("float32"):  # The converter takes no mixed precision.
            plain = build_model(model.config)
        assign_weights(plain, arrays)
        graphs |= _graphs(plain, wanted, samples, pixels)
    for name, graph in graphs.items():
        preset.graphs[name].write_bytes(graph)
    preset.write_config()


def _unchanged_graphs(model: ZooModel, arrays: dict[str, np.ndarray]) -> dict[str, bytes]:
    """The start's graphs for the halves of `spotter` that were not trained.

    Their ranges were set on more kinds of photo than a user has.
    """
    start = model.start
    if not start or start.architecture != "spotter" or not start.is_trained:
        return {}
    before = read_weights(start.weights)
    changed = {n.split("/")[0] for n in arrays if not np.array_equal(arrays[n], before.get(n, ()))}
    return {
        name: file.read_bytes()
        for name, file in start.graphs.items()
        if name not in changed and file.exists()
    }


def _graphs(
    model: ZooModel,
    names: list[str],
    samples: Sequence[Sample],
    pixels: Mapping[Sample, int] | None,
) -> dict[str, bytes]:
    if model.config.architecture == "classifier":
        return {"classifier": classifier_graph(model, samples)}
    chosen = random.Random(0).sample(list(samples), min(len(samples), 2000))
    if pixels and sum(map(pixels.__getitem__, chosen)) > _LARGE_PHOTOS * len(chosen):
        chosen = chosen[:24]  # Decoding them would take longer than converting.
    corpus = Corpus(chosen, Alphabet(model.config.alphabet), pixels=pixels)
    counts = {"photos": 96 * ("detector" in names), "crops": 256 * ("reader" in names)}
    examples, _ = next(training_batches(corpus, **counts, seed=0))
    graphs = {}
    if "detector" in names:
        graphs["detector"] = to_int8(model.detector, list(examples["photos"]))
    if "reader" in names:
        # Character logits reach far below zero, which would leave int8 steps of 2 near the top.
        graphs["reader"] = to_int8(model.reader, list(examples["crops"]), ["characters"])
    return graphs
