"""Networks with constant weights, and batch normalisation folded into their convolutions.

TensorFlow then runs a convolution, its bias and its activation as one kernel, and lays out the
weights for it once instead of on each call.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers


class _FrozenConvolution(layers.Layer):
    def __init__(self, source: layers.Conv2D, norm: Any) -> None:
        super().__init__(name=source.name)
        kernel = source.kernel.numpy()
        bias = source.bias.numpy() if source.use_bias else np.zeros(source.filters, np.float32)
        if norm:
            gamma, beta, mean, variance = norm.get_weights()
            scale = gamma / np.sqrt(variance + norm.epsilon)
            kernel, bias = kernel * scale, (bias - mean) * scale + beta
        steps = {"strides": source.strides, "dilations": source.dilation_rate}
        padding, activation = source.padding.upper(), source.activation
        self.compute_output_spec = source.compute_output_spec
        self._convolve = lambda x: activation(
            tf.nn.bias_add(tf.nn.conv2d(x, kernel, padding=padding, **steps), bias)
        )

    def call(self, x: Any) -> Any:
        return self._convolve(x)


def frozen(network: keras.Model) -> keras.Model:
    """A copy for inference of a network of `layers.blocks`."""
    by_name = {layer.name: layer for layer in network.layers}

    def replace(layer: Any) -> Any:
        if isinstance(layer, layers.Conv2D):
            return _FrozenConvolution(layer, by_name.get(f"{layer.name}_norm"))
        if isinstance(layer, layers.BatchNormalization):
            return layers.Identity(name=layer.name)
        return layer

    return keras.models.clone_model(network, clone_function=replace)
