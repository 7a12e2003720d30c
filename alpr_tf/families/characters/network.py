"""How and Sahari's character classifiers."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import keras
import numpy as np
from keras import layers

from alpr_tf.core.character import Character
from alpr_tf.core.config import ModelConfig
from alpr_tf.data.labels import Sample
from alpr_tf.families.base import TrainingDefaults, ZooModel, register_model
from alpr_tf.families.characters import graph
from alpr_tf.families.characters.batches import character_dataset
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.families.graph import LiteSteps, PhotoGraph
from alpr_tf.io.characters import SIDE
from alpr_tf.pipelines.dataset import DatasetOptions, for_replicas

CLASS_LAYER = "classes"


def adadelta(learning_rate: Any = 1.0) -> keras.optimizers.Adadelta:
    """Zeiler's algorithm. Keras's own default scales its steps by 0.001."""
    return keras.optimizers.Adadelta(learning_rate, rho=0.95, epsilon=1e-6)


@register_model
class Classifier(ZooModel):
    """Framed characters `(N, 28, 28, 1)`, from 0 to 255, to the probabilities of the classes.

    A subclass with other layers gives its own `config_class` and `features`.
    """

    config_class: ClassVar[type[ModelConfig]] = ClassifierConfig
    training_defaults = TrainingDefaults(least_scored=1000, conversion_cost={"classifier": 3.0})
    export_formats = ("savedmodel", "litert", "onnx")

    def __init__(self, config: ClassifierConfig, **options: Any) -> None:
        pixels = keras.Input((SIDE, SIDE, 1), name="pixels")
        x = self.features(config, layers.Rescaling(1 / 255, name="scale")(pixels))
        x = layers.Dense(len(config.classes), dtype="float32", name=CLASS_LAYER)(x)
        probabilities = layers.Activation("softmax", dtype="float32", name="probabilities")(x)
        super().__init__(config, pixels, probabilities, **options)

    @staticmethod
    def features(config: Any, x: Any) -> Any:
        """Pictures from 0 to 1, to the vectors `(N, F)` that the class layer takes."""
        for i, block in enumerate(config.blocks, 1):
            for j, filters in enumerate(block, 1):
                x = layers.Conv2D(filters, 3, activation="relu", name=f"conv{i}_{j}")(x)
            x = layers.MaxPooling2D(2, name=f"pool{i}")(x)
            x = layers.Dropout(config.pool_dropout, name=f"pool{i}_dropout")(x)
        x = layers.Flatten(name="flatten")(x)
        for i, units in enumerate(config.hidden, 1):
            x = layers.Dense(units, activation="relu", name=f"dense{i}")(x)
            x = layers.Dropout(config.dense_dropout, name=f"dense{i}_dropout")(x)
        return x

    @property
    def class_layer(self) -> Any:
        return self.get_layer(CLASS_LAYER)

    @staticmethod
    def class_names(config: Any) -> tuple[str, ...]:
        return tuple(config.classes)

    def compile_default(self, pretrained: bool) -> None:
        self.compile(adadelta(), "categorical_crossentropy", metrics=["accuracy"])

    def decode(self, predictions: Any, pixels: Any = None) -> list[Character]:
        """Each picture's class. Its `source` is its position."""
        return [
            Character(i, self.config.classes[row.argmax()], float(row.max()))
            for i, row in enumerate(np.asarray(predictions))
        ]

    def dataset(self, samples: Sequence[Sample], options: DatasetOptions) -> Any:
        whole = character_dataset(samples, self.config, options)
        return for_replicas(self, whole, shard=options.split == "train")

    def lite_networks(self) -> dict[str, keras.Model]:
        return {"classifier": self}

    def to_litert(
        self, names: Sequence[str], samples: Sequence[Sample], pixels: Mapping[Sample, int] | None
    ) -> dict[str, bytes]:
        return {"classifier": graph.int8_graph(self, samples)}

    def lite_steps(self) -> LiteSteps:
        return graph.lite_steps(self.config)

    def photo_graph(self, xla: bool = False) -> PhotoGraph:
        return graph.photo_graph(self, xla)
