"""How and Sahari's character classifiers."""

from typing import Any

import keras
from keras import layers

from alpr_tf.families.base import ZooModel
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.io.characters import SIDE

CLASS_LAYER = "classes"


def adadelta(learning_rate: Any = 1.0) -> keras.optimizers.Adadelta:
    """Zeiler's algorithm. Keras's own default scales its steps by 0.001."""
    return keras.optimizers.Adadelta(learning_rate, rho=0.95, epsilon=1e-6)


@keras.saving.register_keras_serializable("alpr_tf")
class Classifier(ZooModel):
    """Framed characters `(N, 28, 28, 1)`, from 0 to 255, to the probabilities of the classes."""

    config_class = ClassifierConfig

    def __init__(self, config: ClassifierConfig, name: str = "classifier", **kwargs: Any) -> None:
        pixels = keras.Input((SIDE, SIDE, 1), name="pixels")
        x = layers.Rescaling(1 / 255, name="scale")(pixels)
        for i, block in enumerate(config.blocks, 1):
            for j, filters in enumerate(block, 1):
                x = layers.Conv2D(filters, 3, activation="relu", name=f"conv{i}_{j}")(x)
            x = layers.MaxPooling2D(2, name=f"pool{i}")(x)
            x = layers.Dropout(config.pool_dropout, name=f"pool{i}_dropout")(x)
        x = layers.Flatten(name="flatten")(x)
        for i, units in enumerate(config.hidden, 1):
            x = layers.Dense(units, activation="relu", name=f"dense{i}")(x)
            x = layers.Dropout(config.dense_dropout, name=f"dense{i}_dropout")(x)
        x = layers.Dense(len(config.classes), dtype="float32", name=CLASS_LAYER)(x)
        probabilities = layers.Activation("softmax", dtype="float32", name="probabilities")(x)
        super().__init__(pixels, probabilities, name=name, **kwargs)
        self.config = config

    @property
    def class_layer(self) -> Any:
        return self.get_layer(CLASS_LAYER)

    @staticmethod
    def class_names(config: Any) -> tuple[str, ...]:
        return tuple(config.classes)

    def compile_default(self, pretrained: bool) -> None:
        self.compile(adadelta(), "categorical_crossentropy", metrics=["accuracy"])
