"""Creating models by name."""

from dataclasses import replace

import keras
import numpy as np

from alpr_tf.core.alphabet import Alphabet, clean
from alpr_tf.core.errors import AlprError
from alpr_tf.core.presets import DEFAULT_MODEL, WEIGHTS, ModelName, Preset, open_preset
from alpr_tf.models.spotter import Spotter
from alpr_tf.models.weights import assign_weights, read_weights

_FINE_TUNING_RATE, _TRAINING_RATE = 1e-4, 1e-3
_CLASSIFIER = "reader/characters"


def create_model(
    name: ModelName = DEFAULT_MODEL, pretrained: bool = True, *, alphabet: str | None = None
) -> Spotter:
    """A compiled Keras model, ready for `fit` on `load_dataset`.

    Args:
        name: One of `list_models()`, or a folder that `save_preset` wrote.
        pretrained: Whether to load its weights, or only its architecture.
        alphabet: All the characters to read. Those that the model knows keep their weights.
    """
    preset = open_preset(name)
    if alphabet is not None and alphabet != clean(alphabet):
        raise AlprError("an alphabet holds only capitals and digits, with no spaces or dashes")
    if pretrained:
        model = load_model(preset, alphabet)
    else:
        model = Spotter(replace(preset.config, alphabet=alphabet or preset.config.alphabet))
    rate = _FINE_TUNING_RATE if pretrained else _TRAINING_RATE
    model.compile(keras.optimizers.Adam(rate, global_clipnorm=10.0))
    return model


def load_model(preset: Preset, alphabet: str | None = None) -> Spotter:
    """A preset's model with its weights, not compiled."""
    known = preset.config.alphabet
    wanted = Alphabet(known if alphabet is None else alphabet).characters
    model, arrays = (
        Spotter(replace(preset.config, alphabet=wanted)),
        read_weights(preset.folder / WEIGHTS),
    )
    if wanted != known:
        for part in ("kernel", "bias"):
            old = arrays[f"{_CLASSIFIER}/{part}"]
            average = old[..., 1:].mean(axis=-1)
            columns = [old[..., known.index(c) + 1] if c in known else average for c in wanted]
            arrays[f"{_CLASSIFIER}/{part}"] = np.stack([old[..., 0], *columns], axis=-1)
    assign_weights(model, arrays)
    return model
