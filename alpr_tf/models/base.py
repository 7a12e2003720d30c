"""What every model of the zoo has in common."""

from dataclasses import asdict
from typing import Any, ClassVar, Self

import keras

from alpr_tf.core.config import ModelConfig

_FINE_TUNING_RATE, _TRAINING_RATE = 1e-4, 1e-3


class ZooModel(keras.Model):
    """A functional model that is built from its `config` alone: `Model(config, name=...)`."""

    config_class: ClassVar[type[ModelConfig]]
    config: Any

    @property
    def class_layer(self) -> Any:
        """The layer with one output for each of `class_names`, or None if nothing is read."""
        raise NotImplementedError

    @staticmethod
    def class_names(config: Any) -> tuple[str, ...]:
        """A reader's classes: the CTC blank, and then its alphabet."""
        return ("", *config.alphabet)

    def compile_default(self, pretrained: bool) -> None:
        """Compile as `create_model` does."""
        rate = _FINE_TUNING_RATE if pretrained else _TRAINING_RATE
        self.compile(keras.optimizers.Adam(rate, global_clipnorm=10.0))

    def get_config(self) -> dict[str, Any]:
        return {"config": asdict(self.config), "name": self.name, "trainable": self.trainable}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Self:
        return cls(**{**config, "config": cls.config_class.from_dict(config["config"])})
