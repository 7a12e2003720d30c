"""Read vehicle licence plates: `PlateReader().read("car.jpg")`.

Names load on first use, so that reading photos never imports TensorFlow.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from alpr_tf.core.extras import explain_missing_packages

if TYPE_CHECKING:
    from alpr_tf.core.character import Character
    from alpr_tf.core.errors import AlprError, ImageError, LabelError, PresetError, VideoError
    from alpr_tf.core.plate import Plate, Result
    from alpr_tf.exporters.export import export
    from alpr_tf.families.base import register_model
    from alpr_tf.families.loading import create_model
    from alpr_tf.families.registry import list_models
    from alpr_tf.inference.classifier import CharacterClassifier
    from alpr_tf.inference.reader import PlateReader
    from alpr_tf.pipelines.dataset import load_dataset
    from alpr_tf.redaction.photos import Redactor
    from alpr_tf.training.saving import save_preset
    from alpr_tf.training.train import train
    from alpr_tf.video.events import Event
    from alpr_tf.video.tracker import Tracker
    from alpr_tf.video.tracking import track
    from alpr_tf.watch.lists import WatchList

__version__ = "0.2.0"
__all__ = [
    "AlprError",
    "Character",
    "CharacterClassifier",
    "Event",
    "ImageError",
    "LabelError",
    "Plate",
    "PlateReader",
    "PresetError",
    "Redactor",
    "Result",
    "Tracker",
    "VideoError",
    "WatchList",
    "create_model",
    "export",
    "list_models",
    "load_dataset",
    "register_model",
    "save_preset",
    "track",
    "train",
]

_HOMES = {
    "AlprError": "core.errors",
    "ImageError": "core.errors",
    "LabelError": "core.errors",
    "PresetError": "core.errors",
    "VideoError": "core.errors",
    "Redactor": "redaction.photos",
    "Event": "video.events",
    "Tracker": "video.tracker",
    "track": "video.tracking",
    "WatchList": "watch.lists",
    "Plate": "core.plate",
    "Result": "core.plate",
    "list_models": "families.registry",
    "PlateReader": "inference.reader",
    "Character": "core.character",
    "CharacterClassifier": "inference.classifier",
    "export": "exporters.export",
    "train": "training.train",
    "create_model": "families.loading",
    "register_model": "families.base",
    "load_dataset": "pipelines.dataset",
    "save_preset": "training.saving",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'alpr_tf' has no attribute {name!r}")
    return getattr(import_module(f"alpr_tf.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


explain_missing_packages()
