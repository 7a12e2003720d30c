"""What every Keras model of the zoo has in common, and what the drivers ask of it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import keras
import tensorflow as tf

import alpr_tf
from alpr_tf.core.config import ModelConfig
from alpr_tf.core.errors import AlprError
from alpr_tf.core.presets import ModelName, Preset
from alpr_tf.data.labels import Sample
from alpr_tf.families.graph import LiteSteps, PhotoGraph
from alpr_tf.families.pixels import check_pixels, checking_range, with_channels
from alpr_tf.families.registry import add_family
from alpr_tf.pipelines.dataset import DatasetOptions

_FINE_TUNING_RATE, _TRAINING_RATE = 1e-4, 1e-3
_LOSS_OPTIONS = ("loss", "loss_weights", "metrics", "weighted_metrics")


@dataclass(frozen=True)
class TrainingDefaults:
    """What `train` needs to know of a family.

    Attributes:
        least_scored: The fewest validation photos that are scored, however little time there is.
        curve_photos: How many validation photos the training curve is drawn from.
        cpu_bfloat16: Whether bfloat16 is faster on a CPU that has instructions for it.
        conversion_cost: For each of the config's `graphs`, the time to convert it, in times that
            building the model and its first step take.
    """

    least_scored: int = 8
    curve_photos: int = 16
    cpu_bfloat16: bool = False
    conversion_cost: Mapping[str, float] = field(default_factory=dict)


class ZooModel(keras.Model):
    """A functional model that is built from its config alone: `Model(config, name=...)`.

    It takes batches of grey or RGB pictures with values from 0 to 255. To add an architecture,
    subclass `PlateModel` or `Classifier`.
    """

    config_class: ClassVar[type[ModelConfig]]
    training_defaults: ClassVar[TrainingDefaults] = TrainingDefaults()
    export_formats: ClassVar[tuple[str, ...]] = ("savedmodel",)
    config: Any
    start: Preset | None = None
    """The preset whose weights `create_model` loaded. `spotter` takes it as its teacher."""

    def __init__(self, config: ModelConfig, inputs: Any, outputs: Any, **options: Any) -> None:
        super().__init__(inputs, outputs, **{"name": config.architecture, **options})
        self.input_spec = None  # `call` takes other channels too, and the batches of `fit`.
        self.config = config

    # Creating

    @property
    def class_layer(self) -> Any:
        """The layer with one output for each of `class_names`, or None if nothing is read."""
        raise NotImplementedError(f"{type(self).__name__} must name its class_layer")

    @staticmethod
    def class_names(config: Any) -> tuple[str, ...]:
        raise NotImplementedError

    def load_backbone(self, source: ModelName | None) -> None:
        """Give an untrained model the published weights that it starts from, if it has any."""

    def start_new_classes(self, known: Any) -> None:
        """Improve the first weights of the classes that the config `known` lacks."""

    def compile_default(self, pretrained: bool) -> None:
        """Compile as `create_model` does."""
        rate = _FINE_TUNING_RATE if pretrained else _TRAINING_RATE
        self.compile(keras.optimizers.Adam(rate, global_clipnorm=10.0))

    def compile(
        self, optimizer: Any = "rmsprop", loss: Any = None, *arguments: Any, **options: Any
    ) -> None:
        """As in Keras. A model with its own `compute_loss` refuses losses and metrics."""
        given = dict(zip(_LOSS_OPTIONS, (loss, *arguments), strict=False)) | options
        names = [name for name in _LOSS_OPTIONS if given.get(name)]
        if names and self._has_own_loss():
            raise AlprError(
                f"a {self.config.architecture} model computes its own losses and metrics, so "
                f"compile takes no {names[0]}=. Pass only the optimiser. To change or add one, "
                f"subclass {type(self).__name__} and override compute_loss"
            )
        super().compile(optimizer, loss, *arguments, **options)

    def _has_own_loss(self) -> bool:
        return type(self).compute_loss is not keras.Model.compute_loss

    # Predicting

    def __call__(self, inputs: Any, *arguments: Any, **options: Any) -> Any:
        check_pixels(inputs, self.input_shape)
        return super().__call__(inputs, *arguments, **options)

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        return super().call(with_channels(inputs, self.config.channels), training=training)

    def predict(self, x: Any, *arguments: Any, **options: Any) -> Any:
        """As in Keras. `decode` turns its outputs into results."""
        check_pixels(x, self.input_shape)
        x = checking_range(x) if isinstance(x, tf.data.Dataset) else x
        return super().predict(x, *arguments, **options)

    def predict_on_batch(self, x: Any) -> Any:
        check_pixels(x, self.input_shape)
        return super().predict_on_batch(x)

    def decode(self, predictions: Any, pixels: Any) -> list[Any]:
        """The result for each picture of `pixels`, from `predictions = model.predict(pixels)`."""
        raise NotImplementedError

    # Training

    def teacher(self) -> Preset | None:
        """The preset that `load_dataset` keeps the model close to."""
        return self.start

    def dataset(self, samples: Sequence[Sample], options: DatasetOptions) -> Any:
        """What `load_dataset` returns."""
        raise NotImplementedError

    def fit(self, x: Any = None, *arguments: Any, **options: Any) -> Any:
        check_pixels(x, self.input_shape)
        return super().fit(x, *arguments, **options)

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
        if self.replicas > 1 and self.replicas > len(
            self.distribute_strategy.extended.worker_devices
        ):
            return {name: keras.ops.reshape(value, (1,)) for name, value in logs.items()}
        return logs

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Any = None) -> None:
        """Keras would average the replicas' batches for their shapes, and fail. One will do.

        No public method stands between `fit` and that step.
        """
        if iterator is not None and self.replicas > 1:
            batches = next(iter(iterator))[-1]
            data_batch = self.distribute_strategy.experimental_local_results(next(batches))[0]
            iterator = None
        super()._maybe_symbolic_build(iterator, data_batch)

    # Saving and exporting

    def get_config(self) -> dict[str, Any]:
        return {"config": asdict(self.config), "name": self.name, "trainable": self.trainable}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Self:
        return cls(**{**config, "config": cls.config_class.from_dict(config["config"])})

    def compile_from_config(self, config: dict[str, Any]) -> None:
        """Keras leaves this to a class that has its own `compile`."""
        if self._has_own_loss():  # A file may hold losses that had no effect.
            config = {name: value for name, value in config.items() if name not in _LOSS_OPTIONS}
        self.compile(**keras.saving.deserialize_keras_object(config))
        if self.optimizer:
            self.optimizer.build(self.trainable_variables)

    def lite_networks(self) -> dict[str, keras.Model]:
        """The Keras network behind each of the config's `graphs`."""
        return {}

    def to_litert(
        self, names: Sequence[str], samples: Sequence[Sample], pixels: Mapping[Sample, int] | None
    ) -> dict[str, bytes]:
        """Those of `lite_networks` in int8, with ranges set on `samples` and rendered pictures."""
        raise NotImplementedError

    def lite_steps(self) -> LiteSteps:
        """What a LiteRT export holds beside the int8 graphs."""
        raise NotImplementedError

    def photo_graph(self, xla: bool = False) -> PhotoGraph:
        """From one upright photo to its results, for an export. `xla` compiles the networks."""
        raise NotImplementedError

    def export(
        self,
        filepath: str | os.PathLike[str],
        format: str = "tf_saved_model",
        verbose: bool | None = None,
        **options: Any,
    ) -> Path:
        """Write what `alpr_tf.export` writes, and as in Keras, at `filepath` itself.

        Args:
            filepath: A SavedModel's folder, or a file. An earlier export there is replaced.
            format: "tf_saved_model", "litert" or "onnx".
            options: `xla` and `max_plates`.
        """
        if unknown := options.keys() - {"xla", "max_plates"}:
            raise AlprError(f"an export's signatures are fixed, so it takes no {min(unknown)}=")
        format = "savedmodel" if format == "tf_saved_model" else format
        return alpr_tf.export(self, filepath, format, overwrite=True, versioned=False, **options)


