"""The three trained parts above Li, Wang and Shen's backbone. Their weights start Gaussian.

Each lists its sub-layers as `layers`, which gives saved weights their names.
"""

from typing import Any

import keras
from keras import layers, ops

from alpr_tf.layers.blocks import FusedBatchNorm

_HIDDEN = {"activation": "relu", "kernel_initializer": "he_normal"}


def _output(name: str, deviation: float) -> dict[str, Any]:
    start = keras.initializers.RandomNormal(stddev=deviation)
    return {"kernel_initializer": start, "dtype": "float32", "name": name}


@keras.saving.register_keras_serializable("alpr_tf")
class PlateRPN(layers.Layer):
    """Features `(B, M, N, C)` to logits `(B, M * N * k, 2)` and offsets `(B, M * N * k, 4)`.

    Two filters, 5 wide by 3 high and 3 by 1, look at each place side by side.
    """

    def __init__(self, anchors: int = 6, filters: int = 256, **options: Any) -> None:
        super().__init__(**options)
        self.layers = [
            layers.Conv2D(filters, (3, 5), padding="same", name="wide", **_HIDDEN),
            layers.Conv2D(filters, (1, 3), padding="same", name="narrow", **_HIDDEN),
            layers.Conv2D(2 * anchors, 1, **_output("scores", 0.01)),
            layers.Conv2D(4 * anchors, 1, **_output("offsets", 0.001)),
        ]

    def build(self, shape: Any) -> None:
        self.call(keras.KerasTensor(shape))

    def call(self, features: Any) -> tuple[Any, Any]:
        wide, narrow, scores, offsets = self.layers
        x = ops.concatenate([wide(features), narrow(features)], axis=-1)
        if keras.backend.is_keras_tensor(x):
            return scores(x), offsets(x)
        batch = ops.shape(x)[0]
        return ops.reshape(scores(x), (batch, -1, 2)), ops.reshape(offsets(x), (batch, -1, 4))

    def compute_output_spec(self, features: Any) -> tuple[Any, Any]:
        logits, offsets = (keras.KerasTensor((features.shape[0], None, n)) for n in (2, 4))
        return logits, offsets


@keras.saving.register_keras_serializable("alpr_tf")
class DetectionHead(layers.Layer):
    """Regions' features `(B, K, X, Y, C)` to plate logits `(B, K, 2)` and offsets `(B, K, 4)`."""

    def __init__(self, units: int = 2048, dropout: float = 0.5, **options: Any) -> None:
        super().__init__(**options)
        self.layers = [
            layers.Dense(units, name="first", **_HIDDEN),
            layers.Dropout(dropout, name="first_dropout"),
            layers.Dense(units, name="second", **_HIDDEN),
            layers.Dropout(dropout, name="second_dropout"),
            layers.Dense(2, **_output("scores", 0.01)),
            layers.Dense(4, **_output("offsets", 0.001)),
        ]

    def build(self, shape: Any) -> None:
        self.call(keras.KerasTensor(shape))

    def call(self, regions: Any, training: bool | None = None) -> tuple[Any, Any]:
        *hidden, scores, offsets = self.layers
        _, count, rows, columns, channels = regions.shape
        x = ops.reshape(regions, (-1, count, rows * columns * channels))
        for layer in hidden:
            x = layer(x, training=training)
        return scores(x), offsets(x)


@keras.saving.register_keras_serializable("alpr_tf")
class RecognitionHead(layers.Layer):
    """Regions' features `(B, K, 4, Y, C)` to CTC logits `(B, K, Y - 1, classes)`.

    A convolution, a pooling 2 high and 1 wide, a 2 x 2 convolution, and an LSTM each way.
    `normalise` adds batch normalisation, for a network that starts without ImageNet's weights.
    """

    def __init__(
        self,
        classes: int = 37,
        filters: int = 512,
        units: int = 512,
        normalise: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)

        def convolution(name: str, kernel: int, padding: str) -> list[Any]:
            plain = layers.Conv2D(filters, kernel, padding=padding, name=name, **_HIDDEN)
            return [plain, FusedBatchNorm(momentum=0.95, name=f"{name}_norm")][: 1 + normalise]

        def lstm(name: str) -> Any:
            return layers.LSTM(
                units,
                return_sequences=True,
                kernel_initializer="glorot_normal",
                recurrent_initializer="glorot_normal",
                unroll=True,
                dtype="float32",
                name=name,
            )

        self.layers = [
            *convolution("first", 3, "same"),
            layers.MaxPooling2D((2, 1), name="pool"),
            *convolution("second", 2, "valid"),
            lstm("forward"),
            lstm("backward"),
            layers.Dense(classes, **_output("characters", 0.05)),
        ]

    def build(self, shape: Any) -> None:
        self.call(keras.KerasTensor(shape))

    def call(self, regions: Any, training: bool | None = None) -> Any:
        *convolutions, forward, backward, characters = self.layers
        x = ops.reshape(regions, (-1, *regions.shape[2:]))
        for layer in convolutions:
            x = layer(x, training=training)
        x = ops.squeeze(x, axis=1)
        both = [forward(x), ops.flip(backward(ops.flip(x, axis=1)), axis=1)]
        logits = characters(ops.concatenate(both, axis=-1))
        return ops.reshape(logits, (-1, regions.shape[1], *logits.shape[1:]))

    def compute_output_spec(self, regions: Any, training: bool | None = None) -> Any:
        return keras.KerasTensor((*regions.shape[:2], regions.shape[3] - 1, self.layers[-1].units))
