"""Convolution blocks that quantise well. Layer names are the keys of saved weights."""

from typing import Any

import keras
from keras import layers


@keras.saving.register_keras_serializable("alpr_tf")
class FusedBatchNorm(layers.BatchNormalization):
    """Trains with TensorFlow's single kernel, which Keras leaves out. It saves a CPU much time."""

    def add_weight(self, *arguments: Any, **options: Any) -> Any:
        """Keras would let each replica keep statistics of its own under `tf.distribute`."""
        shared = {} if options.get("trainable", True) else {"aggregation": "mean"}
        return super().add_weight(*arguments, **options | shared)

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        if not (training and self.trainable and keras.backend.backend() == "tensorflow"):
            return super().call(inputs, training=training, mask=mask)
        import tensorflow as tf

        scale, offset = map(tf.convert_to_tensor, (self.gamma, self.beta))
        y, *seen = tf.compat.v1.nn.fused_batch_norm(inputs, scale, offset, epsilon=self.epsilon)
        for moving, value in zip((self.moving_mean, self.moving_variance), seen, strict=True):
            moving.assign(self.momentum * moving + (1 - self.momentum) * value)
        return y


def convolution(x: Any, name: str, filters: int, kernel: Any = 3, **options: Any) -> Any:
    """Convolution, batch normalisation and ReLU6, whose bound keeps int8 ranges tight."""
    options = {"padding": "same", "use_bias": False, **options}
    x = layers.Conv2D(filters, kernel, name=name, **options)(x)
    x = FusedBatchNorm(momentum=0.95, name=f"{name}_norm")(x)
    return layers.ReLU(6.0, name=f"{name}_relu")(x)


def residual(x: Any, name: str, kernel: Any = 3, **options: Any) -> Any:
    return layers.Add(name=f"{name}_sum")([x, convolution(x, name, x.shape[-1], kernel, **options)])


def stage(x: Any, name: str, filters: int, depth: int) -> Any:
    """Halve the resolution, then add `depth` residual convolutions."""
    x = convolution(x, name, filters, strides=2)
    for i in range(depth):
        x = residual(x, f"{name}_{i}")
    return x
