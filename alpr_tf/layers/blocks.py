"""Convolution blocks that quantise well. Layer names are the keys of saved weights."""

from typing import Any

from keras import layers


def convolution(x: Any, name: str, filters: int, kernel: Any = 3, **options: Any) -> Any:
    """Convolution, batch normalisation and ReLU6, whose bound keeps int8 ranges tight."""
    options = {"padding": "same", "use_bias": False, **options}
    x = layers.Conv2D(filters, kernel, name=name, **options)(x)
    x = layers.BatchNormalization(momentum=0.95, name=f"{name}_norm")(x)
    return layers.ReLU(6.0, name=f"{name}_relu")(x)


def residual(x: Any, name: str, kernel: Any = 3, **options: Any) -> Any:
    return layers.Add(name=f"{name}_sum")([x, convolution(x, name, x.shape[-1], kernel, **options)])


def stage(x: Any, name: str, filters: int, depth: int) -> Any:
    """Halve the resolution, then add `depth` residual convolutions."""
    x = convolution(x, name, filters, strides=2)
    for i in range(depth):
        x = residual(x, f"{name}_{i}")
    return x
