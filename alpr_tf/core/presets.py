"""Preset folders: `config.json`, weights and LiteRT graphs. Opening one runs no code from it."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from alpr_tf.core.classifier_config import ClassifierConfig
from alpr_tf.core.config import SpotterConfig
from alpr_tf.core.errors import PresetError
from alpr_tf.core.files import atomic
from alpr_tf.core.joint_config import JointConfig

FORMAT_VERSION = 1
DEFAULT_MODEL = "spotter"
CONFIG, WEIGHTS = "config.json", "weights.npz"
SHIPPED = Path(__file__).parents[1] / "presets"

_CONFIGS = {kind.architecture: kind for kind in (SpotterConfig, JointConfig, ClassifierConfig)}

ModelName = str | os.PathLike[str]


@dataclass(frozen=True)
class Preset:
    """A model's folder. `config` is the `ModelConfig` of its architecture."""

    folder: Path
    config: Any
    description: str = ""
    recipe: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    @property
    def architecture(self) -> str:
        return str(self.config.architecture)

    @property
    def graphs(self) -> dict[str, Path]:
        return {name: self.folder / f"{name}.tflite" for name in self.config.graphs}

    @property
    def weights(self) -> Path:
        """The weights file. Raises `PresetError` for a shipped model that has only a recipe."""
        if not self.is_trained and self.folder.parent == SHIPPED:
            name = self.folder.name
            raise PresetError(
                f"{name} ships without plate weights. Train it with `alpr-tf train DATA --from "
                f'{name} --out DIR`, or fit create_model("{name}", pretrained=False)'
            )
        return self.folder / WEIGHTS

    @property
    def is_trained(self) -> bool:
        return (self.folder / WEIGHTS).is_file()

    def write_config(self) -> None:
        content = {
            "format_version": FORMAT_VERSION,
            "architecture": self.architecture,
            "description": self.description,
            "config": asdict(self.config),
            "recipe": self.recipe,
            "scores": self.scores,
        }
        with atomic(self.folder / CONFIG) as draft:
            draft.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")


def list_models() -> list[str]:
    """The names that `create_model` and `--model` take, the default first."""
    names = (file.parent.name for file in SHIPPED.glob(f"*/{CONFIG}"))
    return sorted(names, key=lambda name: (name != DEFAULT_MODEL, name))


def open_preset(model: ModelName) -> Preset:
    """A shipped model by name, or a folder. Write `./spotter` for a folder named like one."""
    folder = SHIPPED / model if model in list_models() else Path(model)
    file = folder / CONFIG
    if not file.is_file():
        raise PresetError(
            f"{model} is neither a shipped model ({', '.join(list_models())}) "
            f"nor a folder with a {CONFIG}"
        )
    try:
        content = json.loads(file.read_text("utf-8-sig"))
        version, architecture = content["format_version"], content["architecture"]
        if version > FORMAT_VERSION or architecture not in _CONFIGS:
            raise PresetError(f"{folder} ({architecture}, format {version}) needs a newer alpr-tf")
        notes = {key: content[key] for key in ("description", "recipe", "scores") if key in content}
        return Preset(folder, _CONFIGS[architecture].from_dict(content["config"]), **notes)
    except PresetError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise PresetError(f"{file} is not a model's config ({error!r})") from None
