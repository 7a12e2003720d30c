"""Preset folders: `config.json`, weights and LiteRT graphs. Opening one runs no code from it."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from alpr_tf.core.config import SpotterConfig
from alpr_tf.core.errors import PresetError
from alpr_tf.core.files import atomic

FORMAT_VERSION = 1
DEFAULT_MODEL = "spotter"
CONFIG, WEIGHTS = "config.json", "weights.npz"
GRAPHS = {"detector": "detector.tflite", "reader": "reader.tflite"}
SHIPPED = Path(__file__).parents[1] / "presets"

ModelName = str | os.PathLike[str]


@dataclass(frozen=True)
class Preset:
    folder: Path
    config: SpotterConfig
    description: str = ""
    recipe: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)
    architecture: str = "spotter"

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
    """The names that `create_model`, `PlateReader` and `--model` take."""
    return sorted(file.parent.name for file in SHIPPED.glob(f"*/{CONFIG}"))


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
        if version > FORMAT_VERSION or architecture != "spotter":
            raise PresetError(f"{folder} ({architecture}, format {version}) needs a newer alpr-tf")
        notes = {key: content[key] for key in ("description", "recipe", "scores") if key in content}
        return Preset(folder, SpotterConfig.from_dict(content["config"]), **notes)
    except PresetError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise PresetError(f"{file} is not a model's config ({error!r})") from None