M = TypeVar("M", bound=type[ZooModel])


def register_model(model_class: M) -> M:
    """A class decorator that adds an architecture to the zoo, under its config's `architecture`.

    `create_model`, `load_dataset`, `train`, `save_preset`, `PlateReader`, `export` and Keras's
    `load_model` then take it. `examples/own_architecture.py` is a whole one.

    Args:
        model_class: A subclass of `PlateModel` or `Classifier` from `alpr_tf.models`, whose
            `config_class` has a default for each field.

    Example:
        @alpr_tf.register_model
        class CropReader(PlateModel):
            config_class = CropReaderConfig  # With architecture = "crop_reader".
            ...

        model = alpr_tf.create_model("crop_reader", pretrained=False)
    """
    is_model = isinstance(model_class, type) and issubclass(model_class, ZooModel)
    config_class = getattr(model_class, "config_class", None)
    if not is_model or not hasattr(config_class, "architecture"):
        raise AlprError(
            "register_model takes a subclass of PlateModel or Classifier, whose config_class is a "
            "ModelConfig with an `architecture`"
        )
    add_family(model_class)
    is_shipped = model_class.__module__.startswith("alpr_tf.")
    package = "alpr_tf" if is_shipped else model_class.config_class.architecture
    keras.saving.register_keras_serializable(package)(model_class)
    return model_class
