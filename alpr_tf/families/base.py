"""What every model of the zoo has in common."""

from dataclasses import asdict
from typing import Any, ClassVar, Self

import keras

from alpr_tf.core.config import ModelConfig
from alpr_tf.core.presets import Preset

_FINE_TUNING_RATE, _TRAINING_RATE = 1e-4, 1e-3


class ZooModel(keras.Model):
    """A functional model that is built from its `config` alone: `Model(config, name=...)`."""

    config_class: ClassVar[type[ModelConfig]]
    config: Any
    start: Preset | None = None
    """The preset whose weights `create_model` loaded. Fine-tuning takes it as its teacher."""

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

    @property
    def replicas(self) -> int:
        """How many copies of the model train in step, under `tf.distribute`."""
        strategy = getattr(self, "distribute_strategy", None)
        return strategy.num_replicas_in_sync if strategy else 1

    def per_replica(self, loss: Any) -> Any:
        """What `compute_loss` returns, since the replicas' gradients are summed."""
        return loss / self.replicas

    def compute_metrics(self, x: Any, y: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        """Across workers, Keras averages each log along its first axis, which scalars lack."""
        logs = super().compute_metrics(x, y, y_pred, sample_weight)
        if self.replicas > 1 and self.distribute_strategy.extended._in_multi_worker_mode():
            return {name: keras.ops.reshape(value, (1,)) for name, value in logs.items()}
        return logs

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Any = None) -> None:
        """Keras would average the replicas' batches for their shapes, and fail. One will do."""
        if iterator is not None and self.replicas > 1:
            batches = next(iter(iterator))[-1]
            data_batch = self.distribute_strategy.experimental_local_results(next(batches))[0]
            iterator = None
        super()._maybe_symbolic_build(iterator, data_batch)

    def get_config(self) -> dict[str, Any]:
        return {"config": asdict(self.config), "name": self.name, "trainable": self.trainable}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Self:
        return cls(**{**config, "config": cls.config_class.from_dict(config["config"])})
