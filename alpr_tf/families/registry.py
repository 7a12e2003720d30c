"""The families of models, and opening a model by its name or path. Loads no TensorFlow."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from alpr_tf.core.config import ModelConfig
from alpr_tf.core.errors import PresetError
from alpr_tf.core.presets import CONFIG, DEFAULT_MODEL, FORMAT_VERSION, SHIPPED, ModelName, Preset
from alpr_tf.families.characters.config import ClassifierConfig
from alpr_tf.families.joint.config import JointConfig
from alpr_tf.families.joint.reading import open_joint_reading
from alpr_tf.families.reading import KerasReading, Reading, ReadingOptions
from alpr_tf.families.spotter.config import SpotterConfig
from alpr_tf.families.spotter.runtime import open_spotting

if TYPE_CHECKING:
    from alpr_tf.families.base import ZooModel

ENTRY_POINTS = "alpr_tf.models"
"""The group of entry points under which an installed package names a module of its models."""

OpenModel: TypeAlias = "Preset | ZooModel"
"""A model's folder, or a Keras model in memory. Both have a `config`."""


@dataclass(frozen=True)
class Family:
    """An architecture. All but its `model_class` can be used without Keras.

    Attributes:
        module: Where its Keras model is defined. It is imported when that is first needed.
        open_reading: How `PlateReader` runs it.
        model_class: Its Keras model, which `register_model` fills in.
    """

    config_class: type[ModelConfig]
    module: str
    open_reading: Callable[[OpenModel, ReadingOptions], Reading] = KerasReading
    model_class: "type[ZooModel] | None" = None


_SHIPPED_FAMILIES = (
    Family(SpotterConfig, "alpr_tf.families.spotter.network", open_spotting),
    Family(JointConfig, "alpr_tf.families.joint.network", open_joint_reading),
    Family(ClassifierConfig, "alpr_tf.families.characters.network"),
)
_SHIPPED_ARCHITECTURES = {family.config_class.architecture for family in _SHIPPED_FAMILIES}
_families = {family.config_class.architecture: family for family in _SHIPPED_FAMILIES}


def add_family(model_class: "type[ZooModel]") -> None:
    """The part of `register_model` that needs no Keras. A module may register a name again."""
    config_class, module = model_class.config_class, model_class.__module__
    name = config_class.architecture
    family = _families.get(name, Family(config_class, module))
    if family.module != module or (name not in _families and name in _shipped_presets()):
        raise PresetError(f"the name {name!r} is taken; give the config another `architecture`")
    _families[name] = replace(family, config_class=config_class, model_class=model_class)


def families() -> list[Family]:
    return list(_families.values())


def family_of(config: ModelConfig) -> Family:
    if config.architecture not in _families:
        raise PresetError(f"{config.architecture} is not registered; use alpr_tf.register_model")
    return _families[config.architecture]


def model_class_of(config: ModelConfig) -> "type[ZooModel]":
    """The Keras model that a config describes. This loads Keras."""
    if family_of(config).model_class is None:
        import_module(family_of(config).module)
    model_class = family_of(config).model_class
    assert model_class, "a family's module registers its model"
    return model_class


def import_installed_families() -> None:
    """Import the modules that installed packages name under `ENTRY_POINTS`."""
    from importlib.metadata import entry_points  # It is slow to import.

    for entry_point in entry_points(group=ENTRY_POINTS):
        entry_point.load()


def _shipped_presets() -> list[str]:
    return [file.parent.name for file in SHIPPED.glob(f"*/{CONFIG}")]


def list_models() -> list[str]:
    """The names that `create_model` and `--model` take, the default first.

    They are the shipped models, and the architectures that were given to `register_model`.
    """
    names = {*_shipped_presets(), *_families.keys() - _SHIPPED_ARCHITECTURES}
    return sorted(names, key=lambda name: (name != DEFAULT_MODEL, name))


def is_keras_file(model: ModelName) -> bool:
    return Path(model).suffix == ".keras" and not Path(model).is_dir()


def open_model(model: "ModelName | ZooModel", compile: bool = False) -> OpenModel:
    """Whatever a user names as a model. Only a `.keras` file or a live model loads Keras.

    With `compile`, a `.keras` file's model gets the optimiser that it was saved with.
    """
    if isinstance(model, str | os.PathLike) and not is_keras_file(model):
        return open_preset(model)
    from alpr_tf.families.loading import open_keras_model

    return open_keras_model(model, compile)


def open_preset(model: ModelName) -> Preset:
    """A model by name, or a folder. Write `./spotter` for a folder named like a model."""
    if model not in list_models() and not Path(model, CONFIG).is_file():
        import_installed_families()
    if model in _shipped_presets():
        return _read_preset(SHIPPED / model)
    if model in list_models():
        return Preset(SHIPPED / model, _families[str(model)].config_class())
    if Path(model, CONFIG).is_file():
        return _read_preset(Path(model))
    if Path(model).name.endswith(".weights.h5"):
        raise PresetError(
            f"{model} holds only weights: call load_weights on create_model(...), "
            "and use that model"
        )
    raise PresetError(
        f"{model} is neither a shipped model ({', '.join(list_models())}) "
        f"nor a folder with a {CONFIG}"
    )


def _read_preset(folder: Path) -> Preset:
    try:
        content = json.loads((folder / CONFIG).read_text("utf-8-sig"))
        version, architecture = content["format_version"], content["architecture"]
        if version > FORMAT_VERSION:
            raise PresetError(f"{folder} ({architecture}, format {version}) needs a newer alpr-tf")
        if architecture not in _families:
            import_installed_families()
        if architecture not in _families:
            raise PresetError(
                f"{folder} holds a {architecture} model, which needs a newer alpr-tf, "
                "or an import of the module that registers it"
            )
        notes = {key: content[key] for key in ("description", "recipe", "scores") if key in content}
        return Preset(
            folder, _families[architecture].config_class.from_dict(content["config"]), **notes
        )
    except PresetError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise PresetError(f"{folder / CONFIG} is not a model's config ({error!r})") from None
