"""`spotter`'s two networks, in the runtime that was asked for."""

from alpr_tf.core.presets import Preset
from alpr_tf.runtimes import KerasNetwork, LiteNetwork, Network


def load_networks(preset: Preset, runtime: str) -> tuple[Network, Network]:
    """The detector and the reader."""
    if runtime == "litert":
        detector, reader = map(LiteNetwork, preset.graphs.values())
        return detector, reader
    from alpr_tf.families.loading import load_model

    model = load_model(preset)
    for network in (model.detector, model.reader):
        network.compile(optimizer=None, jit_compile="auto")
    return KerasNetwork(model.detector), KerasNetwork(model.reader)
