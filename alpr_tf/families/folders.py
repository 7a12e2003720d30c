"""A Keras model as the files of a preset, int8 graphs included."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from alpr_tf.core.presets import WEIGHTS, Preset
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import ZooModel
from alpr_tf.families.loading import float_copy
from alpr_tf.families.registry import open_preset
from alpr_tf.families.weights import check_finite, named_weights, save_weights, weights_of


def write_preset(
    model: ZooModel,
    folder: Path,
    samples: Sequence[Sample] = (),
    pixels: Mapping[Sample, int] | None = None,
) -> None:
    """`save_preset` into an empty folder. `pixels` spares checked samples a second check."""
    check_finite(weights_of(model))
    save_weights(model, folder / WEIGHTS)
    preset = Preset(folder, model.config)
    for name, graph in int8_graphs(model, samples, pixels).items():
        preset.graphs[name].write_bytes(graph)
    preset.write_config()


def int8_graphs(
    model: ZooModel, samples: Sequence[Sample] = (), pixels: Mapping[Sample, int] | None = None
) -> dict[str, bytes]:
    """Each of the config's `graphs`, with ranges that are set on `samples`."""
    graphs = _unchanged_graphs(model)
    if wanted := [name for name in model.config.graphs if name not in graphs]:
        graphs |= float_copy(model).to_litert(wanted, samples, pixels)
    return {name: graphs[name] for name in model.config.graphs}


def _unchanged_graphs(model: ZooModel) -> dict[str, bytes]:
    """The start's graphs for the networks that were not trained.

    Their ranges were set on more kinds of photo than a user has.
    """
    start, graphs = model.start, {}
    if not start or not start.is_trained or not start.graphs:
        return {}
    before = weights_of(start)
    for name, network in model.lite_networks().items():
        now = named_weights(network, "" if network is model else f"{network.name}/")
        is_same = all(np.array_equal(v.numpy(), before.get(key, ())) for key, v in now.items())
        if is_same and start.graphs[name].exists():
            graphs[name] = start.graphs[name].read_bytes()
    return graphs


def temporary_preset(write: Callable[[Path], object]) -> Preset:
    """The preset that `write` puts into a new folder, which lasts as long as the object does."""
    folder = Path(tempfile.mkdtemp(prefix="alpr-tf-"))
    try:
        write(folder)
        preset = open_preset(folder)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(preset, shutil.rmtree, folder, ignore_errors=True)
    return preset
