"""`spotter`'s two networks, in the runtime that was asked for."""

from typing import TYPE_CHECKING

from alpr_tf.core.presets import Preset
from alpr_tf.families.reading import ReadingOptions
from alpr_tf.families.spotter.reading import Spotting
from alpr_tf.runtimes import KerasNetwork, LiteNetwork

if TYPE_CHECKING:
    from alpr_tf.families.registry import OpenModel


def open_spotting(model: "OpenModel", options: ReadingOptions) -> Spotting:
    """Only a preset has int8 graphs, so a Keras model always runs through Keras."""
    options.refuse_test_protocol()
    if isinstance(model, Preset) and options.runtime == "litert":
        detector, reader = map(LiteNetwork, model.graphs.values())
        return Spotting(model.config, detector, reader, options.patterns)
    from alpr_tf.families.loading import keras_network, load_model

    spotter = load_model(model)
    halves = keras_network(spotter.detector), keras_network(spotter.reader)
    return Spotting(model.config, *halves, options.patterns, KerasNetwork.BATCH)
