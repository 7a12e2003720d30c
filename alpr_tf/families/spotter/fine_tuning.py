"""What `spotter` learns fast, slowly or not at all when it is fine-tuned."""

from itertools import chain
from typing import Any

import keras

from alpr_tf.pipelines.corpus import Corpus

FIT_RATE, TRAIN_RATE = 1e-4, 4e-4
"""The constant rate of `create_model`, and the peak of the falling rate of `train`."""
_CHARACTERS_FACTOR = 10.0  # New characters have far to go.
_DETECTOR_FACTOR = 0.2  # No teacher holds it in place, as that would need photos of other streets.
_SMALL_SET = 2000
_EARLY_LAYERS = ("stem", "stride4")


@keras.saving.register_keras_serializable("alpr_tf")
class FineTuningAdam(keras.optimizers.Adam):
    """Adam with a higher rate for the characters' weights, and a lower one for the detector's."""

    _detector: frozenset[int] = frozenset()

    def slow_down(self, detector: keras.Model) -> None:
        self._detector = frozenset(map(id, detector.weights))

    def build(self, variables: list[Any]) -> None:
        super().build(variables)
        self._factors = [self._factor(variable) for variable in variables]

    def _factor(self, variable: Any) -> float:
        if "characters" in variable.path.split("/"):
            return _CHARACTERS_FACTOR
        return _DETECTOR_FACTOR if id(variable) in self._detector else 1.0

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        factor = self._factors[self._get_variable_index(variable)]
        super().update_step(gradient, variable, learning_rate * factor)


def fine_tuning_optimizer(learning_rate: float) -> FineTuningAdam:
    return FineTuningAdam(learning_rate, beta_2=0.98, global_clipnorm=10.0)


def freeze_for(corpus: Corpus, detector: keras.Model, reader: keras.Model) -> None:
    """Freeze a half that has no examples, the normalisations, and for a small set early layers."""
    detector.trainable, reader.trainable = bool(corpus.scenes), bool(corpus.crops)
    is_small = corpus.text_count < _SMALL_SET
    for layer in chain(detector.layers, reader.layers):
        is_norm = isinstance(layer, keras.layers.BatchNormalization)
        if is_norm or (is_small and layer.name.startswith(_EARLY_LAYERS)):
            layer.trainable = False
