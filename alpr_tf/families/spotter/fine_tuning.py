"""What `spotter` learns fast, slowly or not at all when it is fine-tuned."""

from itertools import chain
from typing import Any

import keras

from alpr_tf.pipelines.corpus import Corpus

FIT_RATE, TRAIN_RATE = 2e-4, 4e-4
"""The constant rate of `create_model`, and the peak of the falling rate of `train`."""
_CHARACTERS_FACTOR = 10.0  # New characters have far to go.
_DETECTOR_FACTOR = 0.2  # No teacher holds it in place, as that would need photos of other streets.
SMALL_SET = 2000
"""With fewer texts than this, the layers that see the characters' shapes hardly change."""
_SHAPES_FACTOR = 0.1  # The teacher holds them in place on rendered plates, but not on real ones.
_EARLY_LAYERS = ("stem", "stride4")
_SHAPE_LAYERS = (*_EARLY_LAYERS, "stride8")


@keras.saving.register_keras_serializable("alpr_tf")
class FineTuningAdam(keras.optimizers.Adam):
    """Adam, faster for the characters' weights, and slower for the detector's and for shapes."""

    is_small_set = False
    _detector: frozenset[int] = frozenset()

    def slow_down(self, detector: keras.Model) -> None:
        self._detector = frozenset(map(id, detector.weights))

    def build(self, variables: list[Any]) -> None:
        super().build(variables)
        self._layer_names = [
            "detector" if id(v) in self._detector else v.path.split("/")[-2] for v in variables
        ]

    def _factor(self, layer: str) -> float:
        if layer == "characters":
            return _CHARACTERS_FACTOR
        if layer == "detector":
            return _DETECTOR_FACTOR
        if self.is_small_set and (layer.startswith(_SHAPE_LAYERS) or layer.endswith("_norm")):
            return _SHAPES_FACTOR
        return 1.0

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        factor = self._factor(self._layer_names[self._get_variable_index(variable)])
        super().update_step(gradient, variable, learning_rate * factor)


def fine_tuning_optimizer(learning_rate: float) -> FineTuningAdam:
    return FineTuningAdam(learning_rate, beta_2=0.98, global_clipnorm=10.0)


def freeze_for(corpus: Corpus, detector: keras.Model, reader: keras.Model, is_small: bool) -> None:
    """Freeze a half that has no examples, the normalisations, and for a small set early layers."""
    detector.trainable, reader.trainable = bool(corpus.scenes), bool(corpus.crops)
    for layer in chain(detector.layers, reader.layers):
        is_norm = isinstance(layer, keras.layers.BatchNormalization)
        if is_norm or (is_small and layer.name.startswith(_EARLY_LAYERS)):
            layer.trainable = False
